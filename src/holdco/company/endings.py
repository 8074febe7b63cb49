"""A task ends, done or cancelled, and whatever waited for it is told."""

from pathlib import Path

from holdco.company import cards, dependencies, memory, notes, tasks
from holdco.company.cards import Kind
from holdco.company.events import Event
from holdco.company.tasks import State, Task
from holdco.store.transaction import Tx
from holdco.workspace.layout import Workspace

CHILDREN_WAIT, LENT = "children", "lent"
OUTLIVE_THEIR_WAITERS = (Kind.MODEL, Kind.ROADMAP, Kind.CHECKPOINT)


def complete(tx: Tx, task: Task, checker: str | None, commit: str | None = None, remark: str = "") -> None:
    tasks.note(tx, task, Event.TASK_DONE, checker=checker, text=remark, figures={"commit": commit})
    task = tasks.finish(tx, task, State.DONE)
    if task.due_at is not None or task.is_overdue:
        cards.withdraw(tx, overdue_topic(task), "its task is done")
    if checker and not task.parent:  # what a child learnt counts only once the whole is accepted
        memory.accept(
            tx, [task.id, *(each.id for each in descendants(tx, task) if each.state == State.DONE)], checker
        )
    _tell_others(tx, task)


def cancel(tx: Tx, doomed: list[Task], reason: str, actor: str | None = None) -> None:
    """A task's children go with it, and so do the children of a lead that were to come after it."""
    ending = {task.id: task for task in doomed}
    for task in (waiting := list(doomed)):
        followers = tasks.where(
            tx, "id IN (SELECT task FROM dependencies WHERE needs = ?) AND +parent", task.id
        )
        for other in (*children(tx, task), *followers):
            if other.state not in tasks.FINISHED and other.id not in ending:
                ending[other.id] = other
                waiting.append(other)
    for task in ending.values():
        why = reason if task in doomed or not task.parent else "what it depended on was cancelled"
        if task.wait == LENT or task.is_given_back:
            tasks.update(tx, task, is_given_back=1)  # which keeps its worktree from being erased
            why = f"{why} (your changes by hand are kept in {kept_folder(tx, task)})".strip()
        tasks.note(tx, task, Event.TASK_CANCELLED, actor=actor, text=why)
        notes.add(tx, task, notes.NoteKind.CANCELLATION, actor or tx.actor, why)
        tasks.finish(tx, task, State.CANCELLED)
        for each in (task, *descendants(tx, task)):
            memory.drop(tx, each.id)
    waits = {task.wait for task in ending.values()}
    for card in cards.all_open(tx):
        # Whether an action happened matters even when its task does not.
        if card.kind == Kind.UNKNOWN_OUTCOME:
            continue
        if card.task in ending and card.kind not in (Kind.QUESTION, Kind.MANUAL):  # others may share those
            cards.withdraw(tx, card.topic, "its task was cancelled")
        elif card.topic in waits and card.kind not in OUTLIVE_THEIR_WAITERS:
            cards.withdraw_if_unneeded(tx, card.topic)
    for task in ending.values():
        _tell_others(tx, task)


def kept_folder(tx: Tx, task: Task) -> Path:
    return Workspace(tx.root).worktrees / task.label / "files"


def children(tx: Tx, task: Task) -> list[Task]:
    return tasks.where(tx, "parent = ? ORDER BY id", task.id)


def descendants(tx: Tx, task: Task) -> list[Task]:
    return [each for child in children(tx, task) for each in (child, *descendants(tx, child))]


def wait_for_children(tx: Tx, task: Task) -> bool:
    """A task that waits for others holds no slot. Returns whether there is any to wait for."""
    if unfinished := [child.label for child in children(tx, task) if child.finished_at is None]:
        tasks.block(tx, task, CHILDREN_WAIT, f"Waits for its parts: {', '.join(unfinished)}")
    return bool(unfinished)


def overdue_topic(task: Task) -> str:
    return f"overdue:{task.id}"


def _tell_others(tx: Tx, task: Task) -> None:
    dependencies.tell_followers(tx, task)
    parent = tasks.get(tx, task.parent) if task.parent else None
    if parent and parent.wait == CHILDREN_WAIT and not wait_for_children(tx, parent):
        tasks.wake_one(tx, parent)
