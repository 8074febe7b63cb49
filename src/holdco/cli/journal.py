"""`holdco log`"""

from typing import Any

import click

from holdco.amounts import dollars
from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, say, usd
from holdco.company.periods import local_time
from holdco.names import card_label, task_label, task_number
from holdco.refusal import Refusal
from holdco.store import journal
from holdco.text import one_line
from holdco.views.journal import Entry, entries
from holdco.views.portfolio import status
from holdco.views.tasks import task_detail


@click.group(invoke_without_command=True)
@click.option(
    "-n", "--last", type=click.IntRange(1, 10**12), help="How many. By default 50, or all with --json."
)
@click.option("--task", metavar="ID", help="Only this task's, from its start.")
@click.option("--all", "with_routine", is_flag=True, help="Reservations and other bookkeeping too.")
@json_option
@click.pass_context
def log(
    context: click.Context, last: int | None, task: str | None, with_routine: bool, as_json: bool
) -> None:
    """The journal: who did what, under whose grant, at what cost."""
    if context.invoked_subcommand:
        return
    desk = open_desk()
    only = desk.read(task_detail, task_number(task)).line.task.id if task else None
    found = desk.read(
        entries,
        last or (-1 if as_json or task else 50),
        task=only,
        with_routine=with_routine or as_json,
    )
    if as_json:
        print_json([_as_data(entry) for entry in found])
        return
    zone = desk.read(status).timezone
    unit_width = max((len(entry.unit) for entry in found), default=0)
    actor_width = max((len(entry.actor) for entry in found), default=0)
    lines = (
        f"{entry.seq:>6} {local_time(entry.at, zone):%m-%d %H:%M:%S} {entry.unit:{unit_width}} "
        f"{entry.actor:{actor_width}} {one_line(entry.sentence, 300)}"
        + (f"  {dollars(entry.cost)}" if entry.cost else "")
        for entry in found
    )
    say(*lines if found else ["No entries."])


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


def _as_data(entry: Entry) -> dict[str, Any]:
    return {
        "seq": entry.seq,
        "at": iso(entry.at),
        "event": entry.event,
        "sentence": entry.sentence,
        "actor": entry.actor,
        "grant": entry.unit,
        "goal": entry.goal,
        "task": task_label(entry.task) if entry.task else None,
        "run": entry.run,
        "card": card_label(entry.card) if entry.card else None,
        "model": entry.model,
        "inputs": entry.inputs,
        "usd": usd(entry.cost),
        "checker": entry.checker,
        "figures": entry.figures,
        "text": entry.text,
        "hash": entry.hash,
    }


COMMANDS = [log]
