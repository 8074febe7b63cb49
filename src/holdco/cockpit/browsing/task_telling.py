"""How a task's steps, attempts and costs read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit.describe import fields, step_mark
from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, STRONG, line
from holdco.cockpit.widgets.grid import Grid
from holdco.cockpit.widgets.markdown import Markdown
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Heading, Paragraph
from holdco.company.contracts import Duty, Step
from holdco.company.tasks import AT_WORK, FINISHED, Task
from holdco.names import run_label
from holdco.text import counted, one_line
from holdco.views.attempts import Effort
from holdco.views.tasks import TaskDetail


@dataclass(frozen=True, slots=True)
class Phase:
    """A step, or the planning or review around the steps."""

    stage: int | str
    step: Step | None
    mark: tuple[str, str]
    efforts: Sequence[Effort]

    @property
    def name(self) -> str:
        if isinstance(self.stage, str):
            return self.stage.capitalize()
        return f"{self.stage}. {self.step.title if self.step else 'Dropped from the plan'}"

    @property
    def usd(self) -> int:
        return sum(each.usd for each in self.efforts)


def phases(detail: TaskDetail, efforts: Sequence[Effort]) -> list[Phase]:
    by_stage: dict[int | str, list[Effort]] = defaultdict(list, {step.number: [] for step in detail.steps})
    for each in efforts:
        by_stage[each.stage].append(each)
    steps, found = {step.number: step for step in detail.steps}, []
    for stage in sorted(by_stage, key=lambda each: (each != Duty.PLAN, isinstance(each, str), each)):
        step = steps.get(stage) if isinstance(stage, int) else None
        found.append(
            Phase(stage, step, step_mark(step, detail.line.task) if step else ("·", MUTED), by_stage[stage])
        )
    return found


def name_of(effort: Effort) -> str:
    run = f"{run_label(effort.run)} · " if effort.run and effort.duty else ""
    return f"{run}{effort.actor}, attempt {effort.attempt}"


def headline(effort: Effort, task: Task) -> Content:
    said = one_line(effort.text) if effort.is_rejection else _outcome(effort, task)
    return line(
        _mark(effort, task),
        " ",
        (f"#{effort.attempt} ", MUTED),
        effort.actor,
        " ",
        (said, BAD if effort.is_rejection else MUTED),
    )


def tell_effort(effort: Effort, task: Task) -> list[Block]:
    cost = f" · {counted(effort.calls, 'call')} · {dollars(effort.usd)}" * bool(effort.calls)
    outcome = Paragraph(_outcome(effort, task).capitalize() + cost, "", *_mark(effort, task), 2)
    return [outcome, *[Markdown(effort.text)] * bool(effort.text)]


def tell_phase(phase: Phase, task: Task) -> list[Block]:
    blocks: list[Block] = []
    if step := phase.step:
        blocks += [
            Paragraph(step.title, STRONG),
            *fields({"Done when": step.criterion, "Checks": "\n".join(step.method.checks)}),
        ]
    for each in phase.efforts:
        blocks += [*[BLANK] * bool(blocks), Heading(name_of(each)), *tell_effort(each, task)]
    return blocks if phase.efforts else [*blocks, BLANK, Paragraph("Nobody has worked on it.", MUTED)]


def tell_cost(every: Sequence[Phase], detail: TaskDetail) -> list[Block]:
    whole = detail.line.usd_spent
    if not whole:
        return [Paragraph("It has cost nothing.", MUTED)]
    rows = []
    for phase in every:
        checking = sum(each.usd for each in phase.efforts if each.is_checking)
        name = phase.name if isinstance(phase.stage, str) else f"Step {phase.stage}"
        rows.append(
            (name, *(dollars(usd) if usd else "-" for usd in (phase.usd - checking, checking, phase.usd)))
        )
    if detail.parts:
        rows.append(("Parts", "", "", dollars(sum(each.usd_spent for each in detail.parts))))
    table = Grid(
        ("", "Work", "Check", "Total"),
        (*rows, (("All", STRONG), "", "", (dollars(whole), STRONG))),
        (False, True, True, True),
    )
    again = sum(each.usd for phase in every for each in phase.efforts if each.attempt > 1)
    return [
        table,
        *[BLANK, Paragraph(f"{dollars(again)} went on attempts after the first.", MUTED)] * bool(again),
    ]


def no_diff(task: Task) -> str:
    if task.state in FINISHED:
        return "It changed no file."
    return "No change yet. A step's changes show here once it is submitted."


def _outcome(effort: Effort, task: Task) -> str:
    if effort.outcome:
        return effort.outcome
    return (
        "ended"
        if effort.run != task.run
        else "at work"
        if task.state in AT_WORK
        else "cut"
        if task.state in FINISHED
        else "waits"
    )


def _mark(effort: Effort, task: Task) -> tuple[str, str]:
    if effort.is_rejection:
        return "✗", BAD
    if effort.outcome == "accepted":
        return "✓", GOOD
    return ("▶", ACCENT) if _outcome(effort, task) == "at work" else ("·", MUTED)
