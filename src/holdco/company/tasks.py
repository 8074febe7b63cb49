"""A task's row, and its moves between states. A task holds a slot and an agent while it is at work."""

from enum import StrEnum
from typing import Any, NamedTuple

from holdco.amounts import Dimension
from holdco.company.budgets.ledger import Book
from holdco.company.contracts import PRIORITIES, RESUMED_PRIORITY, Contract
from holdco.company.events import Event, record
from holdco.names import task_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx, marks


class State(StrEnum):
    BACKLOG = "backlog"
    QUEUED = "queued"
    ACTIVE = "active"
    REVIEW = "review"
    BLOCKED = "blocked"
    DONE = "done"
    CANCELLED = "cancelled"


AT_WORK = (State.ACTIVE, State.REVIEW)
FINISHED = (State.DONE, State.CANCELLED)

# How a `wait` begins when it is for a unit's money, which keeps new tasks in that unit from starting,
# and when it is for the task's own ceiling, which does not.
MONEY_WAIT, CEILING_WAIT = "money:", "ceiling:"
STARVED = f"wait BETWEEN '{MONEY_WAIT}' AND '{MONEY_WAIT}\U0010ffff'"
STOPPED = "stopped"  # the `wait` of a task whose run the founder has stopped


class Task(NamedTuple):
    """The columns are explained in the store's schema."""

    id: int
    unit: str
    direction: str
    title: str
    kind: str
    route: str
    contract: str
    state: str
    priority: int
    rank: int
    uses: str
    stage: str
    step: int
    step_count: int
    attempt: int
    failures: int
    misfires: int
    round: int
    returns: int
    run: int | None
    base: str | None
    accepted: str | None
    candidate: str | None
    wait: str | None
    waiting_on: str | None
    wake_at: int | None
    line_place: int | None
    line_account: str | None
    parent: int | None
    milestone: str | None
    failing_step: int
    due_at: int | None
    is_overdue: int
    is_reopened: int
    is_given_back: int
    created_at: int
    started_at: int | None
    finished_at: int | None
    kept_at: int | None

    @property
    def label(self) -> str:
        return task_label(self.id)


def get(tx: Tx, task_id: int) -> Task:
    if task := tx.get("tasks", Task, task_id):
        return task
    raise Refusal("unknown_task", f"There is no task {task_label(task_id)}.")


def where(tx: Tx, condition: str, *arguments: Any) -> list[Task]:
    return [Task._make(row) for row in tx.rows(f"SELECT * FROM tasks WHERE {condition}", *arguments)]


def unfinished_among(tx: Tx, ids: list[int]) -> list[int]:
    return tx.column(f"SELECT id FROM tasks WHERE id IN ({marks(ids)}) AND finished_at IS NULL", *ids)


def needing_worktrees(tx: Tx, ids: list[int]) -> list[int]:
    """One that was cancelled while it was lent holds the founder's edits."""
    return [
        each.id
        for each in where(tx, f"id IN ({marks(ids)})", *ids)
        if not each.finished_at or each.is_given_back
    ]


def ancestors(tx: Tx, task: Task) -> list[int]:
    """The tasks that it is part of, nearest first."""
    return [task.parent, *ancestors(tx, get(tx, task.parent))] if task.parent else []


def whole_of(tx: Tx, task: Task) -> Task:
    """The outermost task that it is part of, or else itself."""
    return whole_of(tx, get(tx, task.parent)) if task.parent else task


def contract_of(tx: Tx, task: Task) -> Contract:
    return Contract.from_json(tx.artifact(task.unit, task.contract))


def update(tx: Tx, task: Task, **changes: Any) -> Task:
    return tx.change("tasks", task, changes)


def note(tx: Tx, task: Task, event: Event, **details: Any) -> int:
    return record(tx, event, task.unit, task=task.id, **details)


def block(tx: Tx, task: Task, wait: str, sentence: str, wake_at: int | None = None) -> Task:
    """Park the task until `wake(wait)` or `wake_at`."""
    sentence = tx.clean(sentence)
    note(tx, task, Event.TASK_BLOCKED, text=sentence)
    return _leave_slot(tx, task, State.BLOCKED, wait=wait, waiting_on=sentence, wake_at=wake_at)


def any_wait_for(tx: Tx, wait: str) -> bool:
    return bool(tx.value("SELECT 1 FROM tasks WHERE wait = ?", wait))


def wake(tx: Tx, wait_glob: str) -> None:
    """Queue the tasks whose `wait` matches. One that still cannot go on will block again."""
    prefix = wait_glob.removesuffix("*")
    last = prefix + "\U0010ffff" if prefix != wait_glob else prefix
    for task in where(tx, "wait BETWEEN ? AND ? AND +state = 'blocked'", prefix, last):
        wake_one(tx, task)


def wake_one(tx: Tx, task: Task) -> None:
    # A wait for money stays on the task until it has reserved, so that no new task slips in before it.
    wait = task.wait if task.wait and task.wait.startswith((MONEY_WAIT, CEILING_WAIT)) else None
    priority = (
        RESUMED_PRIORITY if task.started_at is not None or wait or task.parent else PRIORITIES[task.kind]
    )
    note(tx, task, Event.TASK_WOKEN)
    _leave_slot(tx, task, State.QUEUED, wait=wait, waiting_on=None, wake_at=None, priority=priority)


def yield_slot(tx: Tx, task: Task, reason: str) -> None:
    note(tx, task, Event.TASK_YIELDED, text=reason)
    _leave_slot(tx, task, State.QUEUED, waiting_on=None, priority=RESUMED_PRIORITY)


def finish(tx: Tx, task: Task, state: State) -> Task:
    return _leave_slot(tx, task, state, wait=None, waiting_on=None, wake_at=None, finished_at=tx.now)


def _leave_slot(tx: Tx, task: Task, state: State, **changes: Any) -> Task:
    if task.state in AT_WORK:
        book = Book(tx)
        book.change(task.unit, Dimension.AGENTS, reserved=-1)
        book.save()
    tx.stirred = True
    return update(tx, task, state=state.value, line_place=None, line_account=None, **changes)
