"""`holdco archive` and `holdco purge`"""

import click

from holdco.cli.context import open_desk
from holdco.cli.output import say
from holdco.refusal import Refusal


@click.command()
@click.argument("direction")
def archive(direction: str) -> None:
    """Move a closed direction's files, with their history, into one file under archive/."""
    from holdco.runtime.upkeep import retaining

    desk = open_desk()
    say(f"Its files are now in {retaining.archive(desk.store, desk.workspace, direction)}.")


@click.command()
@click.argument("direction")
@click.option("--yes", is_flag=True, help="Confirms it.")
def purge(direction: str, yes: bool) -> None:
    """Erase a closed direction's files and text for good. Its figures, its reports and the chain stay."""
    from holdco.company.portfolio import retention
    from holdco.runtime.upkeep import retaining

    desk = open_desk()
    name = desk.act(retention.find_ready, direction).direction
    if not yes:
        raise Refusal("unconfirmed", f"Purging {name} cannot be undone. Add --yes to confirm it.")
    retaining.purge(desk.store, desk.workspace, name)
    desk.write_office()
    say(f"The files and the text of {name} are gone. Earlier backups still hold them.")


COMMANDS = [archive, purge]
