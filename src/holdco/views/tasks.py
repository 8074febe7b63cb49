"""Tasks: lists, the slots that they hold, and why each one that is not moving waits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from holdco.company import notes, runs
from holdco.company.contracts import STEPS_QUERY, Contract, Step
from holdco.company.notes import Note
from holdco.company.tasks import AT_WORK, STARVED, State, Task
from holdco.company.units import Halt
from holdco.names import direction_of, lineage, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import marks
from holdco.transcript import Message, from_json
from holdco.views.reading import Reader, artifact

UNFINISHED = (State.ACTIVE, State.REVIEW, State.BLOCKED, State.QUEUED, State.BACKLOG)


@dataclass(frozen=True, slots=True)
class TaskLine:
    task: Task
    waiting_on: str | None  # None only when it is moving or finished
    usd_spent: int
    role: str | None  # the one at work on it


@dataclass(frozen=True, slots=True)
class TaskDetail:
    line: TaskLine
    contract: Contract
    steps: list[Step]
    notes: list[Note]
    after: list[int]


@dataclass(frozen=True, slots=True)
class Transcript:
    run: runs.Run
    messages: list[Message]


async def task_lines(
    reader: Reader, unit: str | None = None, states: Sequence[str] = (), limit: int = -1
) -> list[TaskLine]:
    """In the order added. A unit includes its teams."""
    return await _lines(reader, *_filter(unit, states), f"ORDER BY tasks.id LIMIT {limit:d}")


async def in_state(reader: Reader, state: str, limit: int, unit: str | None = None) -> list[TaskLine]:
    """The first few by direction, in the order that they would start. Costs the same at any size."""
    return await _lines(reader, *_filter(unit, [state]), f"ORDER BY direction, priority LIMIT {limit:d}")


async def in_slots(reader: Reader) -> list[TaskLine]:
    return await _lines(reader, *_filter(None, AT_WORK), "ORDER BY direction, +tasks.id")


async def last_finished(reader: Reader, unit: str, limit: int) -> list[TaskLine]:
    condition, arguments = _filter(unit, ())
    order = f"ORDER BY finished_at DESC LIMIT {limit:d}"
    return await _lines(reader, f"{condition} AND finished_at IS NOT NULL", arguments, order)


async def task_detail(reader: Reader, task_id: int) -> TaskDetail:
    if not (lines := await _lines(reader, "tasks.id = ?", [task_id], "")):
        raise Refusal("unknown_task", f"There is no task {task_label(task_id)}.")
    task = lines[0].task
    return TaskDetail(
        lines[0],
        Contract.from_json(await artifact(reader, task.unit, task.contract)),
        [Step._make(row) for row in await reader.rows(STEPS_QUERY, task.id)],
        [Note._make(row) for row in await reader.rows(notes.QUERY, task.direction, task.id)],
        [needs for (needs,) in await reader.rows("SELECT needs FROM dependencies WHERE task = ?", task.id)],
    )


async def transcripts(reader: Reader, task_id: int, last: int = -1) -> list[Transcript]:
    """The task's runs, oldest first; only the `last` few if given."""
    rows = await reader.rows(
        "SELECT direction, runs.* FROM runs JOIN tasks ON tasks.id = task WHERE task = ?"
        " ORDER BY runs.id DESC LIMIT ?",
        *(task_id, last),
    )
    found = []
    for direction, *columns in reversed(rows):
        run = runs.Run._make(columns)
        bodies = await reader.rows(runs.TRANSCRIPT_QUERY, direction, run.id)
        found.append(Transcript(run, [from_json(body) for (body,) in bodies]))
    return found


def _filter(unit: str | None, states: Sequence[str]) -> tuple[str, list[Any]]:
    conditions = ["1"]
    arguments: list[str] = []
    if states:
        conditions.append(f"state IN ({marks(states)})")
        arguments += map(str, states)
    if unit:
        conditions.append("direction = ? AND (unit = ? OR unit GLOB ?)")
        arguments += (direction_of(unit), unit, f"{unit}/*")
    return " AND ".join(conditions), arguments


async def _lines(reader: Reader, condition: str, arguments: list[Any], order: str) -> list[TaskLine]:
    rows = await reader.rows(
        "SELECT (SELECT spent FROM tallies WHERE account = 'task:' || tasks.id),"
        f" (SELECT role FROM runs WHERE runs.id = run), tasks.* FROM tasks WHERE {condition} {order}",
        *arguments,
    )
    tasks = [Task._make(row[2:]) for row in rows]
    queue = await _queue(reader) if any(task.state == State.QUEUED for task in tasks) else None
    return [
        TaskLine(
            task,
            queue.why_waiting(task) if queue and task.state == State.QUEUED else task.waiting_on,
            row[0] or 0,
            row[1] if task.state in AT_WORK else None,
        )
        for task, row in zip(tasks, rows, strict=True)
    ]


@dataclass(frozen=True)
class _Queue:
    has_runtime: bool
    halts: dict[str, Halt]
    starved: dict[str, tuple[int, str | None]]
    agents_free: dict[str, int]
    at_work: Counter[str]

    def why_waiting(self, task: Task) -> str:
        for unit in lineage(task.unit):
            if unit in self.halts:
                return str(self.halts[unit])
        ahead, reason = self.starved.get(task.unit, (task.id, None))
        if ahead != task.id and task.started_at is None:
            return f"Waits behind {task_label(ahead)}, which waits for money. {reason or ''}".strip()
        if not self.has_runtime:
            return "Waits for a runtime: open the cockpit, or run `holdco run`"
        payer = next((unit for unit in lineage(task.unit) if unit in self.agents_free), None)
        if payer and self.agents_free[payer] < 1:
            return f"Waits for an agent: all those in the budget of {payer} are at work"
        return f"Waits for a slot in {task.direction} ({self.at_work[task.direction]} in use)"


async def _queue(reader: Reader) -> _Queue:
    halts = await reader.rows("SELECT name, state, reason FROM units WHERE state != 'active'")
    starved = await reader.rows(f"SELECT unit, min(id), waiting_on FROM tasks WHERE {STARVED} GROUP BY unit")
    agents = await reader.rows(
        "SELECT unit, cap - reserved - delegated FROM budgets WHERE dimension = 'agents' AND cap IS NOT NULL"
    )
    at_work = await reader.rows("SELECT direction FROM tasks WHERE state IN ('active', 'review')")
    return _Queue(
        has_runtime=(await reader.rows("SELECT runtime_pid FROM holding"))[0][0] is not None,
        halts={row[0]: Halt(*row) for row in halts},
        starved={unit: (task, reason) for unit, task, reason in starved},
        agents_free=dict(agents),
        at_work=Counter(direction for (direction,) in at_work),
    )
