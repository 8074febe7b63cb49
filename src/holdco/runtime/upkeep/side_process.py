"""A module of holdco's, run as a program so that it takes no time from the tasks."""

import subprocess
import sys
from contextlib import suppress


class SideProcess:
    """For work that commits a batch at a time, and so loses nothing by failing or by being killed."""

    def __init__(self, module: str) -> None:
        self._command = [sys.executable, "-P", "-m", module]
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_at_work(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self, *arguments: object) -> None:
        command, nowhere = [*self._command, *map(str, arguments)], subprocess.DEVNULL
        with suppress(OSError):
            self._process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
