"""The corrector is code. It retries, goes back, replans or escalates, all from one count of attempts."""

from dataclasses import replace
from enum import StrEnum

from holdco.company import cards, endings, memory, notes, progress, runs, steps, tasks
from holdco.company.cards import Body, Kind
from holdco.company.contracts import Doer, Method, Stage
from holdco.company.events import Event
from holdco.company.faults import OF_NO_USE
from holdco.company.notes import NoteKind
from holdco.company.steps import NewStep
from holdco.company.tasks import Task
from holdco.company.versions import keeping
from holdco.names import FOUNDER, RUNTIME
from holdco.store.transaction import Tx
from holdco.text import counted, cut_middle

MOST_HANDOFFS = 3
REJECTIONS_TOLD = 5
MEND_REVIEW = "Mend what the review found"
WEAK_MODEL = (
    " The model may be too small for this work, or its server may not pass tool calls on. Try it with"
    " `holdco doctor`, or give the role another `model`. `holdco task show {task} --runs` has its replies."
)


class Remedy(StrEnum):
    """A verifier's advice. Where it cannot be followed, the step is simply tried again."""

    RETRY = "retry"
    BACK = "back"
    REPLAN = "replan"
    ESCALATE = "escalate"


def reject(tx: Tx, task_id: int, reason: str, remedy: Remedy = Remedy.RETRY) -> None:
    """A verifier's or a reviewer's no."""
    if not (found := progress.running(tx, task_id)):
        return
    task, run = found
    if task.stage == Stage.VERIFY:
        progress.note_run(tx, task, run, Event.STEP_REJECTED, reason, checker=run.role, commit=task.candidate)
        _correct(tx, task, run.role, reason, remedy)
    else:
        memory.drop(tx, task.id)  # a false lesson may be the fault, and no corrective step could take it back
        send_back(tx, task.id, run.role, MEND_REVIEW, reason)


def fail_step(tx: Tx, task_id: int, judge: str, reason: str, blames_earlier: bool = False) -> None:
    """The step failed with no verifier: by a check, or because its doer sends earlier work back."""
    if (task := tasks.get(tx, task_id)).state not in tasks.AT_WORK:
        return
    figures = {"step": task.step, "attempt": task.attempt, "commit": task.candidate}
    tasks.note(
        tx, task, Event.STEP_REJECTED, actor=judge, run=task.run, checker=judge, text=reason, figures=figures
    )
    step = steps.get(tx, task.id, task.step)
    method = step.method
    if not (method.return_to and (blames_earlier or method.by != Doer.ROLE)):
        _correct(tx, task, judge, reason, Remedy.RETRY)
        return
    # The founder's own returns need no bound.
    returns = step.returns + (judge != FOUNDER)
    is_spent = returns > method.most_returns
    steps.update(tx, task, attempts=task.attempt, returns=0 if is_spent else returns)
    task = _go_back(tx, task, method.return_to, judge, reason)
    if is_spent:
        escalate(tx, task, f"was sent back from `{method.name}` {_times(returns)}", reason)


def send_back(
    tx: Tx, task_id: int, judge: str, title: str, reason: str, rebased: tuple[str, str] | None = None
) -> None:
    """One round of rework. `rebased` is a new base, and the merge of the task's work with it."""
    if (task := tasks.get(tx, task_id)).state not in tasks.AT_WORK:
        return
    figures = {"round": task.round + 1, "stage": task.stage}
    tasks.note(
        tx, task, Event.TASK_RETURNED, actor=judge, run=task.run, checker=judge, text=reason, figures=figures
    )
    task = tasks.update(tx, task, round=task.round + 1, returns=task.returns + (judge != FOUNDER))
    if rebased:
        task = tasks.update(tx, task, base=rebased[0], accepted=rebased[1])
        # Going back past the merge would undo other tasks' work.
        tx.run("UPDATE steps SET began_at = ? WHERE task = ?", task.accepted, task.id)
    if (return_to := tasks.contract_of(tx, task).return_to) and not rebased:
        task = _go_back(tx, task, return_to, judge, reason)
    else:
        task = add_rework(
            tx, task, title, f"This finding no longer holds, and nothing else is changed:\n{reason}"
        )
    if task.returns > keeping.settings_of(tx, task).rules(task.direction).rework_rounds:
        escalate(tx, task, f"was returned {_times(task.returns)}", reason)


def add_rework(tx: Tx, task: Task, title: str, criterion: str) -> Task:
    first = task.step_count + 1
    return progress.begin_step(tx, steps.add(tx, task, rework(tx, task, title, criterion)), first)


def fail_run(tx: Tx, task_id: int, reason: str) -> None:
    """A run ended with nothing submitted. That costs an executor an attempt, and others one of their own."""
    if not (found := progress.running(tx, task_id)):
        return
    task, run = found
    progress.note_run(tx, task, run, Event.RUN_FAILED, reason)
    if task.stage == Stage.EXECUTE:
        _correct(tx, task, RUNTIME, reason, Remedy.RETRY)
        return
    task = tasks.update(tx, task, run=None, misfires=task.misfires + 1)
    if task.misfires >= keeping.settings_of(tx, task).rules(task.direction).attempts_per_step:
        escalate(tx, task, f"could not get through `{task.stage}`", reason)


def hand_off(tx: Tx, task_id: int, reason: str, note: str) -> None:
    """Go on in a fresh context, with the files as they are."""
    if not (found := progress.running(tx, task_id)):
        return
    task, run = found
    if run.handoffs >= MOST_HANDOFFS:
        fail_run(tx, task_id, f"After {MOST_HANDOFFS} fresh runs, {reason}. The step is too large.")
        return
    progress.note_run(tx, task, run, Event.RUN_HANDED_OFF, reason)
    runs.begin(tx, task, run.role, run.duty, run.versions, run.handoffs + 1, tx.put_text(task.unit, note))


def escalate(tx: Tx, task: Task, predicament: str, reason: str) -> None:
    """To the lead who is waiting for it, or else to the founder."""
    # An undecided call goes to the founder by itself, and so do unmarked groups.
    if task.parent or task.stage in (Stage.DECIDE, Stage.MARK):
        endings.cancel(tx, [task], cut_middle(tx.clean(f"It {predicament}. {reason}"), notes.LONGEST_NOTE))
    else:
        get_stuck(tx, task, predicament, reason)


def get_stuck(tx: Tx, task: Task, predicament: str, reason: str) -> None:
    hint = WEAK_MODEL.format(task=task.label) if OF_NO_USE in reason else ""
    body = Body(
        facts=f"{task.label} ({task.title}) {predicament}.{hint}\n\n{cut_middle(tx.clean(reason), 12_000)}",
        question="Give it fresh attempts? Your note goes to the roles.",
        if_approved="It goes on from where it stands, with your note.",
        if_rejected=f"{task.label} is cancelled, and nothing of it lands.",
    )
    title = f"{task.label} {predicament}"
    card = cards.raise_card(
        tx, Kind.STUCK, "reversible", task.unit, f"stuck:{task.id}", title, body, task=task.id
    )
    cards.wait_for(tx, task, card)


def _correct(tx: Tx, task: Task, judge: str, reason: str, remedy: Remedy) -> None:
    failed, failures = task.step, task.failures + 1
    notes.add(tx, task, NoteKind.REJECTION, judge, reason)
    steps.update(tx, task, attempts=task.attempt)
    task = tasks.update(tx, task, failures=failures, failing_step=max(failed, task.failing_step))
    is_spent = failures >= keeping.settings_of(tx, task).rules(task.direction).attempts_per_step
    may_follow = not is_spent and not task.round
    if (
        may_follow
        and remedy is Remedy.BACK
        and failed > 1
        and steps.get(tx, task.id, failed - 1).method.by == Doer.ROLE
    ):
        _go_back(tx, task, failed - 1, judge, f"Step {failed} could not be built on this one. {reason}")
    elif may_follow and remedy is Remedy.REPLAN and task.route == "planned":
        _replan(tx, task)
    else:
        _undo_from(tx, task, failed)
        task = progress.enter(tx, task, Stage.EXECUTE, attempt=task.attempt + 1, candidate=None)
        if is_spent or remedy is Remedy.ESCALATE:
            escalate(tx, task, f"failed {_times(failures)} at step {failed}", _last_rejections(tx, task))


def _times(count: int) -> str:
    return "once" if count == 1 else counted(count, "time")


def _last_rejections(tx: Tx, task: Task) -> str:
    history = [note for note in notes.of(tx, task) if note.kind == NoteKind.REJECTION]
    told = [
        f"Step {note.step}, attempt {note.attempt}, {note.author}: {note.text}"
        for note in history[-REJECTIONS_TOLD:]
    ]
    if earlier := len(history) - len(told):
        told.insert(0, f"`holdco why {task.label}` has {counted(earlier, 'earlier rejection')}.")
    return "\n\n".join(told)


def _go_back(tx: Tx, task: Task, number: int, judge: str, reason: str) -> Task:
    target = steps.get(tx, task.id, number)
    notes.add(tx, task._replace(step=number, attempt=target.attempts), NoteKind.REJECTION, judge, reason)
    tasks.note(tx, task, Event.STEPS_UNDONE, figures={"step": number})
    _undo_from(tx, task, number)
    return progress.begin_step(tx, task, number, accepted=target.began_at or task.base)


def _undo_from(tx: Tx, task: Task, number: int) -> None:
    """What the steps would have taught goes with them, and so does what their parallel parts would."""
    memory.drop(tx, task.id, number)
    if firsts := [step.first_child for step in steps.of(tx, task.id)[number - 1 :] if step.first_child]:
        for child in endings.children(tx, task):
            if child.id >= min(firsts):
                memory.drop(tx, child.id)
    steps.undo_from(tx, task, number)


def _replan(tx: Tx, task: Task) -> None:
    tasks.note(tx, task, Event.TASK_REPLANNING, figures={"step": task.step})
    memory.drop(tx, task.id, task.step)
    tx.run("DELETE FROM steps WHERE task = ? AND number >= ?", task.id, task.step)
    progress.enter(tx, task, Stage.PLAN, step=task.step - 1, step_count=task.step - 1, candidate=None)


def rework(tx: Tx, task: Task, title: str, criterion: str) -> list[NewStep]:
    """One step like the last that a role did, or the one that the workflow returns to.

    The stages by code and by the founder that followed that step judged other work, so they come again.
    """
    contract, model = tasks.contract_of(tx, task), Method()
    following: dict[str, NewStep] = {}
    for step in steps.of(tx, task.id):
        if step.method.by in (Doer.CODE, Doer.FOUNDER):
            again = replace(step.method, return_to=step.method.return_to and task.step_count + 1)
            following[again.name] = NewStep(step.title, step.criterion, again)
        elif step.method.parallel == 1 and step.number <= (contract.return_to or step.number):
            model, following = step.method, {}
    method = Method(
        by=model.by,
        role=model.role,
        outputs=model.outputs | contract.outputs,
        checks=model.checks if model.from_founder else [],  # a planner's may be what the review objects to
        verify=model.verify,
        verifier=model.verifier,
        from_founder=model.from_founder,
    )
    return [NewStep(title, criterion, method), *following.values()]
