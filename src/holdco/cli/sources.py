"""`holdco source ...`"""

from typing import Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, section, utc_minute
from holdco.company import tasks, units
from holdco.company.source_records import Source
from holdco.names import direction_of, task_label, task_number
from holdco.views.sources import source_with_text, sources


@click.group()
def source() -> None:
    """The web pages that roles have fetched."""


@source.command("list")
@click.option("--direction", help="Only this direction's, or `holding`.")
@click.option("--task", metavar="ID", help="Only those that this task fetched.")
@click.option("--limit", type=click.IntRange(1, 10**9), help="Only the newest N.", metavar="N")
@json_option
def list_sources(direction: str | None, task: str | None, limit: int | None, as_json: bool) -> None:
    """Every source, newest first."""
    desk = open_desk()
    direction = direction_of(desk.act(units.find, direction)) if direction else None
    found = desk.read(
        sources, direction, desk.act(tasks.get, task_number(task)).id if task else None, limit or -1
    )
    if as_json:
        print_json([_as_data(each) for each in found])
        return
    rows = (
        (
            each.label,
            each.direction,
            task_label(each.task),
            utc_minute(each.fetched_at),
            each.hash[:12],
            each.final_url,
        )
        for each in found
    )
    print_table(
        ("id", "direction", "task", "fetched", "sha-256", "address"), rows, "No page has been fetched."
    )


@source.command()
@click.argument("source_id", metavar="ID")
@json_option
def show(source_id: str, as_json: bool) -> None:
    """One source, with the text that roles were given."""
    found, text = open_desk().read(source_with_text, source_id)
    if as_json:
        print_json(_as_data(found) | {"text": text})
        return
    say(
        f"{found.label}  {found.final_url}",
        *([f"Redirected from {found.url}"] if found.url != found.final_url else []),
        f"Fetched {utc_minute(found.fetched_at)} for {task_label(found.task)} in {found.direction}",
        f"SHA-256 {found.hash}",
    )
    section("Text", [text])


def _as_data(found: Source) -> dict[str, Any]:
    return {
        "id": found.label,
        "direction": found.direction,
        "task": task_label(found.task),
        "url": found.url,
        "final_url": found.final_url,
        "fetched_at": iso(found.fetched_at),
        "sha256": found.hash,
    }


COMMANDS = [source]
