"""From a path, as the founder would type it, to the commits that changed that file."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from holdco.refusal import Refusal
from holdco.text import listed
from holdco.tools.git import Git, GitError, records
from holdco.views.reading import Reader
from holdco.workspace.layout import Workspace

MOST_CHANGES = 20
# The last line of a step's commit message. The journal confirms it, since anyone can write such a line.
_SIGNATURE = re.compile(r"^T-(\d{1,12}) step (\d+): [^\n]*\s*\Z", re.MULTILINE)


class Change(NamedTuple):
    commit: str
    task: int | None
    step: int | None


@dataclass(frozen=True, slots=True)
class LandedFile:
    direction: str
    shown: str
    changes: list[Change]  # the latest first


@dataclass(frozen=True, slots=True)
class Place:
    """Where a direction's work lands: its work/ folder, or branches of one of the founder's repositories."""

    direction: str
    repo: str | None
    tips: dict[str, str] = field(default_factory=dict)  # commits, by branch
    origin: str | None = None  # nothing before this commit is a task's


async def places(reader: Reader) -> list[Place]:
    heads = await reader.rows("SELECT direction, head FROM repositories WHERE head IS NOT NULL")
    found: dict[tuple[str, str], Place] = {}
    for direction, repo, name, landed, origin in await reader.rows(
        "SELECT direction, repo, coalesce(landed_as, name), landed, origin FROM branches"
        " JOIN tasks ON id = task WHERE landed IS NOT NULL ORDER BY task"
    ):
        found.setdefault((direction, repo), Place(direction, repo, origin=origin)).tips[name] = landed
    return [*(Place(direction, None, {"": head}) for direction, head in heads), *found.values()]


def history_of(workspace: Workspace, direction: str) -> Git | None:
    """None once the direction's files have been archived or purged."""
    folder = workspace.repository(direction)
    return Git(folder) if (folder / "HEAD").exists() else None


def find_file(workspace: Workspace, known: list[Place], typed: str) -> LandedFile:
    """It runs git. The path is first taken from the current folder, and then from where work lands."""
    readings = (_by_location(workspace, known, typed), _by_name(workspace, known, typed))
    for candidates in readings if typed.strip() and "\0" not in typed else ():
        files = (_changes(workspace, place, path) for place, path in candidates)
        found = {each.shown: each for each in files if each.changes}
        if len(found) > 1:
            raise Refusal("ambiguous_file", f"Say which file: {listed([*found])}.")
        if found:
            return found.popitem()[1]
    raise Refusal(
        "unknown_subject",
        f"{typed!r} is neither a file that has landed nor an id. Give a path in a direction's work/ or "
        "repository, BRANCH:PATH, or an id such as T-0001, Q-001, D-001, A-001 or R-0001.",
    )


def _by_location(workspace: Workspace, known: list[Place], typed: str) -> Iterator[tuple[Place, str]]:
    given = Path(os.path.expanduser(typed))  # noqa: PTH111 - pathlib raises on an unknown user
    paths = {Path(os.path.realpath(start / given)) for start in (Path.cwd(), workspace.root)}
    for place in known:
        if branch := next((name for name in place.tips if name and typed.startswith(f"{name}:")), None):
            on_branch = Place(place.direction, place.repo, {branch: place.tips[branch]}, place.origin)
            yield on_branch, typed.removeprefix(f"{branch}:")
        folder = _folder(workspace, place)
        inside = (path for path in paths if path.is_relative_to(folder) and path != folder)
        yield from ((place, path.relative_to(folder).as_posix()) for path in inside)


def _by_name(workspace: Workspace, known: list[Place], typed: str) -> Iterator[tuple[Place, str]]:
    path = os.path.normpath(typed)
    for place in known:
        within = path.removeprefix(f"{place.direction}/")
        for each in {path, within, within.removeprefix("work/")}:
            # With many directions, git is asked only where the file is, or where the direction was named.
            is_likely = within != path or os.path.lexists(_folder(workspace, place) / each)
            if place.repo or is_likely or len(known) == 1:
                yield place, each


def _folder(workspace: Workspace, place: Place) -> Path:
    return Path(os.path.realpath(workspace.root / (place.repo or workspace.work(place.direction))))


def _changes(workspace: Workspace, place: Place, path: str) -> LandedFile:
    path = os.path.normpath(path)
    shown = f"{place.repo or f'directions/{place.direction}/work'}/{path}"
    git = history_of(workspace, place.direction)
    if not git or path.startswith("/") or path.partition("/")[0] in (".", ".."):
        return LandedFile(place.direction, shown, [])
    commits = "\n".join([*place.tips.values(), *([f"^{place.origin}"] if place.origin else [])])
    options = ("-z", f"-{MOST_CHANGES}", "--date-order", "--format=%H%n%B", "--stdin")
    try:
        said = git.run("log", *options, "--", path, feed=f"{commits}\n".encode())
    except GitError as error:
        raise Refusal("unreadable", f"The history of {place.direction} cannot be read: {error}") from None
    signed = ((record.partition("\n")[0], _SIGNATURE.search(record)) for record in records(said))
    changes = [Change(commit, *(map(int, by.groups()) if by else (None, None))) for commit, by in signed]
    return LandedFile(place.direction, shown, changes)
