"""A trial's model calls are real, so each is reserved and settled in the real ledger."""

from typing import NamedTuple

from holdco.amounts import Dimension, dollars
from holdco.company import gate, settings, units
from holdco.company.budgets import ceilings, grants, probes, reservations
from holdco.company.budgets.ceilings import Ceiling
from holdco.company.budgets.ledger import Amounts
from holdco.company.budgets.reservations import Held, Reservation
from holdco.company.evaluations.records import Trial, TrialState
from holdco.company.events import Event
from holdco.company.faults import Fault
from holdco.company.periods import day_of
from holdco.store.transaction import Tx
from holdco.workspace.model_schema import Model


class Denial(NamedTuple):
    state: TrialState  # what the trial becomes
    sentence: str


def begin_call(
    tx: Tx, trial: Trial, name: str, model: Model, wanted: Amounts, role: str | None
) -> Reservation | Denial | Held:
    direction, now = trial.direction, settings.current(tx)
    state = tx.value("SELECT state FROM trials WHERE id = ?", trial.id)
    if state != TrialState.RUNNING or units.halts(tx, direction):
        return Denial(TrialState.WAITING, "It was halted.")
    has_perimeter = now.direction(direction).models is not None
    if not now.allows_model(direction, name) or (has_perimeter and now.holding.models.get(name) != model):
        return Denial(TrialState.BROKEN, f"The model {name} is outside the perimeter of {direction}.")
    grants.renew_due(tx)
    limit = tx.value("SELECT usd_limit FROM evaluations WHERE id = ?", trial.evaluation)
    tally, usd = ceilings.tally(tx, trial.setup_account), wanted[Dimension.USD]
    if usd > (left := limit - tally.spent):
        problem = (
            f"A call reserves {dollars(usd)}, and the evaluation's limit leaves {dollars(max(0, left))}."
        )
        return Denial(TrialState.CUT, problem)
    if usd > left - tally.reserved:
        return Held.IN_LINE
    today = day_of(tx.now, now.holding.timezone)
    day = ceilings.day_account(today, direction)
    own = [ceilings.of_role(now, today, direction, role)] if role else []
    if shortfall := probes.shortfall(tx, direction, day, wanted) or _over(tx, own, usd):
        may_come_back = "SELECT 1 FROM reservations WHERE unit = ?1 OR unit GLOB ?1 || '/*'"
        if tx.value(may_come_back, direction):
            return Held.IN_LINE
        return Denial(TrialState.CUT, f"The budget has no room for a call. {shortfall}")
    accounts = [day, *(each.account for each in own), trial.setup_account, trial.account]
    return probes.reserve(tx, direction, accounts, name, model.label, wanted, evaluation=trial.evaluation)


def _over(tx: Tx, limits: list[Ceiling], usd: int) -> str | None:
    for each in limits:
        tally = ceilings.tally(tx, each.account)
        if usd and each.limit is not None and usd > each.limit + tally.extra - tally.spent - tally.reserved:
            return (
                f"{each.subject} has less of its usd_per_day left than the {dollars(usd)} that it reserves."
            )
    return None


def finish_call(tx: Tx, trial: Trial, held: Reservation, used: Amounts) -> None:
    reservations.settle(tx, held, used, Event.CALL_SETTLED, evaluation=trial.evaluation)
    tx.stirred = True  # it may have met a stop criterion
    if held.is_exceeded_by(used):
        gate.stop_for_overrun(tx, held, used, evaluation=trial.evaluation)


def fail_call(tx: Tx, trial: Trial, held: Reservation, fault: Fault, milliseconds: int) -> None:
    reservations.settle_fault(tx, held, fault, milliseconds, evaluation=trial.evaluation)


def charge_abandoned(tx: Tx, trial: Trial) -> None:
    """Nobody is waiting for its calls any more, so their outcome is unknown."""
    for row in tx.rows("SELECT * FROM reservations WHERE tallies GLOB ?", f"*\n{trial.account}"):
        held = Reservation._make(row)
        reservations.settle(tx, held, held.amounts, Event.CALL_FAILED, gate.CUT, evaluation=trial.evaluation)
