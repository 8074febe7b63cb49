"""Actions run at most once: the intent is recorded, then the action runs, then the outcome is recorded."""

import json
from dataclasses import dataclass
from typing import Any

from holdco.company import cards, corrector, gate, notes, runs, settings, tasks
from holdco.company.actions import action_cards, action_records, repeats
from holdco.company.actions.action_cards import mark_unknown
from holdco.company.actions.action_records import (
    ActionState,
    File,
    Proposal,
    Record,
    describe,
    get,
    intent_of,
    where,
)
from holdco.company.autonomy import autonomy, notices, shadow
from holdco.company.autonomy.autonomy import Clearance
from holdco.company.autonomy.levels import Level, Post
from holdco.company.budgets import reservations
from holdco.company.budgets.reservations import Held, Purpose, Reservation
from holdco.company.events import Event
from holdco.company.portfolio import evidence
from holdco.company.runs import Run
from holdco.company.software import branches
from holdco.company.tasks import Task
from holdco.names import FOUNDER, HOLDING, RUNTIME
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import cut_middle, one_line
from holdco.transcript import ToolResult
from holdco.workspace.action_schema import OPEN_PR, Action, Shipping
from holdco.workspace.fields import Secret

# A call's whole life is reached through this module.
__all__ = [
    "ActionState",
    "File",
    "Order",
    "Proposal",
    "Record",
    "conclude",
    "could_not_start",
    "describe",
    "finish",
    "get",
    "intent_of",
    "mark_unknown",
    "proceed",
    "where",
]


@dataclass(frozen=True)
class Order:
    """Exactly what to run."""

    record: Record
    action: Action
    arguments: dict[str, Any]
    files: dict[str, bytes]
    secrets: dict[str, Secret]
    time: Reservation | None  # None for the shipping of a landed task, which holds no slot
    branch_of: int | None = None  # for a built-in action, the task whose branch it sends


def proceed(
    tx: Tx, task_id: int, call_id: str, proposal: Proposal | None
) -> Order | ToolResult | Held | None:
    """Take the pending call of an action one stage on. None means that it needs a proposal."""
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    pending = where(
        tx, "task = ? AND run = ? AND position = ? AND state != 'void'", task.id, run.id, run.length
    )
    if not pending and not proposal:
        return None
    record = pending[0] if pending or not proposal else _propose(tx, task, run, proposal)
    if record.state == ActionState.APPROVED:
        return _start(tx, task, run, record)
    if record.state in (ActionState.ASKED, ActionState.UNKNOWN):
        card = cards.open_on(tx, record.topic)
        assert card
        cards.wait_for(tx, task, card)
        return Held.PARKED
    outcome = tx.artifact(task.unit, record.outcome or "").decode()
    if (record.run, record.position) != (run.id, run.length):
        outcome = (
            f"This task has already asked for exactly this, so nothing was run again. Back then:\n{outcome}"
        )
    if record.intent != record.proposed:
        outcome += f"\nThe founder corrected the call, to {describe(tx, task, record)}"
    if (card := cards.latest(tx, record.topic)) and card.condition:
        outcome += f"\nThe founder approved it on this condition: {card.condition}"
    result = ToolResult(call_id, outcome, is_error=record.state != ActionState.DONE)
    return gate.finish_tool(
        tx, task, run.id, result, f"was told the outcome of {record.name}: {record.state}"
    )


def finish(tx: Tx, order: Order, exit_code: int | None, output: str, milliseconds: int) -> None:
    """No exit code means that it was cut short, so nobody knows whether it happened."""
    if order.time:
        reservations.settle_time(tx, order.time, milliseconds)
    if exit_code is None:
        mark_unknown(tx, order.record, output)
    elif exit_code == 0:
        conclude(tx, order.record, ActionState.DONE, output.strip() or "Done.")
    else:
        conclude(tx, order.record, ActionState.FAILED, f"It failed with exit status {exit_code}.\n{output}")


def could_not_start(tx: Tx, order: Order, problem: str) -> None:
    """Nothing ran, so the approval stands while the founder mends the cause."""
    assert order.time
    reservations.settle_time(tx, order.time, 0)
    task = tasks.get(tx, order.record.task)
    tx.update("actions", order.record.id, {"state": ActionState.APPROVED.value})
    tasks.note(tx, task, Event.ACTION_FAILED, text=problem, figures=order.record.figures | {"ran": False})
    if task.state in tasks.AT_WORK:
        corrector.get_stuck(tx, task, f"cannot start {order.record.name}", problem)


def conclude(tx: Tx, record: Record, state: ActionState, outcome: str) -> None:
    task = tasks.get(tx, record.task)
    tx.update("actions", record.id, {"state": state.value, "outcome": tx.put_text(task.unit, outcome)})
    declared, intent = action_records.declared(tx, record), intent_of(tx, task, record)
    _note_outcome(tx, task, record, f"{state}. {outcome}", bool(declared and declared.only_reads))
    if (shipped := intent.get("branch_of")) and state is ActionState.DONE:
        branches.note_pushed(tx, shipped, intent["arguments"]["commit"], record.name == OPEN_PR)
    elif shipped and state is ActionState.FAILED:
        branches.update(tx, branches.get(tx, shipped), problem=tx.clean(one_line(outcome, 1000)))
    if state is ActionState.DONE and declared and declared.card_class == "publication":
        evidence.note_publication(tx, task.direction)
    if state in (ActionState.DONE, ActionState.FAILED):
        event = Event.ACTION_DONE if state is ActionState.DONE else Event.ACTION_FAILED
        tasks.note(
            tx, task, event, run=record.run, inputs=record.intent, text=outcome, figures=record.figures
        )


def _note_outcome(tx: Tx, task: Task, record: Record, outcome: str, only_reads: bool) -> None:
    """A long call gives way, since a cut through the outcome's start would take its mark as outside text."""
    call = "(It only reads, and may be repeated.) " * only_reads + describe(tx, task, record)
    room = max(notes.LONGEST_NOTE - len(outcome), notes.LONGEST_NOTE // 3)
    notes.add(tx, task, notes.NoteKind.ACTION, RUNTIME, f"{cut_middle(call, room)}: {outcome}")


def _propose(tx: Tx, task: Task, run: Run, proposal: Proposal) -> Record:
    action = _permitted(tx, task, run, proposal.name, proposal.arguments)
    intent, files = action_records.store_intent(tx, task, proposal)
    is_reversible = action.card_class == "reversible"
    for earlier in where(
        tx, "task = ? AND proposed = ? AND run IS NOT NULL ORDER BY id DESC LIMIT 1", task.id, intent
    ):
        if earlier.state == ActionState.ABANDONED:
            mark_unknown(tx, earlier, "The role asks for it again.")
        # A reversible action is meant again in the same run or a later step, but not in a retry.
        is_retry = earlier.run != run.id and runs.get(tx, earlier.run or run.id).step == run.step
        is_retry = is_retry and not action.only_reads
        if earlier.state == ActionState.FAILED and is_reversible and is_retry:
            tx.update("actions", earlier.id, {"run": run.id, "position": 0})  # now told, it may try again
            return earlier
        is_meant_again = is_reversible and not is_retry and earlier.state == ActionState.DONE
        if earlier.state in (ActionState.DONE, ActionState.REJECTED) and not is_meant_again:
            return earlier
        if earlier.state not in (ActionState.DONE, ActionState.FAILED, ActionState.VOID):
            tx.update("actions", earlier.id, {"run": run.id, "position": run.length})
            return get(tx, earlier.id)
    record = action_records.add(tx, task, run, action, proposal, intent)
    call = describe(tx, task, record)
    clearance = autonomy.sampled(
        tx, task, record, autonomy.clear(tx, task, run.role, record, proposal.arguments)
    )
    if firsts := repeats.firsts(tx, task, record, action):
        why = f"{repeats.pointer(tx, action, record, firsts[0])} {clearance.why}"
        clearance = Clearance(Level.ASK_FOUNDER, why.strip())
    figures = record.figures | {"class": action.card_class, "files": files, "level": clearance.level}
    tasks.note(
        tx, task, Event.ACTION_PROPOSED, actor=run.role, run=run.id, inputs=intent, text=call, figures=figures
    )
    if clearance.level in (Level.ACT, Level.NOTIFY):
        tx.update("actions", record.id, {"state": ActionState.APPROVED.value})
    else:
        if clearance.is_evidence:
            shadow.watch(tx, Post(task.direction, run.role, record.name), record)
        action_cards.ask(tx, task, run.role, record, action, proposal, clearance, firsts)
    return get(tx, record.id)


def _start(tx: Tx, task: Task, run: Run, record: Record) -> Order | ToolResult | Held | None:
    intent = intent_of(tx, task, record)
    action = _permitted(tx, task, run, record.name, intent["arguments"])
    if action.definition != record.definition:
        tx.update("actions", record.id, {"state": ActionState.VOID.value})  # approved for another command
        return None
    card = cards.latest(tx, record.topic)
    approver = card.decided_by if card else None
    # The founder's approval stands. Any other leave to run is only as good as the settings of this moment.
    clearance = (
        None if approver == FOUNDER else autonomy.clear(tx, task, run.role, record, intent["arguments"])
    )
    if clearance and not clearance.lets_run(approver):
        tx.update("actions", record.id, {"state": ActionState.VOID.value})
        tasks.note(tx, task, Event.ACTION_HELD, run=run.id, text=clearance.why, figures=record.figures)
        return None
    if repeat := repeats.objection(tx, task, record, action, card):
        tx.update("actions", record.id, {"state": ActionState.VOID.value})  # proposed anew, it gets a card
        tasks.note(tx, task, Event.ACTION_REPEATED, run=run.id, text=repeat, figures=record.figures)
        return None
    purpose = Purpose(run.role, run.id, inputs=record.intent, may_shorten=False)
    time = reservations.reserve_time(tx, task, action.timeout_seconds, purpose)
    if isinstance(time, Held):
        return time
    tx.update("actions", record.id, {"state": ActionState.RUNNING.value})
    tasks.note(tx, task, Event.ACTION_STARTED, run=run.id, inputs=record.intent, figures=record.figures)
    if clearance:
        is_first = autonomy.count_unattended(tx, task, run.role, record, intent["arguments"])
        if is_first and clearance.level is Level.NOTIFY:
            notices.give(tx, task, run, record, clearance.lead)
    files = {name: tx.artifact(task.unit, held) for name, held in intent["files"].items()}
    bound = {} if task.direction == HOLDING else settings.current(tx).direction(task.direction).secrets
    secrets = {name: bound[name] for name in action.secrets if name in bound}
    return Order(record, action, intent["arguments"], files, secrets, time, intent.get("branch_of"))


def _permitted(tx: Tx, task: Task, run: Run, name: str, arguments: dict[str, Any]) -> Action:
    """Asked again when the action starts, so that a revocation beats an earlier approval."""
    if not (action := settings.current(tx).holding.actions.get(name)):
        raise Refusal("not_permitted", f"The action {name} no longer exists.")
    first = arguments.get("branch" if isinstance(action, Shipping) else next(iter(action.params), ""), "")
    subject = first if isinstance(first, str) else json.dumps(first)
    if objection := gate.authority_of(tx, task, run.role).objection(name, subject):
        raise Refusal("not_permitted", objection)
    return action
