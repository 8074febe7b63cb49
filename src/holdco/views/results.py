"""Accepted results as one table: a row for each task that is done, and a column for each output."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from holdco.company.contracts import MESSAGE, Stage
from holdco.names import direction_of, task_label
from holdco.refusal import Refusal, nearest
from holdco.views.reading import Reader

ABOUT_THE_TASK = ("task", "direction", "title", "route", "finished")
_LEADS_OWN = ", ".join(
    f"'{each}'" for each in (Stage.STEER, Stage.GOVERN, Stage.DECIDE, Stage.ANSWER, Stage.MARK)
)
_QUERY = f"""
    SELECT tasks.id, direction, tasks.title, route, finished_at, summary, stored_handoff
    FROM tasks LEFT JOIN steps ON task = tasks.id
    WHERE state = 'done' AND parent IS NULL AND kind != '{MESSAGE}' AND stage NOT IN ({_LEADS_OWN})
    AND (?1 IS NULL OR direction = ?2 AND (unit = ?1 OR unit GLOB ?1 || '/*'))
    AND route = coalesce(?3, route) AND finished_at >= ?4 ORDER BY tasks.id, number"""


@dataclass(frozen=True)
class Results:
    columns: list[str]
    rows: list[list[Any]]  # None where a task has no such output


async def results(
    reader: Reader, unit: str | None, route: str | None, since: int, rows_of: str | None
) -> Results:
    """`rows_of` names an output whose items each become a row, beside the other outputs of their task."""
    about: dict[int, dict[str, Any]] = {}
    outputs: dict[int, dict[str, Any]] = {}
    found = await reader.rows(_QUERY, unit, unit and direction_of(unit), route, since)
    for task, direction, title, its_route, finished_at, summary, handoff in found:
        finished = datetime.fromtimestamp(finished_at / 1000, UTC).isoformat(timespec="seconds")
        facts = (task_label(task), direction, title, its_route, finished)
        about[task] = dict(zip(ABOUT_THE_TASK, facts, strict=True)) | {"summary": summary}
        handed_off = json.loads(handoff or "{}").get("outputs", {})
        outputs.setdefault(task, {}).update({_column(name): value for name, value in handed_off.items()})
    records = [about[task] | outputs[task] for task in about]
    if rows_of and records:
        records = _spread(records, _column(rows_of))
    named = (name for record in records for name in record if name != "summary")
    columns = [*dict.fromkeys((*ABOUT_THE_TASK, *named)), "summary"]
    return Results(columns, [[record.get(name) for name in columns] for record in records])


def _column(output: str) -> str:
    return f"output:{output}" if output in (*ABOUT_THE_TASK, "summary") else output


def _spread(records: list[dict[str, Any]], name: str) -> list[dict[str, Any]]:
    lists = {key: None for record in records for key, value in record.items() if isinstance(value, list)}
    if name not in lists:
        raise Refusal("unknown_output", f"No result has a table or a list {name}.{nearest(name, [*lists])}")
    spread = []
    for record in records:
        items = record.pop(name, None)
        for item in (items or [{}]) if isinstance(items, list | None) else [items]:
            is_row = isinstance(item, dict)
            spread.append(record | ({f"{name}.{key}": item[key] for key in item} if is_row else {name: item}))
    return spread
