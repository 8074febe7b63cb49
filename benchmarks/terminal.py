"""A full-screen program in a real pseudo-terminal, with the time at which each of its bytes came."""

import os
import pty
import termios
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self, TypeVar

import psutil

Found = TypeVar("Found")

LINES, COLUMNS = 40, 140
PATIENCE_SECONDS = 120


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
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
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
        return float(self.process.memory_info().rss / 1e6)

    def _read(self) -> None:
        with suppress(OSError):  # how Linux says that the other side has closed
            while chunk := os.read(self._ours, 65536):
                self.drawn.append((time.perf_counter(), chunk))


def cpu_seconds(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))
