"""The workspace that a command works on."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import click

from holdco.names import HOLDING, direction_of
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.text import printable
from holdco.views.portfolio import Unit, all_units, warnings
from holdco.workspace.layout import Workspace

POLL_SECONDS = 0.05


def named_folder() -> Path | None:
    folder: Path | None = click.get_current_context().find_root().obj
    return folder


def find_workspace() -> Workspace:
    folder = named_folder()
    return Workspace.at(folder) if folder else Workspace.nearest(Path.cwd())


def open_desk(workspace: Workspace | None = None, *, warn: bool = True, takes_text: bool = False) -> Desk:
    """`takes_text` is for a command that stores what was typed, in which secrets must be masked."""
    context = click.get_current_context()
    desk = context.with_resource(Desk(workspace or find_workspace()))
    if warn:
        context.call_on_close(lambda: print_warnings(desk))  # the command itself may put an edit in force
    if takes_text:
        desk.learn_secrets()
    return desk


def print_warnings(desk: Desk) -> None:
    for warning in desk.read(warnings):
        click.echo(printable(f"Warning: this edit is not in force. {warning}"), err=True)


def show_cockpit(make_desk: Callable[[], Desk], may_stay: bool = False) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refusal(
            "no_terminal",
            "The cockpit needs a terminal. Without one, use `holdco run`, or `holdco demo --headless`.",
        )
    from holdco.cockpit.launch import open_cockpit

    open_cockpit(make_desk, may_stay)


def find_unit(desk: Desk, typed: str) -> Unit:
    from holdco.company import units

    name = desk.act(units.find, typed)
    return next(unit for unit in desk.read(all_units) if unit.name == name)


def find_direction(desk: Desk, typed: str) -> str:
    if (name := find_unit(desk, typed).name) == HOLDING or name != direction_of(name):
        raise Refusal("not_a_direction", f"{name} is not a direction. See `holdco direction list`.")
    return name


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True
