"""A role's fallback model takes over, call by call, while the role's own is down or paused."""

from holdco.company import gate, tasks, troubles
from holdco.company.budgets.reservations import Held, Reservation
from holdco.company.events import Event
from holdco.company.faults import Fault
from holdco.company.gate import CallPlan, Requote
from holdco.company.troubles import Options
from holdco.company.versions import keeping
from holdco.store.transaction import Tx
from holdco.transcript import Said


def other_than(tx: Tx, task_id: int, planned: str, options: Options) -> Requote | None:
    """The model that should be called now, unless it is the one that is planned."""
    if not options.fallback:
        return None
    task = tasks.get(tx, task_id)
    chosen = troubles.choose(tx, task.direction, options)
    model = keeping.settings_of(tx, task).holding.models.get(chosen)
    return Requote(chosen, model) if model and chosen != planned else None


def begin_call(
    tx: Tx, task_id: int, plan: CallPlan, options: Options, last_called: str | None
) -> Reservation | Held | Requote | Said:
    """The choice and the reservation commit together, so no task waits while its fallback is well."""
    outcome = other_than(tx, task_id, plan.model, options) or gate.begin_call(tx, task_id, plan)
    if isinstance(outcome, Reservation) and plan.model not in (options.own, last_called):
        task, figures = tasks.get(tx, task_id), {"in_place_of": options.own}
        tasks.note(tx, task, Event.MODEL_FALLBACK, run=outcome.run, model=plan.model, figures=figures)
    return outcome


def cannot_call(tx: Tx, task_id: int, model: str, fault: Fault, options: Options) -> Requote | None:
    """The model could not be set up. With no other to call, the task waits."""
    troubles.report(tx, model, fault, tx.head.seq + 1)
    if not (other := other_than(tx, task_id, model, options)):
        gate.cannot_call(tx, task_id, model, fault)
    return other
