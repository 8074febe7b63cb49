"""Timing a full-screen program in a real pseudo-terminal."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence

PATIENCE_SECONDS = 30


def first_frame(command: Sequence[str], marker: str, variables: Mapping[str, str]) -> float:
    """The seconds from starting the process until `marker` has been drawn."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
    environment = {**os.environ, "TERM": "xterm-256color", **variables}
    started, drawn = time.perf_counter(), b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            while marker.encode() not in drawn:
                if not select.select([ours], [], [], PATIENCE_SECONDS)[0]:
                    raise SystemExit(f"{command[0]} never drew {marker!r}: {drawn[-500:]!r}")
                drawn += os.read(ours, 65536)
            return time.perf_counter() - started
        finally:
            process.send_signal(signal.SIGKILL)
            os.close(ours)
            os.close(theirs)
