"""A direction's work/ folder: accepted work goes out to it, and the founder's edits come in."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from holdco.disk import sync
from holdco.refusal import Refusal
from holdco.text import printable
from holdco.tools.folder_scan import (
    EXECUTABLE,
    LINK,
    Scan,
    Tree,
    changed_files,
    entry_at,
    entry_of,
    erase,
    folders_of,
    load,
    parents,
    remove_empty_parents,
)
from holdco.tools.repository import Repository

_DRAFT_SUFFIX = ".holdco-draft"


class WorkFolder:
    """The founder's own `.git`, at any depth, is never read or written; the files beside it are ordinary.

    A folder that is missing altogether has been lost or moved, not edited, and is put back.
    """

    def __init__(self, repository: Repository, folder: Path) -> None:
        self.repository = repository
        self.folder = folder.absolute()
        self.left_out: list[str] = []  # by the last capture

    def capture(self, head: str | None, holds_secret: Callable[[bytes], bool]) -> str:
        """Commit the founder's edits on top of head, or return head if there are none.

        A file that holds a secret, cannot be read or is over 100 MB stays as head has it.
        """
        tree = self.repository.tree(head)
        self._put_back_if_missing(tree)
        scan, unreadable = self._scan(tree)
        memory = self.repository.git().git_dir / "work-folder-seen"
        changed = changed_files(self.folder, tree, scan, memory)
        new = {path for path in scan.files.keys() - tree.keys() if not path.endswith(_DRAFT_SUFFIX)}
        new -= self.repository.ignored(self.folder, new)
        deleted = [path for path in tree.keys() - scan.files.keys() if unreadable.isdisjoint(parents(path))]

        def edits() -> Iterator[tuple[str, str, bytes]]:
            # Read once, so that the bytes searched for secrets are the bytes committed.
            self.left_out = []
            for path in sorted([*changed, *new]):
                loaded = load(self.folder / path)
                if loaded and entry_of(*loaded) == tree.get(path):
                    continue
                if loaded and not holds_secret(loaded[1]):
                    yield path, *loaded
                else:
                    self.left_out.append(printable(path))

        message = "Take in the founder's edits" if head else "Start from the work folder"
        return self.repository.commit(head, message, deleted, edits())

    def publish(self, old: str, new: str) -> list[str]:
        """Bring the folder from old to new, and return the paths where the founder's version was kept."""
        before, after = self.repository.tree(old), self.repository.tree(new)
        self._put_back_if_missing(after)
        # No commit can hold a file named after its own id.
        kept = self._update(self.folder, before, after, draft_name=f".{new[:12]}{_DRAFT_SUFFIX}")
        self.repository.set_branch("main", new)
        return sorted(map(printable, kept))

    def _scan(self, tree: Tree) -> tuple[Scan, set[str]]:
        """Level by level, so as not to enter an ignored folder, which may be vast."""
        scan, unreadable, tracked = Scan(), set(), folders_of(tree)
        level = scan.add(self.folder, "")
        while level:
            ignored = self.repository.ignored(self.folder, set(level) - tracked)
            below = []
            for folder in set(level) - ignored:
                try:
                    below += scan.add(self.folder, folder)
                except (PermissionError, FileNotFoundError, NotADirectoryError):
                    unreadable.add(folder)
            level = below
        return scan, unreadable

    def _put_back_if_missing(self, tree: Tree) -> None:
        if self.folder.is_dir():
            return
        if os.path.lexists(self.folder):
            raise Refusal("work_folder_unusable", f"{self.folder} must be a folder. Move it aside.")
        # Built aside, or a crash would leave a part of it that looks like the founder's deletions.
        draft = self.folder.with_name(f".{self.folder.name}{_DRAFT_SUFFIX}")
        erase([draft])
        draft.mkdir(parents=True)
        self._update(draft, {}, tree, draft_name=f".{os.urandom(6).hex()}{_DRAFT_SUFFIX}")
        draft.rename(self.folder)
        sync(self.folder.parent)

    def _update(self, root: Path, before: Tree, after: Tree, draft_name: str) -> list[str]:
        removed = sorted(before.keys() - after.keys())
        written = [path for path, entry in after.items() if before.get(path) != entry]
        folders = folders_of(after)
        kept = [path for path in removed if not _remove(root, path, before[path], path in folders)]
        with self.repository.contents() as content_of:
            for path in written:
                if not _place(root, path, before.get(path), after[path], content_of, draft_name):
                    kept.append(path)
        for folder in folders_of([*removed, *written]):
            if _is_folder(root / folder):
                sync(root / folder)
        sync(root)
        return kept


def _remove(root: Path, path: str, entry: str, becomes_folder: bool) -> bool:
    """False if something of the founder's is there instead."""
    target = root / path
    if _is_blocked(root, path) or (becomes_folder and _is_folder(target)):
        return True
    if os.path.lexists(target) and entry_at(target) != entry:
        return False
    target.unlink(missing_ok=True)
    remove_empty_parents(root, path)
    return True


def _place(
    root: Path, path: str, old: str | None, new: str, content_of: Callable[[str], bytes], draft_name: str
) -> bool:
    """False if something of the founder's is in the way."""
    if _is_blocked(root, path):
        return False
    target = root / path
    draft = target.with_name(draft_name)
    draft.unlink(missing_ok=True)
    if entry_at(target) == new:
        return True
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        _write(draft, new.split()[0], content_of(new), replaces=target)
        if _is_folder(target):
            for folder, _, _ in os.walk(target, topdown=False):
                with suppress(OSError):
                    Path(folder).rmdir()
        # Looked at last of all, to leave the founder's editor the least time to slip in a save.
        if os.path.lexists(target) and (old is None or entry_at(target) != old):
            return False
        draft.replace(target)
        return True
    finally:
        draft.unlink(missing_ok=True)


def _write(draft: Path, mode: str, content: bytes, replaces: Path) -> None:
    if mode == LINK:
        draft.symlink_to(os.fsdecode(content))
        return
    with draft.open("xb") as file:
        # A file that the founder has made private stays private.
        model = replaces if not replaces.is_symlink() and replaces.is_file() else draft
        plain = model.stat().st_mode & 0o666
        os.fchmod(file.fileno(), plain | (plain & 0o444) >> 2 if mode == EXECUTABLE else plain)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _is_blocked(root: Path, path: str) -> bool:
    """Whether a link or a file stands where one of the path's folders should be."""
    return any(os.path.lexists(root / folder) and not _is_folder(root / folder) for folder in parents(path))


def _is_folder(path: Path) -> bool:
    return os.path.lexists(path) and stat.S_ISDIR(path.lstat().st_mode)
