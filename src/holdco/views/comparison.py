"""The directions side by side: stage, money, and the signal against its target."""

from dataclasses import dataclass

from holdco.company.periods import DAY
from holdco.company.portfolio import figures
from holdco.company.portfolio.evidence import Experiment
from holdco.company.portfolio.figures import Figures
from holdco.company.portfolio.lives import Life
from holdco.text import figure
from holdco.views.portfolio import all_units
from holdco.views.reading import Reader

TREND_VALUES = 12


@dataclass(frozen=True, slots=True)
class ExperimentLine:
    """A direction's latest experiment."""

    experiment: Experiment
    trend: list[float]  # the metric's latest values, oldest first
    source: str | None  # of the latest
    milliseconds_left: int | None  # None once it has ended

    @property
    def progress(self) -> str:
        """Only a value in its window counts."""
        best, target = self.experiment.best, figure(self.experiment.at_least)
        return f"no data, of {target}" if best is None else f"{figure(best)} of {target}"

    @property
    def time_left(self) -> str:
        if (left := self.milliseconds_left) is None:
            return self.experiment.state
        size, letter = next((each for each in _UNITS if left >= each[0]), _UNITS[-1])
        return f"{left // size}{letter} left"


_UNITS = ((DAY, "d"), (3_600_000, "h"), (60_000, "m"), (1000, "s"))


@dataclass(frozen=True, slots=True)
class Compared:
    life: Life
    title: str
    state: str
    figures: Figures
    experiment_line: ExperimentLine | None
    usd_spent_of_limit: int  # by it and its teams, in its budget's present period


async def stages(reader: Reader) -> dict[str, str]:
    return dict(await reader.rows("SELECT direction, stage FROM lives"))


async def experiment_lines(reader: Reader) -> dict[str, ExperimentLine]:
    """By direction."""
    found = {}
    latest = "SELECT * FROM experiments WHERE id IN (SELECT max(id) FROM experiments GROUP BY direction)"
    for each in map(Experiment._make, await reader.rows(latest)):
        values = await reader.rows(
            "SELECT value, source FROM signals WHERE direction = ? AND metric = ?"
            " ORDER BY date DESC, id DESC LIMIT ?",
            *(each.direction, each.metric, TREND_VALUES),
        )
        left = max(0, each.ends_at - reader.now) if each.state == "running" else None
        trend = [value for value, _ in reversed(values)]
        found[each.direction] = ExperimentLine(each, trend, values[0][1] if values else None, left)
    return found


async def comparison(reader: Reader, direction: str | None = None) -> list[Compared]:
    """The open ones first."""
    measured = {row[0]: Figures._make(row) for row in await reader.rows(figures.QUERY, reader.now, direction)}
    tried = await experiment_lines(reader)
    spent = {unit.name: unit.usd_spent_with_teams for unit in await all_units(reader)}
    rows = await reader.rows(
        "SELECT title, state, lives.* FROM lives JOIN units ON name = direction"
        " WHERE direction = coalesce(?, direction) ORDER BY stage = 'closed', direction",
        direction,
    )
    return [
        Compared(Life._make(life), title, state, measured[life[0]], tried.get(life[0]), spent[life[0]])
        for title, state, *life in rows
    ]


async def experiments(reader: Reader, direction: str | None = None) -> list[Experiment]:
    rows = await reader.rows(
        "SELECT * FROM experiments WHERE direction = coalesce(?, direction) ORDER BY id", direction
    )
    return [*map(Experiment._make, rows)]
