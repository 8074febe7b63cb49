"""`holdco decision ...` and `holdco note`"""

import re
from typing import Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, section
from holdco.company import precedents
from holdco.company.precedents import Decision
from holdco.names import card_label, decision_label, decision_number, task_label, task_number
from holdco.refusal import Refusal
from holdco.views.decisions import decisions


@click.group()
def decision() -> None:
    """What has been decided, and reaches later runs."""


@decision.command("list")
@click.option("--all", "with_revoked", is_flag=True, help="Revoked ones too.")
@json_option
def list_decisions(with_revoked: bool, as_json: bool) -> None:
    """The decisions that stand."""
    found = open_desk().read(decisions, with_revoked)
    if as_json:
        print_json([*map(_as_data, found)])
        return
    rows = (
        (each.label, each.unit, each.decided_by, "(revoked) " * bool(each.revoked_at) + each.statement)
        for each in found
    )
    print_table(
        ("id", "affects", "by", "decision"),
        rows,
        "No decisions yet. Your answers to questions are kept here.",
    )


@decision.command()
@click.argument("decision_id", metavar="ID")
@json_option
def show(decision_id: str, as_json: bool) -> None:
    """A decision, its grounds, and what it affects."""
    number = decision_number(decision_id)
    if not (found := next((each for each in open_desk().read(decisions, True) if each.id == number), None)):
        raise Refusal("unknown_decision", f"There is no decision {decision_label(number)}.")
    if as_json:
        print_json(_as_data(found))
        return
    source = f", on {card_label(found.card)}" if found.card else ""
    say(f"{found.label}, by {found.decided_by} at {iso(found.decided_at)}{source}")
    section("Decision", [found.statement])
    section("Grounds", [found.grounds])
    section("Affects", [found.unit, *found.documents])
    section("Revoked", [iso(found.revoked_at) or ""])


@decision.command()
@click.argument("unit", metavar="DIRECTION")
@click.argument("text")
@click.option("--grounds", default="", help="Why.")
@click.option(
    "--outdates", multiple=True, metavar="PATH", help="A document in work/. A task is filed to update it."
)
def add(unit: str, text: str, grounds: str, outdates: tuple[str, ...]) -> None:
    """Decide something unasked, for a direction, a team or `holding`. Prints its id."""
    from holdco.company import follow_ups

    desk = open_desk(takes_text=True)
    say(desk.act(follow_ups.decide, unit, text, grounds, outdates).label)


@decision.command()
@click.argument("decision_id", metavar="ID")
def revoke(decision_id: str) -> None:
    """Stop telling roles of it. Its question can then be asked again."""
    open_desk().act(precedents.revoke, decision_number(decision_id))
    say(f"{decision_label(decision_number(decision_id))} is revoked.")


@click.command()
@click.argument("target", metavar="TASK|DIRECTION")
@click.argument("text")
def note(target: str, text: str) -> None:
    """Tell a task something at its next turn. A direction's note stands, as a decision, until revoked."""
    from holdco.company import follow_ups

    desk = open_desk(takes_text=True)
    if re.fullmatch(r"[Tt]-\d+", target.strip()):
        desk.act(follow_ups.send_note, task_number(target), text)
        say(f"{task_label(task_number(target))} will read it at its next turn.")
    else:
        kept = desk.act(follow_ups.decide, target, text, "A note from the founder")
        say(f"Kept as {kept.label}. The next runs in {kept.unit} will read it.")


def _as_data(found: Decision) -> dict[str, Any]:
    return {
        "id": found.label,
        "unit": found.unit,
        "statement": found.statement,
        "grounds": found.grounds,
        "decided_by": found.decided_by,
        "card": card_label(found.card) if found.card else None,
        "documents": found.documents,
        "decided_at": iso(found.decided_at),
        "revoked_at": iso(found.revoked_at),
    }


COMMANDS = [decision, note]
