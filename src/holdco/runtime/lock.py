"""One runtime per workspace. The system frees the lock when its holder dies, however it dies."""

import fcntl
from contextlib import AbstractContextManager
from threading import Event
from typing import IO

from holdco.disk import takes_lock, turn
from holdco.workspace.layout import Workspace

DOCTOR = "doctor"  # held while `holdco doctor` has a call in flight
LENDING = "lending"  # held while a worktree is made ready for the founder, or taken back
RETAINING = "retaining"  # held while a direction is archived or purged, or a backup is made
ATTACHED = "attached"  # shared by the cockpits that wait to take over


def share_lock(workspace: Workspace, name: str) -> IO[str]:
    file = (workspace.state / f"{name}.lock").open("a")
    fcntl.flock(file, fcntl.LOCK_SH)
    return file


def wait_for_lock(
    workspace: Workspace, name: str, until: Event | None = None
) -> AbstractContextManager[None]:
    return turn(workspace.state / f"{name}.lock", until)


def is_held(workspace: Workspace, name: str) -> bool:
    if lock := try_lock(workspace, name):
        lock.close()
    return not lock


def try_lock(workspace: Workspace, name: str = "runtime") -> IO[str] | None:
    """The lock, held until it is closed, or None if another has it."""
    file = (workspace.state / f"{name}.lock").open("a")
    if takes_lock(file):
        return file
    file.close()
    return None
