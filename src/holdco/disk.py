"""Making a file or a folder survive a power cut, and taking turns at one."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import IO

ASK_AGAIN_SECONDS = 0.02


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def turn(lock: Path, until: Event | None = None) -> Iterator[None]:
    """One thread of one process at a time. A crash gives it up, and `until` ends the wait for it."""
    with lock.open("w") as file:
        if not until:
            fcntl.flock(file, fcntl.LOCK_EX)
        while until and not takes_lock(file):
            if until.wait(ASK_AGAIN_SECONDS):
                raise InterruptedError
        yield


def takes_lock(file: IO[str]) -> bool:
    """Without waiting. It is held until the file is closed."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
