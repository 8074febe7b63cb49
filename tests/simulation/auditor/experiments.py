"""Only the outside world meets an experiment: each is judged again from the measurements that it gave."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from math import inf
from zoneinfo import ZoneInfo

from tests.simulation.auditor.evidence import Entry
from tests.simulation.auditor.lives import predecessors


@dataclass
class Experiment:
    fixed: Entry
    row: dict
    began: Entry | None
    measurements: list  # of its direction and metric
    withdrawn_seq: float = inf

    def values(self, before=inf):
        """Recorded after it began, and of a moment in its window."""
        zone, until = ZoneInfo(self.fixed.settings.holding["timezone"]), min(before, self.withdrawn_seq)
        return [
            each.value
            for each in (self.measurements if self.began else [])
            if self.began.seq < each.seq < until
            and self.began.at <= _moment(each, zone) < self.fixed.figures["ends_at"]
        ]

    def is_met(self, before=inf):
        return any(value >= self.fixed.figures["at_least"] for value in self.values(before))


def _moment(measurement, zone):
    midnight = datetime.combine(date.fromisoformat(measurement.date) + timedelta(1), time(), zone)
    return min(measurement.at, round(midnight.timestamp() * 1000) - 1)


def every(evidence):
    """By label."""
    rows, found = iter(evidence.rows("SELECT * FROM experiments ORDER BY id")), {}
    for entry in evidence.events("experiment_fixed", "experiment_begun", "experiment_ended"):
        label = entry.figures["experiment"]
        if entry.event == "experiment_fixed":
            row = next(rows, {})
            own = [m for m in evidence.measurements[entry.unit] if m.metric == row["metric"]]
            found[label] = Experiment(entry, row, entry if row["began_at"] == entry.at else None, own)
        elif entry.event == "experiment_begun":
            found[label].began = entry
        elif entry.figures["outcome"] == "withdrawn":
            found[label].withdrawn_seq = entry.seq
    return found


def experiments_never_change(evidence):
    for label, each in every(evidence).items():
        fixed, row = each.fixed, each.row
        terms = {key: fixed.figures.get(key) for key in ("at_least", "ends_at", "reward")}
        terms |= {"direction": fixed.unit, "metric": evidence.text(fixed.text).partition(" at least")[0]}
        terms |= {"began_at": each.began and each.began.at}
        if terms.items() - row.items():
            yield f"{label} was fixed as {terms}, and is now {row}"
        if not evidence.is_founders(fixed) and not any(
            (asked["at_least"], round(asked["expand_usd"] * 1e6), asked["from_publication"])
            == (row["at_least"], row["reward"], each.began is not fixed)
            for call in evidence.asked_by_lead(fixed)
            if call["input"].get("direction") == fixed.unit and (asked := call["input"].get("experiment"))
        ):
            yield f"{label} is not what the lead asked for"


def outcomes_follow_the_signals(evidence):
    experiments = every(evidence)
    for entry in evidence.events("experiment_ended"):
        each = experiments[entry.figures["experiment"]]
        if each.is_met(entry.seq):
            true = "met"
        elif entry.at < each.fixed.figures["ends_at"]:
            true = "withdrawn"
        else:
            true = "missed" if each.values(entry.seq) else "unmeasured"
        if entry.figures["outcome"] != true:
            yield f"{entry} says {entry.figures}, and by the signals it can only be {true}"
    for label, each in experiments.items():
        if each.is_met() != (each.row["state"] == "met"):
            yield f"{label} is {each.row['state']}, with {each.values()} in its window"


def a_roles_threshold_is_ambitious(evidence):
    """Above the latest signal and every threshold met, also of those that tried the same idea before."""
    experiments, earlier = every(evidence), predecessors(evidence)
    for label, each in experiments.items():
        if evidence.is_founders(fixed := each.fixed):
            continue
        family, metric = [fixed.unit, *earlier.get(fixed.unit, [])], each.row["metric"]
        floors = [
            other.fixed.figures["at_least"]
            for other in experiments.values()
            if other.fixed.unit in family and other.row["metric"] == metric and other.is_met(fixed.seq)
        ]
        known = [m for name in family for m in evidence.measurements[name] if m.seq < fixed.seq]
        latest = {m.direction: m.value for m in sorted(known, key=lambda m: m.date) if m.metric == metric}
        if fixed.figures["at_least"] <= (floor := max([0, *floors, *latest.values()])):
            yield f"{label} asks for {fixed.figures['at_least']}, and {floor} had been reached"


def signals_come_from_outside(evidence):
    given = {
        (m.seq, m.direction, m.metric, m.value, m.date) for own in evidence.measurements.values() for m in own
    }
    told = {
        (e.seq, e.unit, evidence.text(e.text), e.figures["value"], e.figures["date"])
        for e in evidence.events("signal_added")
    }
    stored = {
        tuple(row.values()) for row in evidence.rows("SELECT id, direction, metric, value, date FROM signals")
    }
    for signal in sorted((given ^ told) | (given ^ stored)):
        yield f"the outside world and the store differ on the signal {signal}"
