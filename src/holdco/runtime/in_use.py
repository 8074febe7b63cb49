"""Which directions' files the runtime may be in. A closing cuts their work, but a thread cannot be cut."""

import shutil
import time
from contextlib import suppress

from holdco.disk import ASK_AGAIN_SECONDS
from holdco.refusal import Refusal
from holdco.runtime.lock import is_held
from holdco.workspace.layout import Workspace

PATIENCE_SECONDS = 30


class InUse:
    """Empty files and not locks, which would take a descriptor for each direction."""

    def __init__(self, workspace: Workspace) -> None:
        self.directions: set[str] = set()
        self._folder = workspace.in_use
        shutil.rmtree(self._folder, ignore_errors=True)  # what a crash has left

    def note(self, directions: set[str]) -> None:
        """Before the work begins."""
        for direction in self.directions - directions:
            (self._folder / direction).unlink(missing_ok=True)
        for direction in directions - self.directions:
            with suppress(OSError):  # on a full disk, the work stops by itself
                self._folder.mkdir(exist_ok=True)
                (self._folder / direction).touch()
        self.directions = directions


def wait_until_unused(workspace: Workspace, direction: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (workspace.in_use / direction).exists() and is_held(workspace, "runtime"):
        if time.monotonic() > deadline:
            raise Refusal("in_use", f"The runtime is still ending the work of {direction}. Try again later.")
        time.sleep(ASK_AGAIN_SECONDS)
