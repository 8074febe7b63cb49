"""What signals say of each role: its own metrics, and its forecasts."""

import json
from pathlib import PurePosixPath
from typing import NamedTuple

from holdco.deadlines import as_date
from holdco.names import FOUNDER, RUNTIME, experiment_label, forecast_label
from holdco.store.transaction import Row
from holdco.text import figure
from holdco.views.metrics.counts import LEADING, NO_TASK, Subject, week_of
from holdco.views.metrics.scope import Scope
from holdco.views.reading import Reader

TRUE, FALSE, OPEN, UNMEASURED = "came true", "did not", "open", "unmeasured"

_FORECASTS = f"""
SELECT forecasts.id, forecasts.direction, role, iif(route = 'steer', '{LEADING}', kind), metric, is_ceiling,
    threshold, ends_at, (
        SELECT iif(is_ceiling, min(value), max(value)) FROM signals
        WHERE direction = forecasts.direction AND metric = forecasts.metric AND id > seq
        AND measured_at >= made_at AND measured_at < ends_at
    )
FROM forecasts JOIN tasks ON tasks.id = task"""
_EXPERIMENTS = f"""
SELECT id, direction, author, '{NO_TASK}', metric, 0, at_least, ends_at, best FROM experiments
WHERE author NOT IN ('{FOUNDER}', '{RUNTIME}') AND state != 'withdrawn'"""
_ROLE_FILES = """
SELECT path, json_extract(in_force, '$.metrics') FROM settings_files
WHERE in_force IS NOT NULL AND (path GLOB 'roles/*' OR path GLOB 'directions/*/roles/*')"""


class Forecast(NamedTuple):
    label: str
    direction: str
    role: str
    kind: str
    metric: str
    is_ceiling: bool
    threshold: float
    ends_at: int
    best: float | None  # the signal in its window that came nearest, or went furthest

    def outcome(self, now: int) -> str:
        """A hit waits for its date as a miss must, or the share would lean toward hits."""
        if now < self.ends_at:
            return OPEN
        if self.best is None:
            return UNMEASURED
        is_met = self.best <= self.threshold if self.is_ceiling else self.best >= self.threshold
        return TRUE if is_met else FALSE

    def claim(self, zone: str | None) -> str:
        bound = "at most" if self.is_ceiling else "at least"
        return f"{self.metric} {bound} {figure(self.threshold)} by {as_date(self.ends_at, zone)}"

    def rows(self, now: int, zone: str | None) -> list[Row]:
        if (outcome := self.outcome(now)) not in (TRUE, FALSE):
            return []
        at = self.ends_at - 1
        subject = Subject(self.label, self.direction, self.kind, at, week_of(at, zone))
        return subject.rows(self.role, {"forecasts": 1, "came_true": int(outcome == TRUE)})


class OwnMetric(NamedTuple):
    role: str
    direction: str | None  # None for a shared role's, while no direction has measured it
    metric: str
    days: list[tuple[str, float]]  # oldest first; the last value given for each

    @property
    def latest(self) -> float | None:
        return self.days[-1][1] if self.days else None

    @property
    def change(self) -> float | None:
        return self.days[-1][1] - self.days[-2][1] if len(self.days) > 1 else None


async def forecasts(reader: Reader, scope: Scope, zone: str | None) -> list[Forecast]:
    """The latest date first."""
    found = [
        Forecast._make((label(row[0]), *row[1:]))
        for label, query in ((forecast_label, _FORECASTS), (experiment_label, _EXPERIMENTS))
        for row in await reader.rows(query)
    ]
    return [
        each
        for each in sorted(found, key=lambda each: -each.ends_at)
        if scope.direction in (None, each.direction) and scope.role in (None, each.role)
        if scope.kind in (None, each.kind) and scope.covers(each.ends_at - 1, week_of(each.ends_at - 1, zone))
    ]


async def role_files(reader: Reader) -> dict[tuple[str, str | None], list[str]]:
    """The metrics of each role and its direction, which is None for a shared one."""
    named = {}
    for stored, metrics in await reader.rows(_ROLE_FILES):
        path = PurePosixPath(stored)
        named[path.stem, path.parts[1] if len(path.parts) > 2 else None] = json.loads(metrics or "[]")
    return named


async def own_metrics(reader: Reader, scope: Scope, zone: str | None) -> list[OwnMetric]:
    named = await role_files(reader)
    measured = await reader.rows("SELECT DISTINCT direction, metric FROM signals")
    found = []
    for (role, home), metrics in named.items():
        for metric in dict.fromkeys(metrics if scope.role in (None, role) else ()):
            # A direction's own role of that name replaces the shared one.
            shared_in = [place for place, name in measured if name == metric and (role, place) not in named]
            for place in [home] if home else shared_in or [None]:
                if scope.direction in (None, place) or place is None:
                    found.append(
                        OwnMetric(role, place, metric, await _days(reader, place, metric, scope, zone))
                    )
    return sorted(found, key=lambda each: (each.role, each.direction or "", each.metric))


async def _days(
    reader: Reader, direction: str | None, metric: str, scope: Scope, zone: str | None
) -> list[tuple[str, float]]:
    rows = await reader.rows(
        "SELECT date, value, measured_at, max(id) FROM signals WHERE direction = ? AND metric = ?"
        " GROUP BY date ORDER BY date",
        *(direction, metric),
    )
    return [(day, value) for day, value, at, _ in rows if scope.covers(at, week_of(at, zone))]
