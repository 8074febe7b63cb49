"""Slots pull the next task: resumed ones first, then critical defects, fixes, features and polish.

Only the first task of each lane is looked at, so a long queue costs no more than a short one.
"""

from collections.abc import Collection, Iterator
from heapq import heapify, heappop, heappush, merge

from holdco.amounts import Dimension
from holdco.company import progress, tasks
from holdco.company.budgets import exhaustion
from holdco.company.budgets.ledger import Book
from holdco.company.capacity import Capacity, Lane
from holdco.company.events import Event
from holdco.company.leads import pacing
from holdco.company.tasks import Task
from holdco.store.transaction import Tx


def fill(tx: Tx, driven: Collection[int], kind: str | None = None) -> list[int]:
    """Start every task that can start, or only those of one kind. Returns their ids."""
    rows = tx.rows(
        "SELECT direction, unit, priority, kind, uses FROM lanes WHERE kind = coalesce(?, kind)", kind
    )
    if not rows:
        return []
    capacity = Capacity.read(tx)
    lanes: dict[str, list[Lane]] = {}
    for lane in filter(capacity.admits, map(Lane._make, rows)):
        lanes.setdefault(lane.direction, []).append(lane)
    short_of_agents: set[str] = set()
    turns = [_in_turn(tx, capacity, own, short_of_agents) for own in lanes.values()]
    started = []
    # A rank means nothing outside its direction, so among directions the older task goes first.
    for task in merge(*turns, key=lambda task: (task.priority, task.id)):
        if not capacity.admits(Lane.of(task)):  # another direction has just taken its resource
            continue
        if task.id in driven:  # the runtime is still letting go of it; its place is kept for the next look
            capacity.take(task.id, task.direction, task.kind, task.uses)
        elif pacing.holds_back(tx, task):
            continue
        elif _start(tx, task):
            capacity.take(task.id, task.direction, task.kind, task.uses)
            started.append(task.id)
        elif (task := tasks.get(tx, task.id)).state == tasks.State.QUEUED:
            short_of_agents.add(task.unit)
        else:
            capacity.starved[task.unit] = (task.id, task.waiting_on)
    return started


def _in_turn(tx: Tx, capacity: Capacity, lanes: list[Lane], short_of_agents: set[str]) -> Iterator[Task]:
    """One direction's tasks in order, leaving each lane as soon as it has no room."""

    def is_open(lane: Lane) -> bool:
        return lane.unit not in short_of_agents and capacity.admits(lane)

    heads = [(place, lane) for lane in lanes if (place := _next_place(tx, lane))]
    heapify(heads)
    while heads:
        place, lane = heappop(heads)
        if is_open(lane):
            yield tasks.get(tx, place[-1])
        if is_open(lane) and (following := _next_place(tx, lane, place[-1])):
            heappush(heads, (following, lane))


def _next_place(tx: Tx, lane: Lane, after: int = 0) -> tuple[int, int, int] | None:
    """The priority, rank and id of the lane's first task, or of the one that follows `after`."""
    return tx.row(
        "SELECT priority, rank, id FROM tasks INDEXED BY tasks_in_lanes"
        " WHERE state = 'queued' AND unit = ?1 AND priority = ?2 AND kind = ?3 AND uses = ?4"
        " AND (NOT ?5 OR (rank, id) > (SELECT rank, id FROM tasks WHERE id = ?5)) ORDER BY rank, id LIMIT 1",
        *(lane.unit, lane.priority, lane.kind, lane.uses, after),
    )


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
