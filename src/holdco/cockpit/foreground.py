"""A process for the shell to wait on, so that the runtime's own can let go of the terminal and live on.

A shell gives its prompt back only when its child ends, and calls in flight cannot move to another process.
"""

import os
import signal
import socket
import threading
from contextlib import suppress
from typing import NoReturn

HUNG_UP = signal.SIGUSR1  # how a SIGHUP is passed on
PASSED_ON = {signal.SIGHUP: HUNG_UP, signal.SIGTERM: signal.SIGTERM, signal.SIGWINCH: signal.SIGWINCH}


class Foreground:
    """Make it before any thread or connection. It forks, and only the child returns."""

    def __init__(self) -> None:
        self._is_released = False
        self._line, theirs = socket.socketpair()
        if child := os.fork():
            self._line.close()
            _wait_for(child, theirs)
        theirs.close()
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # as under nohup: nor may it end a program of ours
        threading.Thread(target=self._share_its_fate, name="holdco-foreground", daemon=True).start()

    def release(self) -> None:
        """Leave the terminal's session, and give the shell its prompt."""
        os.setsid()
        self._is_released = True
        self._line.sendall(b".")

    def _share_its_fate(self) -> None:
        """`kill -9` of the process that the shell knows must not leave a runtime behind."""
        with suppress(OSError):
            self._line.recv(1)
        if not self._is_released:
            os.kill(os.getpid(), signal.SIGKILL)


def _wait_for(child: int, line: socket.socket) -> NoReturn:
    def pass_on(number: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, PASSED_ON[signal.Signals(number)])
        if number == signal.SIGHUP and os.getsid(0) == os.getpid():  # no shell is there to tell an editor
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            os.killpg(0, signal.SIGHUP)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the child by itself
    for number in PASSED_ON:
        signal.signal(number, pass_on)
    status = 0 if line.recv(1) else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os._exit(status if status >= 0 else 128 - status)
