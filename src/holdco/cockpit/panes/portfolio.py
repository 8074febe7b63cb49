"""The tree of units: what each has spent and shipped. A direction's tasks are read when it is unfolded."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from textual.content import Content

from holdco.amounts import Dimension, dollars
from holdco.cockpit import experiment_lines
from holdco.cockpit.drawing import ACCENT, MUTED, STRONG, bar, fit, line, spread
from holdco.cockpit.panes.pane import Pane, Subject, name_width
from holdco.cockpit.widgets.rows import Row
from holdco.cockpit.wording import UNIT_MARKS, is_open, round_dollars, tally, task_row
from holdco.company.portfolio.lives import BEFORE_GROUNDS
from holdco.company.tasks import Task
from holdco.company.units import UnitState
from holdco.names import HOLDING, direction_of, idea_label, is_temporary
from holdco.text import counted
from holdco.views.background import BackgroundReader
from holdco.views.comparison import ExperimentLine
from holdco.views.overview import Overview, last_shipped, tasks_of
from holdco.views.portfolio import Unit

MOST_UNFOLDED_AT_FIRST = 6
TASKS_AT_A_TIME = 25
OWN_TASKS = 2
SHORTEST_BAR = 4
LINES_PER_DIRECTION = 15  # of the screen, to have room for more than its last shipped task
LINES_PER_EXPERIMENT = 10  # likewise, to have room for that task beside its experiment


class Widths(NamedTuple):
    name: int
    stage: int
    sums: int


class Portfolio(Pane):
    TITLE, FILTER_TITLE = "Portfolio", "Filter the portfolio"
    HELP = (
        "Each direction and team, with its stage, its spending against its budget, and what it last shipped. "
        "While a direction is selected, the other panes show only its work. Esc shows all of it again."
    )
    COMMANDS = ("budget", "close", "edit", "new_task", "portfolio", "note", "pause", "converse", "filter")

    def __init__(self, reader: BackgroundReader) -> None:
        super().__init__(1, reader)
        self._unfolded: dict[str, bool] = {}
        self._listed: dict[str, int] = {}  # how many tasks of a direction are asked for
        self._directions = 0
        self._is_comparing = False  # then stages and experiments come before shipped tasks

    async def load(self, overview: Overview) -> None:
        self._directions = len(overview.directions)
        self._is_comparing = self._directions > 1 and bool(
            overview.experiment_lines or {*overview.stages.values()} & {*BEFORE_GROUNDS}
        )
        teams: dict[str, list[Unit]] = {}
        for unit in overview.units.values():
            if "/" in unit.name and (is_open(unit) or not is_temporary(unit.name)):
                teams.setdefault(direction_of(unit.name), []).append(unit)
        holding = overview.units[HOLDING]
        widths = Widths(
            name_width(overview, 16),
            max(map(len, overview.stages.values()), default=0),
            max((len(_sums(unit)) for unit in overview.units.values() if unit.parent), default=0),
        )
        rows: list[Row[Subject]] = [Row(HOLDING, holding, partial(_draw_holding, holding))]
        if own := holding.task_counts - sum(
            (unit.task_counts for unit in overview.directions), Counter[str]()
        ):
            rows += self._work_rows(
                replace(holding, task_counts=own), await self._tasks(holding), overview.now
            )
        rows += _idea_rows(overview, self.key("v"))
        for unit in sorted(overview.directions, key=lambda unit: not is_open(unit)):
            is_few = self._directions <= MOST_UNFOLDED_AT_FIRST
            is_unfolded = self._unfolded.setdefault(unit.name, is_few and is_open(unit))
            branch, stage = "▾" if is_unfolded else "▸", overview.stages.get(unit.name, "")
            rows.append(Row(unit.name, unit, partial(_draw_unit, unit, branch, stage, widths)))
            if is_unfolded:
                if experiment_line := overview.experiment_lines.get(unit.name):
                    rows.append(
                        Row(("experiment", unit.name), unit, partial(_draw_experiment, experiment_line))
                    )
                for team in teams.get(unit.name, ()):
                    indent = "  " * team.name.count("/")
                    rows.append(Row(team.name, team, partial(_draw_unit, team, f"{indent}└", "", widths)))
                rows += self._work_rows(unit, await self._tasks(unit), overview.now)
        self.show_title()
        self.show_filtered(rows)

    @property
    def direction(self) -> str:
        """That of the selection. Empty for the holding."""
        subject = self.subject
        name = direction_of(subject.name if isinstance(subject, Unit) else subject.unit) if subject else ""
        return "" if name == HOLDING else name

    @property
    def fold_hint(self) -> str | None:
        match self.selected and self.selected.key:
            case ("tasks", str(name)):
                return "fold" if name in self._listed else "list tasks"
            case ("more", _):
                return "list more"
            case str(name) if name in self._unfolded:
                return "fold" if self._unfolded[name] else "unfold"
        return None

    def fold(self, unfold: bool) -> None:
        key: Hashable = self.selected and self.selected.key
        match key:
            case ("tasks", str(name)) if unfold:
                self._listed.setdefault(name, TASKS_AT_A_TIME)
            case ("more", str(name)) if unfold:
                self._listed[name] += TASKS_AT_A_TIME
                self.select(self.place - 1)
            case str(name) if name in self._unfolded:
                self._unfolded[name] = unfold
            case _ if not unfold:
                self._fold_around(self.subject)

    def summary(self) -> Content:
        return line((counted(self._directions, "direction"), MUTED))

    def _fold_around(self, subject: Subject | None) -> None:
        if isinstance(subject, Task | Unit):
            name = subject.direction if isinstance(subject, Task) else direction_of(subject.name)
            if self._listed.pop(name, None):
                self.select_key(("tasks", name))
            elif name in self._unfolded:
                self._unfolded[name] = False
                self.select_key(name)

    async def _tasks(self, unit: Unit) -> list[Task]:
        if limit := self._listed.get(unit.name):
            return [each.task for each in await self.reader.read(tasks_of, unit.name, limit)]
        if not self._directions:  # the holding's own work is all that there is to see
            return [each.task for each in await self.reader.read(tasks_of, unit.name, OWN_TASKS)]
        has_room = self.app.size.height >= LINES_PER_DIRECTION * self._directions
        if self._is_comparing and self.app.size.height < LINES_PER_EXPERIMENT * self._directions:
            return []
        return await self.reader.read(last_shipped, [unit.name], 3 if has_room else 1)

    def _work_rows(self, unit: Unit, tasks: list[Task], now: int) -> Iterator[Row[Subject]]:
        is_listed, kept = unit.name in self._listed, self.subject
        is_gone = isinstance(kept, Task) and kept.id not in {each.id for each in tasks}
        if tasks and is_gone and isinstance(kept, Task) and kept.direction == unit.name and kept.finished_at:
            tasks = [*tasks, kept]  # a newer one does not push the selection out
        if not (total := unit.task_counts.total()):
            advice = f"  No tasks yet: {self.key('n')} adds one" if is_open(unit) else "  No tasks"
            yield Row(("empty", unit.name), unit, partial(spread, (advice, MUTED), ""))
            return
        yield Row(("tasks", unit.name), unit, partial(_draw_tally, unit, is_listed))
        for task in tasks:
            yield Row(task.id, task, partial(_draw_task, task, now, 4 if is_listed else 2))
        if is_listed and total > len(tasks):
            more = f"    … {total - len(tasks):,} more"
            yield Row(("more", unit.name), unit, partial(spread, (more, MUTED), ""))


def _sums(unit: Unit) -> str:
    limit = unit.budget[Dimension.USD].limit
    return dollars(unit.usd_spent_with_teams) + (
        "" if limit is None or not is_open(unit) else f"/{round_dollars(limit)}"
    )


def _draw_holding(holding: Unit, width: int) -> Content:
    free = holding.budget[Dimension.USD].remaining
    return spread((holding.title, STRONG), ("" if free is None else f"{dollars(free)} free", MUTED), width)


def _idea_rows(overview: Overview, key: str) -> Iterator[Row[Subject]]:
    """Each by name while there is no direction to take the room."""
    holding, count = overview.units[HOLDING], overview.new_idea_count
    lines = {"ideas": line((f"  {counted(count, 'new idea')}: press {key}", MUTED))} if count else {}
    if not overview.directions:
        for number, title in overview.new_ideas:
            lines[idea_label(number)] = line("  ", ("◇ ", ACCENT), (idea_label(number), MUTED), " ", title)
        advice = "Its lead will open them." if overview.lead else f"To open one, press {key} and then o."
        lines |= {text: line((f"  {text}", MUTED)) for text in ("No directions yet.", advice)}
    return (Row(("note", name), holding, partial(fit, text)) for name, text in lines.items())


def _draw_unit(unit: Unit, branch: str, stage: str, widths: Widths, width: int) -> Content:
    """The bar gives way to the name and the stage."""
    name = line((branch, MUTED), " ", (unit.name.rpartition("/")[2], STRONG if is_open(unit) else MUTED))
    bar_width = min(8 if width < 50 else 14, width - sum(widths) - 5)
    limit, has_bar = unit.budget[Dimension.USD].limit, bar_width >= SHORTEST_BAR
    room = widths.stage + (bar_width + 1) * has_bar
    if unit.state != UnitState.ACTIVE:
        mark, style = UNIT_MARKS[unit.state]
        told = f"{mark} {unit.state}"
        has_room = stage and is_open(unit) and len(f"{told}, {stage}") <= room
        gauge = line(((f"{told}, {stage}" if has_room else told).ljust(room), style))
    else:
        gauge = line((stage, experiment_lines.stage_style(stage)))
        if has_bar and limit is not None:
            gauge = line(fit(gauge, widths.stage), " ", bar(unit.usd_spent_with_teams, limit, bar_width))
        gauge = fit(gauge, room)
    title = (f"  {unit.title}" if width >= 50 and unit.title != unit.name else "", MUTED)
    return spread(line(name, title), line(gauge, " ", _sums(unit).rjust(widths.sums)), width)


def _draw_experiment(experiment_line: ExperimentLine, width: int) -> Content:
    told = experiment_lines.in_one_line(experiment_line, width - 2).pad_left(2)
    in_full = line(told, (f", {experiment_lines.source(experiment_line)}", MUTED))
    return in_full if in_full.cell_length <= width else told


def _draw_tally(unit: Unit, is_listed: bool, width: int) -> Content:
    counts = line((" · ", MUTED)).join(map(line, tally(unit.task_counts)))
    return line("  ", ("▾ " if is_listed else "▸ ", MUTED), counts)


def _draw_task(task: Task, now: int, indent: int, width: int) -> Content:
    return task_row(task, now, width - indent).pad_left(indent)
