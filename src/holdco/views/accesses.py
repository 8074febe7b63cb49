"""Who has read which personal data, and why."""

from typing import NamedTuple

from holdco.views.reading import Reader


class Access(NamedTuple):
    seq: int
    at: int
    direction: str
    task: int
    role: str
    path: str
    purpose: str
    is_purged: int


async def accesses(reader: Reader, direction: str | None = None) -> list[Access]:
    rows = await reader.rows(
        "SELECT seq, at, direction, accesses.task, actor, path, purpose, is_purged FROM accesses"
        " JOIN journal USING (seq) WHERE direction = coalesce(?, direction) ORDER BY seq",
        direction,
    )
    return [*map(Access._make, rows)]
