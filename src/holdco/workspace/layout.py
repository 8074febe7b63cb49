"""Where things are in a workspace."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from holdco.names import HOLDING
from holdco.refusal import Refusal

HOLDING_FILE = "holding.toml"
CASES = "cases"
SHARED_FOLDERS = ("roles", "workflows")  # at the top for every unit, and in a direction for its own
MOST_SKILL_FILES = 200  # of one skill, that are versioned


def valid_name(name: str) -> str:
    if name == HOLDING or not re.fullmatch(r"[^\W_][\w-]{0,47}", name):
        raise ValueError(
            f"{name!r} cannot be a name: use up to 48 letters, digits, - and _, and not `holding`"
        )
    return name


def valid_inbox(path: str) -> str:
    parts = path.removesuffix("/").split("/")
    if not all(re.fullmatch(r"\w[\w -]{0,47}", part) for part in parts):
        raise ValueError(f"{path!r} is not a folder beside direction.toml, such as inbox or inbox/meetings")
    if parts[0].casefold() in ("work", "roles", "skills", "workflows", CASES):
        raise ValueError(f"{parts[0]}/ has a use of its own, and an inbox must be out of the roles' reach")
    return "/".join(parts)


def direction_file(direction: str) -> str:
    return f"directions/{direction}/direction.toml"


def owner_of(path: str) -> str:
    """The direction that a file belongs to. Shared ones are the holding's."""
    return path.split("/")[1] if path.startswith(("directions/", "temporary/")) else HOLDING


def folder_of(path: str) -> str:
    """`roles`, `workflows` or `skills`; empty for the file of a direction or of the holding."""
    parts = path.split("/")[2 if path.startswith("directions/") else 0 :]
    return parts[0] if len(parts) > 1 else ""


def shipped(folder: str) -> Path:
    """`themes` or `sample_workspace`: inside the package in a wheel, at the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, folder: Path) -> "Workspace":
        if not (folder / HOLDING_FILE).is_file() and not cls(folder).store.is_file():
            raise Refusal("no_workspace", f"{folder} has no {HOLDING_FILE}. Create one with `holdco init`.")
        return cls(folder.resolve())

    @classmethod
    def nearest(cls, start: Path) -> "Workspace":
        start = start.resolve()
        found = [folder for folder in (start, *start.parents) if (folder / HOLDING_FILE).is_file()]
        # A role could have written a holding.toml inside another workspace's work or state.
        reachable = [outer / part for outer in found for part in ("directions", ".holdco")]
        for folder in found:
            if not any(folder.is_relative_to(place) for place in reachable):
                return cls(folder)
        raise Refusal(
            "no_workspace",
            f"There is no {HOLDING_FILE} here or above. Run `holdco init`, name a workspace with -w, "
            "or try `holdco demo`.",
        )

    @property
    def state(self) -> Path:
        return self.root / ".holdco"

    @property
    def store(self) -> Path:
        return self.state / "store.db"

    @property
    def relay(self) -> Path:
        return self.state / "relay"

    @property
    def in_use(self) -> Path:
        return self.state / "in-use"

    @property
    def background_log(self) -> Path:
        return self.state / "background.log"

    @property
    def office(self) -> Path:
        return self.root / "office"

    @property
    def has_run_marker(self) -> Path:
        """Outside `.holdco/`, so that it outlives a lost store and travels with a clone."""
        return self.office / ".has-run"

    def work(self, direction: str) -> Path:
        return self.root / "directions" / direction / "work"

    def archive(self, direction: str) -> Path:
        return self.root / "archive" / f"{direction}.tar.gz"

    def repository(self, direction: str) -> Path:
        return self.repositories / f"{direction}.git"

    @property
    def repositories(self) -> Path:
        return self.state / "repositories"

    @property
    def worktrees(self) -> Path:
        return self.state / "worktrees"

    @property
    def environments(self) -> Path:
        return self.state / "environments"

    @property
    def trials(self) -> Path:
        return self.state / "trials"

    def make_state_folder(self) -> None:
        self.state.mkdir(mode=0o700, exist_ok=True)
        if not (self.state / ".gitignore").exists():
            (self.state / ".gitignore").write_text("*\n")

    def settings_folders(self) -> list[Path]:
        directions = [self.root / "directions" / name for name in self._listing("directions")]
        inside = [owner / name for owner in (self.root, *directions) for name in SHARED_FOLDERS]
        skills = sorted({(self.root / path).parent for path in self.skill_stamps()})
        folders = [self.root, self.root / "directions", *directions, *inside, *skills]
        return [folder for folder in folders if folder.is_dir()]

    def settings_stamps(self) -> dict[str, str]:
        """Each settings file with a stamp that changes when it does. Reads no file."""
        directions = self._listing("directions")
        paths = [HOLDING_FILE, *map(direction_file, directions)]
        owners = ("", *(f"directions/{name}/" for name in directions))
        for folder in (owner + name for owner in owners for name in SHARED_FOLDERS):
            paths += [f"{folder}/{name}" for name in self._listing(folder) if name.endswith(".toml")]
        return self._stamps(paths)

    def skill_stamps(self) -> dict[str, str]:
        """The same for the files of skills."""
        paths: list[str] = []
        for owner in ("", *(f"directions/{name}/" for name in self._listing("directions"))):
            for name in self._listing(f"{owner}skills"):
                paths += islice(self._files_in(f"{owner}skills/{name}"), MOST_SKILL_FILES)
        return self._stamps(paths)

    def _files_in(self, folder: str) -> Iterator[str]:
        for parent, folders, files in islice(os.walk(f"{self.root}/{folder}"), MOST_SKILL_FILES):
            folders[:] = sorted(filter(_is_shown, folders))
            inside = parent.removeprefix(f"{self.root}/")
            yield from (f"{inside}/{name}" for name in sorted(filter(_is_shown, files)))

    def _stamps(self, paths: list[str]) -> dict[str, str]:
        stamps = {}
        for path in paths:
            try:
                stat = os.stat(f"{self.root}/{path}")  # noqa: PTH116 - pathlib triples the cost
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                stamps[path] = "unreadable"  # reading it says why
                continue
            stamps[path] = f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
        return stamps

    def _listing(self, folder: str) -> list[str]:
        try:
            names = os.listdir(f"{self.root}/{folder}")  # noqa: PTH208
        except (FileNotFoundError, NotADirectoryError):
            return []
        return sorted(filter(_is_shown, names))


def _is_shown(name: str) -> bool:
    return name.isprintable() and not name.startswith(".")
