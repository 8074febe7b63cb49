"""`holdco version ...`"""

from typing import Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, section
from holdco.company import units
from holdco.company.periods import local_time
from holdco.company.versions import versions
from holdco.names import card_label, direction_of, task_label, version_label, version_number
from holdco.text import one_line
from holdco.views import before_and_after
from holdco.views.before_and_after import COMPARED, Comparison
from holdco.views.journal import timezone
from holdco.views.versions import Listed, detail, latest

id_argument = click.argument("version_id", metavar="ID")


@click.group()
def version() -> None:
    """Every change to roles, skills, models, workflows and rules: see it, compare it, roll it back."""


@version.command("list")
@click.argument("direction", required=False)
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), help="How many; 50 unless it is JSON.")
@json_option
def list_versions(direction: str | None, limit: int | None, as_json: bool) -> None:
    """The newest first. With a direction: its own, and the shared ones."""
    desk = open_desk()
    name = direction_of(desk.act(units.find, direction)) if direction else None
    found = desk.read(latest, name, limit or (-1 if as_json else 50))
    if as_json:
        print_json([*map(_as_data, found)])
        return
    rows = (
        (v.label, v.direction, each.standing, v.author, one_line(v.summary, 48), one_line(v.reason, 48))
        for each in found
        for v in [each.version]
    )
    print_table(("id", "of", "state", "by", "change", "reason"), rows, "No versions yet.")


@version.command()
@id_argument
@json_option
def show(version_id: str, as_json: bool) -> None:
    """A version: its author, reason and diff, and the figures of like tasks before and after it."""
    desk = open_desk()
    found = desk.read(detail, version_number(version_id))
    compared = desk.read(before_and_after.compare, shown := found.version)
    if as_json:
        more = {"files": found.paths, "diff": found.diff, "tasks_on_earlier": found.keeping_count}
        print_json(_as_data(found) | more | _comparison_as_data(compared))
        return
    made = local_time(shown.created_at, desk.read(timezone))
    say(f"{shown.label} of {shown.direction}, {made:%Y-%m-%d %H:%M}: {shown.summary}")
    for label, text in found.facts:
        say(f"{label:<10}{text}".replace("\n", "\n" + " " * 10))
    section("Diff", [found.diff.removesuffix("\n")])
    for group in compared.groups:
        say("", group.title)
        print_table(("figure", "before", "after"), group.rows, "")
    say(*[""] * bool(compared.cautions), *compared.cautions)


@version.command()
@id_argument
@click.option("--reason", default="", help="Why. It stays on record.")
@click.option("--dry-run", is_flag=True, help="Show what it would change and leave out, and change nothing.")
@json_option
def rollback(version_id: str, reason: str, dry_run: bool, as_json: bool) -> None:
    """Undo one version, as a new one. It restores no money and no revoked authority."""
    from holdco.company.versions import rollbacks

    desk, number = open_desk(), version_number(version_id)
    desk.learn_secrets(run_commands=bool(reason))
    planned = desk.act(rollbacks.plan, number)
    made = None if dry_run else desk.act(rollbacks.roll_back, number, reason, planned.diff)
    if as_json:
        data = {"id": made and made.label, "undoes": planned.version.label}
        print_json(data | {"diff": planned.diff, "left_out": planned.left_out})
        return
    say(f"Rolled {planned.version.label} back, as {made.label}." if made else "Nothing has been changed.")
    section("Diff", [planned.diff.removesuffix("\n")])
    section("Left out", planned.left_out)


@version.command()
@id_argument
@click.argument("text")
def reason(version_id: str, text: str) -> None:
    """Give the reason for a version, or add to it."""
    desk = open_desk(takes_text=True)
    say(f"Kept with {desk.act(versions.give_reason, version_number(version_id), text).label}.")


def _as_data(listed: Listed) -> dict[str, Any]:
    shown = listed.version
    plain = ("direction", "state", "proof", "origin", "author", "reason", "summary", "evidence")
    return {
        "id": shown.label,
        **{key: getattr(shown, key) for key in plain},
        "remarks": shown.remarks.splitlines(),
        "created_at": iso(shown.created_at),
        "applied_at": iso(shown.applied_at),
        "card": shown.card and card_label(shown.card),
        "task": shown.task and task_label(shown.task),
        "undoes": shown.undoes and version_label(shown.undoes),
        "undone_by": listed.undone_by and version_label(listed.undone_by),
    }


def _comparison_as_data(compared: Comparison) -> dict[str, Any]:
    groups = [
        group.likeness._asdict()
        | {
            side: {
                "tasks": count,
                **{name: {"value": read[name].value, "n": read[name].n} for name in COMPARED},
            }
            for side, count, read in zip(
                ("before", "after"), group.counts, (group.before, group.after), strict=True
            )
        }
        for group in compared.groups
    ]
    return {"like_tasks": groups, "cautions": compared.cautions}


COMMANDS = [version]
