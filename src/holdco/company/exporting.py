"""A direction as a template: its organisation, without its secrets, its memory or this machine."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from holdco.capabilities import glob_covers, glob_touches
from holdco.company.settings import Settings, schema_of
from holdco.refusal import Refusal
from holdco.text import one_line
from holdco.workspace.direction_templates import DIRECTION_FILE
from holdco.workspace.layout import direction_file
from holdco.workspace.revisions import Data
from holdco.workspace.secrets import file_of
from holdco.workspace.skills import find_skill
from holdco.workspace.validation import parse_settings, read_text, validate
from holdco.workspace.write_back import patched

STAMPS = ("revision", "idea", "opened_by")
OF_THIS_PLACE = (
    *("secrets", "memory", "autonomy", "deadline", "feedback_from", "sandbox"),
    *("repo", "base", "branch_prefix", "setup", "lock_files", "copy_in", "ship"),
)


@dataclass
class Export:
    files: dict[str, bytes] = field(default_factory=dict)
    executable: set[str] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)  # that a workspace must have in order to open it


def gather(now: Settings, root: Path, name: str, work: Sequence[str]) -> Export:
    """`work` are globs of the work files to take along."""
    export, file = Export(), now.direction(name)
    # A perimeter must not open by being exported, so such a direction keeps its models' names.
    export.models = file.models or []
    keeps_models = file.models is not None

    def add(path: str, target: str, dropped: Sequence[str] = (), changed: Data | None = None) -> None:
        text = read_text(root / path, path)
        data = parse_settings(text, path)
        validate(schema_of(path), data, path)
        export.left_out += (f"{target}: {key}" for key in dropped if data.get(key))
        data = {key: value for key, value in data.items() if key not in (*STAMPS, *dropped)}
        if not keeps_models:
            export.left_out += (f"{target}: {each}" for each in _drop_models(data))
        for key in dropped:  # the comment above a key speaks of its value
            text = re.sub(rf"(?m)(?:^[ \t]*#.*\n)+(?=[ \t\[]*{key}[ \t]*[=.\]])", "", text)
        export.files[target] = patched(text, data | (changed or {})).encode()

    add(direction_file(name), DIRECTION_FILE, OF_THIS_PLACE)
    if not export.files[DIRECTION_FILE].startswith(b"#"):
        about = f"# {one_line(file.title or name, 60)}{': ' * bool(file.goal)}{one_line(file.goal, 120)}\n"
        export.files[DIRECTION_FILE] = about.encode() + export.files[DIRECTION_FILE]
    roles = [role for role in now.roles(name).values() if role.path]
    own = [role for role in roles if f"{role.path}".startswith("directions/")]
    staffed = {role.file.duty for role in own if not role.file.on_request}
    for role in roles:
        # A shared role becomes the direction's own, and must not then displace the one that it gave way to.
        gave_way = role not in own and role.file.duty in staffed
        add(f"{role.path}", f"roles/{role.name}.toml", changed={"on_request": True} if gave_way else None)
        for skill in role.file.skills:
            _add_folder(export, find_skill(root, name, skill).folder, f"skills/{skill}", lambda _: True)
    for workflow in now.workflows(name):
        if path := now.workflow_path(name, workflow):
            add(path, f"workflows/{workflow}.toml")
    _add_work(export, root / "directions" / name / "work", work, now.authority(name).personal)
    return export


def require_clean(
    export: Export, now: Settings, root: Path, name: str, holds_secret: Callable[[bytes], bool]
) -> None:
    """What is left of a secret or of this machine is in free text, which only the founder can reword."""
    file = now.direction(name)
    named = [file_of(root, each).resolve() for each in filter(None, (file.repo, *file.sandbox.toolchains))]
    places = [re.escape(os.fsencode(each)) for each in (root, Path.home(), *named) if each != each.parent]
    local = re.compile(rb"(?<![\w.])(?:" + b"|".join(places) + rb")(?![\w-])")
    problems = []
    for path, content in export.files.items():
        if holds_secret(content):
            problems.append(f"{path} holds the value of a secret.")
        elif found := local.search(content):
            problems.append(f"{path} names {os.fsdecode(found[0])}, a path of this machine.")
    if problems:
        raise Refusal("not_portable", "\n".join([*problems, "Take that out. Nothing was exported."]))


def write(export: Export, folder: Path) -> None:
    if folder.exists():
        raise Refusal("exists", f"{folder} already exists. Name a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.parent) as place:
        draft = Path(place, "draft")
        for path, content in export.files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(content)
            if path in export.executable:
                (draft / path).chmod(0o755)
        draft.rename(folder)


def _drop_models(table: Data) -> Iterator[str]:
    """Their names mean nothing in another workspace."""
    for key in ("model", "fallback_model"):
        if (model := table.pop(key, "default")) != "default":
            yield f"{key} {model}"
    if table.get("when_exhausted") == "fallback":
        del table["when_exhausted"]
    for team in table.get("teams", {}).values():
        yield from _drop_models(team)


def _add_work(export: Export, folder: Path, globs: Sequence[str], personal: Sequence[str]) -> None:
    def is_wanted(path: str) -> bool:
        if not any(glob_covers(glob, path) for glob in globs):
            return False
        if is_personal := any(glob_touches(glob, path) for glob in personal):
            export.left_out.append(f"work/{path}: personal data")
        return not is_personal

    if globs:
        _add_folder(export, folder, "work", is_wanted)
    taken = [path.removeprefix("work/") for path in export.files if path.startswith("work/")]
    if unmatched := [glob for glob in globs if not any(glob_covers(glob, path) for path in taken)]:
        raise Refusal("no_file", f"work/ has no file that fits {unmatched[0]} and may be exported.")


def _add_folder(export: Export, folder: Path, target: str, is_wanted: Callable[[str], bool]) -> None:
    """Hidden files may hold keys, and a link may lead anywhere."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(each for each in folders if not each.startswith((".", "__pycache__")))
        for file in (Path(parent, each) for each in sorted(files)):
            if not is_wanted(path := file.relative_to(folder).as_posix()):
                continue
            if file.name.startswith(".") or file.is_symlink() or not file.is_file():
                export.left_out.append(f"{target}/{path}: hidden, or not a plain file")
                continue
            export.files[f"{target}/{path}"] = file.read_bytes()
            if os.access(file, os.X_OK):
                export.executable.add(f"{target}/{path}")
