"""What a folder holds, and how that differs from a commit.

git's index is not used for this. It compares times to the second, so an edit that puts a file's
size and time back can go unseen, and it will not look inside a nested repository.
"""

import hashlib
import os
import re
import stat
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

FILE, EXECUTABLE, LINK = "100644", "100755", "120000"
LARGEST_FILE_BYTES = 100_000_000
LONGEST_FOLDER_PATH = 512  # keeps every path within what the system can open

Tree = Mapping[str, str]  # path -> entry, as git lists it: "MODE blob ID"

_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_GIT_NAME = re.compile(r"(?:^|\\)(?:\.git|git~1)[. ]*(?:\Z|[:\\])", re.IGNORECASE)


def is_git_name(name: str) -> bool:
    """Whether some file system would take this name for `.git`."""
    if not name.isascii():
        name = _INVISIBLE.sub("", name)
    return "git" in name.lower() and bool(_GIT_NAME.search(name))


@dataclass(slots=True)
class Scan:
    files: dict[str, os.stat_result] = field(default_factory=dict)  # and links
    folders: list[str] = field(default_factory=list)
    unfit: list[str] = field(default_factory=list)  # what no commit can hold
    skipped: Collection[str] = ()

    def add(self, root: Path, folder: str) -> list[str]:
        """Take in one folder ("" is the top) without following links, and return its subfolders."""
        prefix = folder and folder + "/"
        below = []
        descriptor = os.open(root / folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for item in os.scandir(descriptor):
                if (path := prefix + item.name) in self.skipped:
                    continue
                try:
                    status = item.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                kind = stat.S_IFMT(status.st_mode)
                if is_git_name(item.name):
                    self.unfit.append(path)
                elif kind == stat.S_IFREG or (kind == stat.S_IFLNK and not _names_submodules(path)):
                    self.files[path] = status
                elif kind == stat.S_IFDIR and len(path) <= LONGEST_FOLDER_PATH:
                    below.append(path)
                else:
                    self.unfit.append(path)
        finally:
            os.close(descriptor)
        self.folders += below
        return below


def _names_submodules(path: str) -> bool:
    return ".gitmodules" in path.lower().split("/")  # git refuses to check out such a link


def changed_files(
    root: Path, tree: Tree, scan: Scan, memory: Path, just_written: Collection[str] = ()
) -> list[str]:
    """The tree's paths that are present but differ from it.

    `memory` lists the files already seen to match, by inode and change time, which no program can
    set. It only saves reading them again: it may be lost, stale or cut short.
    """
    memory.touch()
    now_ns = memory.stat().st_mtime_ns  # by the file system's own clock, which ticks coarsely
    known = set(memory.read_text("latin-1").split("\n"))
    matching, changed = [], []
    for path, status in scan.files.items():
        if not (entry := tree.get(path)):
            continue
        sighting = f"{status.st_ino} {status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {entry}"
        if sighting not in known and path not in just_written and entry_at(root / path) != entry:
            changed.append(path)
        elif status.st_ctime_ns < now_ns:  # else it could change again within the same tick
            matching.append(sighting)
    if unknown := [sighting for sighting in matching if sighting not in known]:
        afresh = len(known) > 2 * len(tree)
        with memory.open("w" if afresh else "a", encoding="latin-1") as file:
            file.write("\n" + "\n".join(matching if afresh else unknown))
    return changed


def load(path: Path) -> tuple[str, bytes] | None:
    """The git mode and content of a file or link, or None if it is nothing that can be committed."""
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return LINK, os.readlink(os.fsencode(path))  # noqa: PTH115 (a Path would tidy the target)
        if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE_BYTES:
            return None
        return EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE, path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def entry_of(mode: str, content: bytes) -> str:
    digest = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return f"{mode} blob {digest.hexdigest()}"


def entry_at(path: Path) -> str | None:
    loaded = load(path)
    return None if loaded is None else entry_of(*loaded)


def parents(path: str) -> Iterator[str]:
    """The folders above a relative path, nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


def folders_of(paths: Iterable[str]) -> set[str]:
    nearest = {path.rpartition("/")[0] for path in paths} - {""}
    return nearest.union(*map(parents, nearest))


def remove_empty_parents(root: Path, path: str) -> None:
    for folder in parents(path):
        try:
            (root / folder).rmdir()
        except FileNotFoundError:
            continue
        except OSError:
            return


def erase(paths: Iterable[Path]) -> None:
    """Delete each path, whatever it is and whatever its permissions, following no link."""
    folders = []
    for path in paths:
        if not path.is_symlink() and path.is_dir():
            folders.append(path)
        else:
            path.unlink(missing_ok=True)
    # Unlike shutil.rmtree, these two reach any depth.
    for start in range(0, len(folders), 100):
        batch = folders[start : start + 100]
        if not subprocess.run(["rm", "-rf", *batch], capture_output=True).returncode:
            continue
        subprocess.run(["chmod", "-R", "u+rwX", *batch], capture_output=True)
        removal = subprocess.run(["rm", "-rf", *batch], capture_output=True)
        if removal.returncode:
            raise OSError(removal.stderr.decode(errors="replace")[:500].strip())
