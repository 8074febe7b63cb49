"""Which open cards the founder is shown. The rest wait their turn, and none is dropped.

A sheet is what counts as one card: a card by itself, a table of one action's calls, or a pack.
"""

import json
from enum import StrEnum

from holdco.company.events import Event, record
from holdco.store.transaction import Tx


class Lane(StrEnum):
    DECISION = "decision"
    MANUAL = "manual"
    PACK = "pack"
    URGENT = "urgent"  # a fault or a budget, which no cap holds back
    WEEKLY = "weekly"  # one pack, which blocks nothing and so must not take the place of one that does


class Place(StrEnum):
    SHOWN = "shown"
    WAITING = "waiting"
    SNOOZED = "snoozed"
    WITH_LEAD = "with_lead"


TABLE, PACK = "table:", "pack:"
WEEKLY_PACK = f"{PACK}/weekly"  # no direction has that name
_PLACE_OF_SHEET = "SELECT place FROM cards WHERE state = 'open' AND sheet = ? AND place != 'with_lead'"

# The tasks that wait for each sheet's cards, those that come after them, and those that they are part of.
_HELD = """
WITH RECURSIVE held (sheet, task) AS (
    SELECT {}, tasks.id FROM cards LEFT JOIN tasks ON wait = topic WHERE cards.state = 'open' AND {}
    UNION SELECT sheet, id FROM held JOIN dependencies ON needs = held.task
        JOIN tasks ON id = dependencies.task WHERE finished_at IS NULL
    UNION SELECT sheet, parent FROM held JOIN tasks ON id = held.task WHERE parent IS NOT NULL
)"""
BLOCKED_BY_CARDS = f"""{_HELD.format("cards.id", "cards.id IN (SELECT value FROM json_each(?))")}
SELECT sheet AS card, task FROM held"""
# A card that no task waits for, such as a first roadmap, counts as one, or every newcomer would pass it.
WAITING_IN_ORDER = f"""{_HELD.format("sheet", "place = 'waiting' AND lane = ?1")}
SELECT sheet FROM held GROUP BY sheet ORDER BY max(count(task), 1) DESC,
    (SELECT min(id) FROM cards WHERE cards.sheet = held.sheet AND state = 'open')
LIMIT ?2"""


def sheet_to_join(tx: Tx, sheet: str, card_id: int | None = None) -> str:
    """This sheet, or the next of its kind where joining would hide the card or slip it under another's id.

    A snooze covers only what the founder saw, and so does an id that they may have looked at.
    """
    while tx.value(_PLACE_OF_SHEET, sheet) == Place.SNOOZED or (
        card_id and tx.value(f"{_PLACE_OF_SHEET} AND id > ?", sheet, card_id)
    ):
        sheet = sheet.replace(":", ":+", 1)
    return sheet


def place_for(tx: Tx, sheet: str, lane: Lane) -> Place:
    """For a card that is about to join the queue."""
    if joined := tx.value(_PLACE_OF_SHEET, sheet):
        return Place(joined)
    has_room = lane in (Lane.URGENT, Lane.WEEKLY) or len(_shown(tx, lane)) < _caps(tx)[lane]
    return Place.SHOWN if has_room else Place.WAITING


def arrange(tx: Tx) -> None:
    """Call when a card leaves, or a cap changes. Free places go to the sheets that block the most work."""
    tx.run(
        "UPDATE cards SET place = 'shown' WHERE state = 'open' AND place = 'waiting'"
        " AND lane IN ('urgent', 'weekly')"
    )
    for lane, cap in _caps(tx).items():
        shown = _shown(tx, lane)
        for sheet in shown[cap:]:
            move(tx, sheet, Place.WAITING, Event.CARD_HELD_BACK)
        for sheet in tx.column(WAITING_IN_ORDER, lane, cap - len(shown)) if len(shown) < cap else []:
            move(tx, sheet, Place.SHOWN, Event.CARD_SHOWN)


def snooze(tx: Tx, sheet: str, until: int) -> None:
    move(tx, sheet, Place.SNOOZED, Event.CARD_SNOOZED, until)
    arrange(tx)
    tx.stirred = True


def end_snoozes(tx: Tx) -> None:
    if due := tx.column(
        "SELECT DISTINCT sheet FROM cards WHERE state = 'open' AND snoozed_until <= ?", tx.now
    ):
        for sheet in due:
            move(tx, sheet, Place.WAITING, Event.CARD_WOKEN)
        arrange(tx)


def move(tx: Tx, sheet: str, place: Place, event: Event, until: int | None = None) -> None:
    moved = tx.rows(
        "UPDATE cards SET place = ?, snoozed_until = ? WHERE state = 'open' AND sheet = ? "
        "AND place != 'with_lead'"
        " RETURNING id, unit",
        *(place.value, until, sheet),
    )
    card, unit = max(moved)
    record(tx, event, unit, card=card, figures={"until": until} if until else None)


def _caps(tx: Tx) -> dict[str, int]:
    caps: dict[str, int] = json.loads(tx.value("SELECT card_caps FROM holding"))
    return caps


def _shown(tx: Tx, lane: str) -> list[str]:
    return tx.column(
        "SELECT sheet FROM cards WHERE state = 'open' AND place = 'shown' AND lane = ? GROUP BY "
        "sheet ORDER BY min(id)",
        str(lane),
    )
