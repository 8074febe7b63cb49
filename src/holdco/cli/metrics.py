"""`holdco metrics`"""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from holdco.amounts import dollars
from holdco.cli.context import open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, usd
from holdco.company.contracts import PRIORITIES
from holdco.deadlines import read_past_moment
from holdco.names import direction_of, task_label
from holdco.refusal import Refusal, nearest
from holdco.runtime.desk import Desk
from holdco.runtime.upkeep.counting import count_a_batch
from holdco.views.metrics.counts import EVALUATION, LEADING, NO_TASK
from holdco.views.metrics.deriving import standing
from holdco.views.metrics.figures import BY_NAME, FIGURES, OWN_METRICS, Figure, Readings, show_signal
from holdco.views.metrics.report import Particulars, Report, particulars, report, role_names
from holdco.views.metrics.scope import By, Scope
from holdco.views.portfolio import all_units, status

ALL = "(all)"  # no direction or role can have this name
MOST_SIDE_BY_SIDE = 3
MOST_FORECASTS = 20


@click.command()
@click.option("--by", type=click.Choice([each.value for each in By]), help="Give each group's figures too.")
@click.option("--direction", help="Only this direction's work.")
@click.option("--role", help="Only this role's work.")
@click.option(
    "--kind", type=click.Choice([*PRIORITIES, LEADING, EVALUATION, NO_TASK]), help="Only this kind of task."
)
@click.option("--since", metavar="WHEN", help="Only tasks that ended since, such as 28d or 2030-01-31.")
@click.option("--until", metavar="WHEN", help="Only tasks that ended before.")
@click.option("--figure", "names", multiple=True, metavar="NAME", help="Only this figure. Can be repeated.")
@click.option("--definitions", is_flag=True, help="Say what each figure means.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
def metrics(
    by: str | None, names: tuple[str, ...], definitions: bool, as_csv: bool, as_json: bool, **given: Any
) -> None:
    """Autonomy, your time, speed, quality and cost, each with its sample size."""
    if as_csv and as_json:
        raise click.UsageError("Choose --csv or --json.")
    shown = [BY_NAME[_known("figure", name, [*BY_NAME])] for name in dict.fromkeys(names)] or [*FIGURES]
    if definitions:
        _define(shown, as_csv, as_json)
        return
    desk = open_desk()
    now = desk.read(standing)
    while count_a_batch(desk, now.head.seq):
        pass
    scope = _scope(desk, now.zone, **given)
    found = desk.read(report, By(by) if by else None, scope)
    more = None if names else desk.read(particulars, scope)
    if as_json:
        groups = [{"name": name, "figures": _as_data(each, shown)} for name, each in found.groups.items()]
        data = {"by": by, "total": _as_data(found.total, shown), "groups": groups}
        print_json(data | (_particulars_as_data(more) if more else {}))
    elif as_csv:
        _print_csv([(by or "group", "figure", "part", "value", "unit", "n"), *_rows(found, shown, more)])
    else:
        _print(found, by, shown)
        if more:
            _print_particulars(more)
        if desk.read(status).is_scripted:
            say("", "Replies are scripted, and spending is simulated.")


def _scope(desk: Desk, zone: str | None, **given: Any) -> Scope:
    if given["direction"] is not None:
        directions = sorted({direction_of(unit.name) for unit in desk.read(all_units)})
        _known("direction", given["direction"], directions)
    if given["role"] is not None:
        _known("role", given["role"], desk.read(role_names))
    for end in ("since", "until"):
        given[end] = None if given[end] is None else read_past_moment(given[end], desk.store.clock(), zone)
    if given["since"] and given["until"] and given["since"] >= given["until"]:
        raise Refusal("bad_moment", "--since must be earlier than --until.")
    return Scope(**given)


def _known(noun: str, typed: str, names: list[str]) -> str:
    if typed not in names:
        raise Refusal(
            f"unknown_{noun}", f"There is no {noun} {typed!r} in the metrics.{nearest(typed, names)}"
        )
    return typed


def _define(shown: list[Figure], as_csv: bool, as_json: bool) -> None:
    fields = ("name", "title", "unit", "sample", "definition")
    rows = [[str(getattr(each, name)) for name in fields] for each in shown]
    if as_json:
        print_json([dict(zip(fields, row, strict=True)) for row in rows])
    elif as_csv:
        _print_csv([fields, *rows])
    else:
        told = [
            (f"{each.title} ({each.name})", f"{each.definition} n counts {each.sample}.") for each in shown
        ]
        for title, text in told + [("Own metrics", OWN_METRICS)] * (len(shown) == len(FIGURES)):
            say(title, click.wrap_text(text, 78, "  ", "  "))


def _as_data(readings: Readings, shown: list[Figure]) -> dict[str, Any]:
    return {each.name: asdict(readings[each.name]) | {"unit": each.unit} for each in shown}


def _particulars_as_data(more: Particulars) -> dict[str, Any]:
    return {
        "dear_steps": [
            {"task": task_label(each.task), "step": each.step, "role": each.role}
            | {"work_usd": usd(each.work), "check_usd": usd(each.check)}
            for each in more.dear_steps
        ],
        "own_metrics": [
            {name: getattr(each, name) for name in ("role", "direction", "metric", "latest", "change")}
            | {"date": each.days[-1][0] if each.days else None, "n": len(each.days)}
            for each in more.own_metrics
        ],
        "forecasts": [
            {"id": each.label, "role": each.role, "direction": each.direction, "metric": each.metric}
            | {"at_most" if each.is_ceiling else "at_least": each.threshold, "ends_at": iso(each.ends_at)}
            | {"best": each.best, "outcome": each.outcome(more.now)}
            for each in more.forecasts
        ],
    }


def _rows(found: Report, shown: list[Figure], more: Particulars | None) -> Iterator[tuple[Any, ...]]:
    for group, readings in ({ALL: found.total} | found.groups).items():
        for each in shown:
            reading = readings[each.name]
            for part, value in {"": reading.value, **reading.parts}.items():
                yield group, each.name, part, value, str(each.unit), reading.n
    for own in more.own_metrics if more else ():
        part = " ".join(filter(None, (own.role, own.direction, own.metric)))
        yield ALL, "own_metric", part, own.latest, "signal", len(own.days)


def _print_csv(rows: list[Any]) -> None:
    from holdco.tools.spreadsheets import as_csv

    click.echo(as_csv(rows), nl=False)


def _print(found: Report, by: str | None, shown: list[Figure]) -> None:
    if len(found.groups) <= MOST_SIDE_BY_SIDE < len(shown) or not by:
        columns = {ALL if by else "value": found.total} | found.groups
        print_table(("figure", *columns), _side_by_side([*columns.values()], shown), "")
        return
    for each in shown:
        say(*[""] * (each is not shown[0]), f"{each.title} (n counts {each.sample})")
        parts = found.total[each.name].parts
        rows = (
            (
                group,
                each.unit.show(reading.value),
                f"{reading.n:,}",
                *tuple(each.unit.show(reading.part(name)) for name in parts),
            )
            for group, readings in (found.groups | {ALL: found.total}).items()
            for reading in [readings[each.name]]
        )
        print_table((by, "value", "n", *parts), rows, "")


def _side_by_side(columns: list[Readings], shown: list[Figure]) -> Iterator[tuple[str, ...]]:
    for each in shown:
        readings = [column[each.name] for column in columns]
        yield each.title, *(f"{each.unit.show(one.value)} (n={one.n:,})" for one in readings)
        for part in readings[0].parts:
            yield f"· {part}", *(each.unit.show(one.part(part)) for one in readings)


def _print_particulars(more: Particulars) -> None:
    steps = [
        (task_label(each.task), each.step, each.role, dollars(each.work), dollars(each.check or 0))
        for each in more.dear_steps
    ]
    own = [
        (
            each.role,
            each.direction,
            each.metric,
            show_signal(each.latest),
            show_signal(each.change, "+"),
            each.days[-1][0] if each.days else "",
            str(len(each.days)),
        )
        for each in more.own_metrics
    ]
    forecasts = [
        (
            each.label,
            each.role,
            each.direction,
            each.claim(more.zone),
            show_signal(each.best),
            each.outcome(more.now),
        )
        for each in more.forecasts[:MOST_FORECASTS]
    ]
    for title, header, rows in (
        ("The dearest checks", ("task", "step", "role", "work", "check"), steps),
        ("Own metrics", ("role", "direction", "metric", "latest", "change", "date", "n"), own),
        ("The latest forecasts", ("id", "role", "direction", "claim", "best", "outcome"), forecasts),
    ):
        if rows:
            say("", title)
            print_table(header, rows, "")


COMMANDS = [metrics]
