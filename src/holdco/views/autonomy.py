"""Each role's level, limits and record."""

from holdco.company import standings
from holdco.company.settings import IN_FORCE_QUERY, Settings
from holdco.company.standings import Standing
from holdco.views.reading import Reader


async def every_standing(reader: Reader) -> list[Standing]:
    now = Settings(dict(await reader.rows(IN_FORCE_QUERY)))
    records = await reader.rows(standings.RECORDS_QUERY)
    callers = await reader.rows(standings.CALLERS_QUERY, standings.on_request(now))
    return standings.every(now, records, callers, reader.now)
