"""Fixing an experiment. Its criterion is never edited: another replaces it, and it stays on record."""

from dataclasses import dataclass
from math import isfinite

from holdco.amounts import LARGEST_FIGURE, Dimension
from holdco.company import cards, intake, settings, units
from holdco.company.cards import Body, Kind
from holdco.company.events import Event
from holdco.company.intake import Origin
from holdco.company.portfolio import evidence, ideas, lives, thresholds
from holdco.company.portfolio.evidence import Experiment
from holdco.company.settings import Settings
from holdco.company.signals import signals
from holdco.deadlines import read_last_day
from holdco.names import RUNTIME
from holdco.refusal import Refusal
from holdco.store.transaction import Tx, marks
from holdco.text import figure, one_line
from holdco.workspace.schema import TaskOrder


@dataclass(frozen=True)
class Terms:
    metric: str
    at_least: float
    by: str
    reward: int | None = None
    source: str | None = None  # a collector's name, or the founder's own words
    from_publication: bool = False
    method: str = ""  # how it is put before its audience, which becomes a task
    route: str = "planned"


def fix(tx: Tx, direction: str, terms: Terms) -> Experiment:
    now, metric = settings.current(tx), signals.read_metric(tx, terms.metric)
    if not isfinite(terms.at_least):
        raise Refusal("bad_value", f"A threshold must be a finite number, not {terms.at_least}.")
    if terms.reward is not None and not 0 <= terms.reward <= Dimension.USD.amount(LARGEST_FIGURE):
        raise Refusal("bad_amount", "What success may add is from nothing to a trillion dollars.")
    ends_at = read_last_day(terms.by, tx.now, now.holding.timezone)
    if thresholds.is_role(tx):
        _require_ambition(tx, direction, metric, terms.at_least)
    source = _source(tx, now, direction, metric, terms.source)
    evidence.withdraw(tx, direction, "another experiment has replaced it")
    row = {"direction": direction, "metric": metric, "at_least": terms.at_least, "ends_at": ends_at}
    row |= {"reward": terms.reward, "source": source, "author": tx.actor, "fixed_at": tx.now}
    row |= {"began_at": None if terms.from_publication else tx.now, "state": "running"}
    (experiment,) = evidence.where(tx, "id = ?", tx.insert("experiments", row))
    criterion = experiment.criterion(now.holding.timezone)
    figures = {"experiment": experiment.label, "at_least": terms.at_least, "ends_at": ends_at}
    lives.note(tx, direction, Event.EXPERIMENT_FIXED, criterion, reward=terms.reward, **figures)
    if not source:
        _ask_for_signals(tx, experiment, criterion)
    if terms.method.strip():
        order = TaskOrder(
            title=f"Put {experiment.label} before its audience",
            brief=f"{terms.method}\n\nThe experiment: {criterion}. Only signals from outside can meet it. "
            "Build no more than it needs. Where no action reaches the audience, ask for a manual action.",
            route=terms.route,
        )
        intake.add_task(tx, direction, order, origin=Origin(owner=tx.actor))
    return experiment


def begin_window(tx: Tx, typed: str) -> Experiment:
    """The founder has published it by some way that holdco cannot see."""
    direction = units.find_direction(tx, typed)
    if not (experiment := evidence.running(tx, direction)) or experiment.began_at is not None:
        raise Refusal("no_experiment", f"{direction} has no experiment that waits for its first publication.")
    evidence.note_publication(tx, direction)
    return experiment


def _require_ambition(tx: Tx, direction: str, metric: str, at_least: float) -> None:
    """Or standing still would pass for success. Reopening under another name changes nothing."""
    own = ideas.of_direction(tx, direction)
    family = [direction, *(ideas.predecessors(tx, own) if own else [])]
    met = tx.column(
        f"SELECT at_least FROM experiments WHERE state = 'met' AND metric = ?"
        f" AND direction IN ({marks(family)})",
        *(metric, *family),
    )
    latest = [value for each in family for value in signals.latest(tx, each, [metric]).values()]
    if at_least <= (floor := max([0, *met, *latest])):
        raise Refusal(
            "not_permitted",
            f"The threshold of {metric} must exceed {figure(floor)}: its latest signal, and every "
            "threshold that has already been met.",
        )


def _source(tx: Tx, now: Settings, direction: str, metric: str, named: str | None) -> str | None:
    able = [
        name
        for name, each in now.holding.collectors.items()
        if each.metric == metric and each.serves(direction)
    ]
    if named in able or not (named and named.strip()):
        return named if named in able else next(iter(able), None)
    if named in now.holding.collectors or thresholds.is_role(tx):
        raise Refusal("unknown_collector", f"No collector named {named} gives {metric} for {direction}.")
    return one_line(tx.clean(named))


def _ask_for_signals(tx: Tx, experiment: Experiment, criterion: str) -> None:
    direction, metric = experiment.direction, experiment.metric
    body = Body(
        facts=f"{experiment.label} is met by {criterion}, and no collector gives {metric} for {direction}.\n"
        f"Use `holdco signal add {direction} {metric} VALUE`, `holdco signal import FILE`, or a collector.",
        question=f"Will you measure {metric} for {direction}?",
        if_approved="The experiment waits for your signals.",
        if_rejected="With no signal by its date, it is reported as unmeasured.",
    )
    title = f"Measure {metric} for {experiment.label}"
    cards.raise_card(
        tx, Kind.MANUAL, "irreversible", direction, experiment.source_topic, title, body, actor=RUNTIME
    )
