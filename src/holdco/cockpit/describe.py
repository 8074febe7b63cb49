"""A unit, a task, a card and a journal entry, each in full."""

from collections.abc import Iterator, Mapping

from holdco.amounts import Dimension, dollars, exact_dollars
from holdco.cockpit import experiment_lines
from holdco.cockpit.calls import as_typed
from holdco.cockpit.drawing import ACCENT, GOOD, MUTED, STRONG, WARNING
from holdco.cockpit.widgets.markdown import Markdown
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Heading, Paragraph, Verbatim
from holdco.cockpit.wording import TASK_MARKS, UNIT_MARKS, moment, progress, span, standing, tally
from holdco.company.contracts import Step, outputs_of
from holdco.company.periods import local_time
from holdco.company.tasks import FINISHED, Task
from holdco.names import action_label, card_label, run_label, task_label
from holdco.text import cut_middle, one_line
from holdco.views.journal import Entry
from holdco.views.overview import Overview, UnitWork
from holdco.views.portfolio import Balance, Unit
from holdco.views.software import BranchFacts, Preparing
from holdco.views.tasks import TaskDetail, TaskLine

LONGEST_TEXT = 20_000  # of anything but a card, which is never cut


def describe_unit(unit: Unit, work: UnitWork, overview: Overview) -> list[Block]:
    now, zone = overview.now, overview.status.timezone
    blocks: list[Block] = [Paragraph(unit.title or unit.name, STRONG)]
    blocks += fields({unit.state.capitalize(): unit.reason}, UNIT_MARKS[unit.state][1])
    if shown := overview.experiment_lines.get(unit.name):
        experiment, source = shown.experiment, experiment_lines.source(shown)
        signal = f"{experiment.metric} {source}: {shown.progress}, {shown.time_left}"
        blocks += fields({"Signal": signal, experiment.label: experiment.criterion(zone)})
    if not unit.parent and (
        sources := {each.source for each in overview.experiment_lines.values() if each.source}
    ):
        blocks += fields({"Signals": f"from {', '.join(sorted(sources))}"})
    blocks += fields(
        {
            "Goal": unit.goal,
            "Stage": overview.stages.get(unit.name),
            "Lead": work.lead,
            "Tasks": ", ".join(text for text, _ in tally(unit.task_counts)),
        }
    )
    if work.milestones:
        blocks.append(Heading("Roadmap"))
    for each in work.milestones:
        checkpoint = (" (checkpoint, passed)" if each["is_passed"] else " (checkpoint)") * each[
            "is_checkpoint"
        ]
        blocks.append(
            _item(*(("●", GOOD) if each["is_reached"] else ("○", MUTED)), each["title"] + checkpoint)
        )
    renews = f", renews {moment(unit.renews_at, zone)}" if unit.renews_at else ""
    blocks.append(Heading(f"Budget per {unit.per}{renews}" if unit.per else "Budget"))
    blocks += budget_fields(unit)
    if work.blocked:
        blocks.append(Heading("Stuck"))
        blocks += [_item("!", WARNING, f"{each.task.label} {each.waiting_on}") for each in work.blocked]
    if work.shipped:
        blocks.append(Heading("Shipped"))
        for task in work.shipped:
            blocks.append(
                _item("✓", GOOD, f"{task.label} {task.title}, {span(now - (task.finished_at or 0))} ago")
            )
    blocks += [Heading("May use"), Paragraph(", ".join(unit.capabilities) or "nothing", MUTED)]
    return blocks


def budget_fields(unit: Unit) -> Iterator[Paragraph]:
    return fields({name: _balance(name, balance, unit) for name, balance in unit.budget.items()})


def summarise_task(found: TaskLine, preparing: Preparing | None, width: int) -> list[Block]:
    """In two lines."""
    task, room = found.task, max(20, width - 4)
    facts = (progress(task).plain, standing(found, preparing), task.unit, dollars(found.usd_spent))
    return [
        Paragraph(one_line(task.title, room), STRONG, *TASK_MARKS[task.state], 2),
        Paragraph(one_line(" · ".join(filter(None, facts)), room), MUTED, indent=2),
    ]


def step_mark(step: Step, task: Task) -> tuple[str, str]:
    is_in_hand = step.number == task.step and task.state not in FINISHED
    return ("●", GOOD) if step.done else ("◐", ACCENT) if is_in_hand else ("○", MUTED)


def describe_task(
    detail: TaskDetail, zone: str | None, branch: BranchFacts | None, preparing: Preparing | None
) -> list[Block]:
    task = detail.line.task
    return [
        Paragraph(task.title, STRONG),
        _item(
            *TASK_MARKS[task.state], f"{standing(detail.line, preparing)} · {dollars(detail.line.usd_spent)}"
        ),
        *describe_wait(detail.line),
        *describe_work(detail, branch),
        Heading("Contract"),
        *describe_contract(detail, zone),
    ]


def describe_wait(found: TaskLine) -> list[Block]:
    return (
        [Paragraph(cut_middle(found.waiting_on, LONGEST_TEXT), WARNING, indent=2)] if found.waiting_on else []
    )


def describe_work(detail: TaskDetail, branch: BranchFacts | None) -> list[Block]:
    task, blocks = detail.line.task, list[Block]()
    if branch:
        blocks += [Heading("Branch"), *_branch(branch)]
    if detail.landed:
        blocks += [Heading("Landed"), Paragraph(cut_middle(detail.landed, LONGEST_TEXT))]
    if detail.steps:
        blocks.append(Heading("Steps"))
    for step in detail.steps:
        attempts = f" ({step.attempts} attempts)" if step.attempts > 1 else ""
        blocks.append(_item(*step_mark(step, task), f"{step.number}. {step.title}{attempts}"))
        blocks.append(Paragraph(cut_middle(step.criterion, LONGEST_TEXT), MUTED, indent=2))
    if detail.parts:
        blocks.append(Heading("Parts"))
    for part in detail.parts:
        blocks.append(
            _item(*TASK_MARKS[part.task.state], f"{part.task.label} {part.task.title} · {standing(part)}")
        )
    if outputs := outputs_of(detail.steps):
        blocks.append(Heading("Outputs"))
    for name, value in outputs.items():
        blocks += [Paragraph(name, MUTED), Verbatim(cut_middle(as_typed(value), LONGEST_TEXT))]
    if detail.notes:
        blocks.append(Heading("Notes"))
    for note in detail.notes:
        blocks.append(Paragraph(f"{note.kind}, step {note.step}, from {note.author}", MUTED))
        blocks.append(Verbatim(note.text))
    return blocks


def describe_contract(detail: TaskDetail, zone: str | None) -> list[Block]:
    task, contract = detail.line.task, detail.contract
    brief: list[Block] = (
        [Markdown(cut_middle(contract.brief, LONGEST_TEXT)), BLANK] if contract.brief.strip() else []
    )
    terms = {
        "Criteria": "\n".join(contract.criteria),
        "Limits": "\n".join(contract.constraints),
        "Checks": "\n".join(contract.checks),
        "Writes": ", ".join(contract.write),
        "Protects": ", ".join(contract.protect),
        "Attached": ", ".join(contract.attachments),
        "After": ", ".join(map(task_label, detail.after)),
        "Part of": task.parent and task_label(task.parent),
        "Milestone": task.milestone,
        "Pilot": contract.pilot,
        "Budget": contract.usd_limit is not None and exact_dollars(contract.usd_limit),
        "Deadline": task.due_at and moment(task.due_at, zone),
        "Accepts": contract.founder_accepts and "you, on a card",
        "Kind": f"{task.kind}, {task.route}",
        "Added": moment(task.created_at, zone),
        "Finished": task.finished_at and moment(task.finished_at, zone),
    }
    return [*brief, *fields(terms)]


def describe_entry(entry: Entry, zone: str | None) -> list[Block]:
    facts = {
        "When": f"{local_time(entry.at, zone):%Y-%m-%d %H:%M:%S %Z}",
        "Actor": entry.actor,
        "Grant": entry.unit,
        "Event": entry.event,
        "Task": entry.task and task_label(entry.task),
        "Run": entry.run and run_label(entry.run),
        "Action": (action := entry.figures.get("action_id")) and action_label(action),
        "Card": entry.card and card_label(entry.card),
        "Model": entry.model,
        "Cost": entry.cost is not None and dollars(entry.cost),
        "Checker": entry.checker,
        "Text": None if (entry.text or "") in entry.sentence else entry.text,
        "Figures": "\n".join(
            f"{name} = {figure}" for name, figure in entry.figures.items() if figure is not None
        ),
    }
    hashes = {"Goal": entry.goal, "Inputs": entry.inputs, "Text": entry.text_hash, "Entry": entry.hash}
    sentence = Paragraph(cut_middle(entry.sentence, LONGEST_TEXT), STRONG)
    return [sentence, *fields(facts), Heading("Hashes"), *fields(hashes, MUTED)]


def _branch(branch: BranchFacts) -> Iterator[Paragraph]:
    yield Paragraph((branch.landed_as or branch.name) + ("" if branch.landed else " (once it lands)"))
    is_behind = branch.pushed != branch.landed
    yield from fields(
        {
            "In": branch.repo,
            "From": f"{branch.target} at {branch.origin:.8}",
            "Stacks on": branch.stacked_on and task_label(branch.stacked_on),
            "Pushed": branch.pushed and f"{branch.pushed:.8}{', which is not its latest' * is_behind}",
            "Request": branch.pull_request and f"{branch.pull_request} ({branch.pull_state})",
            "Problem": branch.problem,
        }
    )


def _balance(dimension: Dimension, balance: Balance, unit: Unit) -> str:
    def show(amount: int) -> str:
        return f"{amount:,}" if dimension.scale == 1 else dimension.show(amount)

    held = "at work" if dimension is Dimension.AGENTS else "reserved"
    spent = "started" if dimension is Dimension.TASKS else "spent"
    used = {spent: balance.spent, held: balance.reserved, "delegated": balance.delegated}
    parts = [f"{show(amount)} {name}" for name, amount in used.items() if amount]
    if balance.limit is None:
        return ", ".join([*parts, "no own limit" if unit.parent else "no limit"])
    return ", ".join([f"{show(balance.limit - balance.committed)} left of {show(balance.limit)}", *parts])


def fields(values: Mapping[str, object], style: str = "") -> Iterator[Paragraph]:
    for label, value in values.items():
        if value:
            yield Paragraph(cut_middle(str(value), LONGEST_TEXT), style, str(label), indent=10)


def _item(mark: str, style: str, text: str) -> Paragraph:
    return Paragraph(cut_middle(text, LONGEST_TEXT), label=mark, label_style=style, indent=2)
