"""`holdco completion`, and the names that a shell is offered. Offering them changes nothing."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem, get_completion_class

from holdco.names import card_label, task_label
from holdco.refusal import Refusal
from holdco.text import one_line
from holdco.workspace.layout import Workspace

VARIABLE = "_HOLDCO_COMPLETE"
MOST_OFFERED = 200

Names = Callable[[Path | None, str], dict[str, str]]  # from -w and what is typed, each name with its title

# A shell expands what it is offered, and a folder can have any name.
_HARMLESS = re.compile(r"\w[\w+/-]*")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, cards, tasks, directions and templates.

    \b
    bash, in ~/.bashrc:           eval "$(holdco completion bash)"
    zsh, in ~/.zshrc:             eval "$(holdco completion zsh)"
    fish, in its config.fish:     holdco completion fish | source
    """
    kind = get_completion_class(shell)
    assert kind
    click.echo(kind(context.find_root().command, {}, "holdco", VARIABLE).source())


def offer_names(command: click.Command, path: tuple[str, ...]) -> None:
    """Parameters are known by their names, so that a new command completes with no further work."""
    for parameter in command.params:
        if sources := _sources(path, parameter.name or ""):
            parameter.shell_complete = partial(_complete, sources)  # type: ignore[method-assign]
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            offer_names(inner, (*path, name))


def _sources(path: tuple[str, ...], parameter: str) -> tuple[Names, ...]:
    match (*path, parameter):
        case ("direction", "open", "name"):
            return ()
        case (*_, "card_id"):
            return (_cards,)
        case (*_, "task" | "task_id" | "after" | "design") | ("task", _, "label"):
            return (_tasks,)
        case (*_, "direction" | "unit") | ("direction" | "budget", _, "name" | "source" | "target"):
            return (_units,)
        case ("note", "target"):
            return (_units, _tasks)
        case ("why", "subject"):
            return (_tasks, _cards)
        case (*_, "template"):
            return (_templates,)
    return ()


def _complete(sources: tuple[Names, ...], context: click.Context, typed: str) -> list[CompletionItem]:
    named = context.find_root().params.get("workspace")
    found: dict[str, str] = {}
    for source in sources:
        with suppress(Refusal, OSError, RuntimeError, UnicodeError, sqlite3.Error):
            found |= source(named and Path(named).expanduser(), typed)
    return [
        CompletionItem(name, help=one_line(title, 60) or None)
        for name, title in found.items()
        if name.lower().startswith(typed.lower()) and _HARMLESS.fullmatch(name)
    ]


def _workspace(named: Path | None) -> Workspace:
    return Workspace.at(named) if named else Workspace.nearest(Path.cwd())


def _rows(named: Path | None, query: str, *values: object) -> list[Any]:
    if not (store := _workspace(named).store).exists():
        return []
    with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True, timeout=0.2)) as connection:
        return connection.execute(query, values).fetchall()


def _cards(named: Path | None, typed: str) -> dict[str, str]:
    rows = _rows(named, "SELECT id, title FROM cards WHERE state = 'open' ORDER BY id")
    return {card_label(number): title for number, title in rows}


def _tasks(named: Path | None, typed: str) -> dict[str, str]:
    query = "SELECT id, title FROM tasks WHERE printf('T-%04d', id) LIKE ? ORDER BY id DESC LIMIT ?"
    if not "T-".startswith(typed[:2].upper()):
        return {}
    return {task_label(number): title for number, title in _rows(named, query, f"{typed}%", MOST_OFFERED)}


def _units(named: Path | None, typed: str) -> dict[str, str]:
    files = sorted(_workspace(named).root.glob("directions/*/direction.toml"))
    stored = _rows(named, "SELECT name, title FROM units ORDER BY name")
    return {file.parent.name: "" for file in files} | dict(stored)


def _templates(named: Path | None, typed: str) -> dict[str, str]:
    from holdco.workspace.direction_templates import every_template

    workspace = Workspace(Path.cwd())  # `init` takes a template before there is a workspace
    with suppress(Refusal):
        workspace = _workspace(named)
    return dict.fromkeys(every_template(workspace), "")


COMMANDS = [completion]
