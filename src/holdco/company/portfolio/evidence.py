"""An experiment's record, and what signals and the clock make of it. No role has a say in either."""

from typing import Any, NamedTuple

from holdco.amounts import dollars
from holdco.company import cards
from holdco.company.events import Event
from holdco.company.portfolio import lives
from holdco.deadlines import as_date
from holdco.names import RUNTIME, experiment_label
from holdco.store.transaction import Tx
from holdco.text import figure


class Experiment(NamedTuple):
    """The columns are explained in the store's schema."""

    id: int
    direction: str
    metric: str
    at_least: float
    ends_at: int
    reward: int | None
    source: str | None
    author: str
    fixed_at: int
    began_at: int | None
    state: str
    best: float | None
    paid: int | None

    @property
    def label(self) -> str:
        return experiment_label(self.id)

    @property
    def source_topic(self) -> str:
        return f"source:{self.id}"

    @property
    def result(self) -> str:
        if self.best is not None:
            return f"{self.metric} reached {figure(self.best)} of {figure(self.at_least)}"
        if self.began_at is None:
            return "nothing has been published, so its window has not begun"
        return f"no value of {self.metric} has come in its window, which says nothing of demand"

    def criterion(self, zone: str | None) -> str:
        reward = "" if self.reward is None else f", for up to {dollars(self.reward)} more"
        return f"{self.metric} at least {figure(self.at_least)} by {as_date(self.ends_at, zone)}{reward}"


def where(tx: Tx, condition: str, *arguments: Any) -> list[Experiment]:
    rows = tx.rows(f"SELECT * FROM experiments WHERE {condition}", *arguments)
    return [Experiment._make(row) for row in rows]


def running(tx: Tx, direction: str) -> Experiment | None:
    return next(iter(where(tx, "direction = ? AND state = 'running'", direction)), None)


def unpaid_success(tx: Tx, direction: str) -> Experiment | None:
    found = where(tx, "direction = ? AND state = 'met' AND paid IS NULL ORDER BY id DESC", direction)
    return next(iter(found), None)


def weigh(tx: Tx, direction: str, metric: str, value: float, measured_at: int) -> None:
    """A signal has just been recorded. A late export still counts for the days that it measures."""
    for each in where(
        tx,
        "direction = ?1 AND metric = ?2 AND state IN ('running', 'missed', 'unmeasured')"
        " AND began_at <= ?3 AND ?3 < ends_at AND (best IS NULL OR best < ?4)",
        *(direction, metric, measured_at, value),
    ):
        tx.update("experiments", each.id, {"best": value})
        cards.withdraw(tx, each.source_topic, "a signal has come")
        if value >= each.at_least:
            _decide(tx, each._replace(best=value), "met")
        elif each.state == "unmeasured":
            _decide(tx, each._replace(best=value), "missed")


def note_publication(tx: Tx, direction: str) -> None:
    if (experiment := running(tx, direction)) and experiment.began_at is None and tx.now < experiment.ends_at:
        tx.update("experiments", experiment.id, {"began_at": tx.now})
        lives.note(tx, direction, Event.EXPERIMENT_BEGUN, experiment=experiment.label)


def end_due(tx: Tx) -> None:
    for each in where(tx, "state = 'running' AND ends_at <= ?", tx.now):
        _decide(tx, each, "unmeasured" if each.best is None else "missed")


def withdraw(tx: Tx, direction: str, why: str) -> None:
    end_due(tx)  # so that a miss cannot be passed off as a withdrawal
    if experiment := running(tx, direction):
        _end(tx, experiment, "withdrawn", why)


def _decide(tx: Tx, experiment: Experiment, outcome: str) -> None:
    with tx.acting_as(RUNTIME):  # not whoever brought the signal
        _end(tx, experiment, outcome, experiment.result)
    lives.ask_for_review(tx, experiment.direction, f"{experiment.label} is {outcome}: {experiment.result}")


def _end(tx: Tx, experiment: Experiment, outcome: str, why: str) -> None:
    tx.update("experiments", experiment.id, {"state": outcome})
    cards.withdraw(tx, experiment.source_topic, f"{experiment.label} is {outcome}")
    figures = {"experiment": experiment.label, "outcome": outcome}
    lives.note(tx, experiment.direction, Event.EXPERIMENT_ENDED, why, **figures)
