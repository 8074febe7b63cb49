"""`holdco collector ...`"""

from typing import Any

import click

from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say
from holdco.company import settings
from holdco.company.periods import local_time
from holdco.company.signals import collecting
from holdco.company.signals.collecting import Errand, Reading
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.text import figure
from holdco.views.collectors import collections
from holdco.workspace.collector_schema import Collector

HALT_POLL_SECONDS = 0.2


@click.group()
def collector() -> None:
    """List and try what fetches signals."""


@collector.command("list")
@json_option
def list_collectors(as_json: bool) -> None:
    """Each collector with each direction that it serves: its last value, its next run, its problem."""
    desk = open_desk()
    holding, found = desk.act(settings.current).holding, desk.read(collections)
    declared = holding.collectors
    found = [each for each in found if each.collector in declared]
    if as_json:
        print_json(
            [
                each._asdict()
                | {"metric": declared[each.collector].metric, "collected_at": iso(each.collected_at)}
                | {"due_at": None if each.held_by else iso(each.due_at)}
                for each in found
            ]
        )
        return
    rows = [
        (
            *(each.collector, each.direction, declared[each.collector].metric),
            "" if each.value is None else f"{figure(each.value)} on {each.date}",
            each.held_by or f"{local_time(each.due_at, holding.timezone):%Y-%m-%d %H:%M}",
            each.problem,
        )
        for each in found
    ]
    unused = declared.keys() - {each.collector for each in found}
    rows += [(name, "", declared[name].metric, "", "serves no open direction", "") for name in sorted(unused)]
    print_table(
        ("collector", "direction", "metric", "last value", "next run", "problem"),
        rows,
        "No collectors. Describe one under [collectors] in holding.toml.",
    )


@collector.command("run")
@click.argument("name")
@click.option("--direction", help="Only for this one. By default, for each that it serves.")
@click.option("--dry-run", is_flag=True, help="Fetch the value and show it, but record nothing.")
@json_option
def run_collector(name: str, direction: str | None, dry_run: bool, as_json: bool) -> None:
    """Run a collector now."""
    import asyncio

    desk = open_desk(takes_text=True)
    table, errands = desk.act(collecting.errands_of, name, direction)
    results: list[dict[str, Any]] = []
    for errand in errands:
        reading = asyncio.run(_measure_unless_halted(desk, table, errand))
        outcome, problem = desk.act(collecting.rehearse if dry_run else collecting.finish, errand, reading)
        results.append(
            {"direction": errand.direction, "metric": table.metric, "value": reading.value}
            | {"date": reading.day, "outcome": outcome, "problem": problem}
        )
    if as_json:
        print_json(results)
    else:
        say(*(_sentence(dry_run, **each) for each in results))
    outcomes = {each["outcome"] for each in results}
    if "failed" in outcomes or outcomes == {"skipped"}:
        raise Refusal("collector_failed", f"{name} {'failed' if 'failed' in outcomes else 'did not run'}.")


async def _measure_unless_halted(desk: Desk, table: Collector, errand: Errand) -> Reading:
    import asyncio

    from holdco.runtime.measuring import measure

    measuring = asyncio.ensure_future(measure(table, errand.direction, desk.workspace.root, desk.vault))
    while not (why := desk.act(collecting.hindrance, errand)):
        if (await asyncio.wait([measuring], timeout=HALT_POLL_SECONDS))[0]:
            return measuring.result()
    measuring.cancel()
    return Reading(problem=why)


def _sentence(
    dry_run: bool,
    direction: str,
    metric: str,
    value: float | None,
    date: str | None,
    outcome: str,
    problem: str | None,
) -> str:
    if problem or value is None:
        return f"{direction}: {outcome}. {problem or ''}".strip()
    fate = "would be recorded" if dry_run and outcome == "recorded" else outcome
    return f"{direction}: {metric} is {figure(value)}{f' on {date}' if date else ''} ({fate})."


COMMANDS = [collector]
