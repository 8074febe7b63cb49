"""`holdco portfolio`"""

from typing import Any

import click

from holdco.amounts import dollars
from holdco.cli import experiments
from holdco.cli.context import open_desk
from holdco.cli.output import json_option, print_json, print_table, usd
from holdco.company.portfolio.figures import Figures
from holdco.text import one_line
from holdco.views.comparison import Compared, comparison


@click.command()
@json_option
def portfolio(as_json: bool) -> None:
    """The directions side by side: stage, spending, runway, signal against target, and the latest advice."""
    found = open_desk().read(comparison)
    if as_json:
        print_json([*map(as_data, found)])
        return
    header = ("direction", "stage", "spent", "runway", "signal", "experiment", "per task", "latest")
    print_table(header, map(_row, found), "No directions. Open one with `holdco direction open NAME usd=5`.")


def as_data(each: Compared) -> dict[str, Any]:
    life = each.life
    return {
        **{"name": life.direction, "title": each.title, "state": each.state, "stage": life.stage},
        **{"opened_by": life.opened_by, "deadline": life.deadline, "recommendation": life.advice or None},
        **figures_as_data(each.figures),
        "experiment": experiments.as_data(each.experiment_line.experiment) if each.experiment_line else None,
    }


def figures_as_data(figures: Figures) -> dict[str, Any]:
    money = ("usd_limit", "usd_spent", "usd_remaining", "usd_per_accepted_task")
    counts = ("runway_days", "accepted_tasks", "accepted_first_time", "abandoned_tasks")
    return {name: usd(getattr(figures, name)) for name in money} | {
        name: getattr(figures, name) for name in counts
    }


def _row(each: Compared) -> tuple[str, ...]:
    own, experiment_line, is_closed = each.figures, each.experiment_line, each.life.stage == "closed"
    return (
        each.life.direction,
        each.life.stage + (f", {each.state}" if each.state in ("paused", "stopped") else ""),
        dollars(own.usd_spent)
        + ("" if own.usd_limit is None or is_closed else f" of {dollars(own.usd_limit)}"),
        "-" if own.runway_days is None or is_closed else f"{own.runway_days:,.0f}d",
        f"{experiment_line.experiment.metric}: {experiment_line.progress}" if experiment_line else "-",
        experiment_line.time_left if experiment_line else "-",
        "-" if own.usd_per_accepted_task is None else dollars(own.usd_per_accepted_task),
        one_line(each.life.advice, 60),
    )


COMMANDS = [portfolio]
