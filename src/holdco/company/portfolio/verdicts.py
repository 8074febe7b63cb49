"""Deciding at the gate and in a review. The founder and the holding's lead use the same rules."""

from collections.abc import Mapping

from holdco.company import cards, halting, organisation, settings, units
from holdco.company.cards import Body, Kind
from holdco.company.events import Event
from holdco.company.portfolio import (
    beginnings,
    evidence,
    experiments,
    funding,
    ideas,
    inquiries,
    lives,
    reports,
    reviews,
    thresholds,
)
from holdco.company.portfolio.evidence import Experiment
from holdco.company.portfolio.experiments import Terms
from holdco.company.portfolio.lives import BEFORE_GROUNDS, Life, LifeStage
from holdco.company.privacy import perimeter
from holdco.names import FOUNDER
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx
from holdco.text import counted, one_line
from holdco.workspace.layout import direction_file


def find_no_grounds(tx: Tx, typed: str, reason: str) -> str | None:
    """Like each rule here that returns text, it returns what a role is told if it has to ask."""
    life = _at_gate(tx, typed)
    if not _must_ask_to_close(tx, life):
        lives.note(tx, life.direction, Event.GATE_DECIDED, reason, outcome="no grounds")
    return close(tx, life.direction, f"No grounds at the gate. {reason}".strip())


def find_too_little_data(tx: Tx, typed: str, reason: str, questions: Mapping[str, str]) -> None:
    """`questions` are by topic. With none, every topic is researched again."""
    life, most = _at_gate(tx, typed), settings.current(tx).holding.portfolio.more_research
    if life.rounds > most:
        raise Refusal(
            "no_more_research",
            f"The gate has asked for more data {counted(most, 'time')}, which is the limit (more_research). "
            "Close it, or test it.",
        )
    for topic in questions.keys() - inquiries.RESEARCHERS.keys():
        raise Refusal(
            "unknown_topic", f"Research has no topic {topic}.{nearest(topic, [*inquiries.RESEARCHERS])}"
        )
    lives.note(tx, life.direction, Event.GATE_DECIDED, reason, outcome="too little data")
    life = lives.update(tx, life, why="", advice=_advice(tx, "more research", reason))
    _release(tx, life)
    inquiries.drop(tx, life.direction, *inquiries.RESEARCHERS)
    inquiries.begin_research(tx, life, dict(questions) or dict.fromkeys(inquiries.RESEARCHERS, reason))


def find_grounds(tx: Tx, typed: str, reason: str, terms: Terms | None = None) -> Experiment | None:
    """Grounds for an experiment, never for money."""
    life = _at_gate(tx, typed)
    if thresholds.is_role(tx) and (missing := inquiries.unreported(tx, life.direction)):
        raise Refusal("not_permitted", f"No report on {missing} has been accepted.")
    lives.note(tx, life.direction, Event.GATE_DECIDED, reason, outcome="grounds")
    inquiries.drop(tx, life.direction, *inquiries.RESEARCHERS)
    beginnings.add_first_tasks(tx, settings.current(tx), life.direction)
    experiment = experiments.fix(tx, life.direction, terms) if terms else None
    _settle(tx, life, "experiment", reason)
    return experiment


def add_experiment(tx: Tx, typed: str, terms: Terms, hypothesis: str | None = None) -> Experiment:
    """The founder's way. It answers the gate or a review, if either is waiting."""
    life = lives.get(tx, units.find_direction(tx, typed))
    _restate(tx, life, hypothesis)
    if life.stage in BEFORE_GROUNDS:
        experiment = find_grounds(tx, life.direction, "", terms)
        assert experiment
        return experiment
    experiment = experiments.fix(tx, life.direction, terms)
    _settle(tx, life, "experiment", experiment.label)
    return experiment


def withdraw_experiment(tx: Tx, typed: str, reason: str) -> Experiment:
    life = lives.get(tx, units.find_direction(tx, typed))
    if not (experiment := evidence.running(tx, life.direction)):
        raise Refusal("no_experiment", f"{life.direction} has no running experiment.")
    evidence.withdraw(tx, life.direction, reason or "the founder withdrew it")
    if life.stage == LifeStage.EXPERIMENT:
        lives.enter(tx, life, LifeStage.WORKING)
    return experiment


def go_on(tx: Tx, typed: str, reason: str) -> None:
    """With no new money."""
    _decide(tx, _past_gate(tx, typed), "continue", reason)


def change(tx: Tx, typed: str, reason: str, terms: Terms, hypothesis: str | None) -> None:
    """A new experiment, within what is left."""
    life = _past_gate(tx, typed)
    if thresholds.is_role(tx) and ((life.is_founders and hypothesis) or _runs_founders_experiment(tx, life)):
        raise Refusal("not_permitted", f"Only the founder changes what they set {life.direction} to test.")
    if thresholds.is_role(tx) and hypothesis:
        ideas.require_no_other(tx, ideas.of_direction(tx, life.direction), "", hypothesis)
    _restate(tx, life, hypothesis)
    experiments.fix(tx, life.direction, terms)
    _decide(tx, life, "change", reason)


def expand(tx: Tx, typed: str, usd: int, reason: str = "") -> str | None:
    told = funding.expand(tx, _as_seen(tx, typed).direction, usd, reason)
    if not told:
        life = lives.get(tx, units.find_direction(tx, typed))
        _decide(tx, life, "expand", reason)
        # A bare "expand" would read as advice to do it again.
        lives.update(tx, life, advice=_advice(tx, life.advice, reason, joint=". "))
    return told


def close(tx: Tx, typed: str, reason: str) -> str | None:
    life = _as_seen(tx, typed)
    direction = life.direction
    if not _must_ask_to_close(tx, life):
        halting.close(tx, direction, reason)
        return None
    body = Body(
        "\n".join(reports.gather(tx, life).measured),
        f"Close {direction}?",
        "Its tasks are cancelled for good, and what is left of its budget comes back.",
        "It stays open.",
    )
    concerns = [f"You opened {direction} yourself."]
    return thresholds.ask(tx, Kind.CLOSING, direction, f"closing:{direction}", body, reason, concerns)


def pause(tx: Tx, typed: str, reason: str) -> None:
    """A role's pause, which lasts until someone decides the review that it calls."""
    reviews.hold(tx, _as_seen(tx, typed).direction, reason)


def is_founders_to_decide(tx: Tx, life: Life) -> bool:
    """No role waives a stop criterion that the founder wrote, or judges findings that it may not read."""
    if life.stage == LifeStage.GATE and perimeter.surrounds(settings.current(tx), life.direction):
        return True
    return lives.has_met_founders_criterion(tx, life) and units.state_of(tx, life.direction) != "active"


def _must_ask_to_close(tx: Tx, life: Life) -> bool:
    return thresholds.is_role(tx) and life.is_founders


def _at_gate(tx: Tx, typed: str) -> Life:
    life = _as_seen(tx, typed)
    if life.stage != LifeStage.GATE and (thresholds.is_role(tx) or life.stage != LifeStage.RESEARCH):
        raise Refusal("wrong_stage", f"{life.direction} is not at the gate. Its stage is `{life.stage}`.")
    if thresholds.is_role(tx) and perimeter.surrounds(settings.current(tx), life.direction):
        raise Refusal(
            "not_permitted", f"{life.direction} has a perimeter, so the founder decides at its gate."
        )
    return life


def _as_seen(tx: Tx, typed: str) -> Life:
    """No role decides on a brief that an experiment's outcome has overtaken, or against the founder."""
    life = lives.get(tx, units.find_direction(tx, typed))
    if not thresholds.is_role(tx):
        return life
    if (card := cards.latest(tx, life.topic)) and card.state == "rejected":
        raise Refusal("not_permitted", f"The founder keeps {life.direction} as it is: see {card.label}.")
    if tx.value(
        "SELECT 1 FROM timelines JOIN journal USING (seq) WHERE direction = ? AND event = 'experiment_ended'"
        " AND seq > (SELECT told_seq FROM portfolio) AND json_extract(figures, '$.outcome') != 'withdrawn'",
        life.direction,
    ):
        raise Refusal(
            "not_permitted", f"An experiment of {life.direction} has just ended. You will be woken for it."
        )
    return life


def _past_gate(tx: Tx, typed: str) -> Life:
    life = _as_seen(tx, typed)
    if life.stage in BEFORE_GROUNDS:
        raise Refusal("wrong_stage", f"{life.direction} has yet to pass the gate. Decide that first.")
    return life


def _restate(tx: Tx, life: Life, hypothesis: str | None) -> None:
    if hypothesis:
        organisation.amend(
            tx,
            {(direction_file(life.direction), ("hypothesis",)): tx.clean(hypothesis)},
            "Its hypothesis was restated",
        )


def _runs_founders_experiment(tx: Tx, life: Life) -> bool:
    return bool((running := evidence.running(tx, life.direction)) and running.author == FOUNDER)


def _decide(tx: Tx, life: Life, decision: str, reason: str) -> None:
    lives.note(tx, life.direction, Event.REVIEW_DECIDED, reason, decision=decision)
    _settle(tx, life, decision, reason)


def _settle(tx: Tx, life: Life, decision: str, reason: str) -> None:
    _release(tx, life)
    inquiries.drop(tx, life.direction, inquiries.OUTLOOK)
    inquiries.forget_outlook(tx, life.direction)
    stage = LifeStage.EXPERIMENT if evidence.running(tx, life.direction) else LifeStage.WORKING
    review_at = reviews.next_regular(tx, life.direction)
    lives.enter(tx, life, stage, why="", advice=_advice(tx, decision, reason), review_at=review_at)


def _release(tx: Tx, life: Life) -> None:
    if thresholds.is_role(tx) and is_founders_to_decide(tx, life):
        raise Refusal("not_permitted", f"A stop criterion of the founder's holds {life.direction}.")
    if reviews.is_held(tx, life.direction):
        units.activate(tx, life.direction)
        organisation.note_presence(tx, life.direction, organisation.is_declared(tx, life.direction))


def _advice(tx: Tx, decision: str, reason: str, joint: str = ": ") -> str:
    return one_line(tx.clean(f"{decision}{joint}{reason}" if reason.strip() else decision), 2000)
