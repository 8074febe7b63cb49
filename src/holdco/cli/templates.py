"""`holdco template ...`"""

import shlex
from pathlib import Path

import click

from holdco.capabilities import path_glob
from holdco.cli.context import find_direction, find_workspace, open_desk
from holdco.cli.output import json_option, print_json, print_table, say, section
from holdco.refusal import Refusal
from holdco.text import counted


@click.group()
def template() -> None:
    """List the templates that a direction can be opened from, and make your own."""


@template.command("list")
@json_option
def list_templates(as_json: bool) -> None:
    """The shipped templates, and the workspace's own in templates/."""
    from holdco.workspace.direction_templates import every_template

    rows = []
    for each in every_template(find_workspace()).values():
        try:
            description = each.description
        except Refusal as refusal:
            description = refusal.sentence
        rows.append((each.name, "built in" if each.is_shipped else each.label, description))
    header = ("name", "source", "description")
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(header, rows, "")


@template.command("export")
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
    name, root, now = find_direction(desk, direction), desk.workspace.root, desk.act(settings.current)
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


COMMANDS = [template]
