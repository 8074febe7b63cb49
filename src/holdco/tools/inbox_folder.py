"""An inbox on disk: which of its files are whole, their content, and moving them out."""

import errno
import fcntl
import os
import signal
import stat
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

from holdco.disk import sync
from holdco.refusal import Refusal
from holdco.tools.formats import LARGEST_BYTES

# What browsers, editors and copying tools add to the name of a file that is not yet whole.
PARTIAL_ENDINGS = (
    *(".part", ".partial", ".filepart", ".crdownload", ".opdownload", ".download", ".aria2", ".!qb"),
    *(".tmp", ".temp", ".swp", "~"),
)
HIDDEN_BEGINNINGS = (".", "~$")
HIDDEN_NAMES = ("thumbs.db", "desktop.ini")
LONGEST_NAME_BYTES = 255
# A program may keep a whole file open, and a network drive may refuse every lease.
LONGEST_STALL_SECONDS = 600

Stamp = tuple[int, int, int, int]


@dataclass(frozen=True)
class Content:
    stamp: Stamp
    fingerprint: str
    raw: bytes
    fault: str = ""  # why there is nothing in `raw`


class InboxFolder:
    def __init__(self, home: Path, folder: str) -> None:
        """`home` is the direction's folder."""
        self._home = home
        self.path = home / folder

    def listing(self) -> dict[str, Stamp]:
        """Ordinary files that may be whole. An empty one is a place kept for a download."""
        with os.scandir(self._made(self.path)) as scan:
            entries = list(scan)
        names, found = {entry.name.lower() for entry in entries}, {}
        for entry in entries:
            name = entry.name.lower()
            is_partial = name.endswith(PARTIAL_ENDINGS) or any(
                name + ending in names for ending in PARTIAL_ENDINGS if ending != "~"
            )
            if not (is_partial or name.startswith(HIDDEN_BEGINNINGS) or name in HIDDEN_NAMES):
                with suppress(FileNotFoundError):
                    status = entry.stat(follow_symlinks=False)
                    if stat.S_ISREG(status.st_mode) and status.st_size:
                        found[entry.name] = _stamp(status)
        return found

    def read(self, name: str) -> Content | None:
        """None if there is no such file. Raises BlockingIOError while it is being written."""
        path = self._made(self.path) / name
        try:
            if not stat.S_ISREG((status := path.lstat()).st_mode):
                return None
            content = _content(path, status)
            if _stamp(path.lstat()) != content.stamp:
                raise BlockingIOError
        except FileNotFoundError:
            return None
        return content

    def free_name(self, outcome: str, name: str) -> str:
        """The name itself, or else `name (2)` and so on."""
        folder, (stem, suffix) = self._made(self.path / outcome), os.path.splitext(name)  # noqa: PTH122
        numbered = (fitted(stem, f" ({number}){suffix[:20]}") for number in count(2))
        while os.path.lexists(folder / name):
            name = next(numbered)
        return name

    def move(self, name: str, stamp: Stamp, outcome: str, new_name: str) -> None:
        source, target = self.path / name, self._made(self.path / outcome) / new_name
        if _stamp(source.lstat()) != stamp or os.path.lexists(target):
            raise BlockingIOError
        source.rename(target)
        sync(target.parent)
        sync(self.path)

    def _made(self, folder: Path) -> Path:
        """A link could lead into a work folder, or to another direction."""
        reached = self._home
        for part in folder.relative_to(self._home).parts:
            if (reached := reached / part).is_symlink():
                raise Refusal(
                    "linked_inbox", f"{reached.relative_to(self._home)} is a link. Make it a folder."
                )
            if not reached.is_dir():
                reached.mkdir(exist_ok=True)  # the founder may be making it too
        return folder


def _content(path: Path, status: os.stat_result) -> Content:
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            if time.time() - status.st_ctime < LONGEST_STALL_SECONDS:
                _require_no_writer(file.fileno())
            raw = file.read(LARGEST_BYTES + 1)
        if len(raw) <= LARGEST_BYTES:
            return Content(_stamp(status), sha256(raw).hexdigest(), raw)
        fault = f"is larger than the limit of {LARGEST_BYTES:,} bytes"
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EIO):
            raise  # not this file's fault
        fault = f"cannot be read: {error.strerror}"
    return Content(_stamp(status), f"{status.st_size}:{status.st_mtime_ns}", b"", fault)


def _require_no_writer(descriptor: int) -> None:
    """Linux refuses a read lease on a file that is open for writing. Where it gives none, time must tell."""
    if sys.platform == "linux":
        try:
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease's own signal is fatal
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except BlockingIOError:
            raise
        except OSError:
            return


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size


def fitted(stem: str, ending: str) -> str:
    while len(os.fsencode(stem + ending)) > LONGEST_NAME_BYTES:
        stem = stem[:-1]
    return stem + ending
