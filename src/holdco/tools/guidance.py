"""A repository's own notes for the agents that work in it."""

from collections.abc import Callable

from holdco.text import cut_middle, decode, listed
from holdco.tools.folder_scan import LINK
from holdco.tools.repository import Repository

NAMES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
LONGEST = 32_000


def read_guidance(repository: Repository, commit: str, may_read: Callable[[str], bool]) -> dict[str, str]:
    """Those at the top, each text once. Those of inner folders are named, to be read where they apply."""
    tree, found = repository.tree(commit), dict[str, str]()
    paths = [
        path
        for path in tree
        if path.endswith(NAMES[:2]) and not tree[path].startswith(LINK) and may_read(path)
    ]
    for path in filter(paths.__contains__, NAMES):
        text = (decode(repository.read(commit, path) or b"") or "").strip()
        if text and text not in (*found.values(), "@AGENTS.md"):
            found[path] = text
    shown = {path: cut_middle(text, LONGEST) for path, text in found.items()}
    if inner := [path for path in paths if path not in NAMES and path.rpartition("/")[2] in NAMES]:
        shown["notes for inner folders"] = f"Read each before you change its folder: {listed(inner)}"
    return shown
