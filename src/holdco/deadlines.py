"""Reading a deadline, or a time in the past, as people write it."""

from datetime import date, datetime, time, timedelta
from math import isnan
from zoneinfo import ZoneInfo

from holdco.refusal import Refusal

LONGEST_SECONDS = 5 * 366 * 86_400


def read_deadline(typed: str, now: int, zone: str | None) -> int:
    """A duration from now, a date (which ends in `zone`), or an ISO date and time."""
    seconds = _seconds_away(typed, now, zone, is_ahead=True)
    if not 0 < seconds <= LONGEST_SECONDS:
        raise Refusal(
            "bad_deadline",
            f"{typed!r} is not a deadline within the next five years. Write 12h, 3d, 2030-01-31 or "
            "2030-01-31T18:00.",
        )
    return now + round(seconds * 1000)


def read_last_day(typed: str, now: int, zone: str | None) -> int:
    """As a deadline, but a number of days runs to the end of the last: signals are dated by the day."""
    moment = read_deadline(typed, now, zone)
    if (moment - now) % 86_400_000 or not {"d", "w"} & set(typed.lower()):
        return moment
    return read_date(as_date(moment, zone)[: len(date.min.isoformat())], zone)


def read_date(typed: str, zone: str | None) -> int:
    """A date (which ends in `zone`), or an ISO date and time, whether past or not."""
    datetime.fromisoformat(typed.strip())
    if isnan(seconds := _seconds_away(typed, 0, zone, is_ahead=True)):
        raise ValueError(typed)
    return round(seconds * 1000)


def as_date(moment: int, zone: str | None) -> str:
    """As `read_date` reads it."""
    last = datetime.fromtimestamp((moment - 1) // 1000, ZoneInfo(zone) if zone else None)
    if last.time() == time(23, 59, 59):
        return last.date().isoformat()
    return f"{datetime.fromtimestamp(-(-moment // 1000), last.tzinfo):%Y-%m-%d %H:%M:%S}".removesuffix(":00")


def read_past_moment(typed: str, now: int, zone: str | None) -> int:
    """A duration before now, a date (which begins in `zone`), or an ISO date and time."""
    seconds = _seconds_away(typed, now, zone, is_ahead=False)
    if not 0 <= seconds <= now / 1000:
        raise Refusal(
            "bad_moment",
            f"{typed!r} is not a time in the past. Write 12h, 3d, 2025-01-31 or 2025-01-31T18:00.",
        )
    return now - round(seconds * 1000)


def duration_seconds(text: str) -> float:
    """Not a number if it cannot be read. A bare number, or 10:30, has no one meaning."""
    from pytimeparse2 import parse

    seconds = parse(text) if any(map(str.isalpha, text)) else None
    return seconds if isinstance(seconds, int | float) else float("nan")


def _seconds_away(typed: str, now: int, zone: str | None, is_ahead: bool) -> float:
    """Not a number if it cannot be read."""
    text, place = typed.strip(), ZoneInfo(zone) if zone else None
    try:
        moment = datetime.fromisoformat(text)
        if is_ahead and len(text) <= len(date.min.isoformat()):
            moment = datetime.combine(moment.date() + timedelta(days=1), time())
        seconds = moment.replace(tzinfo=moment.tzinfo or place).timestamp() - now / 1000
        return seconds if is_ahead else -seconds
    except (ValueError, OverflowError):
        return duration_seconds(text)
