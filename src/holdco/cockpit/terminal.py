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
STDOUT, STDERR = 1, 2


class Terminal:
    """Stands in for the stream that Textual draws on, and calls `on_end` after a hang-up or a signal."""

    def __init__(self, on_end: Callable[[], None]) -> None:
        self.is_gone = False
        self._on_end = on_end
        self._must_end = False
        self._writing: tuple[int, float] | None = None  # which thread, and since when
        self._closed = threading.Event()
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        for number in (signal.SIGHUP, signal.SIGTERM):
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

    def _note_signal(self, *_: object) -> None:
        self._must_end = True

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            if not os.isatty(STDOUT):  # a hang-up sends no signal to a process that was disowned
                self._must_end = True
                self._let_go()
            if not self._must_end:
                continue
            self._on_end()
            if (writing := self._writing) and time.monotonic() - writing[1] > STALL_SECONDS:
                self._let_go()
                signal.pthread_kill(writing[0], signal.SIGTERM)  # its write is retried, on the null device

    def _let_go(self) -> None:
        if self.is_gone:
            return
        self.is_gone = True
        null = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null, STDOUT)
        os.dup2(null, STDERR)
