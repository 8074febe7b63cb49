"""What is at work, what is stuck and why, and what comes next."""

from collections import Counter
from functools import partial

from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit.drawing import ACCENT, MUTED, WARNING, fit, line, spread
from holdco.cockpit.panes.pane import Pane, Subject, name_width
from holdco.cockpit.widgets.rows import Row
from holdco.cockpit.wording import TASK_MARKS, is_open, progress, span
from holdco.company.contracts import MESSAGE
from holdco.company.tasks import AT_WORK, State
from holdco.names import HOLDING
from holdco.text import counted
from holdco.views.background import BackgroundReader
from holdco.views.overview import MOST_WAITING, Overview
from holdco.views.portfolio import Unit
from holdco.views.software import preparing
from holdco.views.tasks import TaskLine, in_state

BLOCKED_ON_TOP = 3  # so that neither the stuck nor the moving can push the other out of view
WIDE = 56
MOST_FILTERED = 300


class Slots(Pane):
    TITLE, FILTER_TITLE = "Slots", "Filter the slots"
    HELP = "Blocked tasks with their reasons, tasks at work, the next in the queue, and free slots."
    COMMANDS = ("open_task", "note", "why", "task_board", "new_task", "edit", "filter", "pause", "budget")

    def __init__(self, reader: BackgroundReader) -> None:
        super().__init__(2, reader)
        self._summary = line()

    async def load(self, overview: Overview) -> None:
        blocked, queued = overview.blocked, overview.queued
        at_work = [each for each in overview.at_work if self.is_in_scope(each.task.unit)]
        if self.scope or self.filter:  # the overview has only the first few of the whole holding
            most = MOST_FILTERED if self.filter else MOST_WAITING
            blocked = await self.reader.read(in_state, State.BLOCKED, most, self.scope)
            queued = await self.reader.read(in_state, State.QUEUED, most, self.scope)
        lines = [*blocked[:BLOCKED_ON_TOP], *at_work, *blocked[BLOCKED_ON_TOP:], *queued]
        has_own = any(each.task.direction == HOLDING for each in lines)
        names = max(name_width(overview, 12), len(HOLDING) * has_own)
        stages: dict[int, str] = {}
        for direction in {each.task.direction for each in at_work if not (each.task.base or each.task.run)}:
            stages |= {
                task: doing.word for task, doing in (await self.reader.read(preparing, direction)).items()
            }
        rows: list[Row[Subject]] = [
            Row(
                each.task.id,
                each.task,
                partial(_draw_task, each, stages.get(each.task.id, each.task.stage), overview.now, names),
            )
            for each in lines
        ]
        directions = [unit for unit in overview.directions if is_open(unit) and self.is_in_scope(unit.name)]
        in_use = Counter(each.task.direction for each in at_work if each.task.kind != MESSAGE)
        if rows:
            rows += [
                Row(unit.name, unit, partial(_draw_free, unit, unit.slots - in_use[unit.name], names))
                for unit in directions
                if unit.slots > in_use[unit.name]
            ]
        counts = (overview.units.get(self.scope) or overview.status).task_counts
        own, slots = in_use[HOLDING], sum(unit.slots for unit in directions)
        used = [f"{in_use.total() - own} of {slots} in use"] * bool(slots or not own)
        used += [f"{own} for the holding"] * bool(own)
        self._summary = line(
            (f"{counts[State.BLOCKED]:,} blocked · " if counts[State.BLOCKED] else "", WARNING),
            (" · ".join(used), MUTED),
        )
        advice = (
            f"Press {self.key('n')} to add a task." if directions else "Slots come with the first direction."
        )
        if overview.lead and not directions:
            advice = f"{overview.lead} leads the holding, and is woken when there are ideas to choose from."
        if self.scope:
            advice = f"{advice * bool(directions)} Esc shows every direction.".lstrip()
        self.show_title()
        self.show_filtered(rows, f"Nothing is at work or waiting. {advice}")

    def summary(self) -> Content:
        return self._summary


def _draw_task(task_line: TaskLine, stage: str, now: int, names: int, width: int) -> Content:
    task, is_wide = task_line.task, width >= WIDE
    direction = line(fit((task.direction, MUTED), names), " ") if is_wide else ""
    start = line(TASK_MARKS[task.state], " ", direction, (task.label, MUTED), " ")
    if task.state in AT_WORK and not task_line.waiting_on:
        state = line(progress(task, 6 if is_wide else 4), " ", (stage.ljust(7 * is_wide), ACCENT))
        figures = f" {span(now - (task.started_at or now)):>3} {dollars(task_line.usd_spent):>7}"
        return spread(line(start, task.title), line(state, (figures * is_wide, MUTED)), width)
    reason = (task_line.waiting_on or task.state, MUTED if task.state == State.QUEUED else WARNING)
    if is_wide:
        return line(start, fit(task.title, (width - start.cell_length) * 2 // 5), " ", reason)
    if task.state == State.QUEUED:
        return spread(line(start, task.title), (task.state, MUTED), width)
    return line(start, reason)


def _draw_free(unit: Unit, free: int, names: int, width: int) -> Content:
    kept = min(free, unit.slots - unit.feature_slots)
    note = f", {kept} kept for fixes" if kept and width >= WIDE else ""
    return line("  ", fit((unit.name, MUTED), names), (f" {counted(free, 'slot')} free{note}", MUTED))
