"""Which commit of a direction is the valid one, and how an accepted task replaces it."""

from itertools import chain
from typing import NamedTuple

from holdco.company import endings, gate, intake, settings, steps, tasks, units
from holdco.company.events import Event, record
from holdco.company.portfolio import ideas
from holdco.company.software import branches
from holdco.company.tasks import Task
from holdco.names import FOUNDER, HOLDING, task_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import listed
from holdco.workspace.schema import TaskOrder


class Position(NamedTuple):
    head: str | None = None
    landing_task: int | None = None
    landing_commit: str | None = None


def position(tx: Tx, direction: str) -> Position:
    row = tx.row("SELECT head, landing_task, landing_commit FROM repositories WHERE direction = ?", direction)
    return Position(*row or ())


def unfinished(tx: Tx) -> list[str]:
    return tx.column("SELECT direction FROM repositories WHERE landing_task IS NOT NULL")


def is_landing(tx: Tx, task: Task) -> bool:
    return position(tx, task.direction).landing_task == task.id


def capture(tx: Tx, direction: str, head: str) -> None:
    """The founder's own edits in work/ become the valid commit."""
    tx.run(
        "INSERT INTO repositories (direction, head) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET head = ?2",
        direction,
        head,
    )
    record(tx, Event.FILES_CAPTURED, direction, actor=FOUNDER, figures={"commit": head})


def note_left_out(tx: Tx, direction: str, paths: list[str]) -> None:
    record(tx, Event.FILES_LEFT_OUT, direction, text=listed(paths))


def parents_commit(tx: Tx, task_id: int, head: str | None = None) -> str | None:
    """What a part starts from and lands in. Ancestors that have no commit yet are given `head`."""
    parent_id = tasks.get(tx, task_id).parent
    if parent_id is None:
        return head
    if accepted := tasks.get(tx, parent_id).accepted:
        return accepted
    if commit := parents_commit(tx, parent_id, head):
        start_from(tx, parent_id, commit)
    return commit


def start_from(tx: Tx, task_id: int, commit: str) -> Task:
    """While its lead was at work, a part may have given the task its commits already."""
    if not (task := tasks.get(tx, task_id)).base:
        task = tasks.update(tx, task, base=commit, accepted=commit)
        tasks.note(tx, task, Event.WORKTREE_OPENED, figures={"commit": commit})
    return task


def begin(tx: Tx, task_id: int, commit: str) -> bool:
    """From here the landing is finished whatever happens, by recovery if need be."""
    if not (task := gate.at_work(tx, task_id)):
        return False
    if task.parent:
        tx.update("tasks", task.parent, {"accepted": commit})
        _mark_done(tx, task, commit, f"its work is now part of {task_label(task.parent)}")
        return True
    tx.run("INSERT OR IGNORE INTO repositories (direction) VALUES (?)", task.direction)
    tx.run(
        "UPDATE repositories SET landing_task = ?, landing_commit = ? WHERE direction = ?",
        *(task.id, commit, task.direction),
    )
    tasks.note(
        tx, task, Event.TASK_LANDING, figures={"old": position(tx, task.direction).head, "commit": commit}
    )
    return True


def finish(tx: Tx, direction: str, changed: list[str], kept: list[str]) -> None:
    """`kept` are the paths where the founder's newer version was left in place."""
    _, task_id, commit = position(tx, direction)
    assert task_id is not None
    tx.run(
        "UPDATE repositories SET head = landing_commit, landing_task = NULL, landing_commit = NULL"
        " WHERE direction = ?",
        direction,
    )
    remark = f"it changed {listed(changed) or 'nothing'} in directions/{direction}/work/"
    tasks.wake(tx, f"base:{direction}")  # it may have mended the checks
    if kept:
        remark += f"; your own version was kept of {listed(kept)}"
    _mark_done(tx, tasks.get(tx, task_id), commit, remark)


def finish_on_branch(tx: Tx, direction: str, changed: list[str], name: str) -> None:
    _, task_id, commit = position(tx, direction)
    branch = branches.of(tx, task_id or 0)
    assert branch
    tx.run(
        "UPDATE repositories SET landing_task = NULL, landing_commit = NULL WHERE direction = ?", direction
    )
    ships = settings.current(tx).direction(direction).ship != "nothing"
    branches.update(tx, branch, landed=commit, landed_as=name, to_offer=int(ships))
    remark = f"it changed {listed(changed) or 'nothing'} on the branch {name} of {branch.repo}"
    _mark_done(tx, tasks.get(tx, branch.task), commit, remark)


def give_up_delivery(tx: Tx, direction: str) -> None:
    """No branch could be made, so nothing has landed, and the task may be cancelled like any other."""
    tx.run(
        "UPDATE repositories SET landing_task = NULL, landing_commit = NULL WHERE direction = ?", direction
    )


def folder_keeps_changing(task: Task) -> Refusal:
    return Refusal(
        "work_folder_busy",
        f"directions/{task.direction}/work/ changed each time the checks of {task.label} ran, so what was "
        "checked could not land. Stop whatever writes there, or list its files in .gitignore.",
    )


def finish_unchanged(tx: Tx, task: Task) -> None:
    _mark_done(tx, task, None, "it changed no file")


def _mark_done(tx: Tx, task: Task, commit: str | None, remark: str) -> None:
    reviewer = tx.value("SELECT role FROM runs WHERE task = ? ORDER BY id DESC LIMIT 1", task.id)
    endings.complete(tx, task, reviewer, commit, remark)
    if not task.parent and not units.is_closed(tx, task.unit):
        for each in _with_accepted_parts(tx, task):
            _file_confirmed_tasks(tx, each, task.unit)
        if task.unit == HOLDING:  # a direction is sealed, and sends up only its reports
            ideas.file_found(tx, task.id)


def _with_accepted_parts(tx: Tx, task: Task) -> list[Task]:
    done = (child for child in endings.children(tx, task) if child.state == tasks.State.DONE)
    return [task, *(each for child in done for each in _with_accepted_parts(tx, child))]


def _file_confirmed_tasks(tx: Tx, task: Task, unit: str) -> None:
    """A list that was confirmed again after rework replaces the earlier one."""
    confirmed = {
        name: step.handoff.outputs[name]
        for step in steps.of(tx, task.id)
        if (name := step.method.files_tasks) and step.handoff
    }
    for each in chain.from_iterable(confirmed.values()):
        intake.add_task(tx, unit, TaskOrder(title=each["title"], brief=each["brief"]))
