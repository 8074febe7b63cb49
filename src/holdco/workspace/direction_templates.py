"""Templates: a direction's folder, kept to be copied. The workspace's own replace the shipped ones."""

import shutil
import stat
from dataclasses import dataclass
from pathlib import Path

from holdco.refusal import Refusal, nearest
from holdco.workspace.layout import Workspace
from holdco.workspace.starters import BLANK
from holdco.workspace.validation import read_text

SHIPPED = Path(__file__).parent / "templates"
DIRECTION_FILE = "direction.toml"


@dataclass(frozen=True)
class Template:
    name: str
    folder: Path

    @property
    def is_shipped(self) -> bool:
        return self.folder.parent == SHIPPED

    @property
    def label(self) -> str:
        return f"templates/{self.name}"

    @property
    def description(self) -> str:
        """The comment on the first line of its direction.toml."""
        text = read_text(self.folder / DIRECTION_FILE, f"{self.label}/{DIRECTION_FILE}")
        first = text.partition("\n")[0]
        return first.lstrip("# ").strip() if first.startswith("#") else ""

    def copy_to(self, folder: Path) -> None:
        ignored = shutil.ignore_patterns(".git", "__pycache__")
        try:
            shutil.copytree(self.folder, folder, ignore=ignored)
        except shutil.Error as error:
            problem = error.args[0][0][2]
            raise Refusal("invalid_settings", f"{self.label} cannot be copied: {problem}.") from None
        finally:
            for path in (folder, *folder.rglob("*")) if folder.exists() else ():
                path.chmod(path.stat().st_mode | stat.S_IWUSR)  # an installed package may be read-only


PLAIN = Template("plain", BLANK / "directions" / "main")


def every_template(workspace: Workspace) -> dict[str, Template]:
    folders = (each for place in (SHIPPED, workspace.root / "templates") for each in place.glob("[!.]*/"))
    return dict(sorted({folder.name: Template(folder.name, folder) for folder in folders}.items()))


def find_template(workspace: Workspace, name: str) -> Template:
    known = every_template(workspace)
    if name not in known:
        raise Refusal("unknown_template", f"There is no template {name!r}.{nearest(name, list(known))}")
    return known[name]
