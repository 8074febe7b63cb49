"""The figures for any scope: kept counts, and fresh ones for whatever has changed since."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from holdco.names import task_number
from holdco.store.transaction import Row
from holdco.views.metrics import deriving, outside
from holdco.views.metrics.counts import COLUMNS, WHOLE, Counts, Moments, Sums, monday_of
from holdco.views.metrics.figures import Readings, read_all
from holdco.views.metrics.history import StepCost
from holdco.views.metrics.outside import Forecast, OwnMetric
from holdco.views.metrics.scope import EVERYTHING, By, Scope
from holdco.views.reading import Reader

MOST_DEAR_TASKS = 10

_SUMS = (
    "group_concat(cycle, ' '), group_concat(causes, ' '),"
    " sum(judged * week), sum(judged * week * week), sum(rejected * week), "
) + ", ".join(f"sum({name})" for name in Counts._fields)
_FRESH = ", ".join(f"json_extract(value, '$[{place}]') AS {name}" for place, name in enumerate(COLUMNS))


@dataclass(frozen=True)
class Report:
    total: Readings
    groups: dict[str, Readings]  # in order of name. A week is named by its Monday, and none is skipped


@dataclass(frozen=True)
class Particulars:
    dear_steps: list[StepCost]  # of the tasks with the greatest excess
    own_metrics: list[OwnMetric]
    forecasts: list[Forecast]
    zone: str | None
    now: int


async def figures(reader: Reader, scope: Scope = EVERYTHING) -> Readings:
    """By the names in figures.py."""
    return (await report(reader, None, scope)).total


async def report(reader: Reader, by: By | None, scope: Scope = EVERYTHING) -> Report:
    rows = await _Rows.of(reader, scope)
    groups: dict[Any, Sums] = await rows.summed(by)
    # Roles share tasks, so their counts do not add up to the whole's.
    total = Sums()
    for each in (await rows.summed(None) if by is By.ROLE else groups).values():
        total.take_in(each)
    if by is By.WEEK and groups:
        groups = {monday_of(week): groups[week] for week in range(min(groups), max(groups) + 1)}
    return Report(read_all(total), {name: read_all(groups[name]) for name in sorted(groups) if by})


async def particulars(reader: Reader, scope: Scope = EVERYTHING) -> Particulars:
    rows = await _Rows.of(reader, scope)
    dearest = await rows.select("excess, subject", f"AND excess ORDER BY 1 DESC, 2 LIMIT {MOST_DEAR_TASKS}")
    dearest = sorted(dearest, key=lambda each: -each[0])[:MOST_DEAR_TASKS]
    steps = [
        step
        for history in await deriving.histories(reader, [task_number(label) for _, label in dearest])
        for step in history.steps.values()
        if step.excess and scope.role in (None, step.role)
    ]
    return Particulars(
        sorted(steps, key=lambda step: -step.excess),
        await outside.own_metrics(reader, scope, rows.zone),
        await outside.forecasts(reader, scope, rows.zone),
        *(rows.zone, reader.now),
    )


async def role_names(reader: Reader) -> list[str]:
    """Those with kept counts, a file or a forecast."""
    counted = await reader.rows(
        "SELECT DISTINCT role FROM measures WHERE role > '' UNION SELECT author FROM experiments"
    )
    return sorted({name for (name,) in counted} | {name for name, _ in await outside.role_files(reader)})


@dataclass(frozen=True)
class _Rows:
    reader: Reader
    scope: Scope
    zone: str | None
    fresh: list[Row]
    uses_kept: bool

    @staticmethod
    async def of(reader: Reader, scope: Scope) -> "_Rows":
        now = await deriving.standing(reader)
        if scope.tasks is not None:
            fresh = await deriving.task_rows(reader, scope.tasks, now.zone)
            return _Rows(reader, scope, now.zone, fresh, uses_kept=False)
        fresh = await deriving.fresh_rows(reader, now, now.head.seq)
        for forecast in await outside.forecasts(reader, scope, now.zone):
            fresh += forecast.rows(reader.now, now.zone)
        return _Rows(reader, scope, now.zone, fresh, uses_kept=bool(now.counted_seq))

    async def summed(self, by: By | None) -> defaultdict[Any, Sums]:
        groups: defaultdict[Any, Sums] = defaultdict(Sums)
        for group, cycles, causes, *sums in await self.select(
            f"{by or 'role'}, {_SUMS}", f"GROUP BY {by or 'role'}", of_each_role=by is By.ROLE
        ):
            counts, moments = Counts._make(sums[3:]), Moments._make(sums[:3])
            times = [*map(int, (cycles or "").split())]
            groups[group].take_in(Sums(counts, moments, times, Counter((causes or "").split())))
        return groups

    async def select(self, columns: str, ending: str, of_each_role: bool = False) -> list[Row]:
        """The query's rows over the fresh counts, and then over the kept ones that those do not replace."""
        scope = self.scope
        is_any_role = of_each_role and not scope.role
        terms = {
            "role > ?" if is_any_role else "role = ?": scope.role or WHOLE,
            **{"direction = ?": scope.direction, "kind = ?": scope.kind, "week = ?": scope.week},
            **{"at >= ?": scope.since, "at < ?": scope.until},
        }
        given = {term: value for term, value in terms.items() if value is not None}
        rest = f"{' AND '.join(given)} {ending}"
        fresh = [row for row in self.fresh if (row[0] if is_any_role else row[0] == (scope.role or WHOLE))]
        found = await self.reader.rows(
            f"SELECT {columns} FROM (SELECT {_FRESH} FROM json_each(?)) WHERE {rest}",
            *(json.dumps(fresh), *given.values()),
        )
        if self.uses_kept:
            found += await self.reader.rows(
                f"SELECT {columns} FROM measures WHERE +subject NOT IN (SELECT value FROM json_each(?))"
                f" AND {rest}",
                *(json.dumps([row[1] for row in fresh]), *given.values()),
            )
        return found
