"""Which of this machine's files a confined command may see, whichever sandbox confines it."""

import os
import pwd
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from holdco.tools.sandbox.port import Command

# Not the whole prefix: conda keeps its tokens and its other environments there.
_PYTHON_PARTS = ("bin", "lib", "lib64", "include", "share/zoneinfo", "share/terminfo", "Python", "Resources")
PYTHON_ALIASES = ("python", "python3")  # Debian and macOS have no `python`


@dataclass(frozen=True)
class Reach:
    private: tuple[Path, ...]
    python: Path | None  # the founder's interpreter, unless showing it would show something private
    python_parts: tuple[Path, ...]
    workspaces: tuple[Path, ...] = ()

    def search_path(self, aliases: Path, system: str) -> str:
        return ":".join([str(aliases), str(self.python.parent), system]) if self.python else system


def founders_python() -> Path | None:
    """The interpreter that runs holdco, outside its virtual environment."""
    programs = real(Path(sys.base_prefix)) / "bin"
    names = (f"python{sys.version_info.major}.{sys.version_info.minor}", "python3")
    return next((programs / name for name in names if (programs / name).exists()), None)


def find_reach(private: Sequence[Path]) -> Reach:
    homes = _homes()
    workspaces = [real(path) for path in private]
    closed = tuple(sorted({*homes, *workspaces}))
    prefix, python = real(Path(sys.base_prefix)), founders_python()
    shared = [*closed, *(real(home / ".local") for home in homes)]

    def may_show(path: Path) -> bool:
        return not inside(path, workspaces) and not any(other.is_relative_to(path) for other in shared)

    if python is None or not may_show(prefix):
        return Reach(closed, None, (), tuple(workspaces))
    # Under both spellings, since scripts and libraries in the prefix name it as it was installed.
    parts = {base / part for base in (prefix, Path(sys.base_prefix)) for part in _PYTHON_PARTS}
    return Reach(
        closed, python, tuple(sorted(p for p in parts if p.exists() and may_show(real(p)))), tuple(workspaces)
    )


def toolchains(reach: Reach, command: Command) -> list[Path]:
    for path in command.toolchains:
        if fault := toolchain_fault(reach, path):
            raise OSError(fault)
    return [Path(os.path.normpath(path)) for path in command.toolchains]


def toolchain_fault(reach: Reach, path: Path) -> str | None:
    if not path.exists():
        return f"The toolchain {path} does not exist. Correct `sandbox.toolchains`."
    if inside(real(path), reach.workspaces) or any(each.is_relative_to(real(path)) for each in reach.private):
        return f"The toolchain {path} would show your home or the workspace. Name a narrower folder."
    return None


def hidden_and_pinned(command: Command) -> tuple[list[Path], list[Path]]:
    """What to hide, and the folders on the way there, relative to the command's folder.

    Those folders must stay where they are: one that moved would be readable to the next command.
    """
    folder = real(command.folder)
    targets = {real(folder / name) for name in command.hidden}
    hidden = outermost(path.relative_to(folder) for path in targets if path.is_relative_to(folder))
    hidden = [path for path in hidden if os.path.lexists(folder / path) and not (folder / path).is_symlink()]
    for path in command.made:
        if real(folder / path) != folder / path:
            raise OSError(f"A link stands where the setup's {path} belongs.")
    fixed = [*hidden, *map(Path, command.made)]
    return hidden, sorted({parent for path in fixed for parent in path.parents} - {Path()})


def outermost(paths: Iterable[Path]) -> list[Path]:
    distinct = set(paths)
    return sorted(path for path in distinct if distinct.isdisjoint(path.parents))


def inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike resolve(), it bears a loop of links


def _homes() -> set[Path]:
    homes = {os.environ.get("HOME", "")}
    with suppress(KeyError):  # a container's user may have no entry
        homes.add(pwd.getpwuid(os.getuid()).pw_dir)
    return {real(Path(home)) for home in homes if home} - {Path("/")}
