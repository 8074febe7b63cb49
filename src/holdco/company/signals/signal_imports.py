"""Recording a file's signals: all of them or none, and each only once."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from holdco.company import settings, units
from holdco.company.signals import signals
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import figure

MOST_VALUES = 60_000


class Measurement(NamedTuple):
    row: int
    direction: str
    metric: str
    value: float
    date: str


@dataclass(frozen=True)
class Imported:
    added: list[Measurement]  # oldest first
    left_out: Counter[str]  # known, superseded, closed
    corrected: int  # of those added


def import_signals(tx: Tx, given: Sequence[Measurement], source: str, dry_run: bool = False) -> Imported:
    """A dry run goes through the same rules, and is then undone."""
    signals.require_founder(tx)
    added, corrected, left_out = [], 0, Counter[str]()
    with tx.rehearsal() if dry_run else nullcontext():
        # The newest first, so that a trigger fires for the present and not for each crossing in the past.
        for each in sorted(_distinct(tx, given, left_out), key=lambda one: (one.date, one.row), reverse=True):
            earlier = tx.column(
                "SELECT value FROM signals WHERE direction = ? AND metric = ? AND date = ? ORDER BY id",
                *(each.direction, each.metric, each.date),
            )
            if each.value in earlier:  # so that an old export cannot undo a correction
                left_out["known" if each.value == earlier[-1] else "superseded"] += 1
                continue
            try:
                signals.store(tx, each.direction, each.metric, each.value, each.date, source)
            except Refusal as refusal:
                raise _refused(each, refusal.sentence) from None
            added.append(each)
            corrected += bool(earlier)
    return Imported(added[::-1], left_out, corrected)


def _distinct(tx: Tx, given: Sequence[Measurement], left_out: Counter[str]) -> list[Measurement]:
    direction_of, metric_of = cache(partial(_open_direction, tx)), cache(partial(_metric, tx))
    kept: dict[tuple[str, str, str], Measurement] = {}
    for typed in given:
        try:
            if not (direction := direction_of(typed.direction)):
                left_out["closed"] += 1
                continue
            each = typed._replace(direction=direction, metric=metric_of(direction, typed.metric))
        except Refusal as refusal:
            raise _refused(typed, refusal.sentence) from None
        first = kept.setdefault((each.direction, each.metric, each.date), each)
        if first.value != each.value:
            raise _refused(
                each,
                f"{each.metric} is {figure(each.value)} on {each.date}, but {figure(first.value)} in row "
                f"{first.row}. A day has one value: export by day, with no breakdown.",
            )
        if first is not each:
            left_out["known"] += 1
    return list(kept.values())


def _open_direction(tx: Tx, typed: str) -> str | None:
    if units.is_closed(tx, units.find(tx, typed)):
        return None
    return units.find_direction(tx, typed)


def _metric(tx: Tx, direction: str, typed: str) -> str:
    """As the direction already spells it, or an export's capitals would hide it from an experiment."""
    metric = signals.read_metric(tx, typed)
    known = [
        *tx.column("SELECT metric FROM experiments WHERE direction = ? ORDER BY id DESC", direction),
        *tx.column("SELECT DISTINCT metric FROM signals WHERE direction = ?", direction),
        *tx.column("SELECT subject FROM triggers WHERE direction = ? AND cause = 'metric'", direction),
        *(each.metric for each in settings.current(tx).holding.collectors.values()),
    ]
    alike = (each for each in known if each.casefold() == metric.casefold())
    return metric if metric in known else next(alike, metric)


def _refused(measurement: Measurement, sentence: str) -> Refusal:
    return Refusal("bad_import", f"Row {measurement.row}: {sentence} Nothing was imported.")
