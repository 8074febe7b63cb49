"""Lending a task's worktree to the founder, from a command or the cockpit."""

from pathlib import Path

from holdco.company import lending, tasks
from holdco.runtime.desk import Desk
from holdco.tools.repository import Repository
from holdco.tools.worktree import Worktree


def lent_folder(desk: Desk, task_id: int) -> Path | None:
    """None while a call or a command of its roles has yet to end."""
    if (task := desk.act(tasks.get, task_id)).wait != lending.LENT:
        return None
    workspace = desk.workspace
    worktree = Worktree(Repository(workspace.repository(task.direction)), workspace.worktrees / task.label)
    worktree.ensure(task.candidate or task.accepted or "")
    return worktree.root
