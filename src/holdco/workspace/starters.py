"""A new workspace: the blank one, or a copy of the sample."""

import re
import shutil
from pathlib import Path

from holdco.refusal import Refusal
from holdco.workspace.layout import HOLDING_FILE, Workspace, shipped

BLANK = Path(__file__).parent / "blank"


def create(folder: Path) -> list[Path]:
    sources = sorted(BLANK.rglob("*.toml"), reverse=True)
    targets = [folder / source.relative_to(BLANK) for source in sources]
    if taken := next((target for target in targets if target.exists()), None):
        raise Refusal("exists", f"{taken} already exists. Nothing was changed.")
    for source, target in zip(sources, targets, strict=True):
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    return targets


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
