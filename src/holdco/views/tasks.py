"""Tasks: lists, the slots that they hold, and why each one that is not moving waits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from holdco.company import notes, runs
from holdco.company.contracts import STEPS_QUERY, Contract, Step
from holdco.company.notes import Note
from holdco.company.tasks import AT_WORK, State, Task
from holdco.names import direction_of, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import marks
from holdco.transcript import Message, from_json
from holdco.views import waiting
from holdco.views.reading import Reader, artifact

UNFINISHED = (State.ACTIVE, State.REVIEW, State.BLOCKED, State.QUEUED, State.BACKLOG)


@dataclass(frozen=True, slots=True)
class TaskLine:
    task: Task
    waiting_on: str | None  # None only when it is moving or finished
    usd_spent: int
    role: str | None  # the one at work on it


@dataclass(frozen=True, slots=True)
class BranchLine:
    name: str
    target: str
    landed: str | None
    pushed: str | None
    pull_request: str | None
    pull_state: str | None
    problem: str | None


@dataclass(frozen=True, slots=True)
class TaskDetail:
    line: TaskLine
    contract: Contract
    steps: list[Step]
    notes: list[Note]
    after: list[int]
    parts: list[TaskLine]
    landed: str | None  # what it changed, once it is done
    branch: BranchLine | None = None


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
    order = f"ORDER BY direction, priority, rank LIMIT {limit:d}"
    return await _lines(reader, *_filter(unit, [state]), order)


async def in_slots(reader: Reader) -> list[TaskLine]:
    return await _lines(reader, *_filter(None, AT_WORK), "ORDER BY direction, +tasks.id")


async def last_finished(reader: Reader, unit: str, limit: int) -> list[TaskLine]:
    condition, arguments = _filter(unit, ())
    order = f"ORDER BY finished_at DESC LIMIT {limit:d}"
    return await _lines(reader, f"{condition} AND finished_at IS NOT NULL", arguments, order)


async def of_milestones(reader: Reader, direction: str) -> list[TaskLine]:
    """What the direction's lead has filed."""
    condition, arguments = _filter(direction, list(State))
    return await _lines(reader, f"{condition} AND milestone != ''", arguments, "ORDER BY tasks.id")


async def task_line(reader: Reader, task_id: int) -> TaskLine:
    if not (lines := await _lines(reader, "tasks.id = ?", [task_id], "")):
        raise Refusal("unknown_task", f"There is no task {task_label(task_id)}.")
    return lines[0]


async def task_detail(reader: Reader, task_id: int) -> TaskDetail:
    task = (line := await task_line(reader, task_id)).task
    return TaskDetail(
        line,
        Contract.from_json(await artifact(reader, task.unit, task.contract)),
        [Step._make(row) for row in await reader.rows(STEPS_QUERY, task.id)],
        [Note._make(row) for row in await reader.rows(notes.QUERY, task.direction, task.id)],
        [needs for (needs,) in await reader.rows("SELECT needs FROM dependencies WHERE task = ?", task.id)],
        await _lines(reader, "parent = ?", [task.id], "ORDER BY tasks.id"),
        await _landed(reader, task),
        await _branch(reader, task),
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


async def _branch(reader: Reader, task: Task) -> BranchLine | None:
    rows = await reader.rows(
        "SELECT coalesce(landed_as, name), target, landed, pushed, pull_request, pull_state,"
        " coalesce(problem, look_problem) FROM branches WHERE task = ?",
        task.id,
    )
    return BranchLine(*rows[0]) if rows else None


async def _landed(reader: Reader, task: Task) -> str | None:
    if task.state != State.DONE:
        return None
    rows = await reader.rows("SELECT text FROM journal WHERE task = ? AND event = 'task_done'", task.id)
    return (await artifact(reader, task.unit, rows[0][0])).decode() if rows and rows[0][0] else None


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
    return [
        TaskLine(task, reason, row[0] or 0, row[1] if task.state in AT_WORK else None)
        for task, row, reason in zip(tasks, rows, await waiting.reasons(reader, tasks), strict=True)
    ]
