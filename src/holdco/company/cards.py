"""Raising and withdrawing cards. What a decision does is in decisions.py."""

import json
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from holdco.company import founder_queue, tasks
from holdco.company.events import Event, record
from holdco.company.founder_queue import Lane, Place
from holdco.company.tasks import Task
from holdco.names import card_label, direction_of
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import one_line

DEFAULT = "default"  # who decided a card whose deadline passed
RESTORE_TOPIC = "restore"
OWN_PROPOSAL = "proposal:"  # begins the topic of a version that the holding's lead has no part in


class Kind(StrEnum):
    ACTION = "action"
    QUESTION = "question"
    STUCK = "stuck"
    BUDGET = "budget"
    MODEL = "model"
    UNKNOWN_OUTCOME = "unknown_outcome"
    SANDBOX = "sandbox"
    AUTHORITY = "authority"
    OVERRUN = "overrun"
    ROADMAP = "roadmap"
    ACCEPTANCE = "acceptance"
    OVERDUE = "overdue"
    MANUAL = "manual"
    CANON = "canon"
    CHECKPOINT = "checkpoint"
    PROMOTION = "promotion"
    BASE = "base"
    OPENING = "opening"
    FUNDING = "funding"
    CLOSING = "closing"
    VERSION = "version"
    GATE = "gate"
    REVIEW = "review"
    WEEKLY = "weekly"


_URGENT = (Kind.STUCK, Kind.BUDGET, Kind.MODEL, Kind.UNKNOWN_OUTCOME, Kind.SANDBOX, Kind.OVERRUN, Kind.BASE)
# By kind alone, since a role chooses the class of its questions.
LANES = {
    **dict.fromkeys(_URGENT, Lane.URGENT),
    **dict.fromkeys((Kind.ACCEPTANCE, Kind.CHECKPOINT), Lane.PACK),
    Kind.MANUAL: Lane.MANUAL,
    Kind.WEEKLY: Lane.WEEKLY,
}

SHEET_QUERY = (
    "SELECT * FROM cards WHERE state = 'open' AND sheet = ? AND id <= ? AND place != 'with_lead' ORDER BY id"
)


@dataclass(frozen=True)
class Body:
    """Everything that the founder is shown. A decision acts on `terms` and on nothing else."""

    facts: str
    question: str
    if_approved: str
    if_rejected: str
    options: dict[str, str] = field(default_factory=dict)  # each with its meaning
    needs_option: bool = False
    recommendation: str | None = None  # a question's default answer. Advice is in views/card_advice.py
    files: dict[str, str] = field(default_factory=dict)  # name to artifact
    terms: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def from_json(stored: bytes) -> "Body":
        return Body(**json.loads(stored))


class Card(NamedTuple):
    id: int
    kind: str
    card_class: str
    unit: str
    task: int | None
    topic: str
    title: str
    body: str
    state: str
    created_at: int
    default_at: int | None
    decided_by: str | None
    option: str | None
    note: str | None
    condition: str | None
    sheet: str
    lane: str
    place: str
    snoozed_until: int | None

    @property
    def is_row(self) -> bool:
        return self.sheet.startswith(founder_queue.TABLE)

    @property
    def label(self) -> str:
        return card_label(self.id)


def get(tx: Tx, card_id: int) -> Card:
    if row := tx.row("SELECT * FROM cards WHERE id = ?", card_id):
        return Card._make(row)
    raise Refusal("unknown_card", f"There is no card {card_label(card_id)}.")


def latest(tx: Tx, topic: str) -> Card | None:
    row = tx.row("SELECT * FROM cards WHERE topic = ? ORDER BY id DESC LIMIT 1", topic)
    return Card._make(row) if row else None


def open_on(tx: Tx, topic: str) -> Card | None:
    card = latest(tx, topic)
    return card if card and card.state == "open" else None


def all_open(tx: Tx) -> list[Card]:
    return [Card._make(row) for row in tx.rows("SELECT * FROM cards WHERE state = 'open'")]


def body_of(tx: Tx, card: Card) -> Body:
    return Body.from_json(tx.artifact(card.unit, card.body))


def raise_card(
    tx: Tx,
    kind: Kind,
    card_class: str,
    unit: str,
    topic: str,
    title: str,
    body: Body,
    *,
    task: int | None = None,
    actor: str | None = None,
    default_at: int | None = None,
    lane: Lane | None = None,
    table: str | None = None,
    with_lead: bool = False,
) -> Card:
    """There is one open card per topic: a second call returns the first."""
    if default_at is not None and not (card_class == "reversible" and body.recommendation):
        raise Refusal("no_default", "Only a reversible card with a recommendation can have a default.")
    if earlier := open_on(tx, topic):
        return earlier
    title, shown = one_line(tx.clean(title), 120), tx.put_json(unit, asdict(body))
    lane, sheet = lane or LANES.get(kind, Lane.DECISION), topic
    if table:
        sheet = f"{founder_queue.TABLE}{direction_of(unit)}:{table}"
    elif lane is Lane.PACK:
        sheet = founder_queue.PACK + direction_of(unit)
    elif lane is Lane.WEEKLY:
        sheet = founder_queue.WEEKLY_PACK
    if not with_lead:
        sheet = founder_queue.sheet_to_join(tx, sheet)
    place = Place.WITH_LEAD if with_lead else founder_queue.place_for(tx, sheet, lane)
    row = {
        "kind": kind.value,
        "class": card_class,
        "unit": unit,
        "task": task,
        "topic": topic,
        "title": title,
    }
    row |= {"body": shown, "created_at": tx.now, "default_at": default_at}
    card_id = tx.insert("cards", row | {"sheet": sheet, "lane": lane.value, "place": place.value})
    figures = {"lane": lane, "place": place}
    record(
        tx,
        Event.CARD_RAISED,
        unit,
        actor=actor,
        task=task,
        card=card_id,
        inputs=shown,
        text=title,
        figures=figures,
    )
    return get(tx, card_id)


def wait_for(tx: Tx, task: Task, card: Card) -> None:
    # Its id decides the rows before it too, so it must not read as this call alone.
    earlier = "SELECT 1 FROM cards WHERE state = 'open' AND sheet = ? AND id < ?"
    in_table = ", a row of a table" if card.is_row and tx.value(earlier, card.sheet, card.id) else ""
    tasks.block(tx, task, card.topic, f"Waits for {card.label}{in_table}: {card.title}")


def add_fact(tx: Tx, card: Card, fact: str) -> None:
    body = body_of(tx, card)
    shown = tx.put_json(card.unit, asdict(replace(body, facts=f"{body.facts}\n{fact}")))
    tx.update("cards", card.id, {"body": shown})


def hand_to_founder(tx: Tx, card: Card) -> None:
    """A lead has not decided it."""
    sheet = founder_queue.sheet_to_join(tx, card.sheet, card.id)
    place = founder_queue.place_for(tx, sheet, Lane(card.lane))
    tx.update("cards", card.id, {"sheet": sheet, "place": place.value})
    record(tx, Event.CARD_SHOWN if place is Place.SHOWN else Event.CARD_HELD_BACK, card.unit, card=card.id)


def withdraw(tx: Tx, topic: str, reason: str) -> None:
    if card := open_on(tx, topic):
        tx.update("cards", card.id, {"state": "withdrawn"})
        record(tx, Event.CARD_WITHDRAWN, card.unit, task=card.task, card=card.id, text=reason)
        if card.kind == Kind.VERSION:
            tx.run("UPDATE versions SET state = 'stale' WHERE state = 'asking' AND card = ?", card.id)
        founder_queue.arrange(tx)


def withdraw_if_unneeded(tx: Tx, topic: str) -> None:
    if not tasks.any_wait_for(tx, topic):
        withdraw(tx, topic, "nothing waits for it any more")
