"""What closing a unit would stop, beside its tasks and cards."""

from dataclasses import dataclass

from holdco.company.portfolio.evidence import Experiment
from holdco.names import direction_of, lineage
from holdco.views.comparison import experiments
from holdco.views.reading import Reader
from holdco.views.triggers import trigger_lines


@dataclass(frozen=True, slots=True)
class Underway:
    calls: int  # in flight
    usd_reserved: int  # for them
    triggers: list[str]
    experiment: Experiment | None


async def underway(reader: Reader, unit: str) -> Underway:
    reserved = await reader.rows("SELECT unit, usd FROM reservations")
    own = [usd for name, usd in reserved if unit in lineage(name)]
    triggers = [each.trigger for each in await trigger_lines(reader, direction_of(unit))]
    running = (each for each in await experiments(reader, unit) if each.state == "running")
    return Underway(
        len(own), sum(own), [each.name for each in triggers if unit in each.units], next(running, None)
    )
