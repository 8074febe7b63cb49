"""`holdco digest`"""

from typing import Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import attention_as_data, iso, json_option, print_json, say, section, usd
from holdco.company import attention
from holdco.deadlines import read_past_moment
from holdco.names import card_label, task_label
from holdco.views import digest_wording
from holdco.views.digest import Digest, Happenings, last_visit, since_moment
from holdco.views.digest import digest as read_digest
from holdco.views.portfolio import status


@click.command()
@click.option("--since", metavar="WHEN", help="Such as 12h, 3d or 2030-01-31. By default, your last visit.")
@click.option("--seen", is_flag=True, help="Count this as a visit, so that the next digest begins here.")
@json_option
def digest(since: str | None, seen: bool, as_json: bool) -> None:
    """What has shipped, been decided without you, got stuck and been spent since your last visit."""
    desk = open_desk()
    start = desk.read(last_visit)
    if since is not None:
        moment = read_past_moment(since, desk.store.clock(), desk.read(status).timezone)
        start = desk.read(since_moment, moment)
    found = desk.read(read_digest, start)
    if as_json:
        print_json(_as_data(found))
    else:
        say(digest_wording.title(found), *digest_wording.summary(found))
        for heading, lines in digest_wording.sections(found):
            section(heading, (" ".join(filter(None, line)) for line in lines))
    if seen:
        desk.act(attention.note_visit, found.head_seq)


def _as_data(found: Digest) -> dict[str, Any]:
    now = found.status
    cards = [{"id": card.label, "unit": card.unit, "title": card.title} for card in found.cards]
    blocked = [
        {"id": line.task.label, "unit": line.task.unit, "title": line.task.title, "why": line.waiting_on}
        for line in found.blocked
    ]
    return {
        "since": iso(found.since.at),
        "needs_you": {"count": now.open_cards, "waiting": now.card_places["waiting"], "items": cards},
        "stuck": {"count": found.blocked_count, "items": blocked},
        "halted": [halt._asdict() for halt in found.halts],
        "shipped": _happenings(found.shipped),
        "decided_by_default": _happenings(found.by_default),
        "decided_by_leads": _happenings(found.by_lead),
        "autonomous_actions": _happenings(found.autonomous),
        "usd": usd(sum(found.usd_by_direction.values())),
        "usd_by_direction": {name: usd(amount) for name, amount in found.usd_by_direction.items()},
        "scripted": now.is_scripted,
        "founder_time": attention_as_data(now.attention),
        "connection_problems": now.connection_problems,
    }


def _happenings(happenings: Happenings) -> dict[str, Any]:
    items = [
        each._asdict()
        | {
            "at": iso(each.at),
            "task": each.task and task_label(each.task),
            "card": each.card and card_label(each.card),
        }
        for each in happenings.latest
    ]
    return {"count": happenings.total, "items": items}


COMMANDS = [digest]
