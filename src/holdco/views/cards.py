"""The founder queue."""

from dataclasses import dataclass

from holdco.company.cards import Body, Card
from holdco.names import card_label
from holdco.refusal import Refusal
from holdco.views.reading import Reader, artifact


@dataclass(frozen=True, slots=True)
class CardDetail:
    card: Card
    body: Body
    files: dict[str, bytes]  # exactly what an approval would hand over
    blocks: list[int]


async def open_cards(reader: Reader, limit: int = -1) -> list[Card]:
    rows = await reader.rows("SELECT * FROM cards WHERE state = 'open' ORDER BY +id LIMIT ?", limit)
    return [Card._make(row) for row in rows]


async def all_cards(reader: Reader) -> list[Card]:
    return [Card._make(row) for row in await reader.rows("SELECT * FROM cards ORDER BY id")]


async def card_detail(reader: Reader, card_id: int) -> CardDetail:
    if not (rows := await reader.rows("SELECT * FROM cards WHERE id = ?", card_id)):
        raise Refusal("unknown_card", f"There is no card {card_label(card_id)}.")
    card = Card._make(rows[0])
    body = Body.from_json(await artifact(reader, card.unit, card.body))
    blocked = await reader.rows("SELECT id FROM tasks WHERE wait = ? ORDER BY id", card.topic)
    return CardDetail(
        card,
        body,
        {name: await artifact(reader, card.unit, digest) for name, digest in body.files.items()},
        [task for (task,) in blocked] if card.state == "open" else [],
    )
