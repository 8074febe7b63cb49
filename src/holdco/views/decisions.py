"""The decisions that have been kept."""

from holdco.company.precedents import SELECT, Decision
from holdco.views.reading import Reader


async def decisions(reader: Reader, with_revoked: bool = False) -> list[Decision]:
    rows = await reader.rows(f"{SELECT} WHERE ? OR revoked_at IS NULL ORDER BY id", with_revoked)
    return [*map(Decision._make, rows)]


async def latest_decisions(reader: Reader, limit: int) -> list[Decision]:
    """Newest first, revoked ones too."""
    return [*map(Decision._make, await reader.rows(f"{SELECT} ORDER BY id DESC LIMIT ?", limit))]
