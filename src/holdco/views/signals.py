"""The measurements that have come from outside."""

from holdco.company.signals.signals import Signal
from holdco.views.reading import Reader


async def signals(reader: Reader, direction: str | None = None, metric: str | None = None) -> list[Signal]:
    """Oldest first."""
    rows = await reader.rows(
        "SELECT * FROM signals WHERE direction = coalesce(?, direction) AND metric = coalesce(?, metric)"
        " ORDER BY date, id",
        *(direction, metric and metric.encode(errors="replace").decode()),
    )
    return [Signal._make(row) for row in rows]
