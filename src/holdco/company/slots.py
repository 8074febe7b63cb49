"""Slots pull the next task: resumed ones first, then critical defects, fixes, features and polish."""

from collections.abc import Collection

from holdco.amounts import Dimension
from holdco.company import exhaustion, progress, tasks, units
from holdco.company.contracts import FIX_KINDS, PRIORITIES, RESUMED_PRIORITY
from holdco.company.events import Event
from holdco.company.ledger import Book
from holdco.company.tasks import Task
from holdco.names import direction_of
from holdco.store.transaction import Tx, marks


def fill(tx: Tx, driven: Collection[int]) -> list[int]:
    """Start every task that can start. Returns their ids."""
    ready: dict[str, list[str]] = {}
    for unit in tx.column("SELECT unit FROM task_counts WHERE state = 'queued' AND count > 0"):
        if not units.halts(tx, unit):
            ready.setdefault(direction_of(unit), []).append(unit)
    return [
        task for direction, names in ready.items() for task in _fill_direction(tx, direction, names, driven)
    ]


def _fill_direction(tx: Tx, direction: str, ready: list[str], driven: Collection[int]) -> list[int]:
    slots, feature_slots = tx.rows("SELECT slots, feature_slots FROM units WHERE name = ?", direction)[0]
    at_work = tx.column(
        "SELECT kind FROM tasks WHERE state IN ('active', 'review') AND direction = ?", direction
    )
    started = []
    while ready and (kinds := _kinds_with_room(at_work, slots, feature_slots)):
        # A task that the runtime is still letting go of keeps its turn until the next look.
        if not (task := _next(tx, direction, ready, kinds)) or task.id in driven:
            break
        if _start(tx, task):
            started.append(task.id)
            at_work.append(task.kind)
        elif tasks.get(tx, task.id).state == tasks.State.QUEUED:
            ready.remove(task.unit)  # its agents are all busy
    return started


def _kinds_with_room(at_work: list[str], slots: int, feature_slots: int) -> tuple[str, ...]:
    if len(at_work) >= slots:
        return ("critical",) if len(at_work) == slots else ()  # one critical defect may exceed the limit
    features = sum(kind not in FIX_KINDS for kind in at_work)
    return tuple(PRIORITIES) if features < feature_slots else FIX_KINDS


def _next(tx: Tx, direction: str, ready: list[str], kinds: tuple[str, ...]) -> Task | None:
    starved = tx.column(f"SELECT DISTINCT unit FROM tasks WHERE {tasks.STARVED}")
    for names, lowest in (
        (ready, RESUMED_PRIORITY),
        ([u for u in ready if u not in starved], PRIORITIES[kinds[-1]]),
    ):
        found = names and tasks.where(
            tx,
            f"state = 'queued' AND direction = ? AND priority <= ? AND unit IN ({marks(names)})"
            f" AND kind IN ({marks(kinds)}) ORDER BY priority, id LIMIT 1",
            *(direction, lowest, *names, *kinds),
        )
        if found:
            return found[0]
    return None


def _start(tx: Tx, task: Task) -> bool:
    is_new, book = task.started_at is None, Book(tx)
    for dimension in (Dimension.AGENTS, Dimension.TASKS) if is_new else (Dimension.AGENTS,):
        if (payer := book.payer(task.unit, dimension)) and payer.remaining < 1:
            if payer.remaining + book.in_flight(payer.unit, dimension) >= 1:
                return False
            if exhaustion.take_from_parent(tx, payer, 1 - payer.remaining):
                return _start(tx, task)
            exhaustion.wait_for_budget(tx, task, payer, 1 - payer.remaining)
            return False
    book.change(task.unit, Dimension.AGENTS, reserved=1)
    if is_new:
        book.change(task.unit, Dimension.TASKS, spent=1)
    book.save()
    tasks.note(tx, task, Event.TASK_STARTED if is_new else Event.TASK_RESUMED)
    state = progress.state_in(task.stage).value
    tasks.update(tx, task, state=state, started_at=tx.now if is_new else task.started_at)
    return True
