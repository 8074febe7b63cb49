"""One call of an action, as a role proposes it and as the store keeps it."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from holdco.company.tasks import Task
from holdco.store.transaction import Tx


class ActionState(StrEnum):
    ASKED = "asked"
    APPROVED = "approved"
    REJECTED = "rejected"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    ABANDONED = "abandoned"  # its outcome is unknown, and the founder left it so
    VOID = "void"  # it never ran, and its approval no longer applies


class Record(NamedTuple):
    id: int
    task: int
    run: int
    position: int
    name: str
    intent: str
    definition: str
    idempotency_key: str
    state: str
    outcome: str | None
    proposed: str

    @property
    def topic(self) -> str:
        return f"action:{self.id}"

    @property
    def figures(self) -> dict[str, object]:
        return {"action": self.name, "action_id": self.id, "key": self.idempotency_key}


@dataclass(frozen=True)
class File:
    content: bytes
    is_verified: bool


@dataclass(frozen=True)
class Proposal:
    name: str
    arguments: dict[str, Any]  # a file by its path
    files: dict[str, File]  # by parameter
    idempotency_key: str


def get(tx: Tx, action_id: int) -> Record:
    return where(tx, "id = ?", action_id)[0]


def where(tx: Tx, condition: str, *arguments: Any) -> list[Record]:
    return [Record._make(row) for row in tx.rows(f"SELECT * FROM actions WHERE {condition}", *arguments)]


def describe(tx: Tx, task: Task, record: Record) -> str:
    arguments = intent_of(tx, task, record)["arguments"]
    listed = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items())
    return f"{record.name}({listed})"


def intent_of(tx: Tx, task: Task, record: Record) -> dict[str, Any]:
    intent: dict[str, Any] = json.loads(tx.artifact(task.unit, record.intent))
    return intent
