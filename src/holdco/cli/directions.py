"""`holdco direction ...`"""

import sys

import click

from holdco.amounts import Dimension, dollars
from holdco.cli import opening, reviews
from holdco.cli.context import find_unit, open_desk, wait_until
from holdco.cli.output import json_option, print_json, print_table, say, usd
from holdco.company import units
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.text import counted
from holdco.views.comparison import stages
from holdco.views.portfolio import all_units, usd_returned_by_closing
from holdco.views.tasks import UNFINISHED

SETTLING_SECONDS = 10


@click.group()
def direction() -> None:
    """Open, review, expand, pause and close directions."""


@direction.command("list")
@click.option("--teams", "with_teams", is_flag=True, help="Their teams too, except retired ones.")
@json_option
def list_directions(with_teams: bool, as_json: bool) -> None:
    """Each direction's state, spending and tasks."""
    desk = open_desk()
    present = [unit for unit in desk.read(all_units)[1:] if not unit.has_retired]
    found = [unit for unit in present if with_teams or unit.parent == HOLDING]
    stage = desk.read(stages)
    if as_json:
        fields = ("name", "state", "reason", "title", "goal", "capabilities")
        print_json(
            [
                {name: getattr(unit, name) for name in fields}
                | {
                    "stage": stage.get(unit.name),
                    "usd_spent": usd(unit.usd_spent_with_teams),
                    "tasks": dict(unit.task_counts),
                }
                for unit in found
            ]
        )
        return
    rows = (
        (
            unit.name,
            f"{unit.state}: {unit.reason}" if unit.reason else unit.state,
            stage.get(unit.name),
            dollars(unit.usd_spent_with_teams),
            ", ".join(f"{count} {state}" for state, count in unit.task_counts.items()),
            unit.title,
        )
        for unit in found
    )
    hint = "No directions. Open one with `holdco direction open NAME usd=5`."
    print_table(("name", "state", "stage", "spent", "tasks", "title"), rows, hint)


@direction.command()
@click.argument("name")
def pause(name: str) -> None:
    """Begin nothing new in it. Calls in flight finish."""
    desk = open_desk()
    desk.act(units.pause, name)
    say(f"{name} is {find_unit(desk, name).state}.")


@direction.command()
@click.argument("name")
def stop(name: str) -> None:
    """Pause it, and cut what is in flight."""
    open_desk().act(units.stop, name)
    say(f"{name} is stopped.")


@direction.command()
@click.argument("name")
def resume(name: str) -> None:
    """Undo its pause or stop."""
    from holdco.company import halting

    open_desk().act(halting.resume, name)
    say(f"{name} is active.")


@direction.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--reason", default="", help="Remembered, so that its idea is not proposed again.")
def close(name: str, yes: bool, reason: str) -> None:
    """Cancel its tasks for good, and return what is left of its budget. By default its files stay."""
    from holdco.company import halting

    desk = open_desk()
    before = find_unit(desk, desk.act(units.find_open, name))
    name, unfinished = before.name, sum(before.task_counts[state] for state in UNFINISHED)
    if not yes and name != HOLDING:
        if not sys.stdin.isatty():
            raise Refusal("unconfirmed", f"Closing {name} cannot be undone. Add --yes to confirm it.")
        returned = dollars(usd_returned_by_closing(before) or 0)
        say(f"This cancels {counted(unfinished, 'task')}, returns up to {returned}, and cannot be undone.")
        if click.prompt(f"Type {name} to close it", default="", show_default=False).strip() != name:
            raise Refusal("unconfirmed", f"{name} stays open.")
    desk.learn_secrets()
    desk.act(halting.close, name, reason)
    if not wait_until(lambda: find_unit(desk, name).state == units.UnitState.CLOSED, SETTLING_SECONDS):
        say(f"{name} is closing. What is left of its budget returns when its last call has settled.")
        return
    old, new = (unit.budget[Dimension.USD].limit or 0 for unit in (before, find_unit(desk, name)))
    say(f"{name} is closed: {counted(unfinished, 'task')} cancelled, {dollars(max(0, old - new))} returned.")
    if before.parent == HOLDING:
        say(f"Its closing report: `holdco direction show {name}`.")


for command in (opening.open_new, *reviews.COMMANDS):
    direction.add_command(command)

COMMANDS = [direction]
