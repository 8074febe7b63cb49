"""`holdco personal ...`"""

from typing import TYPE_CHECKING

import click

from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say
from holdco.names import direction_of, task_label, task_number
from holdco.refusal import Refusal
from holdco.text import listed

if TYPE_CHECKING:
    from holdco.company.privacy.personal_purges import Purge

WHAT_STAYS = "The files themselves stay, and so does whatever roles wrote into files, with its git history."


@click.group()
def personal() -> None:
    """Who has read personal data, and purging what they read."""


@personal.command("list")
@click.argument("direction", required=False)
@json_option
def list_accesses(direction: str | None, as_json: bool) -> None:
    """Each reading of personal data, oldest first, with its purpose."""
    from holdco.company import units
    from holdco.views.accesses import accesses

    desk = open_desk()
    found = desk.read(accesses, direction and direction_of(desk.act(units.find, direction)))
    rows = [
        each._asdict()
        | {"at": iso(each.at), "task": task_label(each.task), "is_purged": bool(each.is_purged)}
        for each in found
    ]
    if as_json:
        print_json(rows)
        return
    print_table(
        ("entry", "when (utc)", "direction", "task", "role", "file", "text", "purpose"),
        (
            (
                *(row["seq"], str(row["at"])[:19].replace("T", " ")),
                *(row[key] for key in ("direction", "task", "role", "path")),
                *("purged" if row["is_purged"] else "stored", row["purpose"]),
            )
            for row in rows
        ),
        "No personal data has been read.",
    )


@personal.command()
@click.argument("direction")
@click.option("--task", "labels", multiple=True, help="Only what this task read. May be repeated.")
@click.option("--purposes", is_flag=True, help="Erase the recorded paths and purposes too.")
@click.option("--replace-backups", is_flag=True, help="Write a new backup over each that holds purged text.")
@click.option("--yes", is_flag=True, help="Confirms it. Without this, it only says what it would purge.")
def purge(direction: str, labels: tuple[str, ...], purposes: bool, replace_backups: bool, yes: bool) -> None:
    """Erase the text of tasks that read personal data, and of those told of them. The chain stays valid."""
    from holdco.company.privacy import personal_purges
    from holdco.runtime.upkeep import backups
    from holdco.views.search import index

    desk, only = open_desk(), [*map(task_number, labels)]
    if not yes:
        say(*_described(desk.act(personal_purges.plan, direction, only), "Would purge"))
        say(
            *["The paths and purposes of purged readings would be erased."] * purposes,
            *["Each backup that holds purged text would be replaced."] * replace_backups,
        )
        raise Refusal("unconfirmed", "A purge cannot be undone. Add --yes to confirm it.")
    done = desk.act(personal_purges.carry_out, direction, only, purposes)
    index.forget(desk.workspace.store)
    say(*_described(done, "Purged"), *["The paths and purposes of purged readings are erased."] * purposes)
    say(WHAT_STAYS)
    problems = [desk.write_office()]
    if not desk.store.empty_log():
        problems.append("The write-ahead log is in use, and may still hold the text. Run this again.")
    for file in backups.holding_purged_text(desk):
        if replace_backups:
            backups.back_up(desk, file)
        say(
            f"Replaced the backup {file}."
            if replace_backups
            else f"The backup {file} still holds purged text. Delete it, or add --replace-backups."
        )
    if done.waiting:
        problems.append("Not everything is purged. Run this again once those tasks have ended.")
    if any(problems):
        raise Refusal("incomplete", " ".join(filter(None, problems)))


def _described(found: "Purge", verb: str) -> list[str]:
    groups = {"that read personal data": found.readers, "that were told of those": found.told}
    lines = [
        f"{verb} the tasks {which}: {listed([*map(task_label, ids)])}."
        for which, ids in groups.items()
        if ids
    ]
    lines += [
        f"{task_label(reader)} has to wait: "
        + ("it is" if user == reader else f"{task_label(user)} was told of it, and is")
        + " unfinished, or has an open card or pull request."
        for reader, user in found.waiting.items()
    ]
    return lines or [f"No reading in {found.direction} is left to purge."]


COMMANDS: list[click.Command] = [personal]
