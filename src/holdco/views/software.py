"""A task in a repository: its branch, and what it does before its first run."""

from typing import NamedTuple

from holdco.company.contracts import STEERING, Stage
from holdco.company.tasks import State, Task
from holdco.views.reading import Reader, artifact


class BranchFacts(NamedTuple):
    """Not the rules' own row, which would bring pydantic into the cockpit's first frame."""

    repo: str
    name: str
    origin: str
    target: str
    stacked_on: int | None
    landed: str | None
    landed_as: str | None
    pushed: str | None
    pull_request: str | None
    pull_state: str | None
    problem: str | None


class Preparing(NamedTuple):
    word: str  # in place of its stage
    sentence: str


async def branch_of(reader: Reader, task: Task) -> BranchFacts | None:
    """A lead's own task looks at the base too, but has no branch to speak of."""
    query = f"SELECT {', '.join(BranchFacts._fields)} FROM branches WHERE task = ?"
    rows = await reader.rows(query, task.id) if task.route != STEERING else []
    return BranchFacts._make(rows[0]) if rows else None


async def preparing(reader: Reader, direction: str) -> dict[int, Preparing]:
    """The direction's tasks that hold a slot while their base is set up or checked."""
    rows = await reader.rows(
        "SELECT * FROM tasks WHERE state = ? AND direction = ? AND base IS NULL AND run IS NULL"
        " AND +parent IS NULL AND stage IN (?, ?)",
        *(State.ACTIVE, direction, Stage.PLAN, Stage.EXECUTE),
    )
    unbegun = [*map(Task._make, rows)]
    found = {task.id: doing for task in unbegun if (doing := await _doing(reader, task))}
    behind = Preparing("base", "waiting for its base to be set up and checked")
    return {task.id: found.get(task.id, behind) for task in unbegun} if found else {}


async def _doing(reader: Reader, task: Task) -> Preparing | None:
    rows = await reader.rows(
        "SELECT event, text FROM journal WHERE task = ? AND +event IN"
        " ('setup_begun', 'time_reserved', 'time_settled') ORDER BY seq DESC LIMIT 1",
        task.id,
    )
    match rows:
        case [("setup_begun", command)]:
            return Preparing("setup", f"setting up: {(await artifact(reader, task.unit, command)).decode()}")
        case [("time_reserved", _)]:
            return Preparing("base", "checking its base, before any change")
    return None
