"""What later runs of a task are told about earlier ones."""

from enum import StrEnum
from typing import NamedTuple

from holdco.company.tasks import Task
from holdco.store.transaction import Tx
from holdco.text import cut_middle

LONGEST_NOTE = 6000

QUERY = (
    "SELECT step, attempt, kind, author, CAST(body AS TEXT) FROM notes"
    " JOIN artifacts ON hash = text AND direction = ? WHERE task = ? ORDER BY id"
)


class NoteKind(StrEnum):
    REJECTION = "rejection"
    FOUNDER = "founder"
    COMMAND = "command"
    ACTION = "action"
    BASE = "base"  # how the direction's checks failed before the task began
    GRANT = "grant"  # a capability that it asked for, which its version may lack
    CANCELLATION = "cancellation"


class Note(NamedTuple):
    step: int
    attempt: int
    kind: str
    author: str
    text: str


def add(tx: Tx, task: Task, kind: NoteKind, author: str, text: str) -> int:
    whole = kind in (NoteKind.FOUNDER, NoteKind.GRANT)
    stored = tx.put_text(task.unit, text if whole else cut_middle(tx.clean(text), LONGEST_NOTE))
    return tx.run(
        "INSERT INTO notes (task, step, attempt, kind, author, text) VALUES (?, ?, ?, ?, ?, ?)",
        *(task.id, task.step, task.attempt, kind.value, author, stored),
    )


def since(tx: Tx, task: Task, first: int) -> list[str]:
    """What the founder has said, from that note on."""
    return tx.column(
        "SELECT CAST(body AS TEXT) FROM notes JOIN artifacts ON hash = text AND direction = ?"
        " WHERE task = ? AND id >= ? AND kind = ? ORDER BY id",
        *(task.direction, task.id, first, NoteKind.FOUNDER.value),
    )


def of(tx: Tx, task: Task) -> list[Note]:
    return [Note._make(row) for row in tx.rows(QUERY, task.direction, task.id)]
