"""How a direction is organised: its roles, its routes and its roadmap."""

from dataclasses import dataclass
from typing import NamedTuple

from holdco.capabilities import READ, Authority, parse_all
from holdco.company.cards import Body
from holdco.company.contracts import Duty
from holdco.company.leads import roadmaps
from holdco.company.leads.roadmaps import Lead, Milestone
from holdco.company.settings import Role, Settings
from holdco.names import FOUNDER, HOLDING, direction_of, lineage
from holdco.views.reading import Reader, artifact
from holdco.views.settings import settings_in_force
from holdco.views.tasks import TaskLine, of_milestones
from holdco.workspace.workflow_schema import WorkflowFile

BUILT_IN = "built in"

_BUILT_IN_ROUTES = {
    "planned": "A planner splits it into steps, each verified. The default",
    "direct": "One step and a review, with no plan or verifier",
    "team": "The unit's lead gives out the work, and reviews each part",
}


class Tenure(NamedTuple):
    creator: str
    reason: str
    task: int
    unit: str
    expires_at: int | None


@dataclass(frozen=True, slots=True)
class Position:
    """A role, as it stands in one unit."""

    role: Role
    unit: str
    leads: list[str]
    reports_to: str
    may_use: list[str]
    may_grant: list[str]
    tenure: Tenure | None

    @property
    def source(self) -> str:
        return self.role.path or ("temporary" if self.tenure else BUILT_IN)


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    unit: str
    source: str
    description: str
    workflow: WorkflowFile | None


@dataclass(frozen=True, slots=True)
class Roadmap:
    lead: str | None
    goal: str
    is_approved: bool  # for the present goal and constraints
    milestones: list[Milestone]  # the last that were approved
    card: int | None  # where a draft waits for the founder
    draft: list[Milestone]
    tasks: list[TaskLine]


async def positions(reader: Reader, unit: str | None) -> list[Position]:
    """The roles at work in a unit. With none: the shared ones once, then what each direction adds."""
    now = await settings_in_force(reader)
    found = []
    for place in [unit] if unit else await _every_place(reader):
        direction = direction_of(place)
        tenures = await _tenures(reader, direction)
        for role in now.roles(direction).values():
            is_own = role.name in tenures or (role.path or "").startswith("directions/")
            if unit or place == HOLDING or is_own:
                found.append(_position(now, place, role, tenures.get(role.name)))
    return found


async def routes(reader: Reader, unit: str | None) -> list[Route]:
    """The routes that a unit's tasks can take. With none: the shared ones, then each direction's own."""
    now = await settings_in_force(reader)
    found = [Route(name, unit or HOLDING, BUILT_IN, told, None) for name, told in _BUILT_IN_ROUTES.items()]
    for place in [unit] if unit else await _every_place(reader):
        for name, workflow in now.workflows(direction_of(place)).items():
            path = now.workflow_path(direction_of(place), name)
            if unit or place == HOLDING or (path or "").startswith("directions/"):
                found.append(Route(name, place, path or BUILT_IN, workflow.description, workflow))
    return found


async def roadmap(reader: Reader, direction: str) -> Roadmap:
    now = await settings_in_force(reader)
    rows = await reader.rows("SELECT * FROM leads WHERE direction = ?", direction)
    lead = Lead._make(rows[0]) if rows else None
    waiting = "SELECT id, body FROM cards WHERE topic = ? AND state = 'open'"
    card, draft = None, []
    if cards := await reader.rows(waiting, roadmaps.topic(direction)):
        card, body = cards[0][0], Body.from_json(await artifact(reader, direction, cards[0][1]))
        draft = [Milestone(**each) for each in body.terms["milestones"]]
    return Roadmap(
        lead=now.lead_of(direction),
        goal=now.goal(direction),
        is_approved=bool(lead and lead.has_approved_roadmap),
        milestones=lead.milestones if lead else [],
        card=card,
        draft=draft,
        tasks=await of_milestones(reader, direction),
    )


async def _every_place(reader: Reader) -> list[str]:
    query = "SELECT name FROM units WHERE parent = ? AND state != 'closed' ORDER BY name"
    return [HOLDING, *(name for (name,) in await reader.rows(query, HOLDING))]


async def _tenures(reader: Reader, direction: str) -> dict[str, Tenure]:
    rows = await reader.rows(
        "SELECT name, creator, text, tenures.task, journal.unit, expires_at FROM tenures CROSS JOIN journal"
        " ON journal.task = tenures.task AND event = 'temporary_created'"
        " AND json_extract(figures, '$.name') = name WHERE direction = ?",
        direction,
    )
    return {
        name: Tenure(creator, (await artifact(reader, direction, reason)).decode(), *rest)
        for name, creator, reason, *rest in rows
    }


def _position(now: Settings, unit: str, role: Role, tenure: Tenure | None) -> Position:
    declared = [] if unit == HOLDING else now.declared(direction_of(unit))
    leads = [name for name, each in declared if each.lead == role.name]
    if leads and unit not in leads:
        unit = leads[0]
    elif tenure and not leads:
        unit = tenure.unit
    above = (lead for name in lineage(unit) if (lead := now.lead_of(name)) and lead != role.name)
    # Only an executor is offered tools that change anything.
    is_executor = role.file.duty == Duty.EXECUTE.value
    may_use = [each for each in now.authority(unit, role.name).listed() if is_executor or each.name == READ]
    grantable = now.authority(unit)
    if role.file.grants is not None:
        grantable = Authority((parse_all(role.file.grants), *grantable.levels), grantable.exclusions)
    may_grant = grantable.listed() if role.file.duty == Duty.LEAD.value else []
    reports_to = tenure.creator if tenure else next(above, FOUNDER)
    return Position(role, unit, leads, reports_to, [*map(str, may_use)], [*map(str, may_grant)], tenure)
