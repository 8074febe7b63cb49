"""`holdco memory ...`"""

from typing import Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, section
from holdco.company import memory as rules
from holdco.company import units
from holdco.company.memory import Memory
from holdco.names import memory_number, task_label
from holdco.text import one_line
from holdco.views.memory import matching, memories, memory_detail

memory_argument = click.argument("memory_id", metavar="ID")
unit_option = click.option("--unit", help="Only this direction or team and what is inside it, or `holding`.")
role_option = click.option("--role", help="Only this role's own memory.")
COUNT = click.IntRange(1, 10**9)


@click.group()
def memory() -> None:
    """What roles remember between tasks."""


@memory.command("list")
@unit_option
@role_option
@click.option("--limit", type=COUNT, help="Only the newest N.", metavar="N")
@json_option
def list_memories(unit: str | None, role: str | None, limit: int | None, as_json: bool) -> None:
    """Every entry, newest first."""
    desk = open_desk()
    found = desk.read(memories, desk.act(units.find, unit) if unit else None, role, limit or -1)
    _print(found, as_json, "Nothing is remembered.")


@memory.command()
@click.argument("words", nargs=-1, required=True)
@unit_option
@role_option
@click.option("--limit", type=COUNT, default=20, show_default=True, help="Only the best N.", metavar="N")
@json_option
def search(words: tuple[str, ...], unit: str | None, role: str | None, limit: int, as_json: bool) -> None:
    """Entries with any form of these words, best first."""
    desk = open_desk()
    found = desk.read(matching, " ".join(words), desk.act(units.find, unit) if unit else None, role, limit)
    _print(found, as_json, "Nothing matches.")


@memory.command()
@memory_argument
@json_option
def show(memory_id: str, as_json: bool) -> None:
    """One entry, and where it came from."""
    entry = open_desk().read(memory_detail, memory_number(memory_id))
    if as_json:
        print_json(_as_data(entry))
        return
    say(f"{entry.label}  {entry.scope}, version {entry.version}", entry.provenance)
    section("Text", [entry.text])


@memory.command()
@click.argument("unit")
@click.argument("text")
@click.option("--role", help="Only this role of the direction recalls it.")
@json_option
def add(unit: str, text: str, role: str | None, as_json: bool) -> None:
    """Tell a direction, a team or `holding` something. Prints the id."""
    desk = open_desk(takes_text=True)
    entry = desk.act(rules.add, unit, role, text)
    if as_json:
        print_json(_as_data(entry))
    else:
        say(entry.label)


@memory.command()
@memory_argument
@click.argument("text")
@json_option
def correct(memory_id: str, text: str, as_json: bool) -> None:
    """Replace an entry's text."""
    desk = open_desk(takes_text=True)
    entry = desk.act(rules.correct, memory_number(memory_id), text)
    if as_json:
        print_json(_as_data(entry))
    else:
        say(f"{entry.label} is at version {entry.version}.")


@memory.command()
@memory_argument
@json_option
def delete(memory_id: str, as_json: bool) -> None:
    """No later run recalls it. The journal keeps what it said."""
    number = memory_number(memory_id)
    open_desk().act(rules.delete, number)
    if as_json:
        print_json({"id": rules.memory_label(number), "deleted": True})
    else:
        say(f"{rules.memory_label(number)} is deleted.")


def _print(entries: list[Memory], as_json: bool, if_empty: str) -> None:
    if as_json:
        print_json([_as_data(entry) for entry in entries])
        return
    rows = ((entry.label, entry.scope, entry.author, one_line(entry.text, 100)) for entry in entries)
    print_table(("id", "scope", "author", "text"), rows, if_empty)


def _as_data(entry: Memory) -> dict[str, Any]:
    return {
        "id": entry.label,
        "version": entry.version,
        "unit": entry.unit,
        "role": entry.role or None,
        "text": entry.text,
        "author": entry.author,
        "task": task_label(entry.task) if entry.task else None,
        "accepted_by": entry.checker,
        "created_at": iso(entry.created_at),
        "corrected_at": iso(entry.corrected_at),
        "provenance": entry.provenance,
    }


COMMANDS = [memory]
