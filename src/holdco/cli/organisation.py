"""`holdco role ...` and `holdco route ...`"""

from typing import TYPE_CHECKING, Any

import click

from holdco.cli.context import find_unit, open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, section, utc_minute
from holdco.cli.role_import import import_roles
from holdco.names import HOLDING, TEMPORARY_MARK, direction_of, task_label
from holdco.refusal import Refusal, nearest
from holdco.runtime.desk import Desk

if TYPE_CHECKING:
    from holdco.views.organisation import Position, Route

unit_argument = click.argument("direction", required=False)


@click.group()
def role() -> None:
    """List, show and import roles."""


@role.command("list")
@unit_argument
@json_option
def list_roles(direction: str | None, as_json: bool) -> None:
    """The roles of a direction or team. With neither, the shared roles and then each direction's own."""
    from holdco.views.organisation import positions

    desk = open_desk()
    found = desk.read(positions, _unit(desk, direction))
    if as_json:
        print_json([_role_as_data(each) for each in found])
        return
    rows = (
        (
            each.role.name,
            _place(each.unit) or "any",
            each.role.file.duty + (", on request" if each.role.file.on_request else ""),
            each.role.file.model,
            "" if each.unit == HOLDING else each.reports_to,
            f"temporary, {_tenure(each)}" if each.tenure else each.source,
        )
        for each in found
    )
    print_table(("name", "unit", "duty", "model", "reports to", "source"), rows, "")


@role.command()
@click.argument("name")
@unit_argument
@json_option
def show(name: str, direction: str | None, as_json: bool) -> None:
    """A role's place, what it may use and grant, and its instructions."""
    from holdco.views.organisation import positions

    desk = open_desk()
    found = _only(name, desk.read(positions, _unit(desk, direction)))
    file = found.role.file
    if as_json:
        fields = ("instructions", "criteria", "decides", "skills", "metrics", "usd_per_day")
        print_json(_role_as_data(found) | {key: getattr(file, key) for key in fields})
        return
    where = "any direction" if found.unit == HOLDING else found.unit
    above = "the lead of the unit that it works in" if found.unit == HOLDING else found.reports_to
    say(
        f"{found.role.name}  {file.duty}{', on request' * file.on_request}, in {where}",
        f"Source: {found.source}. Model: {file.model}. Reports to: {above}.",
    )
    section("Temporary", [_tenure(found), found.tenure.reason] if found.tenure else [])
    section("Leads", found.leads)
    section("May use, at most" if found.unit == HOLDING else "May use", found.may_use or ["nothing"])
    section("May grant", found.may_grant)
    section("Decides alone", file.decides)
    section("Criteria", file.criteria)
    section("Skills", file.skills)
    section("Metrics", file.metrics)
    section("Instructions", [file.instructions.strip()])


@click.group()
def route() -> None:
    """List routes and workflows."""


@route.command("list")
@unit_argument
@json_option
def list_routes(direction: str | None, as_json: bool) -> None:
    """What `task add --route` takes there. With no direction, the shared routes and then each one's own."""
    from holdco.views.organisation import routes

    desk = open_desk()
    found = desk.read(routes, _unit(desk, direction))
    if as_json:
        print_json([_route_as_data(each) for each in found])
        return
    rows = ((each.name, each.source, each.description) for each in found)
    print_table(("name", "source", "description"), rows, "")


def _unit(desk: Desk, typed: str | None) -> str | None:
    return None if typed is None else find_unit(desk, typed).name


def _place(unit: str) -> str | None:
    return None if unit == HOLDING else unit


def _only(name: str, known: list["Position"]) -> "Position":
    alike = [each for each in known if each.role.name == name]
    alike = alike or [each for each in known if each.role.name.partition(TEMPORARY_MARK)[0] == name]
    if not alike:
        hint = nearest(name, [*dict.fromkeys(each.role.name for each in known)])
        raise Refusal("unknown_role", f"There is no role {name!r}.{hint}")
    if len(alike) > 1:
        choices = " or ".join(f"`{each.role.name} {direction_of(each.unit)}`" for each in alike[:12])
        raise Refusal("ambiguous_role", f"Several roles are named {name}. Write {choices}.")
    return alike[0]


def _tenure(position: "Position") -> str:
    tenure = position.tenure
    assert tenure
    until = "now retiring" if tenure.expires_at is None else f"until {utc_minute(tenure.expires_at)}"
    return f"created by {tenure.creator} for {task_label(tenure.task)}, {until}"


def _role_as_data(position: "Position") -> dict[str, Any]:
    file, tenure = position.role.file, position.tenure
    return {
        "name": position.role.name,
        "direction": _place(direction_of(position.unit)),
        "unit": _place(position.unit),
        "duty": file.duty,
        "model": file.model,
        "source": position.source,
        "on_request": file.on_request,
        "leads": position.leads,
        "reports_to": None if position.unit == HOLDING else position.reports_to,
        "may_use": position.may_use,
        "may_grant": position.may_grant,
        "temporary": tenure
        and {
            "creator": tenure.creator,
            "reason": tenure.reason,
            "task": task_label(tenure.task),
            "expires_at": iso(tenure.expires_at),
        },
    }


def _route_as_data(found: "Route") -> dict[str, Any]:
    stages = found.workflow.stages if found.workflow else []
    return {
        "name": found.name,
        "direction": _place(direction_of(found.unit)),
        "source": found.source,
        "description": found.description,
        "stages": [stage.model_dump(include={"name", "by", "role", "outputs"}) for stage in stages],
    }


role.add_command(import_roles)

COMMANDS = [role, route]
