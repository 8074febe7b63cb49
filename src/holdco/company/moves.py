"""What a task at work does next, with everything that the runtime needs to do it."""

from dataclasses import dataclass

from holdco.capabilities import Authority
from holdco.company import gate, landings, notes, progress, runs, settings, tasks
from holdco.company.contracts import STEPS_QUERY, Contract, Stage, Step
from holdco.company.notes import Note
from holdco.company.runs import Run
from holdco.company.settings import Role, Settings
from holdco.company.tasks import Task
from holdco.names import lineage
from holdco.store.transaction import Tx
from holdco.transcript import Message


@dataclass(frozen=True, slots=True)
class Assignment:
    task: Task
    contract: Contract
    settings: Settings
    run: Run
    role: Role
    authority: Authority
    goals: list[str]  # from the holding's down to the unit's
    steps: list[Step]
    notes: list[Note]
    attachments: dict[str, str]
    handoff_note: str | None
    transcript: list[Message]


@dataclass(frozen=True, slots=True)
class Inspection:
    """A stage that code does alone: the checks, or the landing."""

    task: Task
    contract: Contract
    settings: Settings


def next_move(tx: Tx, task_id: int) -> Assignment | Inspection | None:
    """None when the task has left its slot."""
    while task := gate.at_work(tx, task_id):
        contract = tasks.contract_of(tx, task)
        if task.stage == Stage.CHECK and not contract.checks and not (task.round and task.base):
            progress.pass_checks(tx, task.id, 0)
        elif task.stage == Stage.LAND and task.base == task.accepted:
            landings.finish_unchanged(tx, task)
        elif task.stage in (Stage.CHECK, Stage.LAND):
            return Inspection(task, contract, settings.current(tx))
        else:
            return _assign(tx, task, contract)
    return None


def _assign(tx: Tx, task: Task, contract: Contract) -> Assignment | None:
    now = settings.current(tx)
    if task.stage == Stage.EXECUTE and not task.step_count:  # a route with no plan is one step
        whole = "\n".join(contract.criteria) or "The task's goal is met"
        task = tasks.update(tx, progress.add_steps(tx, task, [(task.title, whole)]), step=1)
    steps = [Step._make(row) for row in tx.rows(STEPS_QUERY, task.id)]
    run = runs.get(tx, task.run) if task.run else None
    role = run and now.roles(task.direction).get(run.role)
    if not run or not role:
        if not (role := _choose_role(now, task, contract, steps)):
            wanted = (
                f"the role {contract.role}" if task.stage == Stage.EXECUTE else f"a role to {task.stage} it"
            )
            progress.get_stuck(tx, task, f"needs {wanted}", "Add it under roles/, then approve this card.")
            return None
        task, run = runs.begin(tx, task, role.name)
    return Assignment(
        task=task,
        contract=contract,
        settings=now,
        run=run,
        role=role,
        authority=gate.authority_of(tx, task, role.name),
        goals=[goal for unit in reversed(lineage(task.unit)) if (goal := now.goal(unit))],
        steps=steps,
        notes=notes.of(tx, task),
        attachments={
            name: tx.artifact(task.unit, held).decode() for name, held in contract.attachments.items()
        },
        handoff_note=tx.artifact(task.unit, run.handoff_note).decode() if run.handoff_note else None,
        transcript=runs.transcript(tx, task.direction, run),
    )


def _choose_role(now: Settings, task: Task, contract: Contract, steps: list[Step]) -> Role | None:
    """The nearest role with the duty. Nobody judges work that they did, even after a change of duty."""
    able = [role for role in now.roles(task.direction).values() if role.file.duty == task.stage]
    if task.stage == Stage.EXECUTE:
        return next((role for role in able if contract.role in (None, role.name)), None)
    executors = {step.executor for step in steps}
    return next((role for role in able if role.name not in executors), None)
