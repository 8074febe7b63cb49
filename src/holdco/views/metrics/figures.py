"""Every figure, with its one definition. The commands, the cockpit and docs/metrics.md all show these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from math import ceil

from holdco.amounts import dollars
from holdco.company.cards import Kind
from holdco.text import figure
from holdco.views.metrics.counts import PURPOSES, Sums

NO_DATA = "no data"
MICROS, MINUTE = 1_000_000, 60_000


class Unit(StrEnum):
    SHARE = "share"
    COUNT = "count"
    RATE = "per result"
    MINUTES = "minutes"
    SECONDS = "seconds"
    USD = "usd"
    TREND = "share per week"

    def show(self, value: float | None) -> str:
        if value is None:
            return NO_DATA
        match self:
            case Unit.SHARE:  # only all reads as 100%, and only none as 0%
                return ">99%" if 0.99 < value < 1 else "<1%" if 0 < value < 0.01 else f"{value:.0%}"
            case Unit.COUNT:
                return f"{value:,.0f}"
            case Unit.RATE:
                return "<0.01" if 0 < value < 0.01 else f"{value:.2f}"
            case Unit.MINUTES:
                return "<0.1 min" if 0 < value < 0.1 else f"{value:,.1f} min"
            case Unit.SECONDS:
                spans = ((86_400, "d"), (3600, "h"), (60, "min"))
                size, name = next((each for each in spans if value >= 2 * each[0]), (1, "s"))
                return f"{value / size:,.1f} {name}"
            case Unit.USD:
                return dollars(round(value * MICROS))
            case Unit.TREND:
                return f"{value * 100:+.1f} pt/wk"


@dataclass(frozen=True, slots=True)
class Reading:
    value: float | None  # None is no data
    n: int
    parts: Mapping[str, float] = field(default_factory=dict)  # which add up to the value

    def part(self, name: str) -> float | None:
        return None if self.value is None else self.parts.get(name, 0)


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    unit: Unit
    sample: str  # what n counts
    definition: str
    read: Callable[[Sums], Reading]


def _ratio(above: str, below: str) -> Callable[[Sums], Reading]:
    return lambda sums: _per(getattr(sums.counts, above), getattr(sums.counts, below))


def _per(amount: float, n: int) -> Reading:
    return Reading(amount / n if n else None, n)


def _minutes(sums: Sums) -> Reading:
    counts = sums.counts
    if counts.decided and not counts.timed:
        return Reading(None, counts.accepted)
    return _per(counts.attention / MINUTE, counts.accepted)


def _escalations(sums: Sums) -> Reading:
    causes = dict(sorted(sums.causes.items(), key=lambda each: (-each[1], each[0])))
    causes.pop(Kind.WEEKLY, None)
    return Reading(sum(causes.values()) if causes or sums.counts.tasks else None, sums.counts.tasks, causes)


def _median(sums: Sums) -> Reading:
    cycles, n = sorted(sums.cycles), len(sums.cycles)
    return Reading((cycles[(n - 1) // 2] + cycles[n // 2]) / 2000 if n else None, n)


def _ninetieth(sums: Sums) -> Reading:
    n = len(sums.cycles)
    return Reading(sorted(sums.cycles)[ceil(n * 9 / 10) - 1] / 1000 if n else None, n)


def _trend(sums: Sums) -> Reading:
    n, (weeks, squares, products) = sums.counts.judged, sums.moments
    spread = n * squares - weeks * weeks
    return Reading((n * products - weeks * sums.counts.rejected) / spread if spread else None, n)


def _split(sums: Sums, divisor: int, n: int) -> Reading:
    if not n:
        return Reading(None, n)
    micros = {purpose: getattr(sums.counts, purpose) for purpose in PURPOSES}
    parts = {purpose: amount / (divisor * MICROS) for purpose, amount in micros.items()}
    return Reading(sum(micros.values()) / (divisor * MICROS), n, parts)


FIGURES = (
    Figure(
        *("accepted", "Accepted tasks", Unit.COUNT, "started tasks"),
        "Tasks that are done. A part counts with its whole, and a lead's own tasks do not count.",
        lambda sums: Reading(sums.counts.accepted if sums.counts.tasks else None, sums.counts.tasks),
    ),
    Figure(
        *("autonomy", "Autonomy", Unit.SHARE, "tasks that reached review or were cancelled on the way"),
        "The share of tasks that reached review with no manual dispatch: until then you decided none of "
        "their cards, sent them no note and did not take them in hand.",
        _ratio("unaided", "attempted"),
    ),
    Figure(
        *("founder_minutes", "Your time/task", Unit.MINUTES, "accepted tasks"),
        "Your measured minutes on cards, per accepted task. No data if you decided cards and none was timed.",
        _minutes,
    ),
    Figure(
        *("decisions_timed", "Decisions timed", Unit.SHARE, "cards that you decided"),
        "The share of your decisions with a measured time. Below 100%, your minutes may be too few.",
        _ratio("timed", "decided"),
    ),
    Figure(
        *("escalations", "Escalations", Unit.COUNT, "started tasks"),
        "Cards that were raised for you, by cause, which is the kind of card. Those that a lead settled "
        "do not count, nor do the items of the weekly review.",
        _escalations,
    ),
    Figure(
        *("cycle_median", "Cycle, median", Unit.SECONDS, "accepted tasks"),
        "The median time from a task's start until it was first done, with all waiting in between.",
        _median,
    ),
    Figure(
        *("cycle_p90", "Cycle, p90", Unit.SECONDS, "accepted tasks"),
        "The shortest cycle time that at least 90% of accepted tasks kept within.",
        _ninetieth,
    ),
    Figure(
        *("passed_check", "Passed the check", Unit.SHARE, "results with a verdict"),
        "The share of results, of tasks and of parts, that passed their independent check at once: neither "
        "their final checks, a reviewer nor you returned them.",
        _ratio("passed", "results"),
    ),
    Figure(
        *("steps_rejected", "Steps rejected", Unit.SHARE, "judged attempts"),
        "The share of judged attempts at a step that a verifier, a check or a later stage rejected.",
        _ratio("rejected", "judged"),
    ),
    Figure(
        *("rejection_trend", "Rejection trend", Unit.TREND, "judged attempts"),
        "The slope of the least-squares line through the share of steps rejected, by week, with every "
        "attempt weighing the same. Below zero is better. It needs two weeks.",
        _trend,
    ),
    Figure(
        *("returns", "Review returns", Unit.RATE, "results with a verdict"),
        "Times that the final checks, a reviewer or you returned a result, per result.",
        _ratio("returns", "results"),
    ),
    Figure(
        *("rework_rounds", "Rework rounds", Unit.RATE, "results with a verdict"),
        "Returns from review, failed landings and reopenings, per result.",
        _ratio("rounds", "results"),
    ),
    Figure(
        *("repeat_defects", "Repeat defects", Unit.SHARE, "rejections and returns"),
        "The share of rejections and returns that were not the first of that step or that result.",
        lambda sums: _per(sums.counts.repeats, sums.counts.rejected + sums.counts.returns),
    ),
    Figure(
        *("cost_per_accepted", "Cost per result", Unit.USD, "accepted tasks"),
        "All cost, with that of cancelled and unfinished work, per accepted task. It is split as Cost is.",
        lambda sums: _split(sums, sums.counts.accepted, sums.counts.accepted),
    ),
    Figure(
        *("cost", "Cost", Unit.USD, "calls"),
        "All that the ledger booked. Rework is each call to redo or recheck a rejected, failed or undone "
        "step, to plan again, or after a return or reopening. The rest is planning (planners), execution "
        "(executors), checking (verifiers, reviewers) or coordination (leads, and costs with no task).",
        lambda sums: _split(sums, 1, sums.counts.calls),
    ),
    Figure(
        *("dear_checks", "Check over work", Unit.SHARE, "steps that a role checked"),
        "The share of steps whose verifier cost more than their executor, over all attempts. A direct "
        "task is one step, and its review is the check.",
        _ratio("dear_steps", "checked_steps"),
    ),
    Figure(
        *("forecasts_true", "Forecasts true", Unit.SHARE, "forecasts past their date, and measured"),
        "The share of forecasts that a signal met after they were made and by their date. An experiment "
        "that a role fixed counts as its forecast, unless it was withdrawn.",
        _ratio("came_true", "forecasts"),
    ),
)
BY_NAME = {each.name: each for each in FIGURES}

OWN_METRICS = (
    "The latest signal of each name in a role's `metrics`, and its change since the measured day before. "
    "n is the number of days measured."
)

Readings = dict[str, Reading]


def show_signal(value: float | None, plus: str = "") -> str:
    return NO_DATA if value is None else plus * (value > 0) + figure(round(value, 9))


def read_all(sums: Sums) -> Readings:
    return {each.name: each.read(sums) for each in FIGURES}
