"""Tasks by state, a window at a time."""

from holdco.company.tasks import AT_WORK, FINISHED, State, Task
from holdco.store.transaction import marks
from holdco.views.paging import Edge, Key, Order, Window, window
from holdco.views.reading import Reader

COLUMNS: dict[str, tuple[State, ...]] = {
    "Backlog": (State.BACKLOG,),
    "Queued": (State.QUEUED,),
    "At work": AT_WORK,
    "Blocked": (State.BLOCKED,),
    "Done": (State.DONE,),
    "Cancelled": (State.CANCELLED,),
}


async def column_counts(reader: Reader, direction: str | None) -> dict[str, int]:
    rows = await reader.rows(
        "SELECT state, sum(count) FROM task_counts"
        " WHERE ?1 IS NULL OR unit = ?1 OR unit GLOB ?1 || '/*' GROUP BY state",
        direction,
    )
    return {name: sum(count for state, count in rows if state in states) for name, states in COLUMNS.items()}


async def column(reader: Reader, name: str, direction: str | None, around: Key | Edge) -> Window[Task]:
    """The finished ones newest first, and the others by direction, in the order that they would start."""
    states = COLUMNS[name]
    if states[0] in FINISHED:
        source, order = (
            "tasks_by_ending WHERE finished_at IS NOT NULL AND",
            Order(("finished_at", "id"), True),
        )
    else:
        # Those at work are few, and their priority changes as they come and go.
        turn = ("id",) if states == AT_WORK else ("priority", "rank", "id")
        source, order = "tasks_by_state WHERE", Order(turn if direction else ("direction", *turn))
    query = f"SELECT * FROM tasks INDEXED BY {source} state IN ({marks(states)})"
    arguments = [*map(str, states), *filter(None, [direction])]
    return await window(
        reader, query + " AND direction = ?" * bool(direction), arguments, order, around, Task._make
    )
