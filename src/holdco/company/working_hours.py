"""When a direction may start work, and the founder's night shift, which lifts that for a while."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from holdco.company import units
from holdco.company.events import Event, record
from holdco.company.periods import local_time, zone_of
from holdco.names import HOLDING, direction_of
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MINUTE = 60_000


class Timetable(NamedTuple):
    is_open: bool
    next_opening: int | None  # after the next break; None if there is none


def as_stored(hours: str | None, days: Sequence[str] | None) -> str | None:
    """Such as `09:00-18:00 mon tue`."""
    return " ".join((hours or "00:00-24:00", *(days or DAYS))) if hours or days else None


def timetable(stored: str, zone: str | None, moment: int) -> Timetable:
    return _timetable(stored, zone, moment - moment % MINUTE)


def next_opening(tx: Tx) -> int | None:
    """When the first direction that is now outside its hours begins again."""
    rows = tx.rows(
        "SELECT DISTINCT working_hours, timezone FROM units, holding WHERE working_hours IS NOT NULL"
    )
    tables = (timetable(stored, zone, tx.now) for stored, zone in rows)
    return min((each.next_opening for each in tables if each.next_opening and not each.is_open), default=None)


def begin_night_shift(tx: Tx, typed: str = HOLDING) -> dict[str, int]:
    """Returns until when each direction's hours are lifted."""
    zone, lifted = zone_of(tx), {}
    for name, stored, _ in _directions(tx, typed):
        if stored and (until := timetable(stored, zone, tx.now).next_opening):
            tx.run("UPDATE units SET night_shift_until = ? WHERE name = ?", until, name)
            record(tx, Event.NIGHT_SHIFT_BEGUN, name, text=show(until, zone), figures={"until": until})
            lifted[name] = until
    if not lifted:
        subject = "No direction has" if typed == HOLDING else f"{typed} has no"
        raise Refusal("no_working_hours", f"{subject} working hours to lift: work goes on at any time.")
    tx.stirred = True
    return lifted


def end_night_shift(tx: Tx, typed: str = HOLDING) -> list[str]:
    """Returns the directions that were on one."""
    ended = [name for name, _, until in _directions(tx, typed) if until > tx.now]
    for name in ended:
        tx.run("UPDATE units SET night_shift_until = 0 WHERE name = ?", name)
        record(tx, Event.NIGHT_SHIFT_ENDED, name)
    return ended


def show(moment: int, zone: str | None) -> str:
    return f"{local_time(moment, zone):%a %Y-%m-%d %H:%M}"


def _directions(tx: Tx, typed: str) -> list[tuple[str, str | None, int]]:
    unit = units.find_open(tx, typed)
    if unit != direction_of(unit):
        raise Refusal("not_a_direction", f"A team keeps its direction's hours. Name {direction_of(unit)}.")
    return tx.rows(
        "SELECT name, working_hours, night_shift_until FROM units"
        " WHERE ?1 IN (parent, name) AND ?2 IN (name, ?1) AND state NOT IN ('closing', 'closed')",
        *(HOLDING, unit),
    )


@lru_cache(maxsize=1024)
def _timetable(stored: str, zone: str | None, moment: int) -> Timetable:
    is_open, last_end = False, None
    for start, end in _periods(stored, zone, local_time(moment, zone).date()):
        if start > moment and start != last_end:
            return Timetable(is_open, start)
        is_open, last_end = is_open or start <= moment < end, end
    return Timetable(is_open, None)


def _periods(stored: str, zone: str | None, today: date) -> Iterator[tuple[int, int]]:
    """A period that runs past midnight belongs to the day on which it begins."""
    hours, *days = stored.split()
    start, end = (timedelta(hours=int(each[:-3]), minutes=int(each[-2:])) for each in hours.split("-"))
    end += timedelta(days=end <= start)
    for offset in range(-1, 16):  # two weeks, since a change of the clocks can swallow one period
        midnight = datetime.combine(today + timedelta(days=offset), time())
        if DAYS[midnight.weekday()] in days:
            period = _first_reached(midnight + start, zone), _first_reached(midnight + end, zone)
            if period[0] < period[1]:
                yield period


def _first_reached(reading: datetime, zone: str | None) -> int:
    """When the clocks first show this reading, or jump past it."""
    while True:
        moment = round(reading.replace(tzinfo=ZoneInfo(zone) if zone else None).timestamp() * 1000)
        if local_time(moment, zone).replace(tzinfo=None) == reading:
            return moment
        reading += timedelta(minutes=1)
