"""A direction's life, as one state machine.

research -> gate -> experiment -> report -> review -> working, another experiment, or closed.
The gate may send it back to research. One that tests nothing is simply working.
"""

import json
from enum import StrEnum
from hashlib import sha256
from typing import Any, NamedTuple

from holdco.company import cards
from holdco.company.events import Event, record
from holdco.names import FOUNDER
from holdco.store.transaction import Tx


class LifeStage(StrEnum):
    RESEARCH = "research"
    GATE = "gate"
    EXPERIMENT = "experiment"
    REPORT = "report"  # its roles are writing their part of the report
    REVIEW = "review"
    WORKING = "working"
    CLOSED = "closed"


BEFORE_GROUNDS = (LifeStage.RESEARCH, LifeStage.GATE)


class Life(NamedTuple):
    """The columns are explained in the store's schema."""

    direction: str
    stage: str
    entered_seq: int
    opened_by: str
    opened_at: int
    usd_limit: int | None
    entitled: int | None
    unapproved: int
    rounds: int
    why: str
    advice: str
    met_criteria: str
    has_stop_criteria: int
    deadline: str | None
    deadline_at: int | None
    review_at: int | None
    closed_at: int | None
    retention: str

    @property
    def is_founders(self) -> bool:
        return self.opened_by == FOUNDER

    @property
    def topic(self) -> str:
        """Of the card that puts its present stage to the founder."""
        return f"stage:{self.direction}:{self.entered_seq}"


def get(tx: Tx, direction: str) -> Life:
    return where(tx, "direction = ?", direction)[0]


def where(tx: Tx, condition: str, *arguments: Any) -> list[Life]:
    return [Life._make(row) for row in tx.rows(f"SELECT * FROM lives WHERE {condition}", *arguments)]


def update(tx: Tx, life: Life, **changes: Any) -> Life:
    assignments = " = ?, ".join(changes)
    tx.run(f"UPDATE lives SET {assignments} = ? WHERE direction = ?", *changes.values(), life.direction)
    return life._replace(**changes)


def enter(tx: Tx, life: Life, stage: LifeStage, **changes: Any) -> Life:
    """Call after the entry that tells of it."""
    cards.withdraw(tx, life.topic, f"{life.direction} has moved on")
    tx.stirred = True
    return update(tx, life, stage=stage.value, entered_seq=tx.head.seq, **changes)


def note(tx: Tx, direction: str, event: Event, text: str = "", **figures: object) -> int:
    """A journal entry that is part of the direction's timeline."""
    seq = record(tx, event, direction, text=text, figures=figures)
    add_to_timeline(tx, direction, seq)
    return seq


def add_to_timeline(tx: Tx, direction: str, seq: int) -> None:
    tx.run("INSERT INTO timelines VALUES (?, ?)", direction, seq)


def ask_for_review(tx: Tx, direction: str, why: str) -> None:
    """The dispatcher calls it, so that no rule runs inside another."""
    tx.run(
        "UPDATE lives SET why = ?, review_at = ? WHERE direction = ? AND stage != 'closed'",
        *(tx.clean(why), tx.now, direction),
    )
    tx.stirred = True


def fingerprint(criterion: str) -> str:
    return sha256(criterion.encode()).hexdigest()[:12]


def has_met_founders_criterion(tx: Tx, life: Life) -> bool:
    """Each stop criterion is the founder's, except those that a role opened the direction with."""
    if not (met := json.loads(life.met_criteria)) or life.is_founders:
        return bool(met)
    given = tx.value(
        "SELECT json_extract(figures, '$.criteria') FROM timelines JOIN journal USING (seq)"
        " WHERE direction = ? AND event = 'direction_founded'",
        life.direction,
    )
    return not {*map(fingerprint, met)} <= {*json.loads(given or "[]")}


def is_override(tx: Tx, unit: str, limit: int | None) -> bool:
    """Notes a unit's new dollar limit. One that the portfolio's rules did not set is the founder's."""
    return bool(
        tx.rows(
            "UPDATE lives SET usd_limit = ?1, entitled = ?1, unapproved = min(unapproved, coalesce(?1, 0))"
            " WHERE direction = ?2 AND stage != 'closed' AND usd_limit IS NOT ?1 RETURNING 1",
            *(limit, unit),
        )
    )
