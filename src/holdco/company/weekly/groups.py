"""A group of like rejections and escalations, as the store holds it, and the marks that it can have."""

import json
from enum import StrEnum
from typing import Any, NamedTuple

from holdco.names import RUNTIME
from holdco.store.transaction import Tx
from holdco.text import counted

WEEK_QUERY = "SELECT since_seq, since_at, marking, worked_at FROM week"


class Mark(StrEnum):
    EXECUTOR = "executor"
    CRITERION = "criterion"
    HANDOFF = "hand-off"
    SOURCE = "source"

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Mark.EXECUTOR: "an executor's error",
    Mark.CRITERION: "a bad criterion",
    Mark.HANDOFF: "a lossy hand-off",
    Mark.SOURCE: "a bad source",
}


class Group(NamedTuple):
    """The columns are explained in the store's schema."""

    id: int
    review: int
    direction: str
    role: str
    stage: str
    stored_entries: str
    stored_tasks: str
    escalations: int
    is_item: int
    mark: str
    marked_by: str
    task: int | None
    advice: str | None
    card: int | None
    decision: int | None
    version: int | None

    @property
    def entries(self) -> list[int]:
        seqs: list[int] = json.loads(self.stored_entries)
        return seqs

    @property
    def tasks(self) -> list[int]:
        ids: list[int] = json.loads(self.stored_tasks)
        return ids

    @property
    def marker(self) -> str:
        return "code" if self.marked_by == RUNTIME else self.marked_by

    @property
    def summary(self) -> str:
        counts = {"rejection": len(self.entries) - self.escalations, "escalation": self.escalations}
        said = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        return f"{said} of {self.role} at {self.stage}"


class Week(NamedTuple):
    since_seq: int
    since_at: int
    marking: int | None
    worked_at: int | None


def where(tx: Tx, condition: str, *arguments: Any) -> list[Group]:
    rows = tx.rows(f"SELECT * FROM weekly_groups WHERE {condition} ORDER BY id", *arguments)
    return [Group._make(row) for row in rows]
