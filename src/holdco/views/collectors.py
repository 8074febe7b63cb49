"""How each collector stands with each direction that it serves."""

from collections import defaultdict
from typing import NamedTuple

from holdco.names import HOLDING
from holdco.text import counted
from holdco.views.reading import Reader


class Collection(NamedTuple):
    collector: str
    direction: str
    held_by: str | None  # the state that keeps it from running
    due_at: int
    collected_at: int | None
    failures: int  # in a row
    problem: str | None
    value: float | None  # the last that it recorded
    date: str | None


async def collections(reader: Reader) -> list[Collection]:
    rows = await reader.rows(
        "SELECT collector, name,"
        " coalesce((SELECT nullif(state, 'active') FROM units WHERE name = ?), nullif(state, 'active')),"
        " due_at, collected_at, failures, problem, value, date"
        " FROM collections JOIN units ON name = collections.direction LEFT JOIN signals ON id ="
        " (SELECT max(id) FROM signals WHERE direction = name AND source = collector)"
        " WHERE state NOT IN ('closing', 'closed') ORDER BY 1, 2",
        HOLDING,
    )
    return [Collection._make(row) for row in rows]


async def collector_problems(reader: Reader) -> list[str]:
    """One sentence for each collector that is failing."""
    failing = defaultdict(list)
    for collector, direction, problem in await reader.rows(
        "SELECT collector, direction, problem FROM collections CROSS JOIN units ON name = direction"
        " WHERE problem IS NOT NULL AND state NOT IN ('closing', 'closed') ORDER BY 1, 2"
    ):
        failing[collector].append((direction, problem))
    return [
        f"Could not collect {collector} for {direction}"
        f"{' and ' + counted(len(others), 'other direction') if others else ''}: {problem}"
        for collector, ((direction, problem), *others) in failing.items()
    ]
