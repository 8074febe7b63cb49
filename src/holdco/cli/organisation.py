"""`holdco role ...`, `holdco route ...`, `holdco roadmap` and `holdco template ...`"""

from typing import TYPE_CHECKING, Any

import click

from holdco.cli.bringing import export_template, import_roles
from holdco.cli.context import find_unit, find_workspace, open_desk
from holdco.cli.output import iso, json_option, print_json, print_table, say, section, utc_minute
from holdco.names import HOLDING, TEMPORARY_MARK, card_label, direction_of, task_label
from holdco.refusal import Refusal, nearest
from holdco.runtime.desk import Desk
from holdco.text import one_line

if TYPE_CHECKING:
    from holdco.company.roadmaps import Milestone
    from holdco.views.organisation import Position, Roadmap, Route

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


@click.command()
@click.argument("direction")
@click.option(
    "--reached", metavar="MILESTONE", help="Raise the card of this checkpoint, by its title or number."
)
@json_option
def roadmap(direction: str, reached: str | None, as_json: bool) -> None:
    """A direction's milestones, whether they are approved, and the tasks of each."""
    from holdco.company import checkpoints
    from holdco.views import organisation

    desk = open_desk()
    if (name := find_unit(desk, direction).name) == HOLDING or name != direction_of(name):
        raise Refusal("not_a_direction", f"A roadmap belongs to a direction, which {name} is not.")
    if reached is not None:
        raised = desk.act(checkpoints.declare, name, reached)
        if as_json:
            print_json({"card": raised.label})
        else:
            say(f"{raised.label}  {raised.title}", f"Accept it with `holdco card approve {raised.label}`.")
        return
    found = desk.read(organisation.roadmap, name)
    state, sentence = _standing(name, found)
    milestones = [_milestone_as_data(each, found) for each in found.milestones]
    if as_json:
        facts = {"direction": name, "lead": found.lead, "goal": found.goal, "state": state}
        draft = [
            {"title": each.title, "outcome": each.outcome, "checkpoint": each.is_checkpoint}
            for each in found.draft
        ]
        card = card_label(found.card) if found.card else None
        print_json(facts | {"milestones": milestones, "card": card, "draft": draft})
        return
    say(f"{name}: {one_line(found.goal, 400) or 'no goal'}", sentence)
    for number, each in enumerate(milestones, start=1):
        tasks = [f"{task['id']} {task['state']}: {task['title']}" for task in each["tasks"]]
        heading = f"{number}. {one_line(each['title'], 300)}{_marks(found.milestones[number - 1])}"
        section(heading, [each["outcome"], *(tasks or ["No tasks."])])
    drafted = enumerate(found.draft, start=1)
    section("The draft", (f"{at}. {each.title}{_marks(each)}: {each.outcome}" for at, each in drafted))


@click.group()
def template() -> None:
    """List the templates that a direction can be opened from, and make your own."""


@template.command("list")
@json_option
def list_templates(as_json: bool) -> None:
    """The shipped templates, and the workspace's own in templates/."""
    from holdco.workspace.direction_templates import every_template

    rows = []
    for each in every_template(find_workspace()).values():
        try:
            description = each.description
        except Refusal as refusal:
            description = refusal.sentence
        rows.append((each.name, "built in" if each.is_shipped else each.label, description))
    header = ("name", "source", "description")
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(header, rows, "")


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


def _standing(direction: str, found: "Roadmap") -> tuple[str, str]:
    if not found.lead:
        return "no_lead", f"It has no lead, so nobody drafts a roadmap. Set `lead` for {direction}."
    if found.card:
        before = " The approved one stands meanwhile." * found.is_approved
        return "waiting", f"A draft by {found.lead} waits for you on {card_label(found.card)}.{before}"
    if found.is_approved:
        return "approved", f"The roadmap is approved, and {found.lead} files tasks within it."
    if found.milestones:
        return "outdated", "This roadmap was approved for an earlier goal, so its tasks wait for a new one."
    return "none", f"No roadmap is approved, and {found.lead} has no draft waiting."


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


def _marks(milestone: "Milestone") -> str:
    checkpoint = "checkpoint, accepted" if milestone.is_passed else "checkpoint"
    marks = ["reached"] * milestone.is_reached + [checkpoint] * milestone.is_checkpoint
    return f" ({'; '.join(marks)})" if marks else ""


def _milestone_as_data(milestone: "Milestone", found: "Roadmap") -> dict[str, Any]:
    own = (line.task for line in found.tasks if line.task.milestone == milestone.title)
    return {
        "title": milestone.title,
        "outcome": milestone.outcome,
        "checkpoint": milestone.is_checkpoint,
        "reached": milestone.is_reached,
        "accepted": milestone.is_passed,
        "tasks": [{"id": task.label, "title": task.title, "state": task.state} for task in own],
    }


role.add_command(import_roles)
template.add_command(export_template)

COMMANDS = [role, route, roadmap, template]
