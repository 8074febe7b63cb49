"""Spending by day, and how long the money will last. Its cost does not grow with the journal."""

import json
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from holdco.company.periods import DAY, local_time
from holdco.company.portfolio import figures
from holdco.names import HOLDING
from holdco.views.journal import timezone
from holdco.views.portfolio import status
from holdco.views.reading import Reader

# The first entry at or after each moment, by halving: the journal has no index on its times.
_FIRST_ENTRIES = """
WITH RECURSIVE search (place, moment, low, high) AS (
    SELECT key, value, 1, (SELECT coalesce(max(seq), 0) + 1 FROM journal) FROM json_each(?)
    UNION ALL
    SELECT place, moment, iif(at < moment, seq + 1, low), iif(at < moment, high, seq)
    FROM search CROSS JOIN journal ON seq = (low + high) / 2 WHERE low < high
) SELECT max(low) FROM search GROUP BY place ORDER BY place"""
_TOTAL = (
    "coalesce((SELECT total FROM running_totals WHERE account = 'spent:' || {} AND seq < {}"
    " ORDER BY seq DESC LIMIT 1), 0)"
)
_BY_DIRECTION = f"""
SELECT lives.direction, stage = 'closed', cap, {figures.REMAINING}, opened_at, renews_at,
    {", ".join(_TOTAL.format("lives.direction", f"?{number}") for number in (1, 2, 3))}
FROM lives JOIN budgets ON budgets.unit = lives.direction AND dimension = 'usd'
JOIN units ON name = lives.direction ORDER BY stage = 'closed', lives.direction"""
_END = 2**62


@dataclass(frozen=True, slots=True)
class Spender:
    name: str
    is_closed: bool
    usd_limit: int | None
    usd_remaining: int | None
    opened_at: int
    renews_at: int | None
    usd_spent: int  # ever
    usd_today: int
    usd_recent: int
    runway_days: float | None


async def spenders(reader: Reader) -> list[Spender]:
    """The whole holding first, then each direction, the open ones first."""
    whole = await status(reader)
    today = _midnight(local_time(reader.now, whole.timezone).date(), whole.timezone)
    marks = [_END, *await _first_entries(reader, [today, reader.now - figures.RECENT_DAYS * DAY])]
    ((opened_at, renews_at),) = await reader.rows(
        "SELECT (SELECT at FROM journal ORDER BY seq LIMIT 1), renews_at FROM units WHERE name = ?", HOLDING
    )
    left = None if whole.usd_limit is None else whole.usd_limit - whole.usd_spent - whole.usd_reserved
    first = (
        HOLDING,
        False,
        whole.usd_limit,
        left,
        opened_at,
        renews_at,
        *await _totals(reader, HOLDING, marks),
    )
    found = []
    for name, is_closed, limit, left, opened_at, renews_at, total, before_today, before in [
        first,
        *await reader.rows(_BY_DIRECTION, *marks),
    ]:
        runway = None if is_closed else figures.runway_days(left, total - before, reader.now - opened_at)
        sums = (total, total - before_today, total - before)
        found.append(Spender(name, bool(is_closed), limit, left, opened_at, renews_at, *sums, runway))
    return found


async def by_day(reader: Reader, name: str, days: int) -> dict[date, int]:
    """Up to today, in the holding's time zone. The holding's figures include every direction's."""
    zone = await timezone(reader)
    today = local_time(reader.now, zone).date()
    dates = [today - timedelta(days=back) for back in reversed(range(days))]
    marks = await _first_entries(reader, [_midnight(each, zone) for each in dates])
    totals = await _totals(reader, name, [*marks, _END])
    return {day: after - before for day, (before, after) in zip(dates, pairwise(totals), strict=True)}


async def _first_entries(reader: Reader, moments: list[int]) -> list[int]:
    return [seq for (seq,) in await reader.rows(_FIRST_ENTRIES, json.dumps(moments))]


async def _totals(reader: Reader, name: str, marks: list[int]) -> list[int]:
    """What had been spent before each of these entries."""
    rows = await reader.rows(
        f"SELECT sum({_TOTAL.format('name', 'value')}) FROM json_each(?1) CROSS JOIN units"
        " WHERE name = ?2 OR units.parent = ?2 AND ?2 = ?3 GROUP BY key ORDER BY key",
        *(json.dumps(marks), name, HOLDING),
    )
    return [total for (total,) in rows]


def _midnight(day: date, zone: str | None) -> int:
    return round(datetime.combine(day, time(), ZoneInfo(zone) if zone else None).timestamp() * 1000)
