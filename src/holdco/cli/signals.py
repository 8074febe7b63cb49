"""`holdco signal ...`"""

from itertools import groupby
from typing import IO, TYPE_CHECKING, Any

import click

from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say
from holdco.cli.table_options import date_order_option, decimal_option, name_and_bytes, table_options
from holdco.company.portfolio.evidence import Experiment
from holdco.company.signals import signals
from holdco.names import FOUNDER
from holdco.runtime.desk import Desk
from holdco.text import counted, figure
from holdco.views.comparison import experiments
from holdco.views.signals import signals as read_signals

if TYPE_CHECKING:
    from holdco.company.signals.signal_imports import Imported

LEFT_OUT = {
    "known": "already recorded",
    "superseded": "recorded before and corrected since (`holdco signal add` puts one back)",
    "closed": "for a closed direction",
    "blank": "blank",
}


@click.group()
def signal() -> None:
    """Add, import, list and remove measurements from outside."""


@signal.command(context_settings={"ignore_unknown_options": True})  # so that -5 is a value
@click.argument("direction")
@click.argument("metric")
@click.argument("value")
@click.option("--date", "day", metavar="DATE", help="The day that it measures. By default, today.")
@click.option("--source", default=FOUNDER, help="Where the figure comes from.")
@decimal_option
@date_order_option
def add(direction: str, metric: str, value: str, day: str | None, source: str, **choices: Any) -> None:
    """Record a measurement, such as `site weekly_readers 420`."""
    from holdco.runtime.imports.measurements import Choices, read_one

    number, day = read_one(value, day, Choices(**choices))
    desk = open_desk(takes_text=True)
    before = desk.read(experiments)
    added = desk.act(signals.get, desk.act(signals.add, direction, metric, number, day, source))
    say(f"{added.direction}: {added.metric} is {figure(added.value)} on {added.date}.")
    _follow(desk, before)


@signal.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--direction", help="For rows that name none.")
@click.option("--metric", help="For rows that name none, or the one column to take.")
@click.option(
    "--column", "columns", multiple=True, metavar="HEADING[=METRIC]", help="A column of values. Repeatable."
)
@click.option("--date-column", metavar="HEADING", help="The column of dates, if it has another name.")
@click.option("--date", metavar="DATE", help="For rows that have none.")
@date_order_option
@table_options
@click.option("--source", help="Where the figures come from. By default, the file's name.")
@click.option("--dry-run", is_flag=True, help="Say what would be added, and add nothing.")
@json_option
def import_file(file: IO[bytes], source: str | None, dry_run: bool, as_json: bool, **choices: Any) -> None:
    """Record the measurements in a CSV, TSV, XLSX, Markdown or JSON table: all of them, or none.

    Its columns are direction, metric, value and date; or date, and one for each metric.
    """
    from holdco.company.signals import signal_imports
    from holdco.runtime.imports.measurements import Choices, read_file

    name, raw = name_and_bytes(file)
    given, blanks = read_file(name, raw, Choices(**choices))
    desk = open_desk(takes_text=True)
    imported = desk.act(signal_imports.import_signals, given, source or name, dry_run)
    _look(desk)
    imported.left_out["blank"] = blanks
    if as_json:
        added = [each._asdict() for each in imported.added]
        left_out = {why: imported.left_out[why] for why in LEFT_OUT}
        print_json(
            {"dry_run": dry_run, "added": added, "corrected": imported.corrected, "left_out": left_out}
        )
    else:
        _print_summary(imported, dry_run)


@signal.command()
@click.argument("number", metavar="ID", type=click.IntRange(1, 2**62))
def remove(number: int) -> None:
    """Take back a wrong value. An experiment that only it had met is met no longer, unless it has paid."""
    from holdco.company.portfolio import retractions

    desk = open_desk()
    before = desk.read(experiments)
    removed = desk.act(retractions.remove_signal, number)
    say(f"{removed.direction}: removed {figure(removed.value)} from {removed.metric} on {removed.date}.")
    _follow(desk, before)


def _look(desk: Desk) -> None:
    """So that a review or a stop shows at once, with or without a runtime."""
    from holdco.company.dispatch import follow_signals

    desk.act(follow_signals)


def _follow(desk: Desk, before: list[Experiment]) -> None:
    _look(desk)
    states = {each.id: each.state for each in before}
    changed = (each for each in desk.read(experiments) if states.get(each.id, each.state) != each.state)
    say(*(f"{each.label} is {each.state}: {each.result}." for each in changed))


def _print_summary(imported: "Imported", dry_run: bool) -> None:
    rows = []
    by_series = sorted(imported.added, key=lambda each: (each.direction, each.metric))
    for series, members in groupby(by_series, lambda each: (each.direction, each.metric)):
        own = list(members)
        rows.append((*series, f"{len(own):,}", own[0].date, own[-1].date, figure(own[-1].value)))
    if rows:
        print_table(("direction", "metric", "values", "from", "to", "last value"), rows, "")
    count = counted(len(imported.added), "signal")
    count += f" ({counted(imported.corrected, 'correction')})" if imported.corrected else ""
    say(
        f"{count} would be added. Nothing was changed." if dry_run else f"Added {count}.",
        *(
            f"Left out: {imported.left_out[why]:,} {words}."
            for why, words in LEFT_OUT.items()
            if imported.left_out[why]
        ),
    )


@signal.command("list")
@click.option("--direction", help="Only this direction's.")
@click.option("--metric", help="Only this metric's.")
@json_option
def list_signals(direction: str | None, metric: str | None, as_json: bool) -> None:
    """Every measurement, oldest first."""
    desk = open_desk()
    found = desk.read(read_signals, find_unit(desk, direction).name if direction else None, metric)
    if as_json:
        print_json(
            [
                each._asdict() | {"added_at": iso(each.added_at), "measured_at": iso(each.measured_at)}
                for each in found
            ]
        )
        return
    print_table(
        ("id", "date", "direction", "metric", "value", "source"),
        (
            (each.id, each.date, each.direction, each.metric, figure(each.value), each.source)
            for each in found
        ),
        "No signals. Add one with `holdco signal add DIRECTION METRIC VALUE`.",
    )


COMMANDS = [signal]
