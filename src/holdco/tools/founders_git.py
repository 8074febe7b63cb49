"""The founder's own repository: the base is read from it, and new branches are added to it.

Their files, their index and their own branches are never written, and none of their hooks is run.
"""

import os
import re
from functools import cached_property
from itertools import count
from pathlib import Path
from threading import Event
from typing import NamedTuple

from holdco.refusal import Refusal
from holdco.text import one_line
from holdco.tools.folder_scan import parents
from holdco.tools.git import Git, GitError, Identity, founder_identity, records
from holdco.tools.repository import Repository

FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune")
# How their repository reaches its remotes. Nothing else of its settings is used.
_ACCESS = re.compile(r"(credential|http|url|protocol)\.|core\.(sshcommand|askpass)$|ssh\.variant$")
_ADDRESS = re.compile(r"remote\..+\.(push)?url")
_NO_COMMIT = "0" * 40


class Remote(NamedTuple):
    url: str
    push_url: str


class Base(NamedTuple):
    commit: str
    branch: str  # as the remote names it
    remote: str | None
    remarks: list[str]  # what could not be fetched


class FoundersGit:
    def __init__(self, ours: Repository, folder: Path) -> None:
        self.folder = folder
        self._ours = ours
        self._unreachable: set[str] = set()
        self.called_off = Event()  # ends a fetch with InterruptedError

    def fetch_base(self, named: str | None) -> Base:
        """A local branch gives way to its upstream only where that has gone ahead of it."""
        self._read_settings()
        name, remarks = named or self._default_branch(), list[str]()
        commit, is_local, remote, branch = self._locate(name)
        # A partial clone lacks old files, so its history has to come from its remote first.
        is_partial = self._settings.get(f"remote.{remote}.promisor") == "true"
        if commit and not is_partial:
            self._take(commit)
        if remote:
            try:
                fetched = self._fetch_upstream(remote, branch)
                if not (is_local and commit) or self._ours.descends(fetched, commit):
                    commit = fetched
            except GitError as error:
                remarks.append(
                    f"{remote}/{branch} could not be fetched, so it starts from what you have. {error}"
                )
        if not commit:
            raise _unusable(f"{self._lacks(name)} {' '.join(remarks)}")
        if is_partial:
            self._take(commit, str(self._ours.git_dir) if self._ours.descends(commit, commit) else None)
        remarks += self._fetch_submodules(commit, self._git, self.folder, remote and self.remote(remote).url)
        remote = remote or next(iter(self._remotes()), None)
        return Base(commit, branch, remote, remarks)

    def as_it_stands(self, name: str, landed: str, began: str, named: str | None) -> tuple[str, str | None]:
        """A landed branch's tip, and its new base if the founder has rebased it or merged the base in."""
        tip = self.take_branch(name) or landed
        if tip == landed:
            return tip, None
        try:
            fork = self._ours.fork_of(tip, self.fetch_base(named).commit)
        except Refusal:  # the base is gone, which need not stop work on what came from it
            return tip, None
        return tip, None if not fork or fork == tip or self._ours.descends(began, fork) else fork

    def survey(self, named: str | None) -> list[str]:
        """What would get in a task's way, as far as can be told without fetching."""
        name = named or self._default_branch()
        commit, _, remote, branch = self._locate(name)
        if not commit:
            unfetched = f"{self.folder} has never fetched {remote}/{branch}. Correct `base` if there is none."
            return [unfetched if remote else self._lacks(name)]
        notes = []
        if remote and (url := self.remote(remote).url).startswith("/") and not Path(url).exists():
            notes.append(f"The remote {remote} is at {url}, which is missing, so the base cannot be fetched.")
        if "filter=lfs" in self._ask("cat-file", "blob", f"{commit}:.gitattributes"):
            notes.append("Tasks see Git LFS files as pointers, and cannot store a file in LFS.")
        return notes

    def require_room(self, prefix: str) -> None:
        """git cannot have both a branch `a` and a branch `a/b`."""
        if taken := next((each for each in parents(prefix) if self._tip(f"refs/heads/{each}")), None):
            raise _unusable(
                f"{self.folder} has a branch {taken}, so none can begin {prefix}. Change `branch_prefix`."
            )

    def nearest_tag(self, commit: str) -> str | None:
        """One that could be a version. A commit that they have yet to fetch has that of their base."""
        ours = self._ours.git().run("rev-list", "--first-parent", "--max-count=1000", commit)
        theirs = self._git.run(
            "rev-list", "--ignore-missing", "--no-walk=unsorted", "--missing=allow-any", "--stdin", feed=ours
        ).split()
        return (
            self._ask("describe", "--tags", "--abbrev=0", "--match=*[0-9]*", theirs[0].decode())
            if theirs
            else None
        )

    def deliver(self, name: str, commit: str) -> str:
        """Returns the branch. One that the founder has checked out or built on is left for a new one."""
        self._git.run(*FETCH, "--update-shallow", "--", str(self._ours.git_dir), commit)
        listed = records(self._git.run("worktree", "list", "--porcelain", "-z"))
        for number in count(1):
            branch = name if number == 1 else f"{name}-{number}"
            tip, ref = self._tip(f"refs/heads/{branch}"), f"refs/heads/{branch}"
            if tip == commit:
                break
            if f"branch {ref}" not in listed and (not tip or self._ours.descends(commit, tip)):
                self._git.run(
                    "update-ref", "-m", "holdco", "--end-of-options", ref, commit, tip or _NO_COMMIT
                )
                break
        return branch

    def take_branch(self, name: str) -> str | None:
        """Its tip, which may hold commits of the founder's own."""
        self._read_settings()
        return (tip := self._tip(f"refs/heads/{name}")) and self._take(tip)

    def remote(self, name: str) -> Remote:
        if not (url := self._settings.get(f"remote.{name}.url")):
            raise _unusable(f"{self.folder} has no remote {name}. Add one with `git remote add`.")
        return Remote(
            self._from_folder(url), self._from_folder(self._settings.get(f"remote.{name}.pushurl", url))
        )

    @cached_property
    def access(self) -> dict[str, str]:
        """The settings with which it reaches its remotes, also those that an `includeIf` gives it alone."""
        theirs, ours = (
            _pairs(git.reach({}, "config", "--list", "-z")) for git in (self._git, self._ours.git())
        )
        own = dict(each for each in theirs if each not in ours) | self._settings
        return {key: value for key, value in own.items() if _ACCESS.match(key)}

    @property
    def identity(self) -> Identity:
        """As their own commits there have it."""
        return founder_identity(self._git.git_dir)

    def excludes(self) -> list[str]:
        file = self._git.git_dir / "info/exclude"
        return file.read_text("utf-8", "replace").splitlines() if file.is_file() else []

    @cached_property
    def _git(self) -> Git:
        if not (git_dir := _git_dir(self.folder)):
            raise _unusable(f"{self.folder} is not the top of a git repository. Correct `repo`.")
        return Git(git_dir)

    @cached_property
    def _settings(self) -> dict[str, str]:
        listed = _pairs(self._git.run("config", "--local", "--includes", "--list", "-z"))
        # Of a remote's several addresses the first is its own, and the others are mirrors.
        settings = dict(listed) | {key: url for key, url in reversed(listed) if _ADDRESS.fullmatch(key)}
        if settings.get("extensions.objectformat", "sha1") != "sha1":
            raise _unusable(f"{self.folder} uses SHA-256 ids, and holdco works only with SHA-1 repositories.")
        return settings

    def _read_settings(self) -> None:
        for cached in ("_settings", "access"):
            vars(self).pop(cached, None)

    def _locate(self, name: str) -> tuple[str | None, bool, str | None, str]:
        """Its commit as they have it, whether it is their own branch, and its remote with its name there."""
        local = self._tip(f"refs/heads/{name}")
        remote, branch = self._upstream(name, is_local=bool(local))
        commit = local or self._tip(f"refs/remotes/{remote}/{branch}" if remote else name)
        return commit, bool(local), remote, branch

    def _lacks(self, name: str) -> str:
        if not self._ask("rev-list", "--max-count=1", "--all"):
            return f"{self.folder} has no commit yet. Make the first one."
        return f"{self.folder} has no branch {name} with a commit. Correct `base`."

    def _remotes(self) -> list[str]:
        names = [
            key[len("remote.") : -len(".url")]
            for key in self._settings
            if re.fullmatch(r"remote\..+\.url", key)
        ]
        return sorted(names, key=lambda name: name != "origin")

    def _default_branch(self) -> str:
        """Not whatever happens to be checked out, while anything better is known."""
        for remote in self._remotes()[:1]:
            if head := self._ask("symbolic-ref", "--quiet", "--short", f"refs/remotes/{remote}/HEAD"):
                local = head.removeprefix(f"{remote}/")
                return local if self._tip(f"refs/heads/{local}") else head
        usual = (name for name in ("main", "master") if self._tip(f"refs/heads/{name}"))
        return next(usual, None) or self._ask("symbolic-ref", "--quiet", "--short", "HEAD") or "HEAD"

    def _upstream(self, name: str, is_local: bool) -> tuple[str | None, str]:
        # One that was pushed without --set-upstream still goes by the remote's branch of its name.
        if is_local and f"branch.{name}.remote" in self._settings:
            remote, merge = (self._settings.get(f"branch.{name}.{key}", "") for key in ("remote", "merge"))
            return (remote, merge.removeprefix("refs/heads/")) if remote in self._remotes() else (None, name)
        for remote in self._remotes():
            if name.startswith(f"{remote}/") or self._tip(f"refs/remotes/{remote}/{name}"):
                return remote, name.removeprefix(f"{remote}/")
        return None, name

    def _fetch_upstream(self, remote: str, branch: str) -> str:
        ref, git = "refs/upstream", self._ours.git()
        wanted = (self.remote(remote).url, f"+refs/heads/{branch}:{ref}")
        with git.writing(ref, "shallow", self.called_off):
            git.reach(self.access, *FETCH, "--", *wanted, until=self.called_off)
            return git.run("rev-parse", ref).decode().strip()

    def _take(self, commit: str, source: str | None = None) -> str | None:
        if commit and not self._ours.has_fetched(commit):
            git, ref = self._ours.git(), f"refs/fetched/{commit}"
            wanted = (source or str(self._git.git_dir), f"{commit}:{ref}")
            with git.writing(ref, "shallow", self.called_off):
                git.reach(self.access, *FETCH, "--update-shallow", "--", *wanted, until=self.called_off)
        return commit or None

    def _fetch_submodules(self, commit: str, theirs: Git | None, folder: Path, url: str | None) -> list[str]:
        """From the founder's own copy where there is one, and else from where .gitmodules says."""
        remarks, declared = [], self._ours.submodule_urls(commit)
        for path, pinned in self._ours.links(commit).items():
            name, written = declared.get(path, (path, ""))
            stored = theirs.git_dir / "modules" / name if theirs else None
            local = _git_dir(folder / path) or (stored if stored and stored.is_dir() else None)
            address = self._settings.get(f"submodule.{name}.url") or _beside(url or str(folder), written)
            for source in filter(None, (str(local or ""), address)):
                if (attempt := f"{source} {pinned}") not in self._unreachable:
                    try:
                        self._take(pinned, source)
                        break
                    except GitError:
                        if source != str(local):  # their own copy is quick to ask again
                            self._unreachable.add(attempt)
            if self._ours.has_fetched(pinned):
                remarks += self._fetch_submodules(
                    pinned, Git(local) if local else None, folder / path, address
                )
            else:
                remarks.append(f"The submodule {one_line(path)} is empty. Run `git submodule update --init`.")
        return remarks

    def _tip(self, ref: str) -> str | None:
        return self._ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}") or None

    def _ask(self, *arguments: str) -> str:
        return os.fsdecode(self._git.run(*arguments, accept=(0, 1, 128))).strip()

    def _from_folder(self, url: str) -> str:
        return os.path.normpath(self.folder / url) if url.startswith(("./", "../")) else url


def _pairs(listing: bytes) -> list[tuple[str, str]]:
    return [(key, value) for key, _, value in (each.partition("\n") for each in records(listing))]


def _git_dir(folder: Path) -> Path | None:
    """Shared by all of its worktrees. A folder inside a repository has none of its own."""
    place = folder / ".git" if (folder / ".git").exists() else folder
    if not (place.is_file() or (place / "HEAD").is_file()):
        return None
    asked = ("rev-parse", "--path-format=absolute", "--git-common-dir")
    found = os.fsdecode(Git(place, folder).run(*asked, accept=(0, 128))).strip()
    return Path(found) if found else None


def _beside(parent: str, written: str) -> str:
    """A submodule's address may be relative to its parent's."""
    if not written.startswith(("./", "../")):
        return written
    start, path = re.fullmatch(r"(\w+://[^/]*|[^/]*:|)(.*)", parent, re.DOTALL).groups()  # type: ignore[union-attr]
    joined = os.path.normpath(f"{path}/{written}")
    return start + joined


def _unusable(sentence: str) -> Refusal:
    return Refusal("repo_unusable", sentence.strip())
