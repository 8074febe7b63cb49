"""`holdco experiment ...`"""

from typing import Any

import click

from holdco.cli.budgets import read_usd
from holdco.cli.context import find_unit, open_desk
from holdco.cli.numbers import Number
from holdco.cli.output import iso, json_option, print_json, print_table, say, usd
from holdco.company.portfolio import evidence
from holdco.company.portfolio.evidence import Experiment
from holdco.text import figure
from holdco.views.comparison import experiments
from holdco.views.portfolio import status


@click.group()
def experiment() -> None:
    """Fix, list and withdraw experiments."""


@experiment.command()
@click.argument("direction")
@click.option("--metric", required=True, help="The signal that decides it.")
@click.option("--at-least", required=True, type=Number(), help="Any one value in its window meets this.")
@click.option("--by", required=True, metavar="DATE", help="A date, which ends in the holding's zone, or 14d.")
@click.option("--expand", "reward", metavar="usd=AMOUNT", help="The most that success may add.")
@click.option("--source", help="A collector, or where you will get its signals. With none, a card asks.")
@click.option("--from-publication", is_flag=True, help="Its window opens at the first publication.")
@click.option("--method", default="", help="How to put it before its audience. This becomes a task.")
@click.option("--route", default="planned", help="Of that task.")
@click.option("--hypothesis", help="Replaces the direction's.")
@json_option
def add(direction: str, reward: str | None, hypothesis: str | None, as_json: bool, **given: Any) -> None:
    """Fix an outside criterion in advance. It cannot be edited, and it withdraws one that is running."""
    from holdco.company.portfolio import verdicts
    from holdco.company.portfolio.experiments import Terms

    terms, desk = (
        Terms(reward=None if reward is None else read_usd(reward), **given),
        open_desk(takes_text=True),
    )
    replaced = desk.act(evidence.running, find_unit(desk, direction).name)
    fixed = desk.act(verdicts.add_experiment, direction, terms, hypothesis)
    if as_json:
        print_json(as_data(fixed))
        return
    say(f"{fixed.label} is fixed for {fixed.direction}: {fixed.criterion(desk.read(status).timezone)}.")
    if replaced:
        say(f"{replaced.label} stays on record as withdrawn.")
    if not fixed.source:
        say(f"No collector gives its signals: `holdco signal add {fixed.direction} {fixed.metric} VALUE`.")


@experiment.command("list")
@click.option("--direction", help="Only this direction's.")
@json_option
def list_experiments(direction: str | None, as_json: bool) -> None:
    """Every experiment, with its outcome."""
    desk = open_desk()
    found = desk.read(experiments, find_unit(desk, direction).name if direction else None)
    if as_json:
        print_json([*map(as_data, found)])
        return
    zone = desk.read(status).timezone
    rows = (
        (
            each.label,
            each.direction,
            each.state + ", and expanded" * (each.paid is not None),
            "no data" if each.best is None else figure(each.best),
            each.criterion(zone),
        )
        for each in found
    )
    hint = "No experiments. Fix one with `holdco experiment add DIRECTION --metric M --at-least X --by DATE`."
    print_table(("id", "direction", "state", "best", "criterion"), rows, hint)


@experiment.command()
@click.argument("direction")
def begin(direction: str) -> None:
    """Open a window that waits for a first publication, where you have published by other means."""
    from holdco.company.portfolio.experiments import begin_window

    say(f"{open_desk().act(begin_window, direction).label} has begun.")


@experiment.command()
@click.argument("direction")
@click.option("--reason", default="", help="Kept on record.")
def withdraw(direction: str, reason: str) -> None:
    """End the running experiment with no outcome. It stays on record."""
    from holdco.company.portfolio import verdicts

    desk = open_desk(takes_text=True)
    say(f"{desk.act(verdicts.withdraw_experiment, direction, reason).label} is withdrawn.")


def as_data(found: Experiment) -> dict[str, Any]:
    plain = ("direction", "metric", "at_least", "state", "best", "source", "author")
    return {
        "id": found.label,
        **{name: getattr(found, name) for name in plain},
        **{name: iso(getattr(found, name)) for name in ("fixed_at", "began_at", "ends_at")},
        "expand_usd": usd(found.reward),
        "expanded_usd": usd(found.paid),
    }


COMMANDS = [experiment]
