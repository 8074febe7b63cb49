"""The organisation as a tree: units, and the roles of the directions that are asked for."""

from collections.abc import Collection
from dataclasses import dataclass, field

from holdco.company.autonomy import standings
from holdco.company.autonomy.standings import Standing
from holdco.company.settings import Settings
from holdco.names import HOLDING, direction_of
from holdco.views.organisation import Position, positions
from holdco.views.portfolio import Unit, all_units
from holdco.views.reading import Reader
from holdco.views.settings import settings_in_force


@dataclass(frozen=True, slots=True)
class Chart:
    digest: str = ""
    settings: Settings = field(default_factory=lambda: Settings({}))
    units: list[Unit] = field(default_factory=list)  # in the order of the tree
    staff: dict[str, list[Position]] = field(default_factory=dict)  # by direction

    def lead_of(self, unit: str) -> str | None:
        if unit == HOLDING:
            return self.settings.holding.lead
        return self.settings.lead_of(unit) if direction_of(unit) in self.settings.directions else None


async def chart(reader: Reader, directions: Collection[str], known: Chart) -> Chart:
    """Roles are taken from `known` for as long as the settings are the same."""
    ((digest,),) = await reader.rows("SELECT settings_digest FROM holding")
    if digest != known.digest:
        known = Chart(digest, await settings_in_force(reader))
    staff = {
        name: known.staff.get(name) or await positions(reader, name)
        for name in directions
        if name == HOLDING or name in known.settings.directions
    }
    return Chart(
        digest, known.settings, [each for each in await all_units(reader) if not each.has_retired], staff
    )


async def standings_in(reader: Reader, now: Settings, direction: str) -> list[Standing]:
    """Worked out with the other directions' files left out, so that their number does not count."""
    own = f"directions/{direction}/"
    alone = Settings(
        {
            path: data
            for path, data in now.files.items()
            if path.startswith(own) or not path.startswith("directions/")
        }
    )
    records = await reader.rows(f"{standings.RECORDS_QUERY} AND direction = ?", direction)
    callers = await reader.rows(standings.CALLERS_QUERY, standings.on_request(alone))
    return standings.every(alone, records, callers, reader.now)
