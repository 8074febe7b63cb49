"""`holdco signal ...`"""

import click

from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say
from holdco.company import signals
from holdco.names import FOUNDER
from holdco.text import figure
from holdco.views.signals import signals as read_signals


@click.group()
def signal() -> None:
    """Add and list measurements from outside."""


@signal.command(context_settings={"ignore_unknown_options": True})  # so that -5 is a value
@click.argument("direction")
@click.argument("metric")
@click.argument("value", type=float)
@click.option("--date", "day", metavar="YYYY-MM-DD", help="The day that it measures. By default, today.")
@click.option("--source", default=FOUNDER, help="Where the figure comes from.")
def add(direction: str, metric: str, value: float, day: str | None, source: str) -> None:
    """Record a measurement, such as `site weekly_readers 420`."""
    desk = open_desk()
    desk.learn_secrets()
    added = desk.act(signals.get, desk.act(signals.add, direction, metric, value, day, source))
    say(f"{added.direction}: {added.metric} is {figure(added.value)} on {added.date}.")


@signal.command("list")
@click.option("--direction", help="Only this direction's.")
@click.option("--metric", help="Only this metric's.")
@json_option
def list_signals(direction: str | None, metric: str | None, as_json: bool) -> None:
    """Every measurement, oldest first."""
    desk = open_desk()
    found = desk.read(read_signals, find_unit(desk, direction).name if direction else None, metric)
    if as_json:
        print_json(
            [
                each._asdict() | {"added_at": iso(each.added_at), "measured_at": iso(each.measured_at)}
                for each in found
            ]
        )
        return
    print_table(
        ("date", "direction", "metric", "value", "source"),
        ((each.date, each.direction, each.metric, figure(each.value), each.source) for each in found),
        "No signals. Add one with `holdco signal add DIRECTION METRIC VALUE`.",
    )


COMMANDS = [signal]
