"""The one state machine that moves every task forward. corrector.py is what moves it back."""

from collections.abc import Sequence
from typing import Any

from holdco.company import memory, runs, steps, tasks
from holdco.company.contracts import FINAL_STAGES, Handoff, Stage, Step
from holdco.company.events import Event
from holdco.company.runs import Run
from holdco.company.steps import NewStep
from holdco.company.tasks import State, Task
from holdco.company.versions import keeping
from holdco.names import HOLDING, RUNTIME
from holdco.store.transaction import Tx


def submit_plan(tx: Tx, task_id: int, planned: Sequence[NewStep]) -> None:
    if found := running(tx, task_id):
        task, run = found
        titles = "; ".join(step.title for step in planned)
        note_run(tx, task, run, Event.TASK_PLANNED, titles, steps=len(planned))
        task = steps.add(tx, task, planned)
        begin_step(tx, task, task.step + 1)


def submit_result(
    tx: Tx, task_id: int, handoff: Handoff, commit: str | None, lessons: Sequence[tuple[str, str]] = ()
) -> None:
    if found := running(tx, task_id):
        task, run = found
        stored = steps.hand_off(tx, task, run.role, handoff)
        if lessons:
            memory.propose(tx, task, run.role, task.step, lessons)
        note_run(tx, task, run, Event.STEP_SUBMITTED, handoff.summary, commit=commit, handoff=stored)
        advance(tx, task._replace(candidate=commit or task.accepted))


def finish_step(tx: Tx, task_id: int, doer: str, handoff: Handoff, commit: str | None = None) -> None:
    """For a step that no run did: code's, the founder's, or a panel's."""
    if (task := tasks.get(tx, task_id)).state in tasks.AT_WORK:
        stored = steps.hand_off(tx, task, doer, handoff)
        figures = {"step": task.step, "attempt": task.attempt, "commit": commit, "handoff": stored}
        tasks.note(tx, task, Event.STEP_SUBMITTED, actor=doer, text=handoff.summary, figures=figures)
        advance(tx, task._replace(candidate=commit or task.accepted))


def accept(tx: Tx, task_id: int, reason: str) -> None:
    if found := running(tx, task_id):
        task, run = found
        event = Event.STEP_ACCEPTED if task.stage == Stage.VERIFY else Event.TASK_ACCEPTED
        note_run(tx, task, run, event, reason, checker=run.role, commit=task.candidate or task.accepted)
        advance(tx, task)


def pass_checks(tx: Tx, task_id: int, count: int) -> None:
    if (task := tasks.get(tx, task_id)).state in tasks.AT_WORK:
        if count:
            figures = {"checks": count, "stage": task.stage, "commit": task.candidate or task.accepted}
            tasks.note(tx, task, Event.CHECKS_PASSED, checker=RUNTIME, figures=figures)
        advance(tx, task)


def advance(tx: Tx, task: Task) -> None:
    """Go to the next stage that applies."""
    if task.stage in FINAL_STAGES:
        enter(tx, task, _next_final_stage(tx, task, FINAL_STAGES.index(Stage(task.stage)) + 1))
    elif stage := _next_step_stage(task, steps.get(tx, task.id, task.step)):
        enter(tx, task, stage, candidate=task.candidate)
    else:
        steps.update(tx, task, done=1)
        finished = {"accepted": task.candidate or task.accepted, "candidate": None}
        if task.step < task.step_count:
            begin_step(tx, task, task.step + 1, **finished)
        else:
            enter(tx, task, _next_final_stage(tx, task, 0), **finished)


def begin_step(tx: Tx, task: Task, number: int, **changes: Any) -> Task:
    """Failures are forgiven only once the task is past the step that failed, however it got back there."""
    commit = changes.get("accepted", task.accepted)
    ((made,),) = tx.rows(
        "UPDATE steps SET began_at = ? WHERE task = ? AND number = ? RETURNING attempts",
        commit,
        task.id,
        number,
    )
    failing_step = changes.get("failing_step", task.failing_step)
    failures = changes.pop("failures", task.failures) if number <= failing_step else 0
    attempt = 1 + max(made, failures if number == failing_step else 0)
    changes |= {"step": number, "attempt": attempt, "failures": failures, "candidate": None}
    return enter(tx, task, Stage.EXECUTE, **changes)


def enter(tx: Tx, task: Task, stage: Stage, **changes: Any) -> Task:
    if task.state in tasks.AT_WORK and (state := state_in(stage)) != task.state:
        changes["state"] = state.value
    return tasks.update(tx, task, stage=stage.value, run=None, misfires=0, **changes)


def state_in(stage: str) -> State:
    return State.REVIEW if stage in FINAL_STAGES else State.ACTIVE


def running(tx: Tx, task_id: int) -> tuple[Task, Run] | None:
    task = tasks.get(tx, task_id)
    return (task, runs.get(tx, task.run)) if task.state in tasks.AT_WORK and task.run else None


def note_run(
    tx: Tx, task: Task, run: Run, event: Event, text: str, checker: str | None = None, **figures: object
) -> None:
    figures |= {"duty": run.duty, "step": run.step, "attempt": run.attempt}
    tasks.note(
        tx,
        task,
        event,
        actor=run.role,
        run=run.id,
        inputs=run.digest,
        checker=checker,
        text=text,
        figures=figures,
    )


def _next_step_stage(task: Task, step: Step) -> Stage | None:
    if task.stage == Stage.EXECUTE and step.method.checks:
        return Stage.TEST
    return Stage.VERIFY if task.stage != Stage.VERIFY and step.method.verify else None


def _has_checks(tx: Tx, task: Task) -> bool:
    return task.direction != HOLDING and bool(keeping.settings_of(tx, task).direction(task.direction).checks)


def _next_final_stage(tx: Tx, task: Task, start: int) -> Stage:
    contract = tasks.contract_of(tx, task)
    applies = {
        Stage.CHECK: contract.checks
        or task.round
        or "file" in contract.outputs.values()
        or (task.base and _has_checks(tx, task)),
        Stage.QA: contract.qa,
        Stage.ACCEPT: contract.founder_accepts,
    }
    return next(stage for stage in FINAL_STAGES[start:] if applies.get(stage, True))
