"""`holdco task ...`"""

import json
from dataclasses import asdict
from typing import Any

import click

from holdco.amounts import dollars, exact_dollars
from holdco.cli import by_hand, shipping
from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, section, usd, utc_minute
from holdco.cli.task_add import add
from holdco.cli.task_import import import_file
from holdco.company.contracts import Handoff, Step, outputs_of
from holdco.company.notes import NoteKind
from holdco.company.tasks import State
from holdco.names import task_label, task_number
from holdco.transcript import Message, Reply, Said, to_data
from holdco.views.tasks import (
    BranchLine,
    TaskDetail,
    TaskLine,
    Transcript,
    task_detail,
    task_lines,
    transcripts,
)

CONTRACT_FIELDS = (
    "brief",
    "owner",
    "role",
    "reviewer",
    "qa",
    "founder_accepts",
    "criteria",
    "constraints",
    "checks",
    "write",
    "protect",
)


@click.group()
def task() -> None:
    """Add, import, list, show and cancel tasks."""


for each in (import_file, *by_hand.COMMANDS, *shipping.COMMANDS, add):
    task.add_command(each)


@task.command("list")
@click.option("--direction", help="Only this direction's, with its teams.")
@click.option("--state", "states", type=click.Choice([state.value for state in State]), multiple=True)
@json_option
def list_tasks(direction: str | None, states: tuple[str, ...], as_json: bool) -> None:
    """Every task, and what it waits for."""
    desk = open_desk()
    lines = desk.read(task_lines, find_unit(desk, direction).name if direction else None, states)
    if as_json:
        print_json([_as_data(line) for line in lines])
        return
    print_table(
        ("id", "direction", "state", "cost", "title", "waiting on"),
        (
            (
                line.task.label,
                line.task.unit,
                line.task.state,
                dollars(line.usd_spent),
                line.task.title,
                line.waiting_on,
            )
            for line in lines
        ),
        "No tasks. Add one with `holdco task add DIRECTION TITLE`.",
    )


@task.command()
@click.argument("task_id", metavar="ID")
@click.option("--runs", "with_runs", is_flag=True, help="Also every run's transcript.")
@json_option
def show(task_id: str, with_runs: bool, as_json: bool) -> None:
    """A task's contract, steps and rejections."""
    desk = open_desk()
    detail = desk.read(task_detail, task_number(task_id))
    runs = desk.read(transcripts, task_number(task_id)) if with_runs else []
    line, contract, row = detail.line, detail.contract, detail.line.task
    if as_json:
        more = {name: getattr(contract, name) for name in CONTRACT_FIELDS}
        print_json(
            _as_data(line)
            | more
            | {
                "usd_limit": usd(contract.usd_limit),
                "attachments": list(contract.attachments),
                "after": [task_label(each) for each in detail.after],
                "landed": detail.landed,
                "branch": asdict(detail.branch) if detail.branch else None,
                "outputs": outputs_of(detail.steps),
                "parts": [_as_data(part) for part in detail.parts],
                "steps": [_step_as_data(step) for step in detail.steps],
                "notes": [note._asdict() for note in detail.notes],
            }
            | ({"runs": [_run_as_data(run) for run in runs]} if with_runs else {})
        )
        return
    stage = "" if row.finished_at or not row.started_at else f" at {row.stage}"
    say(
        f"{row.label}  {row.title}",
        f"{row.unit}, {row.kind}, {row.route}: {row.state}{stage}, {dollars(line.usd_spent)}",
    )
    section("Waiting on", [line.waiting_on or ""])
    section("Done", [detail.landed or ""])
    section("Branch", _branch_lines(detail.branch) if detail.branch else [])
    section("Terms", _term_lines(detail))
    section("Brief", [contract.brief.strip()])
    section("Criteria", contract.criteria)
    section("Constraints", contract.constraints)
    section("Checks", contract.checks)
    section("May change", contract.write)
    section("Protected", contract.protect)
    section("Attachments", contract.attachments)
    section("Uses", row.uses.split())
    section("After", map(task_label, detail.after))
    for step in detail.steps:
        rejections = [
            note for note in detail.notes if (note.kind, note.step) == (NoteKind.REJECTION, step.number)
        ]
        section(
            f"Step {step.number}{', done' if step.done else ''}",
            [
                step.title,
                f"To pass: {step.criterion}" if step.criterion else "",
                *(f"Check: {check}" for check in step.method.checks),
                *(f"Attempt {note.attempt} rejected by {note.author}: {note.text}" for note in rejections),
                *_handoff_lines(step),
            ],
        )
    section("Parts", (f"{part.task.label} {part.task.state}: {part.task.title}" for part in detail.parts))
    section("Cancelled", (note.text for note in detail.notes if note.kind == NoteKind.CANCELLATION))
    section("Actions", (note.text for note in detail.notes if note.kind == NoteKind.ACTION))
    section("From the founder", (note.text for note in detail.notes if note.kind == NoteKind.FOUNDER))
    for run in runs:
        section(f"Run {run.run.id}: {run.run.role}, attempt {run.run.attempt}", map(_as_text, run.messages))


@task.command()
@click.argument("task_id", metavar="ID")
@click.option("--note", default="", help="Why, for the journal.")
def cancel(task_id: str, note: str) -> None:
    """Cut a task's work. Nothing of it lands."""
    from holdco.company import halting

    desk = open_desk(takes_text=True)
    desk.act(halting.cancel, task_number(task_id), note)
    say(f"{task_label(task_number(task_id))} is cancelled.")


@task.command()
@click.argument("task_id", metavar="ID")
def stop(task_id: str) -> None:
    """Cut a task's run, and park the task until you resume or cancel it. Finished steps are kept."""
    from holdco.company import stopping

    label = open_desk().act(stopping.stop, task_number(task_id)).label
    say(f"{label} is stopped. `holdco task resume {label}` lets it go on.")


@task.command()
@click.argument("task_id", metavar="ID")
@click.option("--note", default="", help="What its run should know as it goes on.")
def resume(task_id: str, note: str) -> None:
    """Let a stopped task go on from where it stood."""
    from holdco.company import stopping

    desk = open_desk(takes_text=True)
    say(f"{desk.act(stopping.resume, task_number(task_id), note).label} is queued again.")


def _as_data(line: TaskLine) -> dict[str, Any]:
    row = line.task
    return {
        "id": row.label,
        "direction": row.direction,
        "unit": row.unit,
        "title": row.title,
        "state": row.state,
        "waiting_on": line.waiting_on,
        "parent": task_label(row.parent) if row.parent else None,
        "milestone": row.milestone or None,
        "deadline": iso(row.due_at),
        "overdue": bool(row.is_overdue),
        "kind": row.kind,
        "rank": row.rank,
        "uses": row.uses.split(),
        "route": row.route,
        "stage": None if row.finished_at else row.stage,
        "usd": usd(line.usd_spent),
        "created_at": iso(row.created_at),
        "finished_at": iso(row.finished_at),
    }


def _term_lines(detail: TaskDetail) -> list[str]:
    contract, due_at = detail.contract, detail.line.task.due_at
    terms = {
        "Limit": None if contract.usd_limit is None else exact_dollars(contract.usd_limit),
        "Deadline": due_at and utc_minute(due_at),
        "Role": contract.role,
        "Reviewer": contract.reviewer,
        "QA": contract.qa,
        "Outputs": ", ".join(f"{name}={kind}" for name, kind in contract.outputs.items()),
        "Founder accepts": contract.founder_accepts and "yes",
    }
    return [f"{name}: {value}" for name, value in terms.items() if value]


def _branch_lines(branch: BranchLine) -> list[str]:
    return [
        f"{branch.name}, for {branch.target}",
        f"Landed: {branch.landed}" if branch.landed else "",
        f"Pushed: {branch.pushed}" if branch.pushed else "",
        f"Pull request: {branch.pull_request} ({branch.pull_state})" if branch.pull_request else "",
        f"Problem: {branch.problem}" if branch.problem else "",
    ]


def _step_as_data(step: Step) -> dict[str, Any]:
    fields = {name: getattr(step, name) for name in ("number", "title", "criterion", "executor", "attempts")}
    return (
        fields | {"done": bool(step.done), "checks": step.method.checks} | asdict(step.handoff or Handoff(""))
    )


def _handoff_lines(step: Step) -> list[str]:
    from holdco.company.acceptance import as_text

    if not (handoff := step.handoff):
        return []
    return [
        f"Result, by {step.executor}: {handoff.summary}",
        *(f"Output {name}: {as_text(value)}" for name, value in handoff.outputs.items()),
        *(f"Assumed: {each}" for each in handoff.assumptions),
        *(f"Open question: {each}" for each in handoff.open_questions),
    ]


def _run_as_data(transcript: Transcript) -> dict[str, Any]:
    fields = {name: getattr(transcript.run, name) for name in ("id", "role", "duty", "step", "attempt")}
    versions = json.loads(transcript.run.versions) | {"instructions": transcript.run.setup}
    return fields | {"versions": versions, "messages": [to_data(message) for message in transcript.messages]}


def _as_text(message: Message) -> str:
    if isinstance(message, Reply):
        return "\n".join(
            filter(None, [message.text, *(f"-> {call.name} {call.input}" for call in message.calls)])
        )
    return message.text if isinstance(message, Said) else f"<- {message.text}"


COMMANDS = [task]
