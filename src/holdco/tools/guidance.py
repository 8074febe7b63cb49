"""A repository's own notes for the agents that work in it."""

import posixpath
from collections.abc import Callable

from holdco.decoding import decode
from holdco.text import cut_middle, listed
from holdco.tools.folder_scan import LINK
from holdco.tools.repository import Repository

NAMES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
LONGEST = 32_000


def read_guidance(repository: Repository, commit: str, may_read: Callable[[str], bool]) -> dict[str, str]:
    """Those at the top, each text once. Those of inner folders are named, to be read where they apply."""
    tree, found = repository.tree(commit), dict[str, str]()
    paths = [path for path in tree if path.endswith(NAMES[:2]) and may_read(path)]
    for path in filter(paths.__contains__, NAMES):
        source = _target(repository, path, tree[path]) if tree[path].startswith(LINK) else path
        text = (decode(repository.read(commit, source) or b"") or "").strip() if may_read(source) else ""
        if text and text not in (*found.values(), "@AGENTS.md"):
            found[path] = text
    shown = {path: cut_middle(text, LONGEST) for path, text in found.items()}
    if inner := [path for path in paths if path not in NAMES and path.rpartition("/")[2] in NAMES]:
        shown["notes for inner folders"] = f"Read each before you change its folder: {listed(inner)}"
    return shown


def _target(repository: Repository, link: str, entry: str) -> str:
    with repository.contents() as content_of:
        return posixpath.normpath(posixpath.join(posixpath.dirname(link), decode(content_of(entry)) or ""))
