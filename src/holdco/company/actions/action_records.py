"""One call of an action, as a role proposes it and as the store keeps it."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from holdco.company import settings
from holdco.company.runs import Run
from holdco.company.tasks import Task
from holdco.store.transaction import Tx
from holdco.workspace.action_schema import SHIPPING, Action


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
    run: int | None  # None where no role asked: the shipping of a landed task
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
class Shipment:
    """What the card of a built-in action shows."""

    branch: int  # the task whose branch it is
    facts: list[str]
    concerns: list[str]
    files: dict[str, bytes]


@dataclass(frozen=True)
class Proposal:
    name: str
    arguments: dict[str, Any]  # a file by its path
    files: dict[str, File]  # by parameter
    idempotency_key: str
    shipment: Shipment | None = None


def declared(tx: Tx, record: Record) -> Action | None:
    """A landed task is shipped by the built-in action, even where the founder has one of that name."""
    return (settings.current(tx).holding.actions if record.run else SHIPPING).get(record.name)


def store_intent(tx: Tx, task: Task, proposal: Proposal) -> tuple[str, dict[str, str]]:
    """Returns its artifact, and those of its files."""
    files = {name: tx.put_bytes(task.unit, file.content) for name, file in proposal.files.items()}
    intent = {"name": proposal.name, "arguments": proposal.arguments, "files": files}
    whose = {"branch_of": proposal.shipment.branch} if proposal.shipment else {}
    return tx.put_json(task.unit, intent | whose), files


def add(tx: Tx, task: Task, run: Run | None, action: Action, proposal: Proposal, intent: str) -> Record:
    place = (run.id, run.length) if run else (None, 0)
    fields = (task.id, *place, proposal.name, intent, action.definition, proposal.idempotency_key, intent)
    return get(tx, tx.run("INSERT INTO actions VALUES (NULL,?,?,?,?,?,?,?,'asked',NULL,?)", *fields))


def get(tx: Tx, action_id: int) -> Record:
    return where(tx, "id = ?", action_id)[0]


def where(tx: Tx, condition: str, *arguments: Any) -> list[Record]:
    return [Record._make(row) for row in tx.rows(f"SELECT * FROM actions WHERE {condition}", *arguments)]


def of_stage(tx: Tx, task: Task, name: str) -> list[Record]:
    """The calls that any attempt at the task's present step has made, oldest first."""
    at_this_step = "(SELECT step FROM runs WHERE runs.id = run) = ?"
    condition = f"task = ? AND name = ? AND state != 'void' AND {at_this_step} ORDER BY id"
    return where(tx, condition, task.id, name, task.step)


def describe(tx: Tx, task: Task, record: Record) -> str:
    arguments = intent_of(tx, task, record)["arguments"]
    listed = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items())
    return f"{record.name}({listed})"


def intent_of(tx: Tx, task: Task, record: Record) -> dict[str, Any]:
    intent: dict[str, Any] = json.loads(tx.artifact(task.unit, record.intent))
    return intent
