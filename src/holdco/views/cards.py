"""The founder queue."""

from collections import Counter
from dataclasses import dataclass

from holdco.company.cards import SHEET_QUERY, Body, Card
from holdco.company.founder_queue import BLOCKED_BY_CARD, WAITING_IN_ORDER, Lane
from holdco.names import card_label
from holdco.refusal import Refusal
from holdco.views.reading import Reader, artifact


@dataclass(frozen=True, slots=True)
class CardDetail:
    card: Card
    body: Body
    files: dict[str, bytes]  # exactly what an approval would hand over
    blocks: list[int]
    usd_spent: int  # so far, by the tasks that it blocks
    rows: list["CardDetail"]  # for a table: every row that deciding this id covers, itself included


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


def behind_the_queue(counts: Counter[str]) -> str:
    words = {"waiting": "waiting", "snoozed": "snoozed", "with_lead": "with a lead"}
    return ", ".join(f"{counts[place]:,} more {word}" for place, word in words.items() if counts[place])


async def all_cards(reader: Reader) -> list[Card]:
    return [Card._make(row) for row in await reader.rows("SELECT * FROM cards ORDER BY id")]


async def card_detail(reader: Reader, card_id: int) -> CardDetail:
    if not (found := await reader.rows("SELECT * FROM cards WHERE id = ?", card_id)):
        raise Refusal("unknown_card", f"There is no card {card_label(card_id)}.")
    card = Card._make(found[0])
    is_table = card.is_row and card.state == "open" and card.place != "with_lead"
    members = [*map(Card._make, await reader.rows(SHEET_QUERY, card.sheet, card.id))] if is_table else []
    if len(members) < 2:
        return await _detail(reader, card)
    rows = [await _detail(reader, each) for each in members]
    blocks = sorted({task for row in rows for task in row.blocks})
    last = rows[-1]
    return CardDetail(
        _as_listed(members)[0], last.body, last.files, blocks, sum(row.usd_spent for row in rows), rows
    )


async def _detail(reader: Reader, card: Card) -> CardDetail:
    body = Body.from_json(await artifact(reader, card.unit, card.body))
    blocked = await reader.rows(
        "SELECT task, (SELECT spent FROM tallies WHERE account = 'task:' || task) * (parent IS NULL)"
        f" FROM ({BLOCKED_BY_CARD}) JOIN tasks ON id = task ORDER BY task",  # a whole's tally has its parts'
        card.id,
    )
    files = {name: await artifact(reader, card.unit, digest) for name, digest in body.files.items()}
    return CardDetail(
        card, body, files, [task for task, _ in blocked], sum(usd or 0 for _, usd in blocked), []
    )


def _as_listed(cards: list[Card]) -> list[Card]:
    sheets: dict[tuple[str, str], list[Card]] = {}
    for card in cards:
        sheets.setdefault((card.sheet, card.place), []).append(card)
    listed = []
    for members in sheets.values():
        if len(members) > 1 and members[0].is_row and members[0].place != "with_lead":
            action = members[0].sheet.rpartition(":")[2]
            members = [members[-1]._replace(title=f"{action}: {len(members):,} calls", task=None)]
        listed += members
    return listed
