"""The founder stops one task's run, and later lets it go on. The rest of its direction is not touched."""

from holdco.company import follow_ups, landings, tasks
from holdco.company.contracts import MESSAGE
from holdco.company.events import Event
from holdco.company.tasks import STOPPED, Task
from holdco.refusal import Refusal
from holdco.store.transaction import Tx


def stoppable(tx: Tx, task_id: int) -> Task:
    task = tasks.get(tx, task_id)
    if task.wait == STOPPED:
        raise Refusal("stopped", f"{task.label} is already stopped.")
    if task.state not in tasks.AT_WORK:
        raise Refusal("not_at_work", f"{task.label} is {task.state}, so there is no run to stop.")
    if task.kind == MESSAGE:
        raise Refusal("message", f"{task.label} answers a message, which cannot wait. Cancel it instead.")
    if landings.is_landing(tx, task):
        raise Refusal("landing", f"{task.label} has been accepted and is landing, so it cannot be stopped.")
    return task


def stop(tx: Tx, task_id: int) -> Task:
    """The runtime then cuts its call or command, and settles that as it does any cut."""
    task = stoppable(tx, task_id)
    tasks.note(tx, task, Event.RUN_STOPPED, run=task.run)
    tx.run("UPDATE runs SET interrupted = length > 0 WHERE id = ?", task.run)
    return tasks.block(tx, task, STOPPED, f"You stopped it. It waits for `holdco task resume {task.label}`")


def stopped(tx: Tx, task_id: int) -> Task:
    if (task := tasks.get(tx, task_id)).wait != STOPPED:
        raise Refusal("not_stopped", f"{task.label} has not been stopped: it is {task.state}.")
    return task


def resume(tx: Tx, task_id: int, note: str = "") -> Task:
    """The same run goes on, with its transcript and its files, and no attempt is spent."""
    task = stopped(tx, task_id)
    if note.strip():
        follow_ups.send_note(tx, task.id, note)
    tasks.note(tx, task, Event.RUN_RESUMED, run=task.run)
    tasks.wake_one(tx, task)
    return task
