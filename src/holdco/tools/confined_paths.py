"""Where a role's path really leads, and the refusal if that is out of its worktree."""

import os
import re
from pathlib import Path

from holdco.refusal import Refusal
from holdco.text import one_line
from holdco.tools.folder_scan import LONGEST_FOLDER_PATH, is_git_name

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_MOST_LINKS = 40


def normal(path: str) -> str:
    """The path without `.` or doubled slashes; "" is the top of the work folder."""
    shown = one_line(path)
    if _CONTROL.search(path):
        raise Refusal("bad_tool_call", f"The path {path[:200]!a} has a control character. Remove it.")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.startswith("/") or ".." in parts or parts[:1] == ["~"]:
        raise Refusal(
            "not_permitted",
            f"{shown} is not a path inside the work folder. "
            "Write it from the top of that folder, with no leading / and no .., such as docs/plan.md.",
        )
    if any(map(is_git_name, parts)):
        raise Refusal("not_permitted", f"{shown} names git's metadata, which no role may use.")
    if len("/".join(parts)) > LONGEST_FOLDER_PATH or any(len(part.encode()) > 255 for part in parts):
        raise Refusal("bad_tool_call", f"The path {shown} is too long. Use a shorter one.")
    return "/".join(parts)


def resolve(root: Path, path: str) -> str:
    """The path with every link followed. Nothing outside root is ever looked at."""
    way_out = Refusal("not_permitted", f"{one_line(path)} leads out of the work folder through a link.")
    reached: list[str] = []
    ahead, links = path.split("/")[::-1], 0
    while ahead:
        part = ahead.pop()
        if part in ("", "."):
            continue
        if is_git_name(part) or (part == ".." and not reached):
            raise way_out
        if part == "..":
            reached.pop()
        elif (place := root.joinpath(*reached, part)).is_symlink():
            target, links = str(place.readlink()), links + 1
            if target.startswith("/"):
                raise way_out
            if links > _MOST_LINKS:
                raise Refusal("bad_tool_call", f"{one_line(path)} is a loop of links.")
            ahead += target.split("/")[::-1]
        else:
            reached.append(part)
    return "/".join(reached)


def folders_changed_by(root: Path, path: str) -> set[str]:
    """Where writing the path, which follows a link, or deleting it, which does not, takes effect."""
    path = normal(path)
    return {resolve(root, path).rpartition("/")[0], resolve(root, path.rpartition("/")[0])}


def link_stays_inside(root: Path, path: str) -> bool:
    """Whether a link leads inside root, wherever root is moved and whatever other links are made."""
    try:
        resolve(root, path)
    except (Refusal, OSError):
        return False
    # In `name/..`, a later step could make `name` a link, and so change where `..` is.
    parts = (root / path).readlink().parts
    return os.pardir not in parts[parts.count(os.pardir) :]
