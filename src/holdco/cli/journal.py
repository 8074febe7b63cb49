"""`holdco log`"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from holdco.amounts import dollars
from holdco.cli.context import open_desk
from holdco.cli.output import json_option, print_json, say
from holdco.company.periods import local_time
from holdco.refusal import Refusal
from holdco.store import journal
from holdco.text import one_line
from holdco.views.journal import Entry, timezone
from holdco.views.search import export
from holdco.views.search.query import parse
from holdco.views.tasks import task_detail

_FIELD_OPTIONS = (
    ("--direction", "NAME", "Only this direction's or team's, with the teams below it."),
    ("--actor --role", "NAME", "Only what this role, the founder or the runtime did."),
    ("--event", "NAME", "Only this event, or those that fit a pattern such as 'card_*'."),
    ("--task", "ID", "Only this task's, from its start."),
    ("--card", "ID", "Only this card's."),
    ("--run", "NUMBER", "Only this run's."),
    ("--model", "NAME", "Only those that name this model."),
    ("--since", "WHEN", "From 12h or 3d ago, a date, or a date and time."),
    ("--until", "WHEN", "Up to then. A date counts to its end."),
    ("--cost", "USD", "At least 0.50; or '>0', '<0.01', '=0.02', 0.10..0.50."),
)
_LONG_INDEXING = 50_000  # entries


def _field_options(command: Callable[..., None]) -> Callable[..., None]:
    for names, metavar, meaning in reversed(_FIELD_OPTIONS):
        command = click.option(*names.split(), metavar=metavar, multiple=True, help=meaning)(command)
    return command


@click.group(invoke_without_command=True)
@click.option(
    "-s",
    "--search",
    metavar="QUERY",
    multiple=True,
    help='Words, "phrases" and fields such as role:verifier.',
)
@_field_options
@click.option("-n", "--last", type=click.IntRange(1, 10**12), help="How many. By default 50, or all as JSON.")
@click.option("--all", "with_routine", is_flag=True, help="Reservations and other bookkeeping too.")
@json_option
@click.option("--jsonl", "as_lines", is_flag=True, help="Print JSON Lines: one entry on each line.")
@click.pass_context
def log(
    context: click.Context,
    /,
    search: tuple[str, ...],
    last: int | None,
    with_routine: bool,
    as_json: bool,
    as_lines: bool,
    **fields: Any,
) -> None:
    """The journal: who did what, under whose grant, at what cost. Search it, or export it."""
    if context.invoked_subcommand:
        return
    if as_json and as_lines:
        raise click.UsageError("Give either --json or --jsonl.")
    desk = open_desk()
    store, zone, is_data = desk.workspace.store, desk.read(timezone), as_json or as_lines
    named = [(name, value) for name, values in fields.items() for value in values]
    query = parse(" ".join(search), desk.store.clock(), zone, named)
    for task in query.of("task"):
        desk.read(task_detail, int(task))  # refuses one that does not exist
    limit = last or (None if is_data or query.of("task") else 50)
    pages = export.pages(store, query, limit, with_routine or is_data, _warn_of_indexing)
    if as_lines:
        for found in pages:
            click.echo("\n".join(export.as_json(store, found)))
    elif as_json:
        _print_array(store, pages)
    elif not (count := sum(_print_sentences(found, zone) for found in pages)):
        say("No entry matches." if search or named else "No entries.")
    elif count == limit and not last and (search or named):
        click.echo(f"These are the last {count} matches. -n gives more.", err=True)


def _warn_of_indexing(entries: int) -> None:
    if entries >= _LONG_INDEXING:
        click.echo(f"Indexing {entries:,} entries first. Later searches will not wait for this.", err=True)


def _print_array(store: Path, pages: Iterable[list[Entry]]) -> None:
    opening = "["
    for found in pages:
        click.echo(opening + ", ".join(export.as_json(store, found)), nl=False)
        opening = ", "
    click.echo("[]" if opening == "[" else "]")


def _print_sentences(found: list[Entry], zone: str | None) -> int:
    unit_width = max(len(entry.unit) for entry in found)
    actor_width = max(len(entry.actor) for entry in found)
    say(
        *(
            f"{entry.seq:>6} {local_time(entry.at, zone):%m-%d %H:%M:%S} {entry.unit:{unit_width}} "
            f"{entry.actor:{actor_width}} {one_line(entry.sentence, 300)}"
            + (f"  {dollars(entry.cost)}" if entry.cost else "")
            for entry in found
        )
    )
    return len(found)


@log.command()
@click.option("--against", metavar="HEAD", help="A head printed earlier, which the journal must still hold.")
@json_option
def verify(against: str | None, as_json: bool) -> None:
    """Check the hash chain, and print its head. Keep that elsewhere, and a cut-off tail will show."""
    earlier = journal.Head.parse(against) if against else None
    found = journal.verify(open_desk().store.connection, earlier)
    if isinstance(found, journal.Break):
        if as_json:
            print_json({"ok": False, "entry": found.seq, "problem": found.sentence})
        raise Refusal("broken_chain", found.sentence)
    if as_json:
        print_json({"ok": True, "entries": found.seq, "head": str(found)})
    else:
        say(f"All {found.seq:,} entries are whole.", f"Head: {found}")


COMMANDS = [log]
