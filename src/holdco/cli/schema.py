"""`holdco schema`"""

import json
import os
from pathlib import Path

import click

from holdco.cli.context import find_workspace
from holdco.cli.output import say, section
from holdco.cli.workspaces import folder_argument
from holdco.refusal import Refusal
from holdco.workspace.write_back import replace_file


@click.command()
@folder_argument
@click.option("--attach", is_flag=True, help="Also write .taplo.toml, which attaches them to their files.")
def schema(folder: Path | None, attach: bool) -> None:
    """Write JSON Schemas of the settings files, for editors. By default, into the workspace's schemas/."""
    from holdco.workspace.editor_schemas import FILES, TAPLO_FILE, file_name, schema_for, taplo_rules

    folder = folder or find_workspace().root / "schemas"
    if attach:
        root = find_workspace().root
        rules, file = taplo_rules(os.path.relpath(folder.resolve(), root)), root / TAPLO_FILE
        if file.exists() and rules not in file.read_text("utf-8", "replace"):
            raise Refusal(
                "exists", f"{file} already exists, and nothing was written. Add this to it:\n\n{rules}"
            )
        if not file.exists():
            replace_file(file, rules)
    folder.mkdir(parents=True, exist_ok=True)
    for kind in FILES:
        replace_file(folder / file_name(kind), json.dumps(schema_for(kind), indent=2) + "\n")
    say(f"Wrote {', '.join(map(file_name, FILES))} to {folder}.")
    if attach:
        say(f"{TAPLO_FILE} attaches them in editors that use Taplo, such as VS Code with Even Better TOML.")
    else:
        section(
            "To attach them",
            [
                "For every file, in editors that use Taplo: holdco schema --attach",
                f"For one file, a comment at its top: #:schema {folder.resolve() / file_name('holding')}",
            ],
        )


COMMANDS = [schema]
