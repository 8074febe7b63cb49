"""Fixing, beginning and withdrawing an experiment, and adding a signal."""

from holdco.cockpit.drawing import MUTED, STRONG, WARNING
from holdco.cockpit.forms.form import Answers, Field, Form, fact, number_of, usd_of
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.company import dispatch, settings
from holdco.company.portfolio import evidence, experiments, lives, verdicts
from holdco.company.portfolio.evidence import Experiment
from holdco.company.portfolio.experiments import Terms
from holdco.company.signals import signals
from holdco.names import FOUNDER
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import figure

NOW, AT_PUBLICATION = "now", "at the first publication"


def fix(tx: Tx, direction: str) -> Form:
    now, replaced = settings.current(tx), evidence.running(tx, direction)
    collectors = {
        name: each.metric for name, each in now.holding.collectors.items() if each.serves(direction)
    }
    told: list[Block] = [Paragraph("It cannot be edited afterwards. Any one value in its window meets it.")]
    if replaced:
        told.append(fact("Withdraws", _named(tx, replaced), WARNING))
    if lives.get(tx, direction).stage in lives.BEFORE_GROUNDS:
        told.append(fact("Decides", "The gate: that there are grounds", WARNING))
    given = ", ".join(f"{metric} from {name}" for name, metric in collectors.items())
    told.append(fact("Collected", given or "Nothing: its signals will have to come from you", MUTED))

    def submit(tx: Tx, answers: Answers) -> str:
        if evidence.running(tx, direction):
            _require_still(tx, direction, replaced)
        terms = Terms(
            answers["Metric"],
            number_of(answers, "At least"),
            answers["By"],
            reward=usd_of(answers, "May add") if answers["May add"] else None,
            source=answers["Source"] or None,
            from_publication=answers["Begins"] == AT_PUBLICATION,
            method=answers["Method"],
            route=answers["Route"],
        )
        fixed = verdicts.add_experiment(tx, direction, terms, answers["Hypothesis"] or None)
        return f"Fixed {_named(tx, fixed)}." + " No collector gives its signals." * (not fixed.source)

    metric = replaced.metric if replaced else next(iter(collectors.values()), "")
    fields = [
        Field("Metric", "the signal that decides it, such as readers", metric, is_needed=True),
        Field("At least", "the threshold, such as 1000", is_needed=True),
        Field("By", "14d, or a date such as 2030-01-31", is_needed=True),
        Field("May add", "the most dollars that success may add; any if empty"),
        Field("Source", "a collector, or where you will get its signals"),
        Field("Begins", choices=[NOW, AT_PUBLICATION]),
        Field("Method", "how to put it before its audience; this becomes a task"),
        Field("Route", choices=["planned", "direct", "team", *now.workflows(direction)]),
        Field("Hypothesis", "a new one; it stays as it is if empty"),
    ]
    return Form(f"Fix an experiment for {direction}", "fix it", lambda _: told, fields, submit)


def withdraw(tx: Tx, direction: str) -> Form:
    shown = _running(tx, direction)
    told = [Paragraph(_named(tx, shown), STRONG), Paragraph("It ends with no outcome, and stays on record.")]

    def submit(tx: Tx, answers: Answers) -> str:
        _require_still(tx, direction, shown)
        return f"{verdicts.withdraw_experiment(tx, direction, answers['Reason']).label} is withdrawn."

    fields = [Field("Reason", "kept on record (optional)")]
    return Form(f"Withdraw {shown.label} of {direction}", "withdraw", lambda _: told, fields, submit)


def begin(tx: Tx, direction: str) -> Form:
    shown = _running(tx, direction)
    told = [Paragraph(_named(tx, shown), STRONG), Paragraph("You have published it by other means.")]

    def submit(tx: Tx, answers: Answers) -> str:
        _require_still(tx, direction, shown)
        return f"{experiments.begin_window(tx, direction).label} has begun."

    return Form(f"Begin the window of {shown.label}", "begin", lambda _: told, [], submit)


def signal(tx: Tx, direction: str) -> Form:
    tried = evidence.where(tx, "direction = ? ORDER BY id DESC LIMIT 1", direction)
    latest = signals.latest(tx, direction)
    known = ", ".join(f"{name} {figure(value)}" for name, value in latest.items())
    told = [
        *(fact("Experiment", f"{_named(tx, each)}. It is {each.state}") for each in tried),
        fact("Latest", known or "No data"),
    ]

    def submit(tx: Tx, answers: Answers) -> str:
        value, source = number_of(answers, "Value"), answers["Source"] or FOUNDER
        before = evidence.unpaid_success(tx, direction)
        seq = signals.add(tx, direction, answers["Metric"], value, answers["Date"] or None, source)
        dispatch.follow_signals(tx)  # so that a review or a stop shows with no runtime, too
        added, success = signals.get(tx, seq), evidence.unpaid_success(tx, direction)
        met = f" That meets {success.label}." if success and not (before and before.id == success.id) else ""
        return f"{direction}: {added.metric} is {figure(added.value)} on {added.date}.{met}"

    metric = tried[0].metric if tried else next(iter(latest), "")
    fields = [
        Field("Value", "what was measured, such as 420", is_needed=True),
        Field("Metric", "its name, such as readers", metric, is_needed=True),
        Field("Date", "the day that it measures, as 2030-01-31; today if empty"),
        Field("Source", "where the figure comes from; you if empty"),
    ]
    return Form(f"Add a signal to {direction}", "add", lambda _: told, fields, submit)


def _named(tx: Tx, experiment: Experiment) -> str:
    return f"{experiment.label}: {experiment.criterion(settings.current(tx).holding.timezone)}"


def _running(tx: Tx, direction: str) -> Experiment:
    if not (experiment := evidence.running(tx, direction)):
        raise Refusal("no_experiment", f"{direction} has no running experiment.")
    return experiment


def _require_still(tx: Tx, direction: str, shown: Experiment | None) -> None:
    """The holding's lead goes on deciding while a form is open."""
    if (running := _running(tx, direction)).id != (shown and shown.id):
        raise Refusal("stale", f"{running.label} has been fixed since this opened. Go back and look at it.")
