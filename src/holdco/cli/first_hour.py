"""`holdco doctor`, `holdco schema` and `holdco service`"""

import json
import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from holdco.cli.context import find_workspace, open_desk
from holdco.cli.output import json_option, print_json, say, section
from holdco.cli.workspaces import folder_argument
from holdco.refusal import Refusal
from holdco.runtime.checkups.findings import Finding, Health
from holdco.text import counted
from holdco.workspace.write_back import replace_file

if TYPE_CHECKING:
    from holdco.company.settings import Settings


@click.command()
@click.option("--no-call", is_flag=True, help="Call no model, and so spend nothing.")
@json_option
def doctor(no_call: bool, as_json: bool) -> None:
    """Check git, the sandbox, keys, prices, models and servers, and say how to mend each.

    Each model in use gets one tiny call, paid from the budget. Exits 1 if any check fails.
    """
    found = []
    for each in _findings(may_call=not no_call):
        found.append(each)
        if not as_json:
            heading = f"{each.health:<8} {each.check:<14} "
            lines = [*each.finding.splitlines(), *([f"-> {each.remedy}"] if each.remedy else [])]
            say(heading + ("\n" + " " * len(heading)).join(lines))
    failed = [each.check for each in found if each.health is Health.FAILED]
    if as_json:
        checks = [
            {"check": each.check, "status": each.health, "finding": each.finding, "remedy": each.remedy}
            for each in found
        ]
        print_json({"ok": not failed, "checks": checks})
    if failed:
        raise Refusal(
            "unwell", f"{counted(len(failed), 'check')} failed: {', '.join(dict.fromkeys(failed))}."
        )
    if not as_json:
        say("", "No check failed.")


def _findings(may_call: bool) -> Iterator[Finding]:
    from holdco.runtime.checkups.doctor import MEND_FILES, diagnose

    try:
        desk = open_desk(warn=False)
    except Refusal as refusal:
        if refusal.code != "invalid_settings":
            raise
        yield Finding.failure("workspace", refusal.sentence, MEND_FILES)
        return
    for each in diagnose(desk, may_call):
        yield replace(each, finding=desk.vault(each.finding), remedy=desk.vault(each.remedy))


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


@click.command()
@click.option("--for", "kind", type=click.Choice(["systemd", "launchd"]), help="By default, this system's.")
@click.option("--print", "only_print", is_flag=True, help="Print the file, and write nothing.")
@click.option("--replace", "may_replace", is_flag=True, help="Write over one that differs.")
def service(kind: str | None, only_print: bool, may_replace: bool) -> None:
    """Write a systemd user unit or a launchd agent for `holdco run`, and say how to enable it."""
    from holdco.company import settings
    from holdco.runtime import service_files

    desk = open_desk()
    is_launchd = kind == "launchd" if kind else sys.platform == "darwin"
    made = (service_files.launchd if is_launchd else service_files.systemd)(desk.workspace)
    if only_print:
        click.echo(made.content, nl=False)
        return
    if made.place.exists() and made.place.read_bytes() != made.content and not may_replace:
        raise Refusal("exists", f"{made.place} already exists, and differs. Use --replace to write over it.")
    made.place.parent.mkdir(parents=True, exist_ok=True)
    replace_file(made.place, made.content.decode())
    say(f"Wrote {made.place}. It holds no key, and is not enabled.")
    keys, needed = service_files.keys_file(desk.workspace), _variables(desk.act(settings.current))
    if needed:
        keys.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        keys.touch(mode=0o600)
        where = f"A service does not see your shell's variables. Put these in {shlex.quote(str(keys))}"
        section(where, (f"{variable}='...'" for variable in needed))
    section("Enable it", made.enable)
    section("Later", [made.watch, made.disable])


def _variables(now: "Settings") -> list[str]:
    keys = (name for each in now.holding.models.values() for name in (each.api_key_env, each.proxy_env))
    return sorted(set(filter(None, (*keys, *(secret.env for _, secret in now.secrets())))))


COMMANDS = [doctor, schema, service]
