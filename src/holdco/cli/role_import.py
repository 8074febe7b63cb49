"""`holdco role import`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from holdco.cli.context import find_direction, open_desk
from holdco.cli.output import json_option, print_json, say, section
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.workspace.write_back import replace_file

if TYPE_CHECKING:
    from holdco.company.role_import import Imported


@click.command("import")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--direction", help="Make them this direction's own. By default, they are shared.")
@click.option("--duty", type=click.Choice(["execute", "plan", "verify", "review", "lead"]), default="execute")
@click.option("--replace", is_flag=True, help="Write over a role of the same name.")
@click.option("--dry-run", is_flag=True, help="Say what would be written, and write nothing.")
@json_option
def import_roles(
    paths: tuple[Path, ...], direction: str | None, duty: str, replace: bool, dry_run: bool, as_json: bool
) -> None:
    """Make roles of Claude Code subagent files, or of folders of them, and list what could not be mapped."""
    from holdco.company import role_import, settings

    desk = open_desk(takes_text=True)
    unit, root = find_direction(desk, direction) if direction else HOLDING, desk.workspace.root
    now = desk.act(settings.current)
    sources = [each for path in paths for each in (_subagents_in(path) if path.is_dir() else [path])]
    if not sources:
        raise Refusal("no_file", f"There is no .md file in {paths[0]}.")
    done = role_import.convert_all(now, root, sources, unit, duty, replace, desk.vault)
    for _, each in () if dry_run else done:
        (root / each.path).parent.mkdir(exist_ok=True)
        replace_file(root / each.path, each.text)
    desk.tidy()
    if as_json:
        print_json({"roles": [_as_data(*each) for each in done]})
    else:
        _report([each for _, each in done], duty, dry_run)


def _subagents_in(folder: Path) -> list[Path]:
    return sorted(each for each in folder.rglob("*.md") if each.name.lower() != "readme.md")


def _report(imported: list["Imported"], duty: str, dry_run: bool) -> None:
    for each in imported:
        found = each.subagent
        lines = [f"Model: {found.model}. May use: {', '.join(found.capabilities) or 'nothing'}."]
        lines += [*found.notes, *(f"Not mapped. {line}" for line in found.unmapped)]
        section(f"{found.name}: {'would write' if dry_run else 'wrote'} {each.path}", lines)
    if imported and not dry_run:
        naming = f', as in `holdco task add DIRECTION "TITLE" --role {imported[0].subagent.name}`'
        say("", f"An imported role works only where it is named{naming * (duty == 'execute')}.")


def _as_data(source: Path, each: "Imported") -> dict[str, Any]:
    fields = ("name", "model", "capabilities", "skills", "notes", "unmapped")
    return {"source": str(source), "path": each.path} | {key: getattr(each.subagent, key) for key in fields}
