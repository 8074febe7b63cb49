"""The founder queue."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from holdco.company.cards import SHEET_QUERY, Body, Card, Kind
from holdco.company.founder_queue import BLOCKED_BY_CARDS, WAITING_IN_ORDER, Lane
from holdco.names import card_label, direction_of
from holdco.refusal import Refusal
from holdco.views.advice import Advice, for_table
from holdco.views.card_advice import Case, advise
from holdco.views.reading import Reader
from holdco.views.settings import settings_in_force


@dataclass(frozen=True, slots=True)
class CardDetail:
    card: Card
    body: Body
    files: dict[str, bytes]  # exactly what an approval would hand over
    blocks: list[int]
    usd_spent: int  # so far, by the tasks that it blocks
    rows: list["CardDetail"]  # for a table: every row that deciding this id covers, itself included
    advice: Advice | None  # while it is open


@dataclass(frozen=True, slots=True)
class ShownFile:
    name: str
    digest: str
    size: int
    content: bytes  # shorter than `size` if only its beginning was asked for


async def open_cards(reader: Reader, limit: int = -1) -> list[Card]:
    """What the founder is shown. A table goes by the id of its newest row; a pack's items are each listed."""
    rows = await reader.rows("SELECT * FROM cards WHERE state = 'open' AND place = 'shown'")
    listed = _as_listed(sorted(map(Card._make, rows)))
    return listed if limit < 0 else listed[:limit]


async def held_back(reader: Reader) -> list[Card]:
    """Open, but not in the queue: those behind a cap in the order that they would come, then the rest."""
    rows = await reader.rows("SELECT * FROM cards WHERE state = 'open' AND place != 'shown'")
    order = [sheet for lane in Lane for (sheet,) in await reader.rows(WAITING_IN_ORDER, lane.value, -1)]
    turns = {sheet: turn for turn, sheet in enumerate(order)}
    return sorted(
        _as_listed(sorted(map(Card._make, rows))), key=lambda card: turns.get(card.sheet, len(turns))
    )


async def places(reader: Reader) -> Counter[str]:
    """How many cards are shown, waiting, snoozed and with a lead. A table or a pack counts as one."""
    query = "SELECT place, count(DISTINCT sheet) FROM cards WHERE state = 'open' GROUP BY place"
    return Counter(dict(await reader.rows(query)))


async def shown_by_lane(reader: Reader) -> Counter[str]:
    query = (
        "SELECT lane, count(DISTINCT sheet) FROM cards WHERE state = 'open' AND place = 'shown' GROUP BY lane"
    )
    return Counter(dict(await reader.rows(query)))


async def card_caps(reader: Reader) -> dict[str, int]:
    caps: dict[str, int] = json.loads((await reader.rows("SELECT card_caps FROM holding"))[0][0])
    return caps


def behind_the_queue(counts: Counter[str]) -> str:
    words = {"waiting": "waiting", "snoozed": "snoozed", "with_lead": "with a lead"}
    return ", ".join(f"{counts[place]:,} more {word}" for place, word in words.items() if counts[place])


async def all_cards(reader: Reader) -> list[Card]:
    return [Card._make(row) for row in await reader.rows("SELECT * FROM cards ORDER BY id")]


async def card_detail(reader: Reader, card_id: int) -> CardDetail:
    async def with_files(detail: CardDetail) -> CardDetail:
        return replace(detail, files={file.name: file.content for file in await card_files(reader, detail)})

    outline = await card_outline(reader, card_id)
    return replace(await with_files(outline), rows=[await with_files(row) for row in outline.rows])


async def card_outline(reader: Reader, card_id: int) -> CardDetail:
    """All but the files, in the same few queries however many rows it has."""
    card = await _card(reader, card_id)
    is_table = card.is_row and card.state == "open" and card.place != "with_lead"
    members = [*map(Card._make, await reader.rows(SHEET_QUERY, card.sheet, card.id))] if is_table else [card]
    bodies: dict[str, bytes] = dict(
        await reader.rows(
            "SELECT hash, body FROM json_each(?) CROSS JOIN artifacts ON hash = value AND direction = ?",
            *(json.dumps([each.body for each in members]), direction_of(card.unit)),
        )
    )
    blocked: dict[int, dict[int, int]] = {each.id: {} for each in members}
    # A whole's tally has its parts'.
    for row, task, usd in await reader.rows(
        "SELECT card, task, (SELECT spent FROM tallies WHERE account = 'task:' || task) * (parent IS NULL)"
        f" FROM ({BLOCKED_BY_CARDS}) CROSS JOIN tasks ON id = task",
        json.dumps(list(blocked)),
    ):
        blocked[row][task] = usd or 0

    now = await settings_in_force(reader) if card.state == "open" else None
    rows = []
    for each in members:
        body, held = Body.from_json(bodies[each.body]), blocked[each.id]
        advice = await advise(Case(reader, now, each, body, sorted(held))) if now else None
        rows.append(CardDetail(each, body, {}, sorted(held), sum(held.values()), [], advice))
    if len(rows) == 1:
        return rows[0]
    every = {task: usd for held in blocked.values() for task, usd in held.items()}
    listed, whole = _as_listed(members)[0], table_advice(rows)
    return CardDetail(listed, rows[-1].body, {}, sorted(every), sum(every.values()), rows, whole)


def table_advice(rows: Sequence[CardDetail]) -> Advice | None:
    advised = [(row.card, row.body, row.advice) for row in rows if row.advice]
    return for_table(advised) if advised else None


async def card_files(reader: Reader, detail: CardDetail, most_bytes: int | None = None) -> list[ShownFile]:
    found = []
    for name, digest in detail.body.files.items():
        ((size, content),) = await reader.rows(
            "SELECT length(body), substr(body, 1, coalesce(?, length(body))) FROM artifacts"
            " WHERE hash = ? AND direction = ?",
            *(most_bytes, digest, direction_of(detail.card.unit)),
        )
        found.append(ShownFile(name, digest, size, content or b""))
    return found


async def _card(reader: Reader, card_id: int) -> Card:
    if not (found := await reader.rows("SELECT * FROM cards WHERE id = ?", card_id)):
        raise Refusal("unknown_card", f"There is no card {card_label(card_id)}.")
    return Card._make(found[0])


def _as_listed(cards: list[Card]) -> list[Card]:
    sheets: dict[tuple[str, str], list[Card]] = {}
    for card in cards:
        sheets.setdefault((card.sheet, card.place), []).append(card)
    listed = []
    for members in sheets.values():
        if len(members) > 1 and members[0].is_row and members[0].place != "with_lead":
            action = members[0].sheet.rpartition(":")[2]
            asked = "Did they happen? " * (members[0].kind == Kind.UNKNOWN_OUTCOME)
            members = [members[-1]._replace(title=f"{asked}{action}: {len(members):,} calls", task=None)]
        listed += members
    return listed
