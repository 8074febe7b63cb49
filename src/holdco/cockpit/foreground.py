"""A process for the shell to wait on, so that the runtime's own can let go of the terminal and live on.

A shell gives its prompt back only when its child ends, and calls in flight cannot move to another process.
"""

import os
import signal
import socket
import sys
import threading
from contextlib import suppress

from holdco.cockpit import waiter


class Foreground:
    """Make it before any thread or connection. It forks, and only the child returns."""

    def __init__(self) -> None:
        self._is_released = False
        self._line, theirs = socket.socketpair()
        if child := os.fork():
            signal.pthread_sigmask(signal.SIG_BLOCK, waiter.HANDLED)
            theirs.set_inheritable(True)
            arguments = ["-I", "-S", waiter.__file__, str(child), str(theirs.fileno())]
            os.execv(sys.executable, [sys.executable, *arguments])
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
