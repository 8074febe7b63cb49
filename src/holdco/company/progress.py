"""The state machine that moves a task along its route, and the corrector that sends it back."""

from collections.abc import Sequence
from typing import Any

from holdco.company import cards, notes, runs, settings, tasks
from holdco.company.cards import Body, Kind
from holdco.company.contracts import ROUTES, STEP_STAGES, Stage
from holdco.company.events import Event
from holdco.company.notes import NoteKind
from holdco.company.runs import Run
from holdco.company.tasks import State, Task
from holdco.names import RUNTIME
from holdco.store.transaction import Tx
from holdco.text import counted, cut_middle

MOST_HANDOFFS = 3


def submit_plan(tx: Tx, task_id: int, steps: Sequence[tuple[str, str]]) -> None:
    if found := _running(tx, task_id):
        task, run = found
        _note_run(tx, task, run, Event.TASK_PLANNED, "; ".join(title for title, _ in steps), steps=len(steps))
        _advance(tx, add_steps(tx, task, steps))


def submit_result(tx: Tx, task_id: int, summary: str, commit: str | None) -> None:
    if found := _running(tx, task_id):
        task, run = found
        tx.run(
            "UPDATE steps SET summary = ?, executor = ?, attempts = ? WHERE task = ? AND number = ?",
            *(tx.clean(summary), run.role, task.attempt, task.id, task.step),
        )
        _note_run(tx, task, run, Event.STEP_SUBMITTED, summary, commit=commit)
        _advance(tx, task, candidate=commit or task.accepted)


def submit_verdict(tx: Tx, task_id: int, accepted: bool, reason: str) -> None:
    if not (found := _running(tx, task_id)):
        return
    task, run = found
    if task.stage == Stage.VERIFY:
        event = Event.STEP_ACCEPTED if accepted else Event.STEP_REJECTED
        _note_run(tx, task, run, event, reason, checker=run.role, commit=task.candidate)
        if accepted:
            _advance(tx, task)
        else:
            _retry_step(tx, task, run.role, reason)
    elif accepted:
        _note_run(tx, task, run, Event.TASK_ACCEPTED, reason, checker=run.role, commit=task.accepted)
        _advance(tx, task)
    else:
        send_back(tx, task.id, run.role, "Mend what the review found", reason)


def pass_checks(tx: Tx, task_id: int, count: int) -> None:
    if (task := tasks.get(tx, task_id)).state in tasks.AT_WORK:
        if count:
            figures = {"checks": count, "commit": task.accepted}
            tasks.note(tx, task, Event.CHECKS_PASSED, checker=RUNTIME, figures=figures)
        _advance(tx, task)


def send_back(
    tx: Tx, task_id: int, judge: str, title: str, reason: str, rebased: tuple[str, str] | None = None
) -> None:
    """Add one corrective step. `rebased` is a new base, and the merge of the task's work with it."""
    if (task := tasks.get(tx, task_id)).state not in tasks.AT_WORK:
        return
    figures = {"round": task.round + 1}
    tasks.note(
        tx, task, Event.TASK_RETURNED, actor=judge, run=task.run, checker=judge, text=reason, figures=figures
    )
    task = add_steps(
        tx, task, [(title, f"This finding no longer holds, and nothing else is changed:\n{reason}")]
    )
    moved = {"base": rebased[0], "accepted": rebased[1]} if rebased else {}
    task = _begin_step(tx, task, task.step_count, round=task.round + 1, returns=task.returns + 1, **moved)
    if task.returns > settings.current(tx).rules(task.direction).rework_rounds:
        get_stuck(tx, task, f"was returned {counted(task.returns, 'time')}", reason)


def fail_run(tx: Tx, task_id: int, reason: str) -> None:
    """A run ended with nothing submitted. That costs the executor an attempt, and others one of theirs."""
    if not (found := _running(tx, task_id)):
        return
    task, run = found
    _note_run(tx, task, run, Event.RUN_FAILED, reason)
    if task.stage == Stage.EXECUTE:
        _retry_step(tx, task, RUNTIME, reason)
        return
    task = tasks.update(tx, task, run=None, misfires=task.misfires + 1)
    if task.misfires >= settings.current(tx).rules(task.direction).attempts_per_step:
        get_stuck(tx, task, f"could not get through `{task.stage}`", reason)


def hand_off(tx: Tx, task_id: int, reason: str, note: str) -> None:
    """Go on in a fresh context, with the files as they are."""
    if not (found := _running(tx, task_id)):
        return
    task, run = found
    if run.handoffs >= MOST_HANDOFFS:
        fail_run(tx, task_id, f"After {MOST_HANDOFFS} fresh runs, {reason}. The step is too large.")
        return
    _note_run(tx, task, run, Event.RUN_HANDED_OFF, reason)
    runs.begin(tx, task, run.role, run.handoffs + 1, tx.put_text(task.unit, note))


def get_stuck(tx: Tx, task: Task, predicament: str, reason: str) -> None:
    body = Body(
        facts=f"{task.label} ({task.title}) {predicament}.\n\n{cut_middle(tx.clean(reason), 12_000)}",
        question="Give it fresh attempts? Your note goes to the roles.",
        if_approved="It goes on from where it stands, with your note.",
        if_rejected=f"{task.label} is cancelled, and nothing of it lands.",
    )
    title = f"{task.label} {predicament}"
    card = cards.raise_card(
        tx, Kind.STUCK, "reversible", task.unit, f"stuck:{task.id}", title, body, task=task.id
    )
    cards.wait_for(tx, task, card)


def add_steps(tx: Tx, task: Task, steps: Sequence[tuple[str, str]]) -> Task:
    tx.run_each(
        "INSERT INTO steps (task, number, title, criterion) VALUES (?, ?, ?, ?)",
        [
            (task.id, number, tx.clean(title), tx.clean(criterion))
            for number, (title, criterion) in enumerate(steps, start=task.step_count + 1)
        ],
    )
    return tasks.update(tx, task, step_count=task.step_count + len(steps))


def _advance(tx: Tx, task: Task, **changes: Any) -> None:
    route = ROUTES[task.route]
    following = route[route.index(Stage(task.stage)) + 1]
    if task.stage in STEP_STAGES and following not in STEP_STAGES:
        tx.run("UPDATE steps SET done = 1 WHERE task = ? AND number = ?", task.id, task.step)
        changes = {"accepted": changes.get("candidate") or task.candidate or task.accepted, "candidate": None}
        if task.step < task.step_count:
            following = Stage.EXECUTE
    if following is Stage.EXECUTE:
        _begin_step(tx, task, task.step + 1, **changes)
    else:
        _enter(tx, task, following, **changes)


def _begin_step(tx: Tx, task: Task, number: int, **changes: Any) -> Task:
    return _enter(tx, task, Stage.EXECUTE, step=number, attempt=1, failures=0, **changes)


def _retry_step(tx: Tx, task: Task, judge: str, reason: str) -> None:
    notes.add(tx, task, NoteKind.REJECTION, judge, reason)
    tx.run(
        "UPDATE steps SET summary = NULL, attempts = ? WHERE task = ? AND number = ?",
        task.attempt,
        task.id,
        task.step,
    )
    task = _enter(
        tx, task, Stage.EXECUTE, attempt=task.attempt + 1, failures=task.failures + 1, candidate=None
    )
    if task.failures >= settings.current(tx).rules(task.direction).attempts_per_step:
        history = "\n\n".join(
            f"Attempt {note.attempt}, {note.author}: {note.text}"
            for note in notes.of(tx, task)
            if note.kind == NoteKind.REJECTION and note.step == task.step
        )
        get_stuck(tx, task, f"failed step {task.step} {counted(task.failures, 'time')}", history)


def _enter(tx: Tx, task: Task, stage: Stage, **changes: Any) -> Task:
    if (state := state_in(stage)) != task.state:
        changes["state"] = state.value
    return tasks.update(tx, task, stage=stage.value, run=None, misfires=0, **changes)


def state_in(stage: str) -> State:
    return State.REVIEW if stage in (Stage.CHECK, Stage.REVIEW, Stage.LAND) else State.ACTIVE


def _running(tx: Tx, task_id: int) -> tuple[Task, Run] | None:
    task = tasks.get(tx, task_id)
    return (task, runs.get(tx, task.run)) if task.state in tasks.AT_WORK and task.run else None


def _note_run(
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
