"""A new workspace: the blank one, or a copy of the sample."""

import re
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

from holdco.amounts import Dimension
from holdco.refusal import Refusal
from holdco.workspace.layout import HOLDING_FILE, Workspace, direction_file, shipped
from holdco.workspace.revisions import Data
from holdco.workspace.write_back import patched, replace_file

BLANK = Path(__file__).parent / "blank"
DIRECTION = "main"
SCRIPTED: Data = {"provider": "script", "path": "rehearsal.toml"}


@dataclass(frozen=True)
class Choices:
    """What is left as None stays as the blank workspace has it."""

    name: str | None = None
    goal: str | None = None
    usd: float | None = None
    model: Data | None = None
    template: str | None = None


def blank(path: str) -> Data:
    return tomllib.loads((BLANK / path).read_text("utf-8"))


def require_unused(folder: Path) -> None:
    for taken in (folder / HOLDING_FILE, folder / direction_file(DIRECTION), Workspace(folder).store):
        if taken.exists():
            raise Refusal("exists", f"{taken} already exists. Nothing was changed.")


def share_of(usd: float) -> float:
    """The first direction's. The rest stays with the holding, for other directions and its own calls."""
    return Dimension.USD.figure(Dimension.USD.amount(usd) // 2)


def create(folder: Path, choices: Choices = Choices()) -> list[Path]:
    """With a template, it writes no direction: that is then opened as any other is."""
    from holdco.workspace.schema import HoldingFile
    from holdco.workspace.validation import validate

    require_unused(folder)
    holding, direction = blank(HOLDING_FILE), blank(direction_file(DIRECTION))
    holding["name"] = choices.name or holding["name"]
    holding["models"]["default"] = choices.model or holding["models"]["default"]
    if choices.goal:
        holding["mandate"]["goals"], direction["goal"] = [choices.goal], choices.goal
    if choices.usd is not None:
        holding["mandate"]["budget"]["usd"], direction["budget"]["usd"] = choices.usd, share_of(choices.usd)
    validate(HoldingFile, holding, HOLDING_FILE)
    files = {HOLDING_FILE: holding} | ({} if choices.template else {direction_file(DIRECTION): direction})
    # A script of the founder's own is kept.
    if (script := holding["models"]["default"].get("path")) and not (folder / script).exists():
        files[script] = blank(script)
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        replace_file(folder / path, patched((BLANK / path).read_text("utf-8"), data))
    if not choices.template:
        Workspace(folder).work(DIRECTION).mkdir(exist_ok=True)
    return [folder / path for path in files]


def copy_sample(folder: Path, paced: bool) -> Workspace:
    require_empty(folder)
    ignored = shutil.ignore_patterns(".holdco", "office", "published", "__pycache__")
    shutil.copytree(shipped("sample_workspace"), folder, ignore=ignored, dirs_exist_ok=True)
    if not paced:
        holding = folder / HOLDING_FILE
        holding.write_text(re.sub(r"(?m)^pace_seconds.*\n", "", holding.read_text("utf-8")), "utf-8")
    return Workspace.at(folder)


def require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise Refusal("not_empty", f"{folder.resolve()} is not empty. Name a new or empty folder.")
