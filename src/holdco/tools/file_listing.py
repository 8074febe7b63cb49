"""Many files at once: those that a role can list and search, and those that it must not see."""

import json
import re
import signal
import stat
import subprocess
import sys
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from holdco.capabilities import READ, WRITE, Authority, Capability
from holdco.refusal import Refusal
from holdco.text import counted, one_line, printable
from holdco.tools import line_search
from holdco.tools.folder_scan import Scan, folders_of, parents

OUTPUT_CHARACTERS = 30_000
SEARCH_SECONDS = 10.0


def scan_below(root: Path, folder: str) -> tuple[Scan, list[str]]:
    """Everything under the folder, and the folders that could not be entered."""
    scan, ahead, closed = Scan(), [folder], []
    while ahead:
        folder = ahead.pop()
        try:
            ahead += scan.add(root, folder)
        except PermissionError:
            closed.append(folder)
    return scan, closed


def glob_matches(glob: str, path: str) -> bool:
    """With no "/" a glob matches a name at any depth. Its cost is bounded, whatever it is."""
    before, choices, after = [*re.split(r"\{([^{}]*)\}", glob, maxsplit=1), "", ""][:3]
    parts = path.split("/")
    for choice in choices.split(","):
        pattern = before + choice + after
        pattern = pattern + "**" if pattern.endswith("/") else pattern if "/" in pattern else "**/" + pattern
        reached = {0}  # how many parts of the path the pattern so far can have used up
        for piece in pattern.removeprefix("./").split("/"):
            if piece == "**" and reached:
                reached = set(range(min(reached), len(parts) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], piece)}
        if len(parts) in reached:
            return True
    return False


def listing(paths: list[str]) -> str:
    """One path a line. If that is too long, the fullest folders are folded into a line each."""
    inside = Counter(folder for path in paths for folder in parents(path))
    for most in (len(paths), 1000, 100, 10, 0):
        # Only a folder that is not the whole of what was asked for, or nothing would be learnt.
        folded = {folder for folder, count in inside.items() if most < count < len(paths)}
        lines = set()
        for path in paths:
            top = [folder for folder in parents(path) if folder in folded][-1:]
            lines.add(f"{top[0]}/ ({counted(inside[top[0]], 'file')})" if top else path)
        text = "\n".join(printable(line).replace("\n", "\\n") for line in sorted(lines))
        if len(text) <= OUTPUT_CHARACTERS:
            break
    if most == len(paths) and len(text) <= OUTPUT_CHARACTERS:
        return text
    note = f"[{counted(len(paths), 'file')} in all. Give a folder as path, or a glob, to see the rest.]"
    return f"{_whole_lines(text)}\n{note}"


def search(root: Path, paths: list[str], pattern: str, ignore_case: bool) -> str:
    request = {
        "pattern": pattern,
        "ignore_case": ignore_case,
        "paths": sorted(paths, key=lambda path: (path.count("/"), path)),  # vendored files lie deep
        "seconds": SEARCH_SECONDS,
        "characters": OUTPUT_CHARACTERS,
    }
    command = [sys.executable, "-I", "-S", "-X", "utf8", "-W", "ignore", line_search.__file__]
    ran = subprocess.run(
        command, input=json.dumps(request).encode(), capture_output=True, cwd=root, start_new_session=True
    )
    if ran.returncode:
        slow = f"It was stopped after {SEARCH_SECONDS:g} seconds. Simplify it, or narrow path or glob"
        reason = slow if ran.returncode == -signal.SIGALRM else ran.stderr.decode(errors="replace")[-300:]
        raise Refusal("bad_tool_call", f"The search for {one_line(pattern)} failed. {one_line(reason, 300)}.")
    text = ran.stdout.decode(errors="replace").removesuffix("\n")
    if len(text) >= OUTPUT_CHARACTERS:
        return f"{_whole_lines(text)}\n[There may be more. Narrow pattern, path or glob to see the rest.]"
    return text or f"No match in {counted(len(paths), 'file')}."


def hidden_paths(root: Path, authority: Authority) -> list[str]:
    """The files, or whole folders, that a command must not see. A link is masked through its target."""
    reads_all = all(Capability(READ) in level for level in authority.levels)
    if (
        reads_all
        and not authority.personal
        and not any(barred.name == READ for barred in authority.exclusions)
    ):
        return []
    scan, closed = scan_below(root, "")
    seen = {path for path in scan.files if authority.may_see(path)}
    hidden = {path for path in scan.files.keys() - seen if stat.S_ISREG(scan.files[path].st_mode)}
    whole = {
        folder
        for folder in folders_of(hidden) - folders_of(seen)
        # A mask over a folder would also swallow the files that a command may make in it.
        if _is_read_excluded(authority, folder) or not _may_write_below(authority, folder)
    }
    whole.update(folder or "." for folder in closed)  # a command could open it again
    return sorted(path for path in hidden | whole if whole.isdisjoint(parents(path)))


def _is_read_excluded(authority: Authority, folder: str) -> bool:
    is_barred = any(barred.name == READ and barred.excludes(folder) for barred in authority.exclusions)
    return is_barred or authority.is_personal(folder)


def _may_write_below(authority: Authority, folder: str) -> bool:
    """False only where that is certain."""

    def reaches(glob: str) -> bool:
        fixed = re.split(r"[*?\[]", glob)[0]
        return fixed.startswith(folder + "/") or (folder + "/").startswith(fixed)

    levels = [[held.pattern or "**" for held in level if held.name == WRITE] for level in authority.levels]
    return all(any(map(reaches, globs)) for globs in [*levels, authority.write_scope or ["**"]])


def _whole_lines(text: str) -> str:
    return text if len(text) <= OUTPUT_CHARACTERS else text[:OUTPUT_CHARACTERS].rpartition("\n")[0]
