"""Skills in the Agent Skills format: a role is told each one's description, and reads the rest on demand."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from holdco.decoding import decode
from holdco.names import direction_of
from holdco.refusal import Refusal, mistake, nearest
from holdco.text import one_line
from holdco.workspace import front_matter

SKILL_FILE = "SKILL.md"
LARGEST_BYTES = 100_000
LONGEST_DESCRIPTION = 1024  # the format's own limit
MOST_LISTED = 200

Kept = Mapping[str, str | None]  # by path, what files said before they were edited; None where there was none


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    folder: Path
    kept: Kept = field(default_factory=dict)


def find_skill(root: Path, direction: str, name: str, kept: Kept | None = None) -> Skill:
    """The direction's own skill of that name, or else the shared one."""
    places = [f"directions/{direction_of(direction)}/skills", "skills"]
    kept, known = kept or {}, dict[str, str]()
    for place in places[::-1]:
        there = {file.parent.name for file in (root / place).glob(f"*/{SKILL_FILE}")}
        known |= {
            each: place for each in (name, *there) if kept.get(f"{place}/{each}/{SKILL_FILE}", each in there)
        }
    if name not in known:
        shown = one_line(name, 80)
        raise Refusal(
            "invalid_settings",
            f"There is no skill {shown!r} in {places[0]}/ or skills/."
            + (nearest(name, sorted(known)) or f" Describe it in skills/{shown}/{SKILL_FILE}."),
        )
    folder, start = root / known[name] / name, f"{known[name]}/{name}/"
    own = {path.removeprefix(start): text for path, text in kept.items() if path.startswith(start)}
    try:
        opening = front_matter.split(own.get(SKILL_FILE) or _text(folder, SKILL_FILE))[0]
        return Skill(name, _description(name, opening), folder, own)
    except ValueError as error:
        raise Refusal("invalid_settings", f"{known[name]}/{name}/{SKILL_FILE}: {error}") from None


def read_skill(skill: Skill, file: str | None) -> str:
    """The skill's instructions and the names of its other files, or one of those files."""
    every = dict.fromkeys((*_other_files(skill.folder), *skill.kept))
    others = [each for each in every if each != SKILL_FILE and skill.kept.get(each, "") is not None]
    try:
        if file and Path(file) != Path(SKILL_FILE):
            return skill.kept.get(Path(file).as_posix()) or _text(skill.folder, file)
        body = front_matter.split(skill.kept.get(SKILL_FILE) or _text(skill.folder, SKILL_FILE))[1]
    except ValueError as error:
        hint = nearest(file, others) if file and file not in others else ""
        raise mistake(f"{one_line(file or SKILL_FILE)} of the skill {skill.name}: {error}{hint}") from None
    if not others:
        return body
    more = ["(and more)"] if len(others) > MOST_LISTED else []
    return "\n".join([body, "", "Other files of this skill:", *map(one_line, others[:MOST_LISTED]), *more])


def text_at(root: Path, path: str) -> str | None:
    """A skill's file, by its path from the workspace folder. None if no role could load it."""
    folder, file = split_path(path)
    try:
        return _text(root / folder, file)
    except ValueError:
        return None


def split_path(path: str) -> tuple[str, str]:
    """The skill's folder, and the file inside it."""
    parts, depth = path.split("/"), 4 if path.startswith("directions/") else 2
    return "/".join(parts[:depth]), "/".join(parts[depth:])


def _inside(folder: Path, file: str) -> Path | None:
    """The regular file that this names, unless it is hidden or a link leads out of the folder."""
    try:
        real = (folder / file).resolve(strict=True)
        parts = real.relative_to(folder.resolve()).parts
    except (OSError, ValueError, RuntimeError):
        return None
    return real if real.is_file() and not any(part.startswith(".") for part in parts) else None


def _text(folder: Path, file: str) -> str:
    # Refused unseen, so that the answer says nothing of what lies outside.
    path = None if file.startswith("/") or ".." in file.split("/") else _inside(folder, file)
    if path is None:
        raise ValueError("there is no such file inside the skill's folder.")
    try:
        with path.open("rb") as opened:
            raw = opened.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise ValueError(f"it cannot be read ({error.strerror}).") from None
    if len(raw) > LARGEST_BYTES:
        raise ValueError(f"it has more than {LARGEST_BYTES:,} bytes, and must be split into smaller files.")
    if (text := decode(raw)) is None:
        raise ValueError("it is not text.")
    return text


def _description(name: str, opening: str) -> str:
    fields = dict(front_matter.entries(opening))
    description = fields.get("description")
    if not (isinstance(description, str) and description.strip()):
        raise ValueError("its front matter needs a `description` that says when to use the skill.")
    if normalize("NFKC", str(fields.get("name", name))) != normalize("NFKC", name):
        raise ValueError(f"its `name` must be that of its folder, {name}.")
    if len(description := " ".join(description.split())) > LONGEST_DESCRIPTION:
        raise ValueError(f"its `description` has more than {LONGEST_DESCRIPTION:,} characters.")
    return description


def _other_files(folder: Path) -> list[str]:
    found: list[str] = []
    for parent, folders, files in islice(os.walk(folder), 10 * MOST_LISTED):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            file = Path(parent, name).relative_to(folder).as_posix()
            if file != SKILL_FILE and not name.startswith(".") and _inside(folder, file):
                found.append(file)
            if len(found) > MOST_LISTED:
                return found
    return found
