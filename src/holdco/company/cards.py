"""Raising and withdrawing cards. What a decision does is in decisions.py."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from holdco.company import tasks
from holdco.company.events import Event, record
from holdco.company.tasks import Task
from holdco.names import card_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import one_line

DEFAULT = "default"  # who decided a card whose deadline passed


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


@dataclass(frozen=True)
class Body:
    """Everything that the founder is shown. A decision acts on `terms` and on nothing else."""

    facts: str
    question: str
    if_approved: str
    if_rejected: str
    options: dict[str, str] = field(default_factory=dict)  # each with its meaning
    needs_option: bool = False
    recommendation: str | None = None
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
) -> Card:
    """There is one open card per topic: a second call returns the first."""
    if (earlier := latest(tx, topic)) and earlier.state == "open":
        return earlier
    title, shown = one_line(tx.clean(title), 120), tx.put_json(unit, asdict(body))
    card_id = tx.run(
        "INSERT INTO cards (kind, class, unit, task, topic, title, body, created_at, default_at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(kind.value, card_class, unit, task, topic, title, shown, tx.now, default_at),
    )
    record(tx, Event.CARD_RAISED, unit, actor=actor, task=task, card=card_id, inputs=shown, text=title)
    return get(tx, card_id)


def wait_for(tx: Tx, task: Task, card: Card) -> None:
    tasks.block(tx, task, card.topic, f"Waits for {card.label}: {card.title}")


def withdraw(tx: Tx, topic: str, reason: str) -> None:
    if (card := latest(tx, topic)) and card.state == "open":
        tx.update("cards", card.id, {"state": "withdrawn"})
        record(tx, Event.CARD_WITHDRAWN, card.unit, task=card.task, card=card.id, text=reason)


def withdraw_if_unneeded(tx: Tx, topic: str) -> None:
    if not tx.value("SELECT 1 FROM tasks WHERE wait = ?", topic):
        withdraw(tx, topic, "nothing waits for it any more")
