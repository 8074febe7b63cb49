"""`holdco service`"""

import shlex
import sys
from typing import TYPE_CHECKING

import click

from holdco.cli.context import open_desk
from holdco.cli.output import say, section
from holdco.refusal import Refusal
from holdco.workspace.write_back import replace_file

if TYPE_CHECKING:
    from holdco.company.settings import Settings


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


COMMANDS = [service]
