"""Calling a review: by an experiment's end, a deadline, a stop criterion, the calendar or the founder."""

import json

from holdco.amounts import Dimension
from holdco.company import settings, units
from holdco.company.events import Event
from holdco.company.periods import DAY
from holdco.company.portfolio import evidence, figures, inquiries, lives, reports
from holdco.company.portfolio.lives import BEFORE_GROUNDS, Life, LifeStage
from holdco.company.signals import signals
from holdco.company.tasks import State
from holdco.company.units import UNDER_REVIEW, UnitState
from holdco.store.transaction import Tx
from holdco.text import counted, one_line
from holdco.workspace.conditions import Condition

LONGEST_WAIT_MILLISECONDS = 3_600_000  # for its roles' part of the report


def call(tx: Tx, typed: str, why: str) -> Life:
    """Before the gate, it is the gate that reviews a direction."""
    life = lives.get(tx, direction := units.find_direction(tx, typed))
    life = lives.update(tx, life, why=one_line(tx.clean(why), 2000), review_at=None)
    lives.note(tx, direction, Event.REVIEW_CALLED, why)
    if life.stage in BEFORE_GROUNDS:
        inquiries.drop(tx, direction, *inquiries.RESEARCHERS)
        return reach_gate(tx, life)
    now = settings.current(tx)
    # With no lead on either level, the founder has asked for no work that they did not give.
    is_asked = now.holding.lead or now.lead_of(direction)
    if life.stage in (LifeStage.REPORT, LifeStage.REVIEW) or units.halts(tx, direction) or not is_asked:
        return _send_report(tx, life)
    inquiries.ask_for_outlook(tx, direction, "\n".join([why, *reports.gather(tx, life).measured]))
    return lives.enter(tx, life, LifeStage.REPORT, review_at=tx.now + LONGEST_WAIT_MILLISECONDS)


def hold(tx: Tx, direction: str, why: str) -> None:
    """A pause that the decision of a review lifts. It never replaces another halt."""
    if units.state_of(tx, direction) is UnitState.ACTIVE:
        units.pause(tx, direction, f"{one_line(tx.clean(why), 200).rstrip('.')}, {UNDER_REVIEW}")
    call(tx, direction, why)


def is_held(tx: Tx, direction: str) -> bool:
    state, reason = tx.rows("SELECT state, reason FROM units WHERE name = ?", direction)[0]
    return bool(state == UnitState.PAUSED and reason.endswith(UNDER_REVIEW))


def call_due(tx: Tx) -> None:
    evidence.end_due(tx)
    for life in lives.where(tx, "deadline_at <= ?", tx.now):
        lives.update(tx, life, deadline_at=None)
        if not (life.why and (life.review_at or tx.now + 1) <= tx.now):
            lives.ask_for_review(tx, life.direction, "its deadline has passed")
    for life in lives.where(tx, "review_at <= ?", tx.now):
        if life.stage == LifeStage.REPORT:
            _send_report(tx, life)
        else:
            days = counted(settings.current(tx).holding.portfolio.review_days, "day")
            call(tx, life.direction, life.why or f"{days} have passed since it was last decided on")


def next_regular(tx: Tx, direction: str) -> int | None:
    now = settings.current(tx)
    return tx.now + now.holding.portfolio.review_days * DAY if now.direction(direction).hypothesis else None


def follow_inquiries(tx: Tx) -> None:
    for life in lives.where(tx, "stage IN ('research', 'report')"):
        if life.stage == LifeStage.RESEARCH:
            if not inquiries.unfinished(tx, life.direction, *inquiries.RESEARCHERS):
                reach_gate(tx, life)
        # A direction with no money, or in trouble, is the one that most needs its review.
        elif all(
            task.state == State.BLOCKED or units.state_of(tx, life.direction) is not UnitState.ACTIVE
            for task in inquiries.unfinished(tx, life.direction, inquiries.OUTLOOK)
        ):
            _send_report(tx, life)


def reach_gate(tx: Tx, life: Life) -> Life:
    lives.note(tx, life.direction, Event.GATE_REACHED)
    return lives.enter(tx, life, LifeStage.GATE, advice="")


def check_stop_criteria(tx: Tx, life: Life) -> None:
    """One that has been met stops it again only after it has ceased to hold."""
    criteria = settings.current(tx).direction(life.direction).stop_when
    conditions = {text: Condition.parse(text) for text in criteria}
    values = {each.param: _value(tx, life.direction, each.param) for each in conditions.values()}
    met, before = (
        [text for text in conditions if conditions[text].holds(values)],
        json.loads(life.met_criteria),
    )
    if met != before:
        lives.update(tx, life, met_criteria=json.dumps(met))
        if new := [text for text in met if text not in before]:
            hold(tx, life.direction, f"the stop criterion {new[0]} is met")


def _value(tx: Tx, direction: str, name: str) -> float | None:
    if name == "usd_spent":
        return Dimension.USD.figure(tx.value(figures.SPENT_QUERY, direction))
    if name == "abandoned_tasks":
        return reports.figures_of(tx, direction).abandoned_tasks
    if name == "missed_experiments":
        return len(evidence.where(tx, "direction = ? AND state = 'missed'", direction))
    return signals.latest(tx, direction, [name]).get(name)


def _send_report(tx: Tx, life: Life) -> Life:
    inquiries.drop(tx, life.direction, inquiries.OUTLOOK)
    report = reports.gather(tx, life)
    reports.send(tx, report)
    return lives.enter(tx, life, LifeStage.REVIEW, advice=report.recommendation, review_at=None)
