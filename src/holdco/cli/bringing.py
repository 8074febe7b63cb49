"""`holdco role import` and `holdco template export`"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from holdco.capabilities import path_glob
from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import json_option, print_json, say, section
from holdco.names import HOLDING, direction_of
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.text import counted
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
    unit, root = _direction(desk, direction) if direction else HOLDING, desk.workspace.root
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


@click.command("export")
@click.argument("direction")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--work", multiple=True, metavar="GLOB", help="Files of work/ to take along, such as style.md.")
@json_option
def export_template(direction: str, folder: Path | None, work: tuple[str, ...], as_json: bool) -> None:
    """Write a direction as a template, with no secret, memory or local path. By default, into templates/."""
    from holdco.company import exporting, settings

    try:
        globs = [*map(path_glob, work)]
    except ValueError as error:
        raise click.BadParameter(f"{error}.", param_hint="--work") from None
    desk = open_desk(takes_text=True)
    name, root, now = _direction(desk, direction), desk.workspace.root, desk.act(settings.current)
    folder = folder or root / "templates" / name
    export = exporting.gather(now, root, name, globs)
    exporting.require_clean(export, now, root, name, desk.vault.found_in)
    exporting.write(export, folder)
    if as_json:
        listed = {"files": sorted(export.files), "left_out": export.left_out, "models": export.models}
        print_json({"folder": str(folder), **listed})
        return
    say(f"Wrote {counted(len(export.files), 'file')} to {folder}. Read them before you share them.")
    section("Left out", export.left_out)
    section("It keeps its perimeter, so it needs models of these names", export.models)
    opening = f"holdco direction open NAME --template {shlex.quote(folder.name)} usd=5"
    section("With that folder in a workspace's templates/", [opening])


def _direction(desk: Desk, typed: str) -> str:
    if (name := find_unit(desk, typed).name) == HOLDING or name != direction_of(name):
        raise Refusal("not_a_direction", f"{name} is not a direction. See `holdco direction list`.")
    return name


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
