"""Measurements from outside. No role can write one."""

import math
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from holdco.company import units
from holdco.company.events import Event, record
from holdco.company.periods import day_of, zone_of
from holdco.company.portfolio import evidence
from holdco.deadlines import read_date
from holdco.names import FOUNDER, valid_metric
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import one_line


class Signal(NamedTuple):
    id: int  # the seq of its journal entry
    direction: str
    metric: str
    value: float
    date: str  # the day that it measures
    added_at: int
    source: str
    measured_at: int


def add(tx: Tx, typed: str, metric: str, value: float, day: str | None = None, source: str = FOUNDER) -> int:
    """`day` is an ISO date; today in the holding's time zone when left out."""
    require_founder(tx)
    return store(tx, typed, metric, value, day, source)


def require_founder(tx: Tx) -> None:
    if tx.actor != FOUNDER:  # whatever a role does reaches the store as the runtime
        raise Refusal("not_permitted", "Only the founder can add a signal.")


def store(tx: Tx, typed: str, metric: str, value: float, day: str | None, source: str) -> int:
    """For the founder and their collectors. No role's tool leads here."""
    direction, metric = units.find_direction(tx, typed), read_metric(tx, metric)
    if not math.isfinite(value):
        raise Refusal("bad_value", f"A signal's value must be a finite number, not {value}.")
    day, measured_at = read_day(tx, day)
    collector = None if tx.actor == FOUNDER else source
    figures = {"value": value, "date": day}
    seq = record(tx, Event.SIGNAL_ADDED, direction, checker=collector, text=metric, figures=figures)
    row = (seq, direction, metric, value, day, tx.now, one_line(tx.clean(source)) or FOUNDER, measured_at)
    tx.run("INSERT INTO signals VALUES (?,?,?,?,?,?,?,?)", *row)
    evidence.weigh(tx, direction, metric, value, measured_at)
    tx.stirred = True
    return seq


def latest(tx: Tx, direction: str, metrics: Sequence[str] | None = None) -> dict[str, float]:
    """The value with the latest date of each metric that has one. None asks for every metric."""
    if metrics is None:
        metrics = tx.column("SELECT DISTINCT metric FROM signals WHERE direction = ? ORDER BY 1", direction)
    found = (latest_before(tx, direction, metric, tx.head.seq + 1) for metric in metrics)
    return {signal.metric: signal.value for signal in found if signal}


def latest_before(tx: Tx, direction: str, metric: str, seq: int) -> Signal | None:
    row = tx.row(
        "SELECT * FROM signals WHERE direction = ? AND metric = ? AND id < ?"
        " ORDER BY date DESC, id DESC LIMIT 1",
        *(direction, metric, seq),
    )
    return Signal._make(row) if row else None


def get(tx: Tx, seq: int) -> Signal:
    return Signal._make(tx.rows("SELECT * FROM signals WHERE id = ?", seq)[0])


def read_metric(tx: Tx, typed: str) -> str:
    try:
        return valid_metric(tx.clean(typed))
    except ValueError as error:
        raise Refusal("bad_metric", f"{error}.") from None


def read_day(tx: Tx, typed: str | None) -> tuple[str, int]:
    """The day, and the moment that a value for it counts as measured at."""
    zone = zone_of(tx)
    today = day_of(tx.now, zone)
    day = today if typed is None else _past_day(typed, today)
    return day, tx.now if day == today else read_date(day, zone) - 1


def _past_day(typed: str, today: str) -> str:
    try:
        day = date.fromisoformat(typed.strip()).isoformat()
    except ValueError:
        raise Refusal("bad_date", f"{typed!r} is not a date. Write one such as {today}.") from None
    if day > today:
        raise Refusal("bad_date", f"{day} has not come yet, so nothing can have been measured on it.")
    if day < "1970":
        raise Refusal("bad_date", f"{day} is before 1970. Write the year in full.")
    return day
