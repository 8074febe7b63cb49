"""`holdco assess`"""

from collections.abc import Callable
from dataclasses import asdict
from decimal import Decimal
from typing import IO, Any

import click

from holdco.amounts import LARGEST_FIGURE
from holdco.cli.numbers import NumberRange
from holdco.cli.output import json_option, print_json, print_table, say, section
from holdco.cli.table_options import name_and_bytes, table_options
from holdco.company import assessment
from holdco.company.assessment import Assessment, Defaults
from holdco.text import one_line
from holdco.views import assessment_wording as wording

Command = Callable[..., Any]


def _default_option(name: str, kind: NumberRange, meaning: str) -> Callable[[Command], Command]:
    def exactly(_context: click.Context, _option: click.Parameter, value: float) -> Decimal:
        return Decimal(str(value))

    flag, default = f"--{name.replace('_', '-')}", float(getattr(Defaults, name))
    return click.option(flag, type=kind, default=default, show_default=True, callback=exactly, help=meaning)


@click.command()
@click.argument("file", type=click.File("rb"))
@_default_option("step_reliability", NumberRange(0, 1), "The chance of one step being right.")
@_default_option("hourly_rate", NumberRange(0, LARGEST_FIGURE, min_open=True), "A person's hour.")
@_default_option("escape_rate", NumberRange(0, 1), "The share of wrong results that a check misses.")
@table_options
@json_option
def assess(
    file: IO[bytes],
    as_json: bool,
    sheet: str | None,
    encoding: str | None,
    decimal_mark: str | None,
    **defaults: Decimal,
) -> None:
    """Rank candidate jobs by the cost of checking them, and say which to give to a role.

    FILE is a table with the columns name, steps, check_minutes and reversible. It may add step_reliability,
    manual_minutes, hourly_rate, manual_cost, inference_cost, upkeep_cost, error_cost and escape_rate.
    An option stands in wherever its column is blank. No workspace is needed.
    """
    from holdco.runtime.imports.jobs import read_jobs
    from holdco.tools.tables.cells import Hints

    jobs = read_jobs(*name_and_bytes(file), Hints(sheet, encoding, decimal_mark))
    assessed = assessment.assess(jobs, Defaults(**defaults))
    ranked = list(enumerate(assessed, start=1))
    if as_json:
        print_json([_as_data(*each) for each in ranked])
        return
    print_table(wording.HEADER, (wording.cells(*each) for each in ranked), "")
    for rank, each in ranked:
        heading = f"{rank}. {one_line(each.job.name)}: {each.verdict}"
        section(heading, [each.reason, wording.parts(each.payback)])
    if assumed := wording.assumptions(assessed):
        say("", *assumed)


def _as_data(rank: int, assessed: Assessment) -> dict[str, Any]:
    job, payback = assessed.job, assessed.payback
    return {
        "rank": rank,
        "name": job.name,
        "steps": job.steps,
        "check_minutes": _number(job.check_minutes),
        "reversible": job.reversible,
        "step_reliability": _number(assessed.assumed.get("step_reliability", job.step_reliability)),
        "manual_minutes": _number(job.manual_minutes),
        "unchecked_success": _number(assessed.unchecked_success),
        "payback": _number(payback.exact),
        "payback_at_most": _number(payback.at_most),
        "payback_parts": {name: _number(part) for name, part in asdict(payback).items()},
        "verdict": assessed.verdict.value,
        "reason": assessed.reason,
        "assumed": {name: _number(value) for name, value in assessed.assumed.items()},
    }


def _number(value: Decimal | None) -> float | None:
    return None if value is None else round(float(value), 6)


COMMANDS = [assess]
