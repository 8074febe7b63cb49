"""`holdco weekly ...`"""

from typing import Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say
from holdco.company.weekly.groups import Group
from holdco.names import card_label, decision_label, review_label, review_number, task_label, version_label
from holdco.views.weekly import weekly_review

NONE_YET = "No weekly review yet. One comes on the Monday after a rejection, or with `holdco weekly prepare`."


@click.group()
def weekly() -> None:
    """The week's rejections and escalations, with changes of rule to decide."""


@weekly.command()
@click.option("--by-code", is_flag=True, help="Code marks the groups at once, and no model is called.")
def prepare(by_code: bool) -> None:
    """Review now whatever has happened since the last review."""
    from holdco.company.weekly import reviews

    prepared = open_desk().act(reviews.prepare, by_code)
    say(prepared.sentence)
    if prepared.review:
        waits = "That needs the cockpit or `holdco run`. `holdco weekly prepare --by-code` does without."
        say("See `holdco weekly show`." if prepared.is_marked else waits)


@weekly.command()
@click.argument("review_id", metavar="[ID]", required=False)
@json_option
def show(review_id: str | None, as_json: bool) -> None:
    """A review's groups, and what became of each. The latest, when no ID is given."""
    found = open_desk().read(weekly_review, review_number(review_id) if review_id else None)
    if not found:
        print_json(None) if as_json else say(NONE_YET)
        return
    data = [_as_data(group, state) for group, state in found.groups]
    label, since, until = review_label(found.id), iso(found.since_at), iso(found.prepared_at)
    if as_json:
        print_json(
            {"id": label, "since": since, "prepared_at": until, "unread": found.unread, "groups": data}
        )
        return
    say(f"{label}, from {since:.16} to {until:.16} UTC", "")
    rows = (
        (
            *(each["card"], group.direction, group.summary, len(group.tasks), group.mark, group.marker),
            " ".join(filter(None, (state, each["decision"], each["version"]))),
        )
        for (group, state), each in zip(found.groups, data, strict=True)
    )
    print_table(("card", "direction", "group", "tasks", "mark", "by", "state"), rows, "")
    if found.unread:
        say("", f"{found.unread:,} older rejections and escalations were not read.")
    if waiting := [each["card"] for each in data if each["state"] == "open"]:
        card = waiting[0]
        say("", f"`holdco card show {card}` has the evidence and the diffs.")
        say(f"`holdco card approve {card} --option MARK` changes the mark.")


def _as_data(group: Group, state: str) -> dict[str, Any]:
    return {
        "direction": group.direction,
        "role": group.role,
        "stage": group.stage,
        "rejections": len(group.entries) - group.escalations,
        "escalations": group.escalations,
        "tasks": [*map(task_label, group.tasks)],
        "entries": group.entries,
        "mark": group.mark,
        "marked_by": group.marker,
        "state": state,
        "card": group.card and card_label(group.card),
        "decision": group.decision and decision_label(group.decision),
        "version": group.version and version_label(group.version),
    }


COMMANDS = [weekly]
