"""A task's own copy of the files. It holds no git metadata, and nothing in it is trusted."""

import os
import stat
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from holdco.text import printable
from holdco.tools.confined_paths import link_stays_inside
from holdco.tools.environment import Environment
from holdco.tools.folder_scan import (
    LARGEST_FILE_BYTES,
    Scan,
    Tree,
    changed_files,
    erase,
    folders_of,
    load,
    parents,
    remove_empty_parents,
)
from holdco.tools.git import GitError
from holdco.tools.repository import Repository

COMPLETE = "complete"  # a file that is there only while a missing path means a deleted one
_MOST_IGNORED_LISTED = 50
_MOST_ROUNDS = 50


@dataclass(frozen=True, slots=True)
class Snapshot:
    commit: str
    undone: tuple[str, ...]
    ignored: tuple[str, ...]  # a whole folder ends in "/"; a long list ends in "... and N more"


@dataclass(frozen=True, slots=True)
class _Survey:
    scan: Scan
    changed: set[str]
    deleted: set[str]
    new: set[str]


class Worktree:
    """For one thread at a time, while no command is running in it."""

    def __init__(self, repository: Repository, folder: Path) -> None:
        self.repository = repository
        self.folder = folder.absolute()
        self.root = self.folder / "files"
        self._complete = self.folder / COMPLETE

    def ensure(self, commit: str) -> None:
        """Check out the commit, unless a checkout is already there: that is kept, with its changes."""
        if not (self._complete.exists() and self.root.is_dir()):
            self.reset(commit)

    def reset(self, commit: str) -> None:
        """Exactly the commit, and no other file."""
        tree = self.repository.tree(commit)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._complete.unlink(missing_ok=True)
        found = self._survey(tree)
        self._erase_all_but(tree.keys() - found.changed, found.scan)
        if missing := found.changed | found.deleted:
            self._check_out(commit, missing)
            self._survey(tree, just_written=missing)
        self._complete.touch()

    def confine(self, commit: str, may_write: Callable[[str], bool]) -> list[str]:
        """Undo whatever a command should not have done, and return those paths. Ignored files stay."""
        return self._confine(commit, self.repository.tree(commit), may_write)[0]

    def snapshot(
        self,
        parent: str,
        message: str,
        may_write: Callable[[str], bool],
        within: Collection[str] | None = None,
    ) -> Snapshot:
        """Confine and commit, then delete the ignored files, so that root is exactly the commit.

        `within` is for a caller who knows that no other folder's own files differ from the parent's.
        """
        tree = self.repository.tree(parent)
        undone, found, ignored = self._confine(parent, tree, may_write, within)
        written = found.changed | (found.new - ignored)
        commit = self.repository.commit(parent, message, found.deleted, self._load(written))
        erased = self._erase_all_but(found.scan.files.keys() - ignored, found.scan)
        held_files = ignored | {folder + "/" for folder in folders_of(ignored)}
        listed = sorted(printable(path) for path in erased if path in held_files)
        if more := len(listed[_MOST_IGNORED_LISTED:]):
            listed[_MOST_IGNORED_LISTED:] = [f"... and {more:,} more"]
        return Snapshot(commit, tuple(undone), tuple(listed))

    def draft(self, parent: str, may_write: Callable[[str], bool]) -> str:
        """A commit of the changes so far, which leaves ignored files in place."""
        _, found, ignored = self._confine(parent, self.repository.tree(parent), may_write)
        written = found.changed | (found.new - ignored)
        return self.repository.commit(parent, "Unfinished changes", found.deleted, self._load(written))

    def distrust(self) -> None:
        """Until the next reset, what is here is no task's work."""
        self._complete.unlink(missing_ok=True)

    def made(self) -> tuple[str, ...]:
        """The paths that are the setup's. They are never surveyed, committed or erased."""
        environment = Environment.ready_in(self.folder)
        return environment.made if environment else ()

    def _confine(
        self,
        commit: str,
        tree: Tree,
        is_permitted: Callable[[str], bool],
        within: Collection[str] | None = None,
    ) -> tuple[list[str], _Survey, set[str]]:
        if not self._complete.exists():
            self.reset(commit)  # what a checkout has yet to write was not deleted by a role
        undone: set[str] = set()
        submodules = self.repository.links(commit).keys()

        def may_write(path: str) -> bool:
            return is_permitted(path) and not (submodules and submodules & {path, *parents(path)})

        # Undoing one thing can uncover another, as when it is a .gitignore.
        for _ in range(_MOST_ROUNDS):
            found = self._survey(tree, within=within)
            undone.update(found.scan.unfit)
            ignored: set[str] = set()
            files = found.scan.files
            wrong = {
                path
                for path in found.changed | found.deleted
                if not may_write(path) or (path in files and not self._may_land(path, files[path]))
            }
            if wrong:
                needed = folders_of(wrong)
                wrong |= {path for path in found.new if path in needed or not wrong.isdisjoint(parents(path))}
            else:
                ignored = self.repository.ignored(self.root, found.new)
                wrong = {
                    path
                    for path in found.new - ignored
                    if not may_write(path) or not self._may_land(path, files[path])
                }
            if not wrong:
                return sorted(map(printable, undone)), found, ignored
            undone |= wrong
            for path in wrong & files.keys():
                (self.root / path).unlink()
                remove_empty_parents(self.root, path)
            self._check_out(commit, wrong & tree.keys())
        raise GitError(f"The files in {self.root} keep changing, so they cannot be confined")

    def _may_land(self, path: str, status: os.stat_result) -> bool:
        if stat.S_ISLNK(status.st_mode):
            return link_stays_inside(self.root, path)
        return status.st_size <= LARGEST_FILE_BYTES

    def _survey(
        self, tree: Tree, just_written: Collection[str] = (), within: Collection[str] | None = None
    ) -> _Survey:
        """Compare root with the tree, after giving back lost permissions and erasing what is unfit."""
        if self.root.is_symlink() or not self.root.is_dir():
            erase([self.root])
            self.root.mkdir()
        skipped, is_entered = set(self.made()) - tree.keys(), _on_the_way_to(within)
        scan, ahead = Scan(skipped=skipped), [""]
        while ahead:
            if not is_entered(folder := ahead.pop()):
                skipped.add(folder)
                continue
            if (mode := (self.root / folder).stat().st_mode) & 0o700 != 0o700:
                (self.root / folder).chmod(mode & 0o777 | 0o700)
            ahead += scan.add(self.root, folder)
        for path, status in list(scan.files.items()):
            if status.st_size > LARGEST_FILE_BYTES and path.endswith((".gitignore", ".gitattributes")):
                scan.unfit.append(path)  # git would read all of it
                del scan.files[path]
            elif status.st_mode & 0o7600 != 0o600 and stat.S_ISREG(status.st_mode):
                (self.root / path).chmod(status.st_mode & 0o777 | 0o600)
        erase(self.root / path for path in scan.unfit)
        changed = changed_files(self.root, tree, scan, self.folder / "seen", just_written)
        deleted = {path for path in tree if path not in scan.files and is_entered(path.rpartition("/")[0])}
        return _Survey(scan, set(changed), deleted, {path for path in scan.files if path not in tree})

    def _erase_all_but(self, kept: set[str], scan: Scan) -> list[str]:
        """Returns the topmost paths erased, with "/" after a folder."""
        needed = folders_of([*kept, *scan.skipped]) | {"", *scan.skipped}
        folders = [path for path in scan.folders if path not in needed and path.rpartition("/")[0] in needed]
        files = [path for path in scan.files.keys() - kept if path.rpartition("/")[0] in needed]
        erase(self.root / path for path in [*folders, *files])
        return [*(folder + "/" for folder in folders), *files]

    def _check_out(self, commit: str, paths: Collection[str]) -> None:
        if not paths:
            return
        erase([self.folder / "index", self.folder / "index.lock"])  # either may be left by a crash
        git, index = self.repository.git(self.root), {"GIT_INDEX_FILE": str(self.folder / "index")}
        tree = self.repository.tree(commit)
        entries = b"".join(os.fsencode(f"{tree[path]}\t{path}\0") for path in sorted(paths))
        git.run("update-index", "-z", "--index-info", feed=entries, variables=index)
        git.run("checkout-index", "--force", "--all", variables=index)

    def _load(self, paths: set[str]) -> Iterator[tuple[str, str, bytes]]:
        for path in sorted(paths):
            if not (loaded := load(self.root / path)):
                raise GitError(f"{printable(path)} changed while it was being committed")
            yield path, *loaded


def erase_worktrees(folders: Collection[Path]) -> None:
    """Markers first, or what a backup or a crash catches half erased would pass for whole."""
    erase(folder / COMPLETE for folder in folders)
    erase(folders)


def _on_the_way_to(folders: Collection[str] | None) -> Callable[[str], bool]:
    """Whether a folder is one of these or above one, in any spelling that a file system may take for it."""
    if folders is None:
        return lambda folder: True

    def loosely(folder: str) -> str:
        return unicodedata.normalize("NFD", folder).casefold()

    wanted = {"", *map(loosely, (*folders, *folders_of(folders)))}
    return cache(lambda folder: loosely(folder) in wanted)
