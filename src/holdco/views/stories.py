"""The ideas, and each direction's story: its decisions and its reports."""

from holdco.company.portfolio import reports
from holdco.company.portfolio.ideas import Idea
from holdco.company.portfolio.reports import Report
from holdco.views.journal import ENTRIES_QUERY, Entry
from holdco.views.reading import Reader

MOST_ENTRIES = 500


async def ideas(reader: Reader) -> list[Idea]:
    """The undecided ones first, then the newest."""
    return [*map(Idea._make, await reader.rows("SELECT * FROM ideas ORDER BY state != 'new', id DESC"))]


async def timeline(reader: Reader, direction: str) -> list[Entry]:
    """Oldest first."""
    rows = await reader.rows(
        f"{ENTRIES_QUERY} WHERE seq IN"
        " (SELECT seq FROM timelines WHERE direction = ? ORDER BY seq DESC LIMIT ?) ORDER BY seq",
        *(direction, MOST_ENTRIES),
    )
    return [*map(Entry._make, rows)]


async def last_report(reader: Reader, direction: str) -> Report | None:
    rows = await reader.rows(f"{reports.QUERY} LIMIT 1", direction)
    return Report.from_json(rows[0][0]) if rows else None
