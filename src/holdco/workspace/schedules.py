"""Cron schedules: five fields, read in a time zone."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError


def valid_schedule(text: str) -> str:
    try:
        if len(text.split()) != 5:
            raise CronSimError("It needs five fields: minute, hour, day of month, month, day of week")
        if not next(CronSim(text, datetime(2000, 1, 1, tzinfo=UTC)), None):
            raise CronSimError("No date fits it")
    except CronSimError as error:
        raise ValueError(f"{text!r} is not a schedule such as '0 9 * * mon'. {error}") from None
    return " ".join(text.split())


def next_firing(schedule: str, zone: str | None, after: int) -> int:
    start = datetime.fromtimestamp(after // 1000, ZoneInfo(zone) if zone else None)
    moments = (round(each.timestamp() * 1000) for each in CronSim(schedule, start))
    # In the hour that the clocks repeat, the next reading may be one that has already passed.
    return next(moment for moment in moments if moment > after)
