"""What a direction's setup makes of a checkout, kept apart so that no role can change it."""

import json
import os
import re
import shutil
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from holdco.capabilities import glob_touches
from holdco.tools.folder_scan import Tree, erase, folders_of, is_git_name, parents

# They never land, and a command may write them whatever its scope.
CACHES = (
    *("__pycache__", "*.pyc", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"),
    *(".coverage", ".coverage.*", "htmlcov", ".nyc_output", ".eslintcache", "*.tsbuildinfo", ".turbo"),
    *(".parcel-cache", ".gradle", ".DS_Store"),
)
INSTALLED = ("node_modules", ".venv", "*.egg-info")  # which never land either
# Made from the code that roles change. Kept, it would be stale, and tests of it would pass whatever they did.
BUILD_OUTPUT = ("build", "dist", "out", "target", "coverage", ".next", ".nuxt", ".svelte-kit")
PROGRAMS = (".venv/bin", "venv/bin", "node_modules/.bin")
# Node's tools insist on writing here. Each command gets them empty.
SCRATCH_IN_NODE_MODULES = (".cache", ".vite", ".vite-temp", ".tmp")
UNUSED_SECONDS = 7 * 86_400


@dataclass(frozen=True)
class Environment:
    folder: Path  # holds files/ and home/
    made: tuple[str, ...]  # the topmost paths in files/ that are the setup's

    @classmethod
    def ready_in(cls, folder: Path) -> "Environment | None":
        try:
            return cls(folder, tuple(json.loads((folder / "made.json").read_bytes())))
        except FileNotFoundError:
            return None

    @property
    def programs(self) -> tuple[str, ...]:
        return tuple(each for each in PROGRAMS if each.partition("/")[0] in self.made)

    def scratch(self, caches: Sequence[str]) -> tuple[str, ...]:
        """The folders inside what it made that each command gets empty, and may write."""
        modules = (each for each in self.made if each.rpartition("/")[2] == "node_modules")
        usual = [f"{each}/{name}" for each in modules for name in SCRATCH_IN_NODE_MODULES]
        paths = (each.removesuffix("/**").strip("/") for each in caches)
        named = [
            path
            for path in paths
            if not re.search(r"[*?\[]|\.\.", path) and set(parents(path)) & set(self.made)
        ]
        root = Path(os.path.realpath(self.folder / "files"))
        above = {path: (root / path).parent for path in (*usual, *named)}
        return tuple(path for path, folder in above.items() if folder.is_dir() and folder.resolve() == folder)

    def save(self) -> None:
        """Last of all, since this is what makes it count as whole."""
        draft = self.folder / "made.draft"
        draft.write_text(json.dumps(self.made))
        draft.replace(self.folder / "made.json")


def key_of(tree: Tree, lock_files: Sequence[str], copies: Iterable[Path], *settings: object) -> str:
    locks = sorted((path, tree[path]) for path in lock_files_among(tree, lock_files))
    stamps = [(str(each), (status := each.stat()).st_size, status.st_mtime_ns) for each in copies]
    return sha256(repr((locks, stamps, settings)).encode(errors="replace")).hexdigest()[:24]


def to_copy(checkout: Path, globs: Sequence[str], tree: Tree) -> dict[str, Path]:
    """The founder's listed files, but for any that the commit has itself."""
    matches = (each for glob in globs for each in checkout.glob(glob.removesuffix("/**")))
    files = (each for match in matches for each in (match, *(match.rglob("*") if match.is_dir() else ())))
    found = {each.relative_to(checkout).as_posix(): each for each in files if each.is_file()}
    return {
        path: file
        for path, file in sorted(found.items())
        if path not in tree and not any(map(is_git_name, path.split("/")))
    }


def copy_in(root: Path, copies: dict[str, Path]) -> None:
    for path, file in copies.items():
        if Path(os.path.realpath(target := root / path)) == target:  # a committed link must not redirect it
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)


def gather(folder: Path, tree: Tree, caches: Sequence[str], copies: Collection[str]) -> Environment:
    """After the setup has run in folder/files."""
    root, tracked, copied = folder / "files", folders_of(tree), {*copies, *folders_of(copies)}

    def new_in(parent: str) -> Iterator[str]:
        for entry in os.scandir(root / parent):
            path = f"{parent}/{entry.name}".removeprefix("/")
            if entry.is_symlink() or is_git_name(entry.name) or path in tree:
                continue  # mounting a link would show whatever it leads to
            if path in tracked:
                yield from new_in(path) if entry.is_dir() else ()
            elif path in copied:
                yield path
            elif entry.is_dir() and entry.name in BUILD_OUTPUT:
                continue
            elif not _is_any((*CACHES, *caches), path) and (entry.is_dir() or entry.is_file()):
                yield path

    environment = Environment(folder, tuple(sorted(new_in(""))))
    for place in (root / each for each in environment.scratch(caches)):
        erase([place])
        place.mkdir()
    os.sync()  # or a power cut could leave it marked as whole, with empty files
    return environment


def stale_install(environment: Environment, seen_at: Path, submodules: Collection[str]) -> str | None:
    """A Python project installed as a copy of itself. Its tests would pass whatever a role changed."""
    prefixes = [environment.folder / "files" / made for made in environment.made]
    for prefix in (*prefixes, environment.folder / "home/.local"):
        for record in prefix.glob("lib/*/site-packages/*/direct_url.json"):
            said = (
                record.read_text("utf-8", "replace") if record.is_file() and not record.is_symlink() else ""
            )
            found = re.search(r'"url":\s*"file://([^"]*)"', said)
            source = Path(unquote(found[1])) if found else None
            if not source or not source.is_relative_to(seen_at) or re.search(r'"editable":\s*true', said):
                continue
            path = source.relative_to(seen_at)
            is_built_here = "dir_info" in said or path.parts[0] in BUILD_OUTPUT
            if is_built_here and not any(map(path.is_relative_to, submodules)):
                return record.parent.name.removesuffix(".dist-info")
    return None


def lock_files_among(paths: Iterable[str], lock_files: Sequence[str]) -> list[str]:
    return [path for path in paths if _is_any(lock_files, path)]


def forget_unused(folder: Path, in_use: Path) -> None:
    os.utime(in_use)
    erase(each for each in folder.iterdir() if each.stat().st_mtime < time.time() - UNUSED_SECONDS)


def _is_any(globs: Sequence[str], path: str) -> bool:
    return any(glob_touches(glob, path) for glob in globs)
