"""`holdco night-shift`"""

import click

from holdco.cli.context import open_desk
from holdco.cli.output import say
from holdco.company import working_hours
from holdco.names import HOLDING
from holdco.views.portfolio import status


@click.command("night-shift")
@click.argument("direction", default=HOLDING, metavar="[DIRECTION]")
@click.option("--off", is_flag=True, help="End it now. Tasks at work go on.")
def night_shift(direction: str, off: bool) -> None:
    """Lift the working hours of one direction, or of all, until the next working period."""
    desk = open_desk()
    if off:
        ended = desk.act(working_hours.end_night_shift, direction)
        say(*[f"{name} keeps its working hours again." for name in ended] or ["No night shift is on."])
        return
    lifted, zone = desk.act(working_hours.begin_night_shift, direction), desk.read(status).timezone
    for name, until in lifted.items():
        say(f"{name} works on until its hours begin again, {working_hours.show(until, zone)}.")


COMMANDS = [night_shift]
