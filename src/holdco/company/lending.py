"""The founder takes a task's files in hand, and gives them back to go through its checks and its review."""

from collections.abc import Collection

from holdco.company import cards, endings, landings, notes, progress, revising, steps, tasks
from holdco.company.cards import Kind
from holdco.company.contracts import STEP_STAGES, Doer, Handoff, Method, Stage
from holdco.company.events import Event
from holdco.company.steps import NewStep
from holdco.company.tasks import State, Task
from holdco.names import FOUNDER
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

LETTING_GO, LENT = "lending", "lent"
BY_HAND = "Changes made by hand"


def take(tx: Tx, task_id: int) -> Task:
    """Its roles stop at their next gate. The files are the founder's once it waits as LENT."""
    task = tasks.get(tx, task_id)
    if task.wait in (LETTING_GO, LENT):
        return task
    if task.state == State.DONE and task.base:
        task = revising.reopen(tx, task.id, FOUNDER, "the founder takes it in hand")
        task = tasks.update(tx, task, stage=Stage.REVIEW.value)
    _require_lendable(tx, task)
    waited_for = task.wait
    tasks.note(tx, task, Event.TASK_TAKEN)
    task = tasks.block(tx, task, LETTING_GO, "Is being handed to you")
    if waited_for:
        cards.withdraw_if_unneeded(tx, waited_for)
    if not tx.value("SELECT runtime_pid FROM holding"):
        hand_over(tx, ())
    return tasks.get(tx, task.id)


def hand_over(tx: Tx, driven: Collection[int]) -> None:
    for task in tasks.where(tx, "wait = ?", LETTING_GO):
        if task.id not in driven:
            tasks.block(tx, task, LENT, f"Is with you until `holdco task return {task.label}`")


def give_back(tx: Tx, task_id: int, note: str = "") -> None:
    if (task := tasks.get(tx, task_id)).wait != LENT:
        raise Refusal("not_lent", f"{task.label} is not with you. `holdco task take {task.label}` lends it.")
    tasks.note(tx, task, Event.TASK_GIVEN_BACK, text=note)
    if note.strip():
        notes.add(tx, task, notes.NoteKind.FOUNDER, FOUNDER, note)
    fresh = {"run": None, "failures": 0, "misfires": 0, "returns": 0}
    tasks.wake_one(tx, tasks.update(tx, task, is_given_back=1, **fresh))


def take_in(tx: Tx, task_id: int, commit: str, remarks: str) -> None:
    """The founder's changes are committed. No later attempt goes back past them."""
    if (task := tasks.get(tx, task_id)).state not in tasks.AT_WORK:
        return
    has_changed = commit != task.accepted
    task = tasks.update(tx, task, is_given_back=0, accepted=commit, candidate=None)
    tx.run("UPDATE steps SET began_at = ? WHERE task = ?", commit, task.id)
    if task.stage == Stage.PLAN and not has_changed:
        return
    if task.stage in STEP_STAGES:
        method = steps.get(tx, task.id, task.step).method
        if (
            not has_changed
            or method.by != Doer.ROLE
            or method.outputs
            or method.checks
            or method.parallel > 1
        ):
            steps.undo_from(tx, task, task.step)  # what only its own doer can give is done again, on top
            progress.enter(tx, task, Stage.EXECUTE, attempt=task.attempt + 1)
            return
    else:
        outputs = tasks.contract_of(tx, task).outputs if task.stage == Stage.PLAN else {}
        task = tasks.update(tx, task, round=task.round + 1)  # so that it is checked, and asked about, anew
        task = steps.add(tx, task, [NewStep(BY_HAND, "", Method(outputs=outputs, verify=False))])
        task = progress.begin_step(tx, task, task.step_count)
        if outputs:
            return
    steps.hand_off(tx, task, FOUNDER, Handoff(f"The founder did this by hand.{remarks}"))
    progress.advance(tx, task._replace(stage=Stage.VERIFY.value))


def _require_lendable(tx: Tx, task: Task) -> None:
    if task.state in tasks.FINISHED or not task.base:
        where = (
            "Its files have landed: edit them there"
            if task.round or task.finished_at
            else "It has no files yet"
        )
        raise Refusal("not_lendable", f"{task.label} has no worktree to lend. {where}.")
    if landings.is_landing(tx, task):
        raise Refusal("landing", f"{task.label} is landing. Take it once it is done.")
    if any(part.finished_at is None for part in endings.children(tx, task)):
        raise Refusal("has_parts", f"Parts of {task.label} are still at work. Take one of those.")
    card = cards.latest(tx, task.wait or "")
    if card and card.state == "open" and card.kind in (Kind.ACTION, Kind.UNKNOWN_OUTCOME):
        raise Refusal("has_card", f"{task.label} has asked for an action. Decide {card.label} first.")
