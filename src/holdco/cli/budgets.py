"""`holdco budget ...`"""

from typing import Any

import click

from holdco.amounts import Dimension
from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import iso, json_option, print_json, print_table
from holdco.names import lineage
from holdco.views.portfolio import Unit, all_units

FIGURES = ("limit", "spent", "reserved", "delegated", "remaining")
PERIODS = ("day", "week", "month", "never")


@click.group()
def budget() -> None:
    """Show and set budgets."""


@budget.command()
@json_option
def show(as_json: bool) -> None:
    """Each unit's dollars, and any other dimension that it limits. Only --json lists retired teams."""
    units = open_desk().read(all_units)
    if as_json:
        print_json([_as_data(unit) for unit in units])
    else:
        _print([unit for unit in units if not unit.has_retired])


@budget.command("set")
@click.argument("name")
@click.argument("limits", nargs=-1, required=True, metavar="DIMENSION=AMOUNT...")
def set_limits(name: str, limits: tuple[str, ...]) -> None:
    """Set limits, such as usd=5 tokens=2000000 per=month.

    The dimensions are usd, tokens, calls, hours, agents and tasks. `none` draws on the parent's budget.
    """
    from holdco.company.budgets import grants

    wanted, per = read_limits(limits)
    desk = open_desk()
    name = find_unit(desk, name).name
    desk.act(grants.set_budget, name, wanted, per)
    _print([unit for unit in desk.read(all_units) if unit.name in lineage(name)])


def read_limits(limits: tuple[str, ...]) -> tuple[dict[Dimension, int | None], str | None]:
    """The limits that were typed, and the period if one was."""
    wanted: dict[Dimension, int | None] = {}
    per = None
    for limit in limits:
        key, equals, value = (part.strip() for part in limit.lower().partition("="))
        if not equals:
            raise click.UsageError(f"Write {limit!r} as DIMENSION=AMOUNT, such as usd=5.")
        if key != "per":
            dimension = Dimension.named(key)
            if dimension in wanted:
                raise click.UsageError(f"{dimension} is given twice.")
            wanted[dimension] = None if value == "none" else dimension.parse(value)
        elif (per := value) not in PERIODS:
            raise click.UsageError(f"per is one of {', '.join(PERIODS)}.")
    return wanted, per


def read_usd(typed: str) -> int:
    """`usd=5`, or the figure alone."""
    name, _, amount = typed.rpartition("=")
    if name and Dimension.named(name) is not Dimension.USD:
        raise click.UsageError(f"Only dollars go here, such as usd=5. `holdco budget set` takes {name}.")
    return Dimension.USD.parse(amount)


def _print(units: list[Unit]) -> None:
    rows = (
        (
            unit.name if dimension is Dimension.USD else "",
            *(
                "-" if (amount := getattr(balance, name)) is None else dimension.show(amount)
                for name in FIGURES
            ),
            f"each {unit.per}" if unit.per and balance.limit is not None else "",
        )
        for unit in units
        for dimension, balance in unit.budget.items()
        if dimension is Dimension.USD or balance.limit is not None
    )
    print_table(("unit", *FIGURES, "renews" if any(unit.per for unit in units) else ""), rows, "")


def _as_data(unit: Unit) -> dict[str, Any]:
    return {"name": unit.name, "parent": unit.parent, "per": unit.per, "renews_at": iso(unit.renews_at)} | {
        dimension.value: {
            name: None if (amount := getattr(balance, name)) is None else dimension.figure(amount)
            for name in FIGURES
        }
        for dimension, balance in unit.budget.items()
    }


COMMANDS = [budget]
