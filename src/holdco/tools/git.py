"""The git command line, cut off from every setting that the machine or a role could give it."""

import errno
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from threading import Event
from typing import IO, Literal

from holdco.disk import turn
from holdco.refusal import Refusal
from holdco.text import one_line, without_logins

OLDEST_VERSION = (2, 38)  # the first with `merge-tree --write-tree`

_SETTINGS = {
    "checkout.workers": "0",  # one for each core
    "core.hooksPath": os.devnull,
    "core.excludesFile": os.devnull,
    "core.attributesFile": os.devnull,
    "core.fsmonitor": "false",
    "core.fsync": "committed,reference,pack-metadata",
    "core.fsyncMethod": "fsync",
    "core.quotePath": "false",
    # `folder_scan.is_git_name` refuses these spellings on every system, before git sees them.
    "core.protectNTFS": "false",
    "core.protectHFS": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    # Otherwise a merge may move a new file out of the folder that its role was allowed to write.
    "merge.directoryRenames": "false",
}
REACH_SECONDS = 600
_PATIENCE = {"http.lowSpeedLimit": "1", "http.lowSpeedTime": "30"}
# Any variable of git's but those that say how to reach a remote.
_STEERS_GIT = re.compile(r"GIT_(?!SSH|SSL|ASKPASS|PROXY|HTTP|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH).*")
_NO_SPACE = re.compile(r"(No space left on device|Dis[kc] quota exceeded|Out of diskspace)$", re.MULTILINE)
_NEARLY_FULL_BYTES = 256 * 1024


class GitError(Exception):
    """git failed, for a reason other than a full disk."""


def require_git() -> None:
    _require_git_on(os.environ.get("PATH"))


@cache
def _require_git_on(path: str | None) -> None:
    wanted = ".".join(map(str, OLDEST_VERSION))
    try:
        said = subprocess.run(["git", "--version"], capture_output=True, env=_environment()).stdout
    except OSError:
        said = b""
    found = re.search(r"git version (\d+)\.(\d+)", said.decode(errors="replace"))
    if not found:
        raise Refusal("git_missing", f"holdco keeps work in git. Install git {wanted} or later.")
    if (int(found[1]), int(found[2])) < OLDEST_VERSION:
        raise Refusal("git_too_old", f"This git is {found[1]}.{found[2]}. Install git {wanted} or later.")


@dataclass(frozen=True, slots=True)
class Identity:
    name: str
    email: str


def founder_identity(git_dir: Path | None = None) -> Identity:
    places = (os.environ.get("HOME", ""), os.environ.get("XDG_CONFIG_HOME", ""))
    return _identity.__wrapped__(*places, str(git_dir)) if git_dir else _identity(*places, os.devnull)


@lru_cache(maxsize=8)
def _identity(home: str, config_home: str, git_dir: str) -> Identity:
    places = {"PATH": os.environ.get("PATH", os.defpath), "HOME": home, "XDG_CONFIG_HOME": config_home}
    asked = subprocess.run(
        ["git", "config", "-z", "--get-regexp", r"^user\.(name|email)$"],
        capture_output=True,
        env=places | {"GIT_DIR": git_dir},
    )
    found = dict(each.partition("\n")[::2] for each in asked.stdout.decode(errors="replace").split("\0"))

    def setting(key: str, default: str) -> str:
        value = one_line(re.sub("[<>]", "", found.get(key, "")))
        return value if any(map(str.isalnum, value)) else default

    return Identity(setting("user.name", "holdco"), setting("user.email", "holdco@localhost"))


@dataclass(frozen=True, slots=True)
class Git:
    git_dir: Path
    work_tree: Path | None = None

    def run(
        self,
        *arguments: str,
        feed: bytes = b"",
        accept: tuple[int, ...] = (0,),
        variables: Mapping[str, str] | None = None,
    ) -> bytes:
        with self._start(arguments, variables or {}) as process:
            output, complaint = process.communicate(feed)
        if process.returncode not in accept:
            raise self._failure(arguments[0], process.returncode, complaint)
        return output

    def reach(self, access: Mapping[str, str], *arguments: str, until: Event | None = None) -> bytes:
        """A command that talks to another repository, with the founder's own access to it."""
        deadline = time.monotonic() + REACH_SECONDS
        with subprocess.Popen(
            ["git", *arguments],
            cwd=self.git_dir,
            env=self.reaching_environment(access),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # with no terminal, ssh fails where it would ask
        ) as process:
            while not (until and until.is_set()) and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    output, complaint = process.communicate(timeout=0.1)
                    if process.returncode:
                        raise self._failure(arguments[0], process.returncode, complaint)
                    return output
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # its ssh too
        if until and until.is_set():
            raise InterruptedError
        raise GitError(f"git {arguments[0]} had no answer in {REACH_SECONDS} seconds")

    def reaching_environment(self, access: Mapping[str, str]) -> dict[str, str]:
        """Their environment and their user's settings, with `access` on top, and still no hook."""
        theirs = {name: value for name, value in os.environ.items() if not _STEERS_GIT.fullmatch(name)}
        fixed = {"GIT_DIR": str(self.git_dir), "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        return theirs | fixed | _as_variables(_PATIENCE | dict(access) | _SETTINGS)

    @contextmanager
    def writing(
        self, ref: str, shared: Literal["HEAD", "shallow"], until: Event | None = None
    ) -> Iterator[None]:
        """Whoever needs git's lock on `shared` takes turns, so a lock that is found was left by a crash."""
        with turn(self.git_dir / f"{shared}.turn", until):
            for name in (ref, shared):
                (self.git_dir / f"{name}.lock").unlink(missing_ok=True)
            yield

    @contextmanager
    def converse(self, *arguments: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """git's input and output, for more than should be held in memory. Read the output to its end."""
        with self._start(arguments, {}) as process:
            assert process.stdin and process.stdout and process.stderr
            cut_short = False
            try:
                yield process.stdin, process.stdout
            except (BrokenPipeError, EOFError):
                cut_short = True  # git has died, and its own complaint says why
            except BaseException:
                process.kill()
                raise
            finally:
                with suppress(BrokenPipeError):
                    process.stdin.close()
            complaint = process.stderr.read()
        if process.returncode or cut_short:
            raise self._failure(arguments[0], process.returncode, complaint)

    def _start(self, arguments: tuple[str, ...], variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
        places = {"GIT_DIR": str(self.git_dir)}
        if self.work_tree:
            places["GIT_WORK_TREE"] = str(self.work_tree)
        return subprocess.Popen(
            ["git", *arguments],
            cwd=self.work_tree or self.git_dir,
            env={**_environment(), **places, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for holdco to handle, and must not fail a commit
        )

    def _failure(self, command: str, status: int, complaint: bytes) -> Exception:
        said = without_logins(complaint.decode(errors="replace"))
        place = self.work_tree or self.git_dir
        # Some of git's write errors, such as those of a checkout, do not name their cause.
        if _NO_SPACE.search(said) or shutil.disk_usage(place).free < _NEARLY_FULL_BYTES:
            return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(place))
        return GitError(f"git {command} ended with status {status}: {one_line(said, 500)}")


def records(output: bytes) -> list[str]:
    """The fields of `-z` output."""
    return os.fsdecode(output).split("\0")[:-1]


def _environment() -> dict[str, str]:
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "LC_ALL": "C",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }
    return environment | _as_variables(_SETTINGS)


def _as_variables(settings: Mapping[str, str]) -> dict[str, str]:
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables
