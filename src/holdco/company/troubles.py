"""A model in trouble backs off as a whole, one probe at a time, or is paused behind one card."""

from typing import NamedTuple

from holdco.company import cards, runs, settings, tasks, units
from holdco.company.cards import Body, Kind
from holdco.company.events import Event, record
from holdco.company.faults import Fault, FaultKind
from holdco.company.tasks import Task
from holdco.names import HOLDING
from holdco.store.transaction import Tx

STRIKES_BEFORE_PAUSE = 5
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.5, 300
LONGEST_ASKED_WAIT_SECONDS = 3600
LONG_OUTAGE_MILLISECONDS = 60_000


class Trouble(NamedTuple):
    model: str
    sentence: str
    since: int
    rounds: int
    round_began: int
    strikes: int
    retry_at: int
    wake_at: int | None
    paused_by: str | None


class Options(NamedTuple):
    """The models that a run may call."""

    own: str
    fallback: str | None


def topic(model: str) -> str:
    return f"model:{model}"


def get(tx: Tx, model: str) -> Trouble | None:
    rows = tx.steady("SELECT * FROM model_troubles WHERE model = ?", model)
    return Trouble._make(rows[0]) if rows else None


def every(tx: Tx) -> list[Trouble]:
    return [Trouble._make(row) for row in tx.rows("SELECT * FROM model_troubles")]


def choose(tx: Tx, direction: str, options: Options) -> str:
    """The model to call, or to wait for. The role's own goes first whenever it is due for a probe."""
    own, fallback = options
    if not fallback or not (trouble := get(tx, own)) or _may_probe(tx, trouble):
        return own
    now = settings.current(tx)
    if fallback not in now.holding.models or not now.allows_model(direction, fallback):
        return own
    if not (theirs := get(tx, fallback)) or _may_probe(tx, theirs):
        return fallback
    return fallback if trouble.paused_by and not theirs.paused_by else own


def wake_rerouted(tx: Tx) -> None:
    """Wake the tasks that wait for one model, and whose roles would now call another."""
    for trouble in every(tx):
        for task in tasks.where(tx, "wait = ? AND +state = 'blocked'", topic(trouble.model)):
            roles = settings.current(tx).roles(task.direction)
            if task.run and (role := roles.get(runs.get(tx, task.run).role)):
                options = Options(role.file.model, role.file.fallback_model)
                if choose(tx, task.direction, options) != trouble.model:
                    tasks.wake_one(tx, tasks.update(tx, task, kept_at=None))


def holds_back(tx: Tx, task: Task, model: str) -> bool:
    """Park the task unless the model is well, or this call may be its one probe."""
    if not (trouble := get(tx, model)):
        return False
    if trouble.paused_by:
        card = cards.open_on(tx, topic(model))
        way_out = f"See {card.label}" if card else "Try it again with `holdco resume`"
        sentence = f"The model {model} is paused: {trouble.sentence.rstrip('.')}. {way_out}"
    elif not _may_probe(tx, trouble):
        sentence = f"The model {model} will be tried again by itself: {trouble.sentence}"
        tx.run("UPDATE model_troubles SET wake_at = coalesce(wake_at, retry_at) WHERE model = ?", model)
    else:
        return False
    tasks.block(tx, task, topic(model), sentence)
    return True


def report(tx: Tx, model: str, fault: Fault, reservation: int) -> None:
    trouble = get(tx, model) or Trouble(model, "", tx.now, 0, 0, 0, tx.now, None, None)
    if trouble.paused_by:
        return
    strikes = trouble.strikes + (fault.charged or fault.kind is FaultKind.REJECTED)
    trouble = trouble._replace(sentence=tx.clean(fault.sentence), strikes=strikes)
    if fault.kind in (FaultKind.SETUP, FaultKind.ACCOUNT) or strikes >= STRIKES_BEFORE_PAUSE:
        _pause(tx, trouble._replace(paused_by=fault.kind.value, wake_at=None))
        return
    # Calls that were already in flight when a round began are part of that round, not a new one.
    is_new_round = reservation > trouble.round_began
    seconds = (
        min(FIRST_WAIT_SECONDS * 2 ** min(trouble.rounds, 20), LONGEST_WAIT_SECONDS) if is_new_round else 0
    )
    seconds = max(seconds, min(fault.retry_after_seconds or 0, LONGEST_ASKED_WAIT_SECONDS))
    retry_at = max(trouble.retry_at, tx.now + round(seconds * 1000))
    trouble = trouble._replace(retry_at=retry_at, wake_at=retry_at)
    if is_new_round:
        seq = record(tx, Event.MODEL_BACKING_OFF, HOLDING, model=model, figures={"seconds": seconds})
        trouble = trouble._replace(rounds=trouble.rounds + 1, round_began=seq)
    _save(tx, trouble)


def answered(tx: Tx, model: str, reservation: int) -> None:
    if (trouble := get(tx, model)) and not trouble.paused_by:
        if reservation > trouble.round_began:
            clear(tx, model, "it has answered")
        else:  # sent before the trouble began, so it does not show that the trouble is over
            _save(tx, trouble._replace(strikes=0))


def clear(tx: Tx, model: str, reason: str) -> None:
    if get(tx, model):
        tx.run("DELETE FROM model_troubles WHERE model = ?", model)
        record(tx, Event.MODEL_RESUMED, HOLDING, model=model)
        cards.withdraw(tx, topic(model), reason)
        tasks.wake(tx, topic(model))
        wake_rerouted(tx)


def retry(tx: Tx, model: str) -> None:
    """Lift a pause. One probe goes first, so a model that is still broken costs little."""
    if trouble := get(tx, model):
        _save(tx, Trouble(model, trouble.sentence, tx.now, 0, tx.head.seq, 0, tx.now, tx.now, None))
        cards.withdraw(tx, topic(model), "the model is being tried again")
        tasks.wake(tx, topic(model))
        wake_rerouted(tx)


def wake_probes(tx: Tx) -> None:
    """Wake one waiting task for each model that is due. If it makes no call, another follows it."""
    for trouble in every(tx):
        if trouble.paused_by or (trouble.wake_at or trouble.retry_at) > tx.now:
            continue
        probe = None
        for task in tasks.where(tx, "wait = ? ORDER BY id", topic(trouble.model)):
            if not units.halts(tx, task.unit):
                probe = task
                break
            tasks.wake_one(tx, task)  # it will not go on by itself, and in the queue it says why
        if probe and not tx.value("SELECT 1 FROM reservations WHERE model = ?", trouble.model):
            tasks.wake_one(tx, probe)
        next_look = tx.now + 1000 if probe else None
        if next_look != trouble.wake_at:
            tx.run("UPDATE model_troubles SET wake_at = ? WHERE model = ?", next_look, trouble.model)


def ends_soon(trouble: Trouble) -> bool:
    """Whether this is an outage short enough that the holding does not count as idle."""
    return trouble.wake_at is not None and trouble.retry_at - trouble.since <= LONG_OUTAGE_MILLISECONDS


def _may_probe(tx: Tx, trouble: Trouble) -> bool:
    is_due = not trouble.paused_by and tx.now >= trouble.retry_at
    return is_due and not tx.value("SELECT 1 FROM reservations WHERE model = ?", trouble.model)


def _pause(tx: Tx, trouble: Trouble) -> None:
    model = trouble.model
    _save(tx, trouble)
    record(tx, Event.MODEL_PAUSED, HOLDING, model=model, text=trouble.sentence)
    repeated = f"{trouble.strikes} calls in a row have failed. The last: " * (
        trouble.strikes >= STRIKES_BEFORE_PAUSE
    )
    roles = settings.current(tx).role_files()
    has_fallback = any(role.file.model == model and role.file.fallback_model for role in roles)
    meanwhile = " Meanwhile, roles that have a fallback_model use it where they may." * has_fallback
    body = Body(
        facts=repeated + trouble.sentence + meanwhile,
        question=f"Try the model {model} again?",
        if_approved="One call is tried, and the work goes on if it is answered.",
        if_rejected="The model stays paused until its settings change, or you run `holdco resume`.",
        terms={"model": model},
    )
    title = f"The model {model} is paused: {trouble.sentence.partition('. ')[0]}"
    cards.raise_card(tx, Kind.MODEL, "reversible", HOLDING, topic(model), title, body)
    tasks.wake(tx, topic(model))  # to say why they now wait


def _save(tx: Tx, trouble: Trouble) -> None:
    tx.run("INSERT OR REPLACE INTO model_troubles VALUES (?,?,?,?,?,?,?,?,?)", *trouble)
    tx.stirred = True
