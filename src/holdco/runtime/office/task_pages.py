"""A task's two pages: TASK.md is its contract, which `task import` reads back, and HANDOFF.md its results."""

import json
from datetime import UTC, datetime

from holdco.amounts import dollars, exact_dollars
from holdco.company.contracts import Step
from holdco.company.notes import NoteKind
from holdco.company.tasks import State
from holdco.names import task_label
from holdco.runtime.markdown import joined
from holdco.runtime.office.markup import Markup, bullets, section
from holdco.views.tasks import TaskDetail

MOST_NOTES = 20
LONGEST_OUTPUT = 2000
NOTE_HEADINGS = {
    NoteKind.CANCELLATION: "Cancelled",
    NoteKind.REJECTION: "Rejections",
    NoteKind.ACTION: "Actions",
    NoteKind.FOUNDER: "From the founder",
}


def task_page(detail: TaskDetail, text: Markup) -> str:
    task, contract = detail.line.task, detail.contract
    fields = {
        "Direction": task.unit,
        "Kind": task.kind,
        "Route": task.route,
        "Role": contract.role,
        "Reviewer": contract.reviewer,
        "QA": contract.qa,
        "Founder accepts": "yes" if contract.founder_accepts else None,
        "Limit": None if contract.usd_limit is None else exact_dollars(contract.usd_limit),
        "Deadline": moment(task.due_at) if task.due_at else None,
        "Uses": ", ".join(task.uses.split()),
        "After": ", ".join(map(task_label, detail.after)),
        "Given by": None if contract.is_founders else contract.owner,
        "Part of": task_label(task.parent) if task.parent else None,
        "Pilot phase": contract.pilot,
    }
    return joined(
        f"# {task.label}: {text.line(task.title)}",
        bullets(f"{name}: {text.line(value, 100_000)}" for name, value in fields.items() if value),
        section("Brief", text.block(contract.brief)),
        section("Criteria", text.items(contract.criteria)),
        section("Constraints", text.items(contract.constraints)),
        section("Checks", text.items(contract.checks)),
        section("Outputs", text.items(f"{name}={kind}" for name, kind in contract.outputs.items())),
        section("May change", text.items(contract.write)),
        section("Protected", text.items(contract.protect)),
        section("Attachments", text.items(contract.attachments)),
    )


def handoff_page(detail: TaskDetail, text: Markup) -> str | None:
    """None until there is something to tell."""
    task = detail.line.task
    if task.started_at is None and task.finished_at is None and not detail.notes:
        return None
    facts = [
        f"State: {task.state}",
        f"Waiting on: {text.line(task.waiting_on or '', 1000)}" if task.state == State.BLOCKED else "",
        f"Cost: {dollars(detail.line.usd_spent)}" if task.finished_at else "",
        f"Landed: {text.line(detail.landed, 1000)}" if detail.landed else "",
        f"Parts: {', '.join(part.task.label for part in detail.parts)}" if detail.parts else "",
    ]
    return joined(
        f"# Hand-off of {task.label}: {text.line(task.title)}",
        bullets(facts),
        *(_step(step, text) for step in detail.steps),
        *(_notes(detail, kind, text) for kind in NOTE_HEADINGS if detail.notes),
    )


def moment(at: int) -> str:
    return datetime.fromtimestamp(at // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _step(step: Step, text: Markup) -> str:
    facts = [
        f"State: {'done' if step.done else 'not done'}",
        f"To pass: {text.line(step.criterion, 1000)}" if step.criterion else "",
        f"By: {text.line(step.executor)}" if step.executor else "",
    ]
    parts = [bullets(facts)]
    if handoff := step.handoff:
        outputs = (
            f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for name, value in handoff.outputs.items()
        )
        lists = {
            "Outputs": text.items(outputs, LONGEST_OUTPUT),
            "Assumptions": text.items(handoff.assumptions),
            "Open questions": text.items(handoff.open_questions),
        }
        parts.append(text.block(handoff.summary))
        parts += (f"### {name}\n\n{each}" for name, each in lists.items() if each)
    return section(f"Step {step.number}: {text.line(step.title)}", *parts)


def _notes(detail: TaskDetail, kind: NoteKind, text: Markup) -> str:
    said = [
        f"Step {note.step}, attempt {note.attempt}, {note.author}: {note.text}"
        if kind is NoteKind.REJECTION
        else note.text
        for note in detail.notes
        if note.kind == kind
    ]
    cut = f"The last {MOST_NOTES} of {len(said):,}." if len(said) > MOST_NOTES else ""
    return section(NOTE_HEADINGS[kind], cut, text.items(said[-MOST_NOTES:]))
