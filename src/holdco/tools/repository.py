"""A direction's history: a bare git repository that only the runtime can reach."""

import os
import re
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

from holdco.disk import sync, turn
from holdco.text import printable
from holdco.tools import diff_text
from holdco.tools.folder_scan import EXECUTABLE, FILE, Tree, erase
from holdco.tools.git import Git, GitError, Identity, founder_identity, records

# This file outranks every .gitattributes, so none can change bytes, hide a diff or steer a merge.
_ATTRIBUTES = "* -text -crlf -ident !eol !filter !working-tree-encoding !diff !merge !conflict-marker-size\n"

# A merge labels its markers, and any file that it has to move aside, with a parent's id.
_MARKER = re.compile(rb"^(?:<{7,}|>{7,}) ([0-9a-f]{40})\b", re.MULTILINE)
_MOVED_ASIDE = re.compile(r"~([0-9a-f]{40})(?:_\d+)?\Z")
_BRANCH = re.compile(r"[\w-]+(?:[./][\w-]+)*")
_ID = re.compile(r"[0-9a-f]{40}")
_UNFIT_PATH = re.compile(r"/(?:\.{0,2}|\.[gG][iI][tT])/")
_STATUS = {"A": "added", "D": "deleted"}

_creating = threading.Lock()


@dataclass(frozen=True, slots=True)
class Merge:
    commit: str
    conflicts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Diff:
    text: str
    paths: tuple[str, ...]
    added: int
    removed: int


class Repository:
    """Safe to share among threads. Paths in results are `printable`, so they can be stored and shown."""

    def __init__(self, git_dir: Path) -> None:
        self.git_dir = git_dir.absolute()
        self.identity: Identity | None = None  # where the founder's repository has one of its own

    def git(self, work_tree: Path | None = None) -> Git:
        if not (self.git_dir / "HEAD").exists():
            self._create()
        return Git(self.git_dir, work_tree)

    def merge(self, head: str, candidate: str, message: str) -> Merge:
        """A commit with both as parents. Where they conflict, it holds the files with markers."""
        git = self.git()
        head, candidate = self._id(head), self._id(candidate)
        options = ("--write-tree", "-z", "--name-only", "--no-messages")
        merged = records(git.run("merge-tree", *options, head, candidate, accept=(0, 1)))
        if not merged:
            raise GitError(f"git could not merge {candidate} into {head}")
        founder = self.identity or founder_identity()
        people = {
            f"GIT_{part}_{detail}": value
            for part in ("AUTHOR", "COMMITTER")
            for detail, value in (("NAME", founder.name), ("EMAIL", founder.email))
        }
        lineage = ("-p", head, "-p", candidate)
        commit = git.run("commit-tree", merged[0], *lineage, feed=_message(message), variables=people)
        return Merge(commit.decode().strip(), tuple(printable(path) for path in merged[1:] if path))

    def conflict_markers(self, old: str, new: str) -> list[str]:
        """The paths changed between the two that still hold something left by `merge`."""
        before, labels = self.tree(old), {}
        with self.contents() as content_of:
            for path, entry in self.tree(new).items():
                if before.get(path) != entry:
                    marked = {label.decode() for label in _MARKER.findall(content_of(entry))}
                    labels[path] = marked.union(_MOVED_ASIDE.findall(path))
        asked = "".join(f"{label}\n" for label in set().union(*labels.values()))
        answers = self.git().run("cat-file", "--batch-check", feed=asked.encode()).decode()
        ours = set(re.findall(r"^(\w+) commit ", answers, re.MULTILINE))
        return [printable(path) for path, found in labels.items() if found & ours]

    def diff(self, old: str, new: str, may_see: Callable[[str], bool], within: str = "") -> Diff:
        git = self.git()
        # Following a rename would show a hidden file's content under its new name.
        compare, commits = (
            ("diff-tree", "-r", "--no-renames"),
            ("--end-of-options", old, new, "--", *filter(None, [within])),
        )
        fields = records(git.run(*compare, "-z", "--raw", "--numstat", *commits))
        count = len(fields) // 3
        changes = []
        for raw, numbers in zip(fields[: 2 * count : 2], fields[2 * count :], strict=True):
            added, removed, path = numbers.split("\t", 2)
            binary = added == "-"
            lines = (0, 0) if binary else (int(added), int(removed))
            status = _STATUS.get(raw[-1], "changed")
            changes.append(diff_text.FileChange(path, status, *lines, binary, may_see(path)))
        with git.converse(*compare, "--patch", *commits) as (_, patch):
            text = diff_text.render(changes, patch)
        paths = tuple(printable(change.path) for change in changes)
        return Diff(text, paths, sum(c.added for c in changes), sum(c.removed for c in changes))

    def changed_paths(self, old: str, new: str) -> list[str]:
        options = ("-r", "-z", "--no-renames", "--name-only", "--end-of-options")
        return [printable(path) for path in records(self.git().run("diff-tree", *options, old, new, "--"))]

    def changes(
        self, old: str, new: str, wanted: Callable[[str], bool]
    ) -> dict[str, tuple[bytes | None, bytes | None]]:
        """Each wanted path that differs, before and after. A link's content is where it leads."""
        before, after = self.tree(old), self.tree(new)
        paths = sorted(
            path
            for path in before.keys() | after.keys()
            if before.get(path) != after.get(path) and wanted(path)
        )
        with self.contents() as content_of:
            return {
                printable(path): (
                    content_of(before[path]) if path in before else None,
                    content_of(after[path]) if path in after else None,
                )
                for path in paths
            }

    def read(self, commit: str, path: str) -> bytes | None:
        """The content of a regular file, or None."""
        if "\0" in path or {"", ".", ".."} & set(path.split("/")):
            return None
        git = self.git()
        for record in records(git.run("ls-tree", "-z", self._id(commit), "--", path)):
            mode, _, blob = record.partition("\t")[0].split()
            if mode in (FILE, EXECUTABLE):
                return git.run("cat-file", "blob", blob)
        return None

    def set_branch(self, name: str, commit: str) -> None:
        if not _BRANCH.fullmatch(name):
            raise GitError(f"{name!r} is not a branch name")
        git, ref = self.git(), f"refs/heads/{name}"
        with git.writing(ref, "HEAD"):
            git.run("update-ref", "--end-of-options", ref, commit)

    def log(self, old: str, new: str) -> list[str]:
        """The commits that `new` has and `old` lacks, oldest first."""
        options = ("-z", "--reverse", "--topo-order", "--format=%h %s", "--end-of-options")
        return [printable(line) for line in records(self.git().run("log", *options, f"{old}..{new}", "--"))]

    def tree(self, commit: str | None) -> Tree:
        """With the files of each submodule that has been fetched."""
        if commit is None:
            return {}
        files, links = (
            _listed(self.git(), commit) if _ID.fullmatch(commit) else _listed(self.git(), self._id(commit))
        )
        inner = ((folder, self.tree(pinned)) for folder, pinned in links.items() if self.has_fetched(pinned))
        return files | {f"{folder}/{path}": entry for folder, tree in inner for path, entry in tree.items()}

    def links(self, commit: str) -> dict[str, str]:
        """Each submodule's path, with the commit that it is pinned to."""
        return _listed(self.git(), commit)[1]

    def submodule_urls(self, commit: str) -> dict[str, tuple[str, str]]:
        """Each one's name and address, by path."""
        if not self.links(commit):
            return {}
        said = self.git().run("config", "-z", "--list", f"--blob={commit}:.gitmodules", accept=(0, 1, 128))
        settings = {key: value for key, _, value in (each.partition("\n") for each in records(said))}
        names = {
            path: key[len("submodule.") : -len(".path")]
            for key, path in settings.items()
            if key.endswith(".path")
        }
        return {path: (name, settings.get(f"submodule.{name}.url", "")) for path, name in names.items()}

    def has_fetched(self, commit: str) -> bool:
        """The ref is written last, so a fetch that was cut short does not count."""
        return (self.git_dir / "refs/fetched" / commit).exists()

    def descends(self, commit: str, ancestor: str) -> bool:
        """Also if they are the same. False if either is unknown here."""
        said = self.git().run(
            "rev-list", "--count", "--end-of-options", ancestor, f"^{commit}", "--", accept=(0, 128)
        )
        return said.strip() == b"0"

    def fork_of(self, one: str, other: str) -> str | None:
        return self.git().run("merge-base", one, other, accept=(0, 1)).decode().strip() or None

    def contains_work(self, commit: str, other: str) -> bool:
        """Whether `other` has been merged into it, if only squashed or rebased."""
        git = self.git()
        merged = git.run("merge-tree", "--write-tree", "--no-messages", commit, other, accept=(0, 1, 128))
        return merged == git.run("rev-parse", f"{commit}^{{tree}}")

    def empty_tree(self) -> str:
        return self.git().run("mktree").decode().strip()

    def exclude(self, patterns: Sequence[str]) -> None:
        """Beside what the .gitignore files leave out."""
        file, text = self.git().git_dir / "info/exclude", "\n".join(patterns).encode(errors="replace")
        with turn(file.with_suffix(".turn")):
            if text != (file.read_bytes() if file.exists() else b""):
                file.with_suffix(".draft").write_bytes(text)
                file.with_suffix(".draft").replace(file)

    @contextmanager
    def contents(self) -> Iterator[Callable[[str], bytes]]:
        """A function from an entry of a tree to its content."""
        with self.git().converse("cat-file", "--batch") as (questions, answers):

            def content_of(entry: str) -> bytes:
                questions.write(entry.split()[2].encode() + b"\n")
                questions.flush()
                heading = answers.readline().split()
                if heading[1:] == [b"missing"]:
                    raise GitError(f"{self.git_dir} has lost the object {heading[0].decode()}")
                content = answers.read(int(heading[2])) if heading else b""
                if not answers.read(1):
                    raise EOFError
                return content

            yield content_of

    def commit(
        self,
        parent: str | None,
        message: str,
        deleted: Collection[str],
        written: Iterable[tuple[str, str, bytes]],
    ) -> str:
        """Commit exactly these (path, mode, content); `parent` itself if there is nothing to commit.

        fast-import needs no index and, with its branch reset, no lock.
        """
        written = iter(written)
        first = next(written, None)
        if parent and not deleted and first is None:
            return parent
        founder, text = self.identity or founder_identity(), _message(message)
        with self.git().converse("fast-import", "--quiet", "--done", "--date-format=now") as (stream, answer):
            stream.write(b"commit refs/unnamed\nmark :1\n")
            stream.write(f"committer {founder.name} <{founder.email}> now\n".encode())
            stream.write(b"data %d\n%b\n" % (len(text), text))
            if parent:
                stream.write(b"from %b\n" % parent.encode())
            stream.writelines(b"D %b\n" % _quoted(path) for path in deleted)
            for path, mode, content in chain([first] if first else [], written):
                stream.write(b"M %b inline %b\ndata %d\n" % (mode.encode(), _quoted(path), len(content)))
                stream.write(content)
            stream.write(b"\nget-mark :1\nreset refs/unnamed\n\ndone\n")
            stream.flush()
            return answer.read().decode().strip()

    def ignored(self, root: Path, paths: Collection[str]) -> set[str]:
        """Those of the paths that the .gitignore files under root leave out."""
        if not paths:
            return set()
        # check-ignore refuses literal pathspecs. It expands no globs, and "./" stops any magic.
        found = self.git(root).run(
            *("check-ignore", "--no-index", "-z", "--stdin"),
            feed=b"".join(b"./%b\0" % os.fsencode(path) for path in paths),
            accept=(0, 1),
            variables={"GIT_LITERAL_PATHSPECS": "0"},
        )
        return {path.removeprefix("./") for path in records(found)}

    def _id(self, commit: str) -> str:
        found = self.git().run("rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}")
        return found.decode().strip()

    def _create(self) -> None:
        """Build it aside and rename it, so that a crash leaves all of it or none."""
        with _creating:
            if (self.git_dir / "HEAD").exists():
                return
            draft = self.git_dir.with_name(self.git_dir.name + ".new")
            erase([draft])
            (draft / "info").mkdir(parents=True)
            Git(draft).run("init", "--bare", "--template=", "--initial-branch=main", "--object-format=sha1")
            (draft / "info/attributes").write_text(_ATTRIBUTES)
            for part in ("HEAD", "config", "info/attributes", "info", ""):
                sync(draft / part)
            draft.rename(self.git_dir)
            sync(self.git_dir.parent)


@lru_cache(maxsize=16)
def _listed(git: Git, commit: str) -> tuple[dict[str, str], dict[str, str]]:
    """A commit's files and its submodules. No commit ever changes, so this is read once."""
    split = [record.partition("\t") for record in records(git.run("ls-tree", "-r", "-z", commit))]
    if unfit := next((path for _, _, path in split if _UNFIT_PATH.search(f"/{path}/")), None):
        raise GitError(f"commit {commit:.8} holds the path {printable(unfit)}, which cannot be checked out")
    # Interned, since the commits in this cache mostly hold the same files.
    files = {sys.intern(path): sys.intern(entry) for entry, _, path in split if " blob " in entry}
    return files, {path: entry.split()[2] for entry, _, path in split if " commit " in entry}


def _message(text: str) -> bytes:
    return printable(text).strip().encode() + b"\n"


def _quoted(path: str) -> bytes:
    return b'"%b"' % re.sub(rb'[\x00-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
