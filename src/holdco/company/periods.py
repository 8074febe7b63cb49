"""Days, weeks and months, in the holding's time zone."""

from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from holdco.store.transaction import Tx

DAY = 86_400_000


def zone_of(tx: Tx) -> str | None:
    zone: str | None = tx.value("SELECT timezone FROM holding")
    return zone


def local_time(moment: int, zone: str | None) -> datetime:
    return datetime.fromtimestamp(moment / 1000, ZoneInfo(zone) if zone else None)


def day_of(moment: int, zone: str | None) -> str:
    return _day_of_minute(moment // 60_000, zone)


@lru_cache(maxsize=4)
def _day_of_minute(minute: int, zone: str | None) -> str:
    return local_time(minute * 60_000, zone).date().isoformat()


def next_period(per: str, moment: int, zone: str | None) -> int:
    """When the next day, week (from Monday) or month begins."""
    today = local_time(moment, zone).date()
    first = {
        "day": today + timedelta(days=1),
        "week": today + timedelta(days=7 - today.weekday()),
        "month": date(today.year + today.month // 12, today.month % 12 + 1, 1),
    }[per]
    return round(datetime.combine(first, time(), ZoneInfo(zone) if zone else None).timestamp() * 1000)
