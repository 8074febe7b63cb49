"""A run's row and its transcript, which only ever grows."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from holdco.company import steps, tasks
from holdco.company.contracts import FINAL_STAGES, STEP_STAGES, Duty
from holdco.company.tasks import Task
from holdco.store.transaction import Tx
from holdco.transcript import Message, from_json, to_data

FOUNDER_SAYS = "The founder has just sent this note. Follow it from here on, within your limits:"
TRANSCRIPT_QUERY = (
    "SELECT artifacts.body FROM messages JOIN artifacts ON hash = messages.body AND direction = ?"
    " WHERE run = ? ORDER BY position"
)


class Run(NamedTuple):
    """The columns are explained in the store's schema."""

    id: int
    task: int
    role: str
    duty: str
    step: int
    attempt: int
    versions: str
    handoffs: int
    handoff_note: str | None
    setup: str | None
    length: int
    digest: str
    tool_started_at: int | None
    interrupted: int
    unheard_from: int | None = None


def get(tx: Tx, run_id: int) -> Run:
    run = tx.get("runs", Run, run_id)
    assert run
    return run


def begin(
    tx: Tx,
    task: Task,
    role: str,
    duty: str,
    versions: str,
    handoffs: int = 0,
    handoff_note: str | None = None,
) -> tuple[Task, Run]:
    step = task.step if task.stage in STEP_STAGES else 0
    # A lead's later rounds count as attempts, so that each of its runs has a number of its own.
    rounds = steps.get(tx, task.id, step).rounds if duty == Duty.LEAD else 0
    attempt = (
        task.attempt + rounds
        if step
        else 1 + task.misfires + (task.round if task.stage in FINAL_STAGES else task.failures)
    )
    fields = (task.id, role, duty, step, attempt, versions, handoffs, handoff_note)
    run_id = tx.run(
        "INSERT INTO runs (task, role, duty, step, attempt, versions, handoffs, handoff_note)"
        " VALUES (?,?,?,?,?,?,?,?)",
        *fields,
    )
    run = tx.kept("runs")[run_id] = Run(run_id, *fields, None, 0, "", None, 0)
    return tasks.update(tx, task, run=run_id), run


def extend(tx: Tx, unit: str, run: Run, messages: Sequence[Message], **changes: Any) -> tuple[Run, str]:
    """Returns the run, and the artifact of the last message."""
    length, digest, stored = run.length, run.digest, ""
    if "setup" in changes:
        digest = digest_after(digest, changes["setup"])
    for message in messages:
        stored = tx.put_json(unit, to_data(message))
        tx.run("INSERT INTO messages VALUES (?, ?, ?)", run.id, length, stored)
        length, digest = length + 1, digest_after(digest, stored)
    changes |= {"length": length, "digest": digest}
    return tx.change("runs", run, changes), stored


def digest_after(digest: str, artifact: str) -> str:
    return sha256((digest + artifact).encode()).hexdigest()


def transcript(tx: Tx, direction: str, run: Run) -> list[Message]:
    return [from_json(body) for body in tx.column(TRANSCRIPT_QUERY, direction, run.id)] if run.length else []


def call_topic(run: Run) -> str:
    """Names the tool call that is next to be answered. A model's own ids need not be unique."""
    return f"call:{run.id}:{run.length}"
