"""The world outside: each direction's true demand, which no role is told, and how it gets measured."""

from dataclasses import replace
from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from holdco.company.signals import signals
from tests.simulation.auditor.records import Measurement
from tests.simulation.governors import METRIC
from tests.simulation.virtual_time import START

DEMANDS = (0, 3, 15, 40, 90, 250)
# How many days old its figures may be when they come. The oldest are from before any experiment.
DELAYS = {"prompt": (0,), "late": (1, 3, 9), "erratic": (0, 0, 2, 40), "missing": ()}
COLLECTOR = {"metric": METRIC, "directions": ["bet-*[02468]"], "command": ["./measure"], "every": "3d"}


def _shown(founder, rng, direction):
    """A value and its age in days, or None where nothing shows."""
    nature = Random(f"{founder.organisation.seed} demand for {direction}")
    demand, growth = nature.choice(DEMANDS), nature.choice((0, 0.01, 0.03))
    if not (delays := nature.choices(list(DELAYS.values()), (4, 2, 2, 1))[0]):
        return None
    days = (founder.desk.store.clock() - START) / 86_400_000
    return round(demand * (1 + growth * days) * rng.uniform(0.5, 1.3)), rng.choice(delays)


def _measurement(founder, seq, direction, value, days_ago):
    now, zone = founder.desk.store.clock(), ZoneInfo(founder.organisation.holding["timezone"])
    day = datetime.fromtimestamp(now / 1000, zone).date() - timedelta(days_ago)
    return Measurement(seq, now, direction, METRIC, value, day.isoformat())


def measure(founder, direction):
    """The founder types in what the world shows of a direction, and sometimes twice."""
    if shown := _shown(founder, founder.rng, direction):
        for _ in range(founder.rng.choice((1, 1, 1, 2))):
            report(founder, direction, *shown)


def report(founder, direction, value, days_ago=0):
    told = _measurement(founder, 0, direction, value, days_ago)
    if founder.command(signals.add, direction, METRIC, value, told.date):
        founder.records.measurements.append(replace(told, seq=founder.records.orders[-1].before + 1))


def collect(founder, rng, direction):
    """What the collector's command prints."""
    if not (shown := _shown(founder, rng, direction)):
        return ""
    founder.records.readings.append(told := _measurement(founder, founder.head() + 1, direction, *shown))
    return f"{told.value} {told.date}"
