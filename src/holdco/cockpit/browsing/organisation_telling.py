"""How a unit's grant and a role's place read."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from holdco.amounts import Dimension, dollars
from holdco.cockpit.describe import budget_fields, fields
from holdco.cockpit.drawing import ACCENT, GOOD, MUTED, STRONG, WARNING, line, spread
from holdco.cockpit.widgets.markdown import Markdown
from holdco.cockpit.widgets.paragraphs import Block, Heading, Paragraph
from holdco.cockpit.wording import UNIT_MARKS, moment, round_dollars
from holdco.company.autonomy.levels import MEANINGS, Level
from holdco.company.autonomy.standings import Standing
from holdco.company.units import UnitState
from holdco.names import HOLDING, direction_of, task_label
from holdco.views.chart import Chart
from holdco.views.organisation import Position
from holdco.views.portfolio import Unit


def unit_row(unit: Unit, mark: str, depth: int, width: int) -> Content:
    limit = unit.budget[Dimension.USD].limit
    state = (f" {unit.state}" * (unit.state != UnitState.ACTIVE), UNIT_MARKS[unit.state][1])
    name = line("  " * depth, (mark, MUTED), " ", (unit.name.rpartition("/")[2], STRONG), state)
    return spread(name, "" if limit is None else round_dollars(limit), width)


def role_row(position: Position, is_lead: bool, depth: int, width: int) -> Content:
    mark = ("★ ", ACCENT) if is_lead else "  "
    return spread(line("  " * depth, mark, position.role.name), (position.role.file.duty, MUTED), width)


def tell_unit(unit: Unit, chart: Chart, levels: Sequence[Standing]) -> list[Block]:
    is_direction = unit.parent == HOLDING
    facts = {
        "Goal": unit.goal,
        "State": f"{unit.state}: {unit.reason}" if unit.reason else unit.state,
        "Lead": chart.lead_of(unit.name) or "none, so it answers to the unit above" * bool(unit.parent),
        "Slots": is_direction and unit.slots,
    }
    return [
        Paragraph(unit.title or unit.name, STRONG),
        *fields(facts),
        Heading("May use"),
        Paragraph("\n".join(unit.capabilities) or "nothing"),
        *(_autonomy(levels, names_roles=True) if is_direction else ()),
        Heading(f"Budget per {unit.per}" if unit.per else "Budget"),
        *budget_fields(unit),
    ]


def tell_role(position: Position, chart: Chart, levels: Sequence[Standing]) -> list[Block]:
    file, tenure, holding = position.role.file, position.tenure, chart.settings.holding
    models = [
        f"{name} ({holding.models[name].label})" if name in holding.models else name
        for name in (file.model, file.fallback_model)
        if name
    ]
    ceiling = (
        file.usd_per_day is not None
        and f"{dollars(Dimension.USD.amount(file.usd_per_day))} a day at most, from "
    )
    is_anywhere = position.unit == HOLDING and position.role.name != holding.lead
    facts = {
        "Duty": file.duty + ", on request" * file.on_request,
        "Leads": ", ".join(position.leads),
        "Under": "the lead of the unit that it works in" if is_anywhere else position.reports_to,
        "Model": ", or else ".join(models),
        "Budget": f"{ceiling or ''}the grant of its task's unit",
        "Source": position.source,
        "Made by": tenure and f"{tenure.creator}, for {task_label(tenure.task)}: {tenure.reason}",
        "Retires": tenure and tenure.expires_at and moment(tenure.expires_at, holding.timezone),
    }
    lists = {
        "May use, at most" if is_anywhere else "May use": position.may_use or ["nothing"],
        "May grant": position.may_grant,
        "Decides alone": file.decides,
        "Skills": file.skills,
        "Criteria": file.criteria,
    }
    own = [each for each in levels if each.post[:2] == (direction_of(position.unit), position.role.name)]
    blocks: list[Block] = [*fields(facts), *_autonomy(own, names_roles=False)]
    for name, items in lists.items():
        blocks += [Heading(name), Paragraph("\n".join(items))] * bool(items)
    return [*blocks, Heading("Instructions"), Markdown(file.instructions.strip())]


def _autonomy(levels: Sequence[Standing], names_roles: bool) -> Iterator[Block]:
    yield Heading("Autonomy")
    if not levels:
        yield Paragraph("No action is held here.", MUTED)
    for each in levels:
        post = f"{each.post.role} · " * names_roles + each.post.action
        yield Paragraph(f"{post}: {each.level} ({each.source})", GOOD * (each.level is not Level.ASK_FOUNDER))
        told = [
            MEANINGS[each.level] * (not names_roles),
            each.limits,
            each.agreement and f"agreed {each.agreement}",
        ]
        if particulars := "; ".join(filter(None, told)):
            yield Paragraph(particulars, MUTED, indent=2)
        if not each.is_held:
            yield Paragraph("not among its capabilities", WARNING, indent=2)
