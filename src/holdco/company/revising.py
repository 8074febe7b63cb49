"""Finished work is reopened: by the founder's words, or by what others have said of its pull request."""

from holdco.company import corrector, dependencies, endings, notes, settings, steps, tasks, units
from holdco.company.budgets import ceilings
from holdco.company.contracts import RESUMED_PRIORITY, STEERING
from holdco.company.events import Event
from holdco.company.software import branches
from holdco.company.tasks import State, Task
from holdco.names import FOUNDER, RUNTIME, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import one_line

LONGEST_TEXT = 20_000


def revise(tx: Tx, task_id: int, text: str) -> Task:
    if not 0 < len(text.strip()) <= LONGEST_TEXT:
        raise Refusal("bad_note", f"Say what to change, in 1 to {LONGEST_TEXT:,} characters.")
    task = reopen(tx, task_id, FOUNDER, text)
    notes.add(tx, task, notes.NoteKind.FOUNDER, FOUNDER, text)
    return corrector.add_rework(
        tx, task, one_line(text, 72), f"This is done, and nothing else is changed:\n{text}"
    )


def reopen(tx: Tx, task_id: int, asker: str, reason: str) -> Task:
    """It is queued, at no stage yet. Only the founder's asking renews its bounds."""
    task = tasks.get(tx, task_id)
    _require_revisable(tx, task)
    tasks.note(tx, task, Event.TASK_REOPENED, actor=asker, text=reason)
    if asker == FOUNDER:
        account = ceilings.task_account(task.id)
        tally = ceilings.tally(tx, account)
        ceilings.count(tx, [account], extra=max(0, tally.spent - tally.extra))
    # On a branch it goes on from its own commit. In work/ it starts from what is there now.
    files = {} if is_on_a_branch(tx, task) else {"base": None, "accepted": None}
    tx.stirred = True
    task = tasks.update(
        tx,
        task,
        **{"state": State.QUEUED.value, "priority": RESUMED_PRIORITY, "finished_at": None, "due_at": None},
        **{"round": task.round + 1, "returns": 0 if asker == FOUNDER else task.returns + 1, "is_reopened": 1},
        kept_at=None,
        **files,
    )
    # What comes after it, and has yet to start, would build on work that is about to change.
    followers = (
        "id IN (SELECT task FROM dependencies WHERE needs = ?) AND +state = 'queued' AND started_at IS NULL"
    )
    for follower in tasks.where(tx, followers, task.id):
        dependencies.hold_back(tx, follower)
    return task


def is_on_a_branch(tx: Tx, task: Task) -> bool:
    return bool((branch := branches.of(tx, task.id)) and branch.landed)


def landed_branch(tx: Tx, task_id: int) -> tuple[str, str, str, str, str | None] | None:
    """Its repository, its name, the commits that it landed as and began at, and the direction's `base`."""
    task, branch = tasks.get(tx, task_id), branches.of(tx, task_id)
    if not (task.base and branch and branch.landed):
        return None
    named = settings.current(tx).direction(task.direction).base
    return branch.repo, branch.landed_as or branch.name, branch.landed, task.base, named


def note_caught_up(tx: Tx, task_id: int, commit: str | None, base: str | None) -> None:
    """`commit` has what the founder has added to its branch since it landed, perhaps on a newer `base`."""
    if not (task := tasks.get(tx, task_id)).is_reopened:
        return
    task = tasks.update(tx, task, is_reopened=0)
    if commit:
        tasks.update(tx, task, accepted=commit)
    if base:
        tasks.update(tx, tasks.get(tx, task_id), base=base)
        branches.update(tx, branches.get(tx, task_id), origin=base)
    # Going back past this point would undo what has landed.
    tx.run("UPDATE steps SET began_at = ? WHERE task = ?", commit or task.accepted, task.id)


def _require_revisable(tx: Tx, task: Task) -> None:
    units.find_open(tx, task.unit)
    if task.state != State.DONE:
        way = (
            "Add it again"
            if task.state == State.CANCELLED
            else f"Send it a note: holdco note {task.label} TEXT"
        )
        raise Refusal("not_done", f"{task.label} is {task.state}, and only done work is revised. {way}.")
    if task.parent:
        raise Refusal("is_part", f"{task.label} is a part of {task_label(task.parent)}. Revise that.")
    is_holdcos = task.route == STEERING or tasks.contract_of(tx, task).owner == RUNTIME
    every_step = (step for each in (task, *endings.descendants(tx, task)) for step in steps.of(tx, each.id))
    if is_holdcos or any(step.method.files_tasks for step in every_step):
        raise Refusal(
            "not_revisable", f"Other work has been built on what {task.label} decided. Add a new task."
        )
