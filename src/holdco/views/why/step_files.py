"""The files that each step changed, from the direction's history."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from holdco.text import counted
from holdco.tools.git import Git, GitError, records
from holdco.tools.repository import Repository
from holdco.views.why.handoffs import Artifact, Piece
from holdco.views.why.landed import history_of
from holdco.workspace.layout import Workspace

MOST_FILES = 40  # of one step
LARGEST_BYTES = 300_000
_RAW = re.compile(r":(\d+) (\d+) (\w+) (\w+) \w+")
_NO_CONTENT = ("000000", "160000")  # absent, or a submodule


def with_files(workspace: Workspace, artifacts: Sequence[Artifact]) -> list[Artifact]:
    """It runs git twice for each direction."""
    files: dict[str | None, list[Piece]] = {}
    for direction in {each.direction for each in artifacts if each.commit}:
        commits = [each.commit for each in artifacts if each.commit and each.direction == direction]
        lost = "They have been archived or purged."
        try:
            if git := history_of(workspace, direction):
                files |= _changed(git, commits).items()
                continue
        except GitError as error:
            lost = f"They cannot be read: {error}"
        files |= {commit: [Piece("files", f"[{lost}]")] for commit in commits}
    return [replace(each, pieces=[*each.pieces, *files.get(each.commit, ())]) for each in artifacts]


def _changed(git: Git, commits: list[str]) -> dict[str, list[Piece]]:
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    fields = iter(records(git.run("diff-tree", "--stdin", "-r", "-z", "--no-renames", feed=asked)))
    changes: dict[str, list[tuple[str, ...]]] = {}
    of_commit: list[tuple[str, ...]] = []
    for field in fields:
        if raw := _RAW.fullmatch(field):
            of_commit.append((next(fields), *raw.groups()))
        else:
            of_commit = changes[field] = []
    found = {}
    with Repository(git.git_dir).contents() as content_of:
        text_of = cache(partial(_text, content_of))
        for commit, files in changes.items():
            found[commit] = [
                Piece(f"file {path}", text_of(mode, blob) or "[deleted or empty]", text_of(old_mode, old))
                for path, old_mode, mode, old, blob in files[:MOST_FILES]
            ]
            if rest := len(files[MOST_FILES:]):
                found[commit].append(Piece("files", f"[{counted(rest, 'more file')}: not shown or searched]"))
    return found


def _text(content_of: Callable[[str], bytes], mode: str, blob: str) -> str:
    content = b"" if mode in _NO_CONTENT else content_of(f"{mode} blob {blob}")
    if b"\0" in content[:8000]:
        return f"[not text: {counted(len(content), 'byte')}]"
    rest = len(content[LARGEST_BYTES:])
    cut = f"\n[{counted(rest, 'more byte')}: not shown or searched]" * bool(rest)
    return content[:LARGEST_BYTES].decode(errors="replace") + cut
