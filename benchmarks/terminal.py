"""A full-screen program in a real pseudo-terminal, with the time at which each of its bytes came."""

import os
import pty
import termios
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Self, TypeVar

import psutil

Found = TypeVar("Found")

LINES, COLUMNS = 40, 140
ESCAPE = "\x1b"
PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, command: Sequence[str]) -> None:
        self.drawn: list[tuple[float, bytes]] = []
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (LINES, COLUMNS))
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._reader = threading.Thread(target=self._read)
        self._reader.start()
        self.started = time.perf_counter()
        self.process = psutil.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
        os.close(theirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        list(self._of_each(psutil.Process.kill))
        self.process.wait()
        self._reader.join()
        os.close(self._ours)

    def press(self, key: str) -> float:
        pressed = time.perf_counter()
        os.write(self._ours, key.encode())
        return pressed

    def seconds_until(self, marker: str) -> float:
        """From the start of the process until the marker was first drawn."""
        self.wait(lambda: marker.encode() in b"".join(chunk for _, chunk in self.drawn), f"drew {marker!r}")
        seen = b""
        return (
            next(at for at, chunk in self.drawn if marker.encode() in (seen := seen + chunk)) - self.started
        )

    def wait(self, look: Callable[[], Found | None], what: str) -> Found:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := look()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"The program never {what}. Its last output: {self.drawn[-1:]}")
            time.sleep(0.02)
        return found

    def megabytes(self) -> float:
        """All that its largest process has resident, and what each other one has to itself."""
        largest, *others = sorted(self._of_each(psutil.Process.memory_full_info), reverse=True)
        return float(largest.rss + sum(other.uss for other in others)) / 1e6

    def cpu_seconds(self) -> float:
        """With that of the children that have ended."""
        return float(sum(sum(times[:4]) for times in self._of_each(psutil.Process.cpu_times)))

    def handles(self) -> int:
        return sum(self._of_each(lambda process: process.num_fds() + process.num_threads()))

    def _of_each(self, ask: Callable[[psutil.Process], Found]) -> Iterator[Found]:
        for process in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                yield ask(process)

    def _read(self) -> None:
        with suppress(OSError):  # how Linux says that the other side has closed
            while chunk := os.read(self._ours, 65536):
                self.drawn.append((time.perf_counter(), chunk))
