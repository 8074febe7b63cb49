"""Lending a task's worktree to the founder, from a command or the cockpit."""

import json
import stat
from dataclasses import dataclass
from pathlib import Path

from holdco.company import landings, lending, revising, tasks
from holdco.company.tasks import Task
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.runtime.lock import LENDING, wait_for_lock
from holdco.text import listed
from holdco.tools.confined_paths import link_stays_inside
from holdco.tools.folder_scan import LARGEST_FILE_BYTES, Scan, changed_files, entry_at, parents
from holdco.tools.founders_git import FoundersGit
from holdco.tools.repository import Repository
from holdco.tools.worktree import Worktree


@dataclass(frozen=True)
class Returned:
    has_changed: bool
    ignored: list[str]  # by git, so they are not kept


@dataclass(frozen=True)
class _Contents:
    changes: dict[str, str | None]  # against the task's commit
    ignored: list[str]
    misfits: list[str]


def lent_folder(desk: Desk, task_id: int) -> Path | None:
    """None while a call or a command of its roles has yet to end."""
    desk.tidy()  # the runtime that was to let go of it may have died
    with wait_for_lock(desk.workspace, LENDING):
        return _make_ready(desk, task_id)


def give_back(desk: Desk, task_id: int, note: str = "") -> Returned:
    """Refuses while the folder holds something that committing it would destroy, or must not take in."""
    with wait_for_lock(desk.workspace, LENDING):
        return _take_back(desk, task_id, note)


def _make_ready(desk: Desk, task_id: int) -> Path | None:
    if not (loan := desk.act(lending.loan_of, task_id)):
        return None
    task, worktree = loan.task, _worktree(desk, loan.task)
    if (receipt := _receipt(worktree, loan)).exists():
        worktree.ensure(_commit(task))
        return worktree.root
    if not task.base:
        if not (commit := desk.act(lending.landed_files, task)):
            raise Refusal("not_lendable", f"{task.label} has no files yet. Give it back with `task return`.")
        worktree.reset(commit)  # whatever is there is from before it landed
        task = desk.act(landings.start_from, task.id, commit)
    if task.is_reopened and (landed := desk.act(revising.landed_branch, task.id)):
        theirs = FoundersGit(worktree.repository, Path(landed[0]))
        desk.act(revising.note_caught_up, task.id, *theirs.as_it_stands(*landed[1:]))
        task = desk.act(tasks.get, task.id)
    # What a check, a rejected attempt or a command that was cut has left must not pass for the founder's.
    if task.is_given_back:
        worktree.ensure(_commit(task))
    elif loan.of_unfinished_run:
        worktree.confine(_commit(task), loan.of_unfinished_run.may_write)
    else:
        worktree.reset(_commit(task))
    receipt.write_text(json.dumps(_contents(worktree, task).changes, sort_keys=True))
    return worktree.root


def _take_back(desk: Desk, task_id: int, note: str) -> Returned:
    returned, loan = Returned(False, []), desk.act(lending.loan_of, task_id)
    if loan and loan.task.base and (worktree := _worktree(desk, loan.task)).root.is_dir():
        found, receipt = _contents(worktree, loan.task), _receipt(worktree, loan)
        if found.misfits:
            raise Refusal(
                "cannot_commit",
                f"{listed(found.misfits)} cannot be committed. Undo that in {worktree.root}, or move it "
                f"out, then return {loan.task.label} again. It is still with you.",
            )
        as_lent = receipt.read_text() if receipt.exists() else "{}"
        returned = Returned(json.dumps(found.changes, sort_keys=True) != as_lent, found.ignored)
    desk.act(lending.give_back, task_id, note, returned.has_changed)
    return returned


def _contents(worktree: Worktree, task: Task) -> _Contents:
    """Unlike a snapshot, this only looks."""
    root, tree = worktree.root, worktree.repository.tree(_commit(task))
    scan, ahead = Scan(skipped=set(worktree.made()) - tree.keys()), [""]
    while ahead:
        ahead += scan.add(root, ahead.pop())
    new = scan.files.keys() - tree.keys()
    ignored = worktree.repository.ignored(root, {*new, *scan.unfit})
    written = {*changed_files(root, tree, scan, worktree.folder / "seen"), *(new - ignored)}
    installed = {folder for path in written & new if (folder := _installed_in(path))}
    unfit = {
        path
        for path in written
        if scan.files[path].st_size > LARGEST_FILE_BYTES
        or (stat.S_ISLNK(scan.files[path].st_mode) and not link_stays_inside(root, path))
        if installed.isdisjoint(parents(path))
    }
    changed = written | (tree.keys() - scan.files.keys())
    submodules = worktree.repository.links(_commit(task)).keys()
    unfit |= {path for path in changed if not submodules.isdisjoint(parents(path))}
    return _Contents(
        {path: entry_at(root / path) for path in changed},
        sorted(ignored),
        sorted(installed | unfit | (set(scan.unfit) - ignored)),
    )


def _installed_in(path: str) -> str | None:
    """A virtual environment or node_modules, where nothing tells git to ignore it."""
    if path.endswith("/pyvenv.cfg"):
        return path.rpartition("/")[0]
    above, found, _ = f"/{path}".partition("/node_modules/")
    return f"{above}{found}".strip("/") if found else None


def _worktree(desk: Desk, task: Task) -> Worktree:
    workspace = desk.workspace
    return Worktree(Repository(workspace.repository(task.direction)), workspace.worktrees / task.label)


def _receipt(worktree: Worktree, loan: lending.Loan) -> Path:
    """How the files stood when the founder got them."""
    return worktree.folder / f"lent-{loan.number}"


def _commit(task: Task) -> str:
    return task.candidate or task.accepted or ""
