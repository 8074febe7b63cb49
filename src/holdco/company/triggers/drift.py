"""Whether a signal has moved away from its metric's recent trend, and whether that is news."""

from dataclasses import dataclass
from datetime import date
from statistics import median

from holdco.company.periods import day_of, zone_of
from holdco.company.signals import signals
from holdco.company.signals.signals import Signal
from holdco.store.transaction import Tx
from holdco.text import figure

# These count days that have a value, so a weekly metric has a trend too.
TREND_DAYS, FEWEST_TREND_DAYS, SHOWN_DAYS = 7, 3, 30
OLDEST_NEWS_DAYS = 14  # by the calendar: a value that was older when it was added is history


@dataclass(frozen=True)
class Move:
    signal: Signal
    trend: dict[str, float]  # by day, the oldest first
    earlier: dict[str, float]

    @property
    def usual(self) -> float:
        return median(self.trend.values())

    @property
    def label(self) -> str:
        verb = "risen" if self.signal.value > self.usual else "fallen"
        return f"{self.signal.metric} has {verb} to {figure(self.signal.value)}"

    @property
    def sentence(self) -> str:
        by = f" That is {(self.signal.value - self.usual) / abs(self.usual):+.0%}." if self.usual else ""
        return (
            f"{self.label} on {self.signal.date}, from a median of {figure(self.usual)} over the "
            f"{len(self.trend)} days measured before.{by} Its last values are in history.csv."
        )

    @property
    def history(self) -> str:
        days = self.earlier | {self.signal.date: self.signal.value}
        return f"date,{self.signal.metric}\n" + "".join(f"{day},{days[day]:.15g}\n" for day in days)


def find(tx: Tx, signal: Signal, share: float, last_task: int | None) -> Move | None:
    """`last_task` is the one that the trigger added when it last fired."""
    if not _is_current(tx, signal):
        return None
    earlier = _days_before(tx, signal)
    move = Move(signal, dict([*earlier.items()][-TREND_DAYS:]), earlier)
    if len(move.trend) < FEWEST_TREND_DAYS or not (side := _side(signal.value, move.usual, share)):
        return None
    told = _last_told(tx, signal, last_task)
    if told and told.date >= min(move.trend) and _side(signal.value, told.value, share) != side:
        since = [told.value, *(value for day, value in move.trend.items() if day >= told.date)]
        if all(_side(value, move.usual, share) == side for value in since):
            return None  # the same move: it has neither come back nor gone as far again
    return move


def _side(value: float, usual: float, share: float) -> int:
    """1 above, -1 below, and 0 within the share. Rounded, or 1.2 would be less than 20% above 1."""
    if usual and round(abs(value - usual) / abs(usual), 12) < share:
        return 0
    return (value > usual) - (value < usual)


def _is_current(tx: Tx, signal: Signal) -> bool:
    """Of many values that arrive together, in whatever order, only one is."""
    if signal != signals.latest_before(tx, signal.direction, signal.metric, tx.head.seq + 1):
        return False
    added_on = day_of(signal.added_at, zone_of(tx))
    return (date.fromisoformat(added_on) - date.fromisoformat(signal.date)).days <= OLDEST_NEWS_DAYS


def _days_before(tx: Tx, signal: Signal) -> dict[str, float]:
    """Each day's last value, so that a day which was measured often counts once."""
    rows = tx.rows(
        "SELECT date, value, max(id) FROM signals WHERE direction = ? AND metric = ? AND date < ?"
        " GROUP BY date ORDER BY date DESC LIMIT ?",
        *(signal.direction, signal.metric, signal.date, SHOWN_DAYS),
    )
    return {day: value for day, value, _ in reversed(rows)}


def _last_told(tx: Tx, signal: Signal, last_task: int | None) -> Signal | None:
    seq = tx.value("SELECT seq FROM journal WHERE task = ? AND event = 'trigger_fired'", last_task)
    return signals.latest_before(tx, signal.direction, signal.metric, seq) if seq else None
