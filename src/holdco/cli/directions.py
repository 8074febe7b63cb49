"""`holdco direction ...`"""

import sys

import click

from holdco.amounts import Dimension, dollars
from holdco.cli.budgets import read_limits
from holdco.cli.context import find_unit, open_desk, wait_until
from holdco.cli.output import json_option, print_json, print_table, say, section, usd
from holdco.company import units
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.text import counted
from holdco.views.portfolio import all_units, status, usd_returned_by_closing
from holdco.views.tasks import UNFINISHED

SETTLING_SECONDS = 10


@click.group()
def direction() -> None:
    """List, open, pause, stop, resume and close directions and their teams."""


@direction.command("list")
@click.option("--teams", "with_teams", is_flag=True, help="Their teams too, except retired ones.")
@json_option
def list_directions(with_teams: bool, as_json: bool) -> None:
    """Each direction's state, spending and tasks."""
    present = [unit for unit in open_desk().read(all_units)[1:] if not unit.has_retired]
    found = [unit for unit in present if with_teams or unit.parent == HOLDING]
    if as_json:
        fields = ("name", "state", "reason", "title", "goal", "capabilities")
        print_json(
            [
                {name: getattr(unit, name) for name in fields}
                | {"usd_spent": usd(unit.usd_spent_with_teams), "tasks": dict(unit.task_counts)}
                for unit in found
            ]
        )
        return
    rows = (
        (
            unit.name,
            f"{unit.state}: {unit.reason}" if unit.reason else unit.state,
            dollars(unit.usd_spent_with_teams),
            ", ".join(f"{count} {state}" for state, count in unit.task_counts.items()),
            unit.title,
        )
        for unit in found
    )
    hint = "No directions. Open one with `holdco direction open NAME usd=5`."
    print_table(("name", "state", "spent", "tasks", "title"), rows, hint)


@direction.command("open")
@click.argument("name")
@click.argument("limits", nargs=-1, required=True, metavar="DIMENSION=AMOUNT...")
@click.option("--template", help="One from `holdco template list`. By default, a plain direction.")
@click.option("--goal", help="What it is for. A lead steers by it.")
@click.option("--title", help="Shown beside its name.")
@json_option
def open_new(name: str, limits: tuple[str, ...], as_json: bool, **described: str | None) -> None:
    """Create a direction, with a budget such as usd=5 out of the holding's. If refused, it leaves nothing."""
    from holdco.company import settings
    from holdco.company.opening import Opening, open_direction
    from holdco.runtime.checkup import secret_notes

    wanted, per = read_limits(limits)
    if Dimension.USD not in wanted:
        raise click.UsageError("Give it a dollar budget, such as usd=5. usd=none draws on the holding's.")
    desk = open_desk()
    desk.learn_secrets()
    opened = desk.act(open_direction, desk.workspace, Opening(name, wanted, per, **described))
    now = desk.act(settings.current)
    lacks = [f"{each}: the mandate in holding.toml allows less." for each in opened.narrowed]
    lacks += [
        f"{action}: holding.toml has no such action. Once it has, add it to the capabilities of the "
        f"mandate and of {' and '.join(paths)}."
        for action, paths in opened.left_out.items()
    ]
    lacks += secret_notes(desk, now, name)
    steps = _what_happens_next(desk, name, now.lead_of(name), bool(now.direction(name).first_tasks))
    if as_json:
        not_given = [*opened.narrowed, *opened.left_out]
        print_json({"name": name, "not_given": not_given, "notes": lacks, "next": steps})
        return
    limit = wanted[Dimension.USD]
    funds = "the holding's budget" if limit is None else dollars(limit)
    say(f"Opened {name} with {funds}, in directions/{name}/.")
    section("Goal", [now.goal(name)])
    section("It does not get", lacks)
    section("Next", steps)


def _what_happens_next(desk: Desk, name: str, lead: str | None, has_tasks: bool) -> list[str]:
    steps = [f"Put the files that it should work from in directions/{name}/work/."]
    if lead:
        steps += [
            f"Its lead, the role {lead}, drafts a roadmap, and files tasks once you have approved it.",
            f"See `holdco card list` and `holdco roadmap {name}`.",
        ]
    elif has_tasks:
        steps.append("Its first tasks are queued: see `holdco task list`.")
    else:
        steps.append(f'It does the tasks that you give it: `holdco task add {name} "TITLE"`.')
    holding = desk.read(status)
    if holding.state != units.UnitState.ACTIVE:
        steps.append(f"The holding is {holding.state}, so nothing moves until `holdco resume`.")
    if not holding.runtime_pid:
        steps.append("No runtime is running. Start one with `holdco` or `holdco run`.")
    return steps


@direction.command()
@click.argument("name")
def pause(name: str) -> None:
    """Begin nothing new in it. Calls in flight finish."""
    desk = open_desk()
    desk.act(units.pause, name)
    say(f"{name} is {find_unit(desk, name).state}.")


@direction.command()
@click.argument("name")
def stop(name: str) -> None:
    """Pause it, and cut what is in flight."""
    open_desk().act(units.stop, name)
    say(f"{name} is stopped.")


@direction.command()
@click.argument("name")
def resume(name: str) -> None:
    """Undo its pause or stop."""
    from holdco.company import halting

    open_desk().act(halting.resume, name)
    say(f"{name} is active.")


@direction.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
def close(name: str, yes: bool) -> None:
    """Cancel its tasks for good, and return what is left of its budget. Its files stay."""
    from holdco.company import halting

    desk = open_desk()
    before = find_unit(desk, desk.act(units.find_open, name))
    name, unfinished = before.name, sum(before.task_counts[state] for state in UNFINISHED)
    if not yes and name != HOLDING:
        if not sys.stdin.isatty():
            raise Refusal("unconfirmed", f"Closing {name} cannot be undone. Add --yes to confirm it.")
        returned = dollars(usd_returned_by_closing(before) or 0)
        say(f"This cancels {counted(unfinished, 'task')}, returns up to {returned}, and cannot be undone.")
        if click.prompt(f"Type {name} to close it", default="", show_default=False).strip() != name:
            raise Refusal("unconfirmed", f"{name} stays open.")
    desk.act(halting.close, name)
    if not wait_until(lambda: find_unit(desk, name).state == units.UnitState.CLOSED, SETTLING_SECONDS):
        say(f"{name} is closing. What is left of its budget returns when its last call has settled.")
        return
    old, new = (unit.budget[Dimension.USD].limit or 0 for unit in (before, find_unit(desk, name)))
    say(f"{name} is closed: {counted(unfinished, 'task')} cancelled, {dollars(max(0, old - new))} returned.")


COMMANDS = [direction]
