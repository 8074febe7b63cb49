"""A terminal that may stall or vanish. Left alone, Textual then deadlocks and spins a core."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Self

WATCH_SECONDS = 0.25
STALL_SECONDS = 2
STDIN, STDOUT, STDERR = 0, 1, 2


class Terminal:
    """Stands in for the stream that Textual draws on."""

    def __init__(self, on_end: Callable[[bool], None], hang_up: signal.Signals) -> None:
        """`on_end` is called after a hang-up or a SIGTERM, and is told whether it was only a hang-up."""
        self.is_gone = False
        self._on_end = on_end
        self._hang_up = hang_up
        self._signals: set[int] = set()
        self._writing: tuple[int, float] | None = None  # which thread, and since when
        self._closed = threading.Event()
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        for number in (self._hang_up, signal.SIGTERM):
            self._undo.callback(signal.signal, number, signal.signal(number, self._note_signal))
        self._undo.callback(setattr, sys, "__stderr__", sys.__stderr__)
        sys.__stderr__ = self  # type: ignore[misc, assignment]
        watcher = threading.Thread(target=self._watch, name="holdco-terminal", daemon=True)
        watcher.start()
        self._undo.callback(watcher.join)
        self._undo.callback(self._closed.set)
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()
        if not os.isatty(STDOUT):
            self._let_go()

    def write(self, text: str) -> None:
        unsent = text.encode(errors="replace")
        self._writing = threading.get_ident(), time.monotonic()
        with suppress(OSError):
            while unsent:
                unsent = unsent[os.write(STDOUT, unsent) :]
        self._writing = None

    def flush(self) -> None:
        """Nothing is buffered."""

    def fileno(self) -> int:
        return STDOUT

    def isatty(self) -> bool:
        return True

    def look(self) -> bool:
        """Returns whether the cockpit has been told to end."""
        if not self.is_gone and not os.isatty(STDOUT):  # a process that was disowned gets no signal
            self._signals.add(self._hang_up)
            self._let_go()
        if self._signals:
            self._on_end(signal.SIGTERM not in self._signals)
        return bool(self._signals)

    def _note_signal(self, number: int, _: object) -> None:
        self._signals.add(number)

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            if self.look() and (writing := self._writing) and time.monotonic() - writing[1] > STALL_SECONDS:
                self._let_go()
                signal.pthread_kill(writing[0], self._hang_up)  # its write is retried, on the null device

    def _let_go(self) -> None:
        self.is_gone = True
        _silence(STDOUT, STDERR)


def leave_terminal() -> None:
    """An SSH session stays open for as long as any process holds its terminal."""
    _silence(STDIN, STDOUT, STDERR)


def _silence(*descriptors: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null, descriptor)
    os.close(null)
