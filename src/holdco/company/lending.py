"""The founder takes a task's files in hand, and gives them back to go through its checks and its review."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from holdco.capabilities import Authority
from holdco.company import (
    cards,
    corrector,
    endings,
    gate,
    landings,
    notes,
    progress,
    revising,
    runs,
    settings,
    steps,
    tasks,
)
from holdco.company.actions import actions
from holdco.company.cards import Kind
from holdco.company.contracts import FINAL_STAGES, STEP_STAGES, Doer, Handoff, Stage
from holdco.company.endings import LENT as LENT
from holdco.company.events import Event
from holdco.company.steps import NewStep
from holdco.company.tasks import State, Task
from holdco.names import FOUNDER, HOLDING, RUNTIME
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

LETTING_GO = "lending"
BY_HAND = "Changes made by hand"
TOLD = (
    "I changed this task's files by hand. That is committed, so a step's own diff does not show it: "
    "go by the files as they are, and keep what I meant."
)


class Loan(NamedTuple):
    task: Task
    number: int  # another for each time that it is taken
    of_unfinished_run: Authority | None  # whose changes are in the folder


def take(tx: Tx, task_id: int) -> Task:
    """Its roles stop at their next gate. The files are the founder's once it waits as LENT."""
    task = tasks.get(tx, task_id)
    if task.wait not in (LETTING_GO, LENT):
        _require_lendable(tx, task)
        if task.state == State.DONE:
            task = revising.reopen(tx, task.id, FOUNDER, "the founder takes it in hand")
            task = progress.enter(tx, task, Stage.CHECK)
        tasks.note(tx, task, Event.TASK_TAKEN)
        tasks.block(tx, task, LETTING_GO, "Is being handed to you")
        card = cards.latest(tx, task.wait or "")
        if card and card.kind not in endings.OUTLIVE_THEIR_WAITERS:
            cards.withdraw_if_unneeded(tx, card.topic)
    loan_of(tx, task.id)
    return tasks.get(tx, task.id)


def loan_of(tx: Tx, task_id: int) -> Loan | None:
    """None unless its roles have let go of it."""
    if not tx.value("SELECT runtime_pid FROM holding"):
        hand_over(tx, ())
    if (task := tasks.get(tx, task_id)).wait != LENT:
        return None
    number = tx.value("SELECT max(seq) FROM journal WHERE task = ? AND event = 'task_taken'", task.id)
    run = runs.get(tx, task.run) if task.run and task.stage == Stage.EXECUTE else None
    if run and (run.length or run.handoff_note):
        return Loan(task, number, gate.authority_of(tx, task, run.role))
    return Loan(task, number, None)


def landed_files(tx: Tx, task: Task) -> str | None:
    """The valid commit of work/, if the task landed there. A revision has none of its own at first."""
    if task.direction != HOLDING and settings.current(tx).direction(task.direction).repo:
        return None
    has_landed = tx.value("SELECT 1 FROM journal WHERE task = ? AND event = 'task_landing'", task.id)
    return landings.position(tx, task.direction).head if has_landed else None


def hand_over(tx: Tx, driven: Collection[int]) -> None:
    for task in tasks.where(tx, "wait = ?", LETTING_GO):
        if task.id not in driven:
            tasks.block(tx, task, LENT, f"Is with you until `holdco task return {task.label}`")


def give_back(tx: Tx, task_id: int, note: str = "", has_changed: bool = True) -> None:
    """With no change it goes on from where it stood, even in the middle of a run."""
    if (task := tasks.get(tx, task_id)).wait == LETTING_GO:
        raise Refusal(
            "busy", f"The roles of {task.label} have yet to let go of it. Return it once they have."
        )
    if task.wait != LENT:
        raise Refusal("not_lent", f"{task.label} is not with you. `holdco task take {task.label}` lends it.")
    if len(note) > revising.LONGEST_TEXT:
        raise Refusal("too_long", f"A note holds at most {revising.LONGEST_TEXT:,} characters.")
    tasks.note(tx, task, Event.TASK_GIVEN_BACK, text=note)
    if note.strip():
        notes.add(tx, task, notes.NoteKind.FOUNDER, FOUNDER, note)
    if has_changed or note.strip():  # a run that is under way would never hear of either
        task = tasks.update(tx, task, run=None, is_given_back=task.is_given_back or int(has_changed))
    tasks.wake_one(tx, tasks.update(tx, task, failures=0, misfires=0, returns=0))


def take_in(tx: Tx, task_id: int, commit: str, remarks: str) -> None:
    """The founder's changes are committed. No later attempt goes back past them."""
    if (task := tasks.get(tx, task_id)).state not in tasks.AT_WORK:
        return
    task = tasks.update(tx, task, is_given_back=0, is_reopened=0, accepted=commit, candidate=None)
    tx.run("UPDATE steps SET began_at = ? WHERE task = ?", commit, task.id)
    notes.add(tx, task, notes.NoteKind.FOUNDER, FOUNDER, TOLD + remarks)
    if task.stage in STEP_STAGES:
        step = steps.get(tx, task.id, task.step)
        method, is_handed_off = step.method, task.stage != Stage.EXECUTE
        if method.name or method.by != Doer.ROLE or (method.outputs and not is_handed_off):
            _do_again(tx, task)
            return
        if not is_handed_off:
            steps.hand_off(tx, task, FOUNDER, Handoff(f"The founder did this by hand.{remarks}"))
    elif task.stage == Stage.PLAN and (task.step or tasks.contract_of(tx, task).outputs):
        return  # the planner goes on, from the founder's files
    else:
        task = _add_step(tx, task)
        steps.hand_off(tx, task, FOUNDER, Handoff(f"The founder did this by hand.{remarks}"))
    progress.advance(tx, task._replace(stage=Stage.EXECUTE.value, candidate=commit))


def _do_again(tx: Tx, task: Task) -> None:
    """Only its own doer can finish this step. The code and the founder just before it judged other files."""
    steps.update(tx, task, attempts=task.attempt)
    first = task.step
    while first > 1 and steps.get(tx, task.id, first - 1).method.by in (Doer.CODE, Doer.FOUNDER):
        first -= 1
    steps.undo_from(tx, task, first)
    progress.begin_step(tx, task, first)


def _add_step(tx: Tx, task: Task) -> Task:
    """As for any rework, with the same checks and later stages. The review is what judges it."""
    like_rework, *following = corrector.rework(tx, task, BY_HAND, "The founder's changes work, and are kept")
    own = NewStep(BY_HAND, like_rework.criterion, replace(like_rework.method, outputs={}, verify=False))
    first = task.step_count + 1
    task = tasks.update(tx, task, round=task.round + 1)  # so that it is checked, and asked about, anew
    return progress.begin_step(tx, steps.add(tx, task, [own, *following]), first)


def _require_lendable(tx: Tx, task: Task) -> None:
    is_work = task.stage in (Stage.PLAN, *STEP_STAGES, *FINAL_STAGES)
    if not is_work or tasks.contract_of(tx, task).owner == RUNTIME:
        raise Refusal("not_lendable", f"{task.label} only reads and decides, so it has no files to lend.")
    if problem := _why_no_worktree(tx, task):
        raise Refusal("not_lendable", f"{task.label} has no worktree to lend. {problem}.")
    if landings.is_landing(tx, task):
        raise Refusal("landing", f"{task.label} is landing. Take it once it is done.")
    if any(part.finished_at is None for part in endings.children(tx, task)):
        raise Refusal("has_parts", f"Parts of {task.label} are still at work. Take one of those.")
    card = cards.latest(tx, task.wait or "")
    if card and card.state == "open" and card.kind in (Kind.ACTION, Kind.UNKNOWN_OUTCOME):
        raise Refusal("has_card", f"{task.label} has asked for an action. Decide {card.label} first.")
    if task.run and actions.where(
        tx, "run = ? AND task = ? AND state IN ('approved', 'running')", task.run, task.id
    ):
        raise Refusal("has_action", f"{task.label} has an action to finish. Take it once that has run.")


def _why_no_worktree(tx: Tx, task: Task) -> str | None:
    if task.state == State.CANCELLED:
        kept = f". What you changed is still in {endings.kept_folder(tx, task)}" * task.is_given_back
        return f"It is cancelled{kept}"
    if task.state == State.DONE and not revising.is_on_a_branch(tx, task):
        has_landed = task.base != task.accepted
        return "Its files have landed: edit them there" if has_landed else "It is done, and changed no file"
    return None if task.base or landed_files(tx, task) else "It has no files yet"
