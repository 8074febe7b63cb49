"""Work that is done through other tasks: a lead's assignments, and a panel's parallel parts.

A part lands in its parent's branch, so nothing reaches work/ until the whole has been accepted.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from holdco import checks
from holdco.capabilities import RUN, WRITE, Capability, held_within
from holdco.company import corrector, endings, gate, intake, notes, progress, settings, steps, tasks
from holdco.company.budgets.reservations import Held
from holdco.company.contracts import Contract, Duty, Handoff, Step, outputs_of
from holdco.company.events import Event
from holdco.company.intake import Origin
from holdco.company.leads import temporaries
from holdco.company.settings import Settings
from holdco.company.tasks import State, Task
from holdco.company.units import UNDECLARED
from holdco.names import RUNTIME, is_temporary, lineage, task_label
from holdco.refusal import Refusal, mistake, nearest
from holdco.store.journal import compact_json
from holdco.store.transaction import Tx
from holdco.workspace.schema import TaskOrder


@dataclass(frozen=True)
class Part:
    """A task as a lead words it."""

    order: TaskOrder
    team: str | None
    after: list[int]  # places among the parts given with it, from 1


@dataclass(frozen=True)
class Outcome:
    task: Task
    handoff: Handoff | None
    why_cancelled: str | None


def assign(
    tx: Tx, task_id: int, summary: str, parts: Sequence[Part], cancel: Sequence[int], handoff: Handoff
) -> Held | None:
    """With no new parts and none still open, the lead's step is finished."""
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    now, contract, step = settings.current(tx), tasks.contract_of(tx, task), steps.get(tx, task.id, task.step)
    rules, earlier = now.rules(task.direction), endings.children(tx, task)
    open_parts = {child.id: child for child in earlier if child.finished_at is None}
    if unknown := [each for each in cancel if each not in open_parts]:
        raise mistake(f"{task_label(unknown[0])} is not an unfinished part of this task.")
    if cancel:
        endings.cancel(tx, [open_parts[each] for each in set(cancel)], summary, actor=run.role)
    if len(parts) > rules.steps_per_task:
        raise mistake(f"Give at most {rules.steps_per_task} assignments at a time.")
    if parts and step.rounds > rules.rework_rounds:
        steps.update(tx, task, rounds=0)
        tasks.update(tx, task, run=None)
        corrector.escalate(tx, task, f"still needs work after {step.rounds} rounds of assignments", summary)
        return Held.PARKED
    added: list[int] = []
    for part in parts:
        unit, order = address(tx, now, task.unit, task, run.role, part)
        origin = Origin(owner=run.role, parent=task.id, attached=contract.attachments)
        added.append(add_part(tx, unit, _inside(contract, task, run.role, order), part.after, added, origin))
    temporaries.retire_unused(tx, task)
    if not any(child.finished_at is None for child in endings.children(tx, task)):
        if len(json.loads(run.versions)["parts"]) < len(earlier) - len(open_parts):
            # Parts have ended since its brief was written, so it may have meant only to wait.
            tasks.update(tx, task, run=None)
            return None
        if missing := step.method.outputs.keys() - handoff.outputs.keys():
            raise mistake(f"To finish, give every output. These are missing: {', '.join(sorted(missing))}.")
        progress.submit_result(tx, task.id, handoff, None)
        return None
    steps.update(tx, task, rounds=step.rounds + bool(parts), executor=run.role)
    progress.note_run(tx, task, run, Event.TASK_DELEGATED, summary, parts=added)
    endings.wait_for_children(tx, tasks.update(tx, task, run=None))
    return Held.PARKED


def address(tx: Tx, now: Settings, unit: str, task: Task, lead: str, part: Part) -> tuple[str, TaskOrder]:
    """The unit that a lead's order goes to, with the names in it resolved and its checks permitted."""
    order = part.order
    if part.team:
        teams = {name.rpartition("/")[2]: name for name in teams_of(tx, unit, task)}
        name = temporaries.full_name(tx, task, part.team.rpartition("/")[2])
        if name not in teams:
            raise mistake(f"You lead no team {part.team}.{nearest(name, list(teams))}")
        unit = teams[name]
    role = order.role and temporaries.full_name(tx, task, order.role)
    route = order.route or ("team" if part.team and now.lead_of(unit) and not role else "planned")
    if route == "team" and not part.team:
        raise mistake("The team route needs a team below your own to give the work to.")
    if route == "team" and not role and (head := now.lead_of(unit)):
        now.role_for(task.direction, head, Duty.LEAD)  # a temporary one may have retired
    check_permitted(now, unit, order.checks)
    return unit, order.model_copy(update={"role": role, "route": route})


def add_part(tx: Tx, unit: str, order: TaskOrder, after: list[int], added: list[int], origin: Origin) -> int:
    if any(not 1 <= place <= len(added) for place in after):
        raise mistake(
            f"`after` in {order.title!r} may name only those before it in your list, counting from 1."
        )
    return intake.add_task(tx, unit, order, [added[place - 1] for place in after], origin=origin)


def teams_of(tx: Tx, unit: str, task: Task) -> list[str]:
    """The teams right below a unit that this task's lead may give work to."""
    below = tx.column(
        "SELECT name FROM units WHERE parent = ? AND state NOT IN ('closing', 'closed') AND reason != ?",
        *(unit, UNDECLARED),
    )
    usable = temporaries.usable_by(tx, task)
    # The holding's children are directions, which are sealed.
    return [name for name in below if len(lineage(name)) > 2 and (not is_temporary(name) or name in usable)]


def check_permitted(now: Settings, unit: str, given: Sequence[str]) -> None:
    """A role cannot get a command run by calling it a check."""
    for check in given:
        if not checks.is_built_in(check) and (objection := now.authority(unit).objection(RUN, check.strip())):
            raise Refusal("not_permitted", f"{objection} Use a built-in check, or none.")


def run_panel(tx: Tx, task: Task, step: Step) -> None:
    """Start the step's independent parts; or, once they have ended, gather what they handed off."""
    method = step.method
    if step.first_child is None:
        try:
            with tx.savepoint():
                steps.update(tx, task, first_child=_start_panel(tx, task, step))
        except Refusal as refusal:  # since the task was added, the founder has taken out its role or resource
            corrector.get_stuck(tx, task, f"cannot start the parts of `{method.name}`", refusal.sentence)
            return
    if endings.wait_for_children(tx, task):
        return
    parts = [each for each in outcomes(tx, task) if each.task.id >= (step.first_child or 0)]
    done = {each.task.label: each.handoff for each in parts if each.handoff}
    if len(done) < 2:
        reasons = " ".join(f"{each.task.label}: {each.why_cancelled}" for each in parts if not each.handoff)
        corrector.fail_step(tx, task.id, RUNTIME, f"Fewer than two of its parts were accepted. {reasons}")
        return
    gathered = Handoff(
        "\n".join(f"{label}: {each.summary}" for label, each in done.items()),
        {name: [each.outputs[name] for each in done.values()] for name in method.outputs},
        [line for each in done.values() for line in each.assumptions],
        [line for each in done.values() for line in each.open_questions],
    )
    progress.finish_step(tx, task.id, method.role or RUNTIME, gathered)


def outcomes(tx: Tx, task: Task) -> list[Outcome]:
    return [outcome_of(tx, child) for child in endings.children(tx, task)]


def outcome_of(tx: Tx, task: Task) -> Outcome:
    if task.state == State.DONE and (done := steps.of(tx, task.id)) and (last := done[-1].handoff):
        return Outcome(
            task, Handoff(last.summary, outputs_of(done), last.assumptions, last.open_questions), None
        )
    reasons = [note.text for note in notes.of(tx, task) if note.kind == notes.NoteKind.CANCELLATION]
    return Outcome(task, None, reasons[-1] if reasons else None)


def _start_panel(tx: Tx, task: Task, step: Step) -> int:
    method, contract = step.method, tasks.contract_of(tx, task)
    given = outputs_of(steps.of(tx, task.id))
    inputs = [
        f"## {name}\n{compact_json(given[name])}"
        for name in given
        if method.inputs is None or name in method.inputs
    ]
    told = [
        note.text
        for note in notes.of(tx, task)
        if note.step == step.number or note.kind == notes.NoteKind.FOUNDER
    ]
    origin = Origin(owner=RUNTIME, parent=task.id, attached=contract.attachments)
    added = []
    for place in range(1, method.parallel + 1):
        part = f"## Your part\nYou are number {place} of {method.parallel} who do this independently."
        order = TaskOrder.unchecked(
            title=f"{step.title} ({place} of {method.parallel}): {task.title}"[: intake.LONGEST_TITLE],
            brief="\n\n".join(filter(None, (contract.brief, *inputs, part, method.instructions, *told))),
            kind=task.kind,
            uses=task.uses.split(),
            route="direct",
            role=method.role,
            criteria=[step.criterion] if step.criterion else [],
            constraints=contract.constraints,
            outputs=method.outputs,
            protect=["**"],
        )
        added.append(intake.add_task(tx, task.unit, order, origin=origin))
    return added[0]


def _inside(contract: Contract, parent: Task, lead: str, order: TaskOrder) -> TaskOrder:
    """A part keeps every limit of its parent, and is reviewed by the lead who gave it."""
    scope = [Capability.parse(f"{WRITE}({glob})") for glob in contract.write]
    for glob in order.write if scope else []:
        if not held_within(scope, Capability.parse(f"{WRITE}({glob})")):
            raise Refusal(
                "not_permitted",
                f"{glob} is not within this task's write scope ({', '.join(contract.write)}).",
            )
    inherited = {
        "kind": parent.kind,
        "reviewer": lead,
        "uses": [*dict.fromkeys((*parent.uses.split(), *order.uses))],
        "write": order.write or contract.write,
        "protect": [*contract.protect, *order.protect],
        "constraints": [*contract.constraints, *order.constraints],
    }
    return order.model_copy(update=inherited)
