"""Each role's level, limits and record."""

from holdco.company.autonomy import standings
from holdco.company.autonomy.standings import Standing
from holdco.views.reading import Reader
from holdco.views.settings import settings_in_force


async def every_standing(reader: Reader) -> list[Standing]:
    now = await settings_in_force(reader)
    records = await reader.rows(standings.RECORDS_QUERY)
    callers = await reader.rows(standings.CALLERS_QUERY, standings.on_request(now))
    return standings.every(now, records, callers, reader.now)
