"""The commands under `holdco direction` that follow and decide a direction's life."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from holdco.amounts import Dimension, dollars
from holdco.cli import portfolio
from holdco.cli.budgets import read_usd
from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import iso, json_option, print_json, say, section, usd
from holdco.company.periods import local_time
from holdco.names import task_label, task_number
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.views.comparison import comparison
from holdco.views.portfolio import status

if TYPE_CHECKING:
    from holdco.company.portfolio.reports import Report

name_argument = click.argument("name")
amount_argument = click.argument("amount", metavar="usd=AMOUNT")
reason_option = click.option("--reason", default="", help="Kept on its timeline.")


@click.command()
@name_argument
@json_option
def show(name: str, as_json: bool) -> None:
    """Its stage, its research, its report as of now or of its closing, and its timeline."""
    from holdco.company import settings
    from holdco.company.portfolio import inquiries, reports
    from holdco.views.stories import last_report, timeline

    desk = open_desk()
    name = find_unit(desk, name).name
    if not (found := desk.read(comparison, name)):
        raise Refusal("not_a_direction", f"{name} is not a direction. `holdco portfolio` shows them all.")
    life, file = found[0].life, desk.act(settings.current).direction(name)
    report = desk.read(last_report, name) if life.closed_at else desk.act(reports.gather, life)
    assert report
    findings, entries = desk.act(inquiries.findings, name), desk.read(timeline, name)
    if as_json:
        told = [{"at": iso(each.at), "actor": each.actor, "sentence": each.sentence} for each in entries]
        more = {"hypothesis": file.hypothesis, "stop_when": file.stop_when, "report": _as_data(report)}
        print_json(
            portfolio.as_data(found[0]) | more | {"research": [*map(asdict, findings)], "timeline": told}
        )
        return
    zone = desk.read(status).timezone
    say(f"{name}  {found[0].title}", f"Stage: {life.stage}. Opened by {life.opened_by}.")
    section("Hypothesis", [file.hypothesis])
    section("Why it was closed" if life.closed_at else "Why it is in review", [life.why])
    if not life.closed_at:
        deadline = [f"by {life.deadline}"] * bool(life.deadline)
        section("It is reviewed", [*deadline, *(f"when {each}" for each in file.stop_when)])
    section("Research", map(str, findings))
    section("Figures", report.measured)
    section("Left open" if life.closed_at else "Its roles' view", report.opinions)
    section("Outside actions that still stand", report.standing_actions)
    section(
        "Timeline",
        (f"{local_time(each.at, zone):%Y-%m-%d %H:%M}  {each.actor}: {each.sentence}" for each in entries),
    )


@click.command()
@name_argument
@click.argument("outcome", type=click.Choice(["no_grounds", "more_data", "grounds"]))
@reason_option
@click.option("--topic", "topics", multiple=True, help="For more_data: demand, competitors or economics.")
@click.option("--yes", is_flag=True, help="Confirms no_grounds, which closes it for good.")
def gate(name: str, outcome: str, reason: str, topics: tuple[str, ...], yes: bool) -> None:
    """Decide on its research: close it, research again within what is left, or let its work begin."""
    from holdco.company.portfolio import verdicts

    desk = open_desk(takes_text=True)
    if outcome == "no_grounds":
        if not yes:
            raise Refusal(
                "unconfirmed", f"That closes {name}, and cannot be undone. Add --yes to confirm it."
            )
        desk.act(verdicts.find_no_grounds, name, reason)
        say(f"{name} is closed.")
    elif outcome == "more_data":
        desk.act(verdicts.find_too_little_data, name, reason, dict.fromkeys(topics, reason))
        say(f"{name} researches again.")
    else:
        desk.act(verdicts.find_grounds, name, reason)
        say(f"{name} has passed the gate. Fix its experiment with `holdco experiment add {name}`.")


@click.command()
@name_argument
@click.option("--reason", default="the founder has asked for it", help="Told to whoever decides.")
def review(name: str, reason: str) -> None:
    """Call its review now. It reports, and the holding's lead, or else you, decides."""
    from holdco.company.portfolio import watch

    life = open_desk(takes_text=True).act(watch.call_review, name, reason)
    say(f"The stage of {life.direction} is `{life.stage}`. See `holdco direction show {life.direction}`.")


@click.command("continue")
@name_argument
@reason_option
def go_on(name: str, reason: str) -> None:
    """End its review with no new money, and lift a stop criterion's pause."""
    from holdco.company.portfolio import verdicts

    open_desk(takes_text=True).act(verdicts.go_on, name, reason)
    say(f"{name} goes on.")


@click.command()
@name_argument
@amount_argument
@reason_option
def expand(name: str, amount: str, reason: str) -> None:
    """Add to its budget. It needs an experiment that was met in time, and each pays for one expansion."""
    from holdco.company.portfolio import verdicts

    added, desk = read_usd(amount), open_desk(takes_text=True)
    desk.act(verdicts.expand, name, added, reason)
    say(f"Added {dollars(added)}. {_budget(desk, name)}")


@click.command()
@click.argument("source")
@click.argument("target")
@amount_argument
def move(source: str, target: str, amount: str) -> None:
    """Move unspent money from one direction to another. Like `budget set`, it is your override."""
    from holdco.company.portfolio import funding

    moved, desk = read_usd(amount), open_desk()
    desk.act(funding.move, source, target, moved, "")
    say(f"Moved {dollars(moved)}. {_budget(desk, source)} {_budget(desk, target)}")


@click.command()
@click.argument("brief")
@click.option("--for", "name", metavar="DIRECTION", help="Design a new version of this one's organisation.")
def design(brief: str, name: str | None) -> None:
    """Have the organiser design roles and workflows. Prints the task for `open --design` or `propose`."""
    from holdco.company.portfolio import designs

    say(task_label(open_desk(takes_text=True).act(designs.commission, brief, name)))


@click.command()
@name_argument
@click.argument("task")
@reason_option
def propose(name: str, task: str, reason: str) -> None:
    """Propose a finished design as a version: its cases run, if any, and a card shows its diff."""
    from holdco.company.portfolio import versions

    say(open_desk(takes_text=True).act(versions.propose, name, task_number(task), reason))


def _budget(desk: Desk, typed: str) -> str:
    unit = find_unit(desk, typed)
    found = desk.read(comparison, unit.name)
    left = found[0].figures.usd_remaining if found else unit.budget[Dimension.USD].remaining
    return "" if left is None else f"{unit.name} has {dollars(left)} left."


def _as_data(report: "Report") -> dict[str, Any]:
    return asdict(report) | {
        "at": iso(report.at),
        "figures": portfolio.figures_as_data(report.figures),
        "usd_returned": usd(report.usd_returned),
    }


COMMANDS = [show, gate, review, go_on, expand, move, design, propose]
