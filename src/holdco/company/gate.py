"""The gate that every model call and tool call passes: halts, perimeter, authority and budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from holdco.amounts import Dimension, dollars
from holdco.capabilities import RUN, Authority
from holdco.company import cards, corrector, notes, runs, settings, tasks, troubles, units
from holdco.company.budgets import reservations
from holdco.company.budgets.ledger import Amounts
from holdco.company.budgets.reservations import Held, Purpose, Reservation, UseFallback
from holdco.company.cards import Body, Kind
from holdco.company.events import Event, record
from holdco.company.faults import Fault, FaultKind
from holdco.company.privacy import perimeter
from holdco.company.runs import FOUNDER_SAYS, Run
from holdco.company.tasks import Task
from holdco.company.versions import keeping
from holdco.names import RUNTIME
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.transcript import Message, Reply, Said, ToolResult
from holdco.workspace.model_schema import Model

CUT = "It was cut off, so its outcome is unknown and it is charged in full."


@dataclass(frozen=True, slots=True)
class CallPlan:
    model: str
    quoted_for: Model  # the settings that `worst_case` was worked out from
    worst_case: Amounts
    setup: bytes  # the run's instructions and tools, as JSON
    setup_hash: str
    messages: Sequence[Message]  # the whole transcript; the gate stores the end that is new


@dataclass(frozen=True)
class Requote:
    """The model, or its settings, are no longer those that the plan was made for."""

    model: str
    settings: Model
    is_for_budget: bool = False


@dataclass(frozen=True)
class ToolPermit:
    authority: Authority
    time: Reservation | None
    was_started: bool  # before an interruption, so it must not be done again


def at_work(tx: Tx, task_id: int) -> Task | None:
    """The task, if it may go on. A halt sends it back to the queue."""
    task = tasks.get(tx, task_id)
    if task.state not in tasks.AT_WORK:
        return None
    if halted := units.halts(tx, task.unit):
        tasks.yield_slot(tx, task, str(halted[0]))
        return None
    # After the machine has slept, a run can get here before the dispatcher has retired what has expired.
    ((expiry,),) = tx.steady("SELECT min(expires_at) FROM tenures WHERE direction = ?", task.direction)
    if expiry is not None and expiry <= tx.now:
        tasks.yield_slot(tx, task, "a temporary role or team is due to retire")
        return None
    return task


def authority_of(tx: Tx, task: Task, role: str) -> Authority:
    granted, contract = keeping.settings_of(tx, task).authority(task.unit, role), tasks.contract_of(tx, task)
    return granted.within(contract.write, contract.protect)


def authority_now(tx: Tx, task_id: int) -> Authority | Held:
    found = current_run(tx, task_id)
    return authority_of(tx, found[0], found[1].role) if found else Held.PARKED


def check_command(tx: Tx, task_id: int, command: str) -> Held | None:
    if isinstance(authority := authority_now(tx, task_id), Held):
        return authority
    if objection := authority.objection(RUN, command.strip()):
        raise Refusal("not_permitted", objection)
    return None


def begin_call(tx: Tx, task_id: int, plan: CallPlan) -> Reservation | Held | Requote | Said:
    """A `Said` is the founder's news, now in the transcript. The call must be planned again with it."""
    if not (task := at_work(tx, task_id)) or task.run is None:
        return Held.PARKED
    now = keeping.settings_of(tx, task)
    models = now.holding.models
    if plan.model not in models:
        tasks.yield_slot(tx, task, f"the model {plan.model} is gone")
        return Held.PARKED
    if not now.allows_model(task.direction, plan.model):
        remedy = perimeter.remedy(now, task.direction, runs.get(tx, task.run).role)
        predicament = f"would reach the model {plan.model}, outside its perimeter"
        corrector.get_stuck(tx, task, predicament, f"Nothing was sent. {remedy} Then approve this card.")
        return Held.PARKED
    if (model := models[plan.model]) is not plan.quoted_for and model != plan.quoted_for:
        return Requote(plan.model, model)
    if troubles.holds_back(tx, task, plan.model):
        return Held.PARKED
    run = runs.get(tx, task.run)
    changed = {} if run.setup == plan.setup_hash else {"setup": tx.put_bytes(task.unit, plan.setup)}
    if run.unheard_from:
        news = Said("\n\n".join([FOUNDER_SAYS, *notes.since(tx, task, run.unheard_from)]))
        unheard = [*plan.messages[run.length :], news]
        runs.extend(tx, task.unit, run, unheard, interrupted=0, unheard_from=None, **changed)
        return news
    if (unstored := plan.messages[run.length :]) or changed:
        run, _ = runs.extend(tx, task.unit, run, unstored, interrupted=0, **changed)
    purpose = Purpose(run.role, run.id, plan.model, model.label, run.digest)
    outcome = reservations.reserve(tx, task, plan.worst_case, purpose)
    # The last call may have met a stop criterion.
    tx.stirred |= isinstance(outcome, Reservation) and now.has_stop_criteria(task.direction)
    if isinstance(outcome, UseFallback):
        return Requote(outcome.model, models[outcome.model], is_for_budget=True)
    return outcome


def finish_call(tx: Tx, held: Reservation, reply: Reply, used: Amounts) -> Reply:
    """The reply and its cost commit together, whatever has become of the task. Returns it as stored."""
    assert held.run and held.model
    reply = replace(reply, blocks=tx.clean_data(reply.blocks))
    _, stored = runs.extend(tx, held.unit, runs.get(tx, held.run), [reply])
    reservations.settle(tx, held, used, Event.CALL_SETTLED, reply=stored)
    troubles.answered(tx, held.model, held.id)
    if held.is_exceeded_by(used):
        stop_for_overrun(tx, held, used)
    return reply


def fail_call(tx: Tx, held: Reservation, fault: Fault, milliseconds: int) -> None:
    assert held.model
    reservations.settle_fault(tx, held, fault, milliseconds)
    present = settings.current(tx).holding.models.get(held.model)
    if present and present.label != held.model_label and fault.kind is not FaultKind.CONTEXT_FULL:
        # A model that has been replaced must neither hold its task back nor pause its successor.
        tasks.update(tx, tasks.get(tx, held.task), kept_at=None)
        return
    if fault.kind not in (FaultKind.CONTEXT_FULL, FaultKind.UNSCRIPTED):
        troubles.report(tx, held.model, fault, held.id)
    if fault.kind in (FaultKind.REJECTED, FaultKind.UNSCRIPTED):
        corrector.fail_run(tx, held.task, fault.sentence)


def void_call(tx: Tx, task_id: int) -> None:
    if held := reservations.open_for(tx, task_id):
        reservations.settle(tx, held, {}, Event.CALL_FAILED, "It was stopped before it was sent.")


def cannot_call(tx: Tx, task_id: int, model: str, fault: Fault) -> None:
    """The model could not even be set up, so nothing was reserved."""
    troubles.report(tx, model, fault, tx.head.seq + 1)
    if task := at_work(tx, task_id):
        troubles.holds_back(tx, task, model)


def begin_tool(tx: Tx, task_id: int, *, once: bool, command: str | None = None) -> ToolPermit | Held:
    """`once` records the intent first, so that an interrupted tool is reported and not replayed."""
    if not (task := at_work(tx, task_id)) or task.run is None:
        return Held.PARKED
    run = runs.get(tx, task.run)
    authority, time = authority_of(tx, task, run.role), None
    if run.tool_started_at == run.length:
        return ToolPermit(authority, None, was_started=True)
    if command is not None:
        check_command(tx, task_id, command)
        seconds = keeping.settings_of(tx, task).rules(task.direction).command_seconds
        outcome = reservations.reserve_time(tx, task, seconds, Purpose(run.role, run.id))
        if isinstance(outcome, Held):
            return outcome
        time = outcome
    if once:
        tx.update("runs", run.id, {"tool_started_at": run.length})
    return ToolPermit(authority, time, was_started=False)


def finish_tool(
    tx: Tx, task: Task, run_id: int, result: ToolResult, summary: str, refused: bool = False
) -> ToolResult:
    """Returns the result as stored, which is how the model sees it."""
    result = replace(result, text=tx.clean(result.text))
    run, stored = runs.extend(tx, task.unit, runs.get(tx, run_id), [result])
    event = Event.TOOL_REFUSED if refused else Event.TOOL_USED
    tasks.note(tx, task, event, actor=run.role, run=run.id, text=summary, figures={"result": stored})
    return result


def finish_command(tx: Tx, held: Reservation, milliseconds: int, evidence: str) -> None:
    reservations.settle_time(tx, held, milliseconds)
    notes.add(tx, tasks.get(tx, held.task), notes.NoteKind.COMMAND, held.actor, evidence)


def begin_check(tx: Tx, task_id: int, seconds: float | None = None) -> Reservation | Held:
    if not (task := at_work(tx, task_id)):
        return Held.PARKED
    seconds = seconds or keeping.settings_of(tx, task).rules(task.direction).command_seconds
    return reservations.reserve_time(
        tx, task, seconds, Purpose(RUNTIME, inputs=task.candidate or task.accepted)
    )


def current_run(tx: Tx, task_id: int) -> tuple[Task, Run] | None:
    task = at_work(tx, task_id)
    return (task, runs.get(tx, task.run)) if task and task.run else None


def overrun_topic(unit: str) -> str:
    return f"overrun:{unit}"


def stop_for_overrun(tx: Tx, held: Reservation, used: Amounts, **figures: int) -> None:
    facts = (
        f"{held.model_label} reported {dollars(used[Dimension.USD])} and {used[Dimension.TOKENS]:,} tokens "
        f"for a call whose worst case was {dollars(held.usd)} and {held.tokens:,} tokens"
    )
    record(
        tx, Event.CALL_OVERRAN, held.unit, task=held.task, model=held.model_label, text=facts, figures=figures
    )
    if units.is_closed(tx, held.unit):
        return
    units.stop(tx, held.unit, "a call cost more than was reserved")
    body = Body(
        facts=f"{facts}. The real figure is booked, and {held.unit} is stopped. Check the model's server.",
        question=f"Resume {held.unit}?",
        if_approved="Its work goes on. Another overrun stops it again.",
        if_rejected=f"It stays stopped until `holdco direction resume {held.unit}`.",
    )
    title = f"{held.unit} is stopped: a call cost more than was reserved"
    cards.raise_card(tx, Kind.OVERRUN, "budget", held.unit, overrun_topic(held.unit), title, body)
