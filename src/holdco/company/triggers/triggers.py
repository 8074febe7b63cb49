"""A trigger's row. It can fire only past the gate, and while its unit and all above are active."""

import json
from enum import StrEnum
from typing import Any, NamedTuple

from holdco.store.transaction import Tx

IS_LIVE = (
    "NOT EXISTS (SELECT 1 FROM json_each(lineage) CROSS JOIN units"
    " ON units.name = value WHERE +units.state != 'active')"
    " AND (SELECT stage FROM lives WHERE lives.direction = triggers.direction) NOT IN ('research', 'gate')"
)


class Cause(StrEnum):
    TASK_DONE = "task_done"
    EVENT = "event"
    SCHEDULE = "schedule"
    INBOX = "inbox"
    METRIC = "metric"


class Trigger(NamedTuple):
    """The columns are explained in the store's schema."""

    id: int
    direction: str
    name: str
    lineage: str
    cause: str
    subject: str
    terms: str
    event: str | None
    due_at: int | None
    fired_at: int | None
    last_task: int | None
    problem: str | None

    @property
    def units(self) -> list[str]:
        """The one that gets its tasks, then those above it."""
        units: list[str] = json.loads(self.lineage)
        return units


def where(tx: Tx, condition: str, *arguments: Any) -> list[Trigger]:
    return [Trigger._make(row) for row in tx.rows(f"SELECT * FROM triggers WHERE {condition}", *arguments)]


def update(tx: Tx, trigger: Trigger, **changes: Any) -> Trigger:
    tx.update("triggers", trigger.id, changes)
    return trigger._replace(**changes)


def next_due(tx: Tx) -> int | None:
    due: int | None = tx.value(
        f"SELECT due_at FROM triggers WHERE due_at IS NOT NULL AND {IS_LIVE} ORDER BY due_at LIMIT 1"
    )
    return due
