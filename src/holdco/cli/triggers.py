"""`holdco trigger ...`"""

from typing import Any

import click

from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import iso, json_option, print_json, print_table
from holdco.company.triggers.triggers import Cause
from holdco.company.working_hours import show
from holdco.names import direction_of, task_label
from holdco.views.portfolio import status
from holdco.views.triggers import TriggerLine, trigger_lines


@click.group()
def trigger() -> None:
    """List what adds tasks by itself. Triggers are declared in a direction's file."""


@trigger.command("list")
@click.option("--direction", help="Only this direction's.")
@json_option
def list_triggers(direction: str | None, as_json: bool) -> None:
    """Each trigger, with its last firing and its next."""
    desk = open_desk()
    lines = desk.read(trigger_lines, direction_of(find_unit(desk, direction).name) if direction else None)
    if as_json:
        print_json([_as_data(line) for line in lines])
        return
    zone, now = desk.read(status).timezone, desk.store.clock()
    print_table(
        ("direction", "name", "when", "last", "next"),
        (_as_row(line, zone, now) for line in lines),
        "No triggers. Declare one as [triggers.NAME] in a direction.toml.",
    )


def _as_row(line: TriggerLine, holding_zone: str | None, now: int) -> tuple[str, ...]:
    row = line.trigger
    zone = row.terms or None if row.cause == Cause.SCHEDULE else holding_zone
    last = f"{show(row.fired_at, zone)}, {task_label(row.last_task or 0)}" if row.fired_at else "never"
    if line.next_at is None:
        upcoming = "when it happens"
    else:
        upcoming = show(line.next_at, zone) if line.next_at > now else "as soon as a runtime runs"
    return row.units[0], row.name, line.condition, last, line.held_by or upcoming


def _as_data(line: TriggerLine) -> dict[str, Any]:
    row = line.trigger
    return {
        "direction": row.direction,
        "unit": row.units[0],
        "name": row.name,
        "cause": row.cause,
        "when": line.condition,
        "last_fired_at": iso(row.fired_at),
        "last_task": task_label(row.last_task) if row.last_task else None,
        "next_at": iso(line.next_at),
        "held_by": line.held_by,
    }


COMMANDS = [trigger]
