"""At the level `notify`, a call runs and the role above is told."""

from holdco.company import tasks
from holdco.company.actions import action_records
from holdco.company.actions.action_records import Record
from holdco.company.events import Event
from holdco.company.runs import Run
from holdco.company.tasks import Task
from holdco.store.transaction import Tx
from holdco.text import one_line

MOST_LISTED = 30
_UNREAD = "direction = ? AND lead = ? AND read_in IS NULL"


def give(tx: Tx, task: Task, run: Run, record: Record, lead: str | None) -> None:
    """With no lead, the journal entry is the notice, and the founder's digest shows it."""
    call, figures = action_records.describe(tx, task, record), record.figures | {"lead": lead}
    tasks.note(
        tx,
        task,
        Event.ACTION_NOTIFIED,
        actor=run.role,
        run=run.id,
        inputs=record.intent,
        text=call,
        figures=figures,
    )
    if lead:
        tx.run("INSERT INTO notices VALUES (?, ?, ?, ?, NULL)", record.id, task.direction, run.role, lead)


def has_unread(tx: Tx, direction: str, lead: str | None) -> bool:
    return bool(tx.value(f"SELECT 1 FROM notices WHERE {_UNREAD}", direction, lead))


def deliver(tx: Tx, task: Task, run: Run) -> list[str]:
    """They stay with the lead's task, so a run that fails loses none. Only a new run reads its brief."""
    if not run.length:
        tx.run(f"UPDATE notices SET read_in = ? WHERE {_UNREAD}", task.id, task.direction, run.role)
    found = tx.rows(
        "SELECT action, role FROM notices WHERE (direction, lead, read_in) = (?, ?, ?) ORDER BY action",
        *(task.direction, run.role, task.id),
    )
    lines = [f"{len(found) - MOST_LISTED:,} earlier calls, not listed"] if len(found) > MOST_LISTED else []
    for action_id, role in found[-MOST_LISTED:]:
        record = action_records.get(tx, action_id)
        doer = tasks.get(tx, record.task)
        call = one_line(action_records.describe(tx, doer, record), 300)
        lines.append(f"{role}, for {doer.label}: {call}, {record.state}")
    return lines
