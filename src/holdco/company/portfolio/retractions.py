"""The founder takes back a wrong signal, and what it had made of an experiment goes with it."""

from holdco.company import cards
from holdco.company.events import Event
from holdco.company.portfolio import evidence, funding, lives
from holdco.company.portfolio.evidence import Experiment
from holdco.company.signals import signals
from holdco.company.signals.signals import Signal
from holdco.refusal import Refusal
from holdco.store.transaction import Tx


def remove_signal(tx: Tx, number: int) -> Signal:
    signals.require_founder(tx)
    if not (rows := tx.rows("DELETE FROM signals WHERE id = ? RETURNING *", number)):
        raise Refusal("unknown_signal", f"There is no signal {number}. `holdco signal list` shows their ids.")
    signal = Signal._make(rows[0])
    tx.run("DELETE FROM causes WHERE seq = ?", number)
    figures = {"signal": number, "value": signal.value, "date": signal.date}
    lives.note(tx, signal.direction, Event.SIGNAL_REMOVED, signal.metric, **figures)
    for each in evidence.where(
        tx,
        "direction = ? AND metric = ? AND best = ? AND paid IS NULL",
        signal.direction,
        signal.metric,
        signal.value,
    ):
        _weigh_again(tx, each)
    tx.stirred = True
    return signal


def _weigh_again(tx: Tx, experiment: Experiment) -> None:
    direction = experiment.direction
    best = tx.value(
        "SELECT max(value) FROM signals WHERE direction = ? AND metric = ?"
        " AND measured_at >= ?3 AND measured_at < ?4 AND added_at > ?3",
        *(direction, experiment.metric, experiment.began_at, experiment.ends_at),
    )
    state = experiment.state
    if state in ("met", "missed") and (best is None or best < experiment.at_least):
        is_replaced = bool(evidence.where(tx, "direction = ? AND id > ?", direction, experiment.id))
        if tx.now >= experiment.ends_at:
            state = "unmeasured" if best is None else "missed"
        else:
            state = "withdrawn" if is_replaced or lives.get(tx, direction).stage == "closed" else "running"
    tx.update("experiments", experiment.id, {"best": best, "state": state})
    if state != experiment.state:
        told = f"{experiment.label} is {state} after all: {experiment._replace(best=best).result}"
        cards.withdraw(tx, funding.topic(direction), told)
        lives.ask_for_review(tx, direction, told)
