"""Actions run at most once: the intent is recorded, then the action runs, then the outcome is recorded."""

import json
import shlex
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256
from typing import Any, NamedTuple

from holdco.company import cards, corrector, gate, notes, reservations, runs, settings, tasks
from holdco.company.cards import Body, Kind
from holdco.company.events import Event
from holdco.company.reservations import Held, Purpose, Reservation
from holdco.company.runs import Run
from holdco.company.tasks import Task
from holdco.names import RUNTIME
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.transcript import ToolResult
from holdco.workspace.schema import Action, Secret


class ActionState(StrEnum):
    ASKED = "asked"
    APPROVED = "approved"
    REJECTED = "rejected"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    ABANDONED = "abandoned"  # its outcome is unknown, and the founder left it so
    VOID = "void"  # it never ran, and its approval no longer applies


class Record(NamedTuple):
    id: int
    task: int
    run: int
    position: int
    name: str
    intent: str
    definition: str
    idempotency_key: str
    state: str
    outcome: str | None
    proposed: str

    @property
    def topic(self) -> str:
        return f"action:{self.id}"


@dataclass(frozen=True)
class File:
    content: bytes
    is_verified: bool


@dataclass(frozen=True)
class Proposal:
    name: str
    arguments: dict[str, Any]  # a file by its path
    files: dict[str, File]  # by parameter
    idempotency_key: str


@dataclass(frozen=True)
class Order:
    """Exactly what to run."""

    record: Record
    action: Action
    arguments: dict[str, Any]
    files: dict[str, bytes]
    secrets: dict[str, Secret]
    time: Reservation


def get(tx: Tx, action_id: int) -> Record:
    return where(tx, "id = ?", action_id)[0]


def where(tx: Tx, condition: str, *arguments: Any) -> list[Record]:
    return [Record._make(row) for row in tx.rows(f"SELECT * FROM actions WHERE {condition}", *arguments)]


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
        card = cards.latest(tx, record.topic)
        assert card and card.state == "open"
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
    reservations.settle_time(tx, order.time, milliseconds)
    if exit_code is None:
        mark_unknown(tx, order.record, output)
    elif exit_code == 0:
        conclude(tx, order.record, ActionState.DONE, output.strip() or "Done.")
    else:
        conclude(tx, order.record, ActionState.FAILED, f"It failed with exit status {exit_code}.\n{output}")


def could_not_start(tx: Tx, order: Order, problem: str) -> None:
    """Nothing ran, so the approval stands while the founder mends the cause."""
    reservations.settle_time(tx, order.time, 0)
    task = tasks.get(tx, order.record.task)
    tx.update("actions", order.record.id, {"state": ActionState.APPROVED.value})
    tasks.note(tx, task, Event.ACTION_FAILED, text=problem, figures=_figures(order.record) | {"ran": False})
    if task.state in tasks.AT_WORK:
        corrector.get_stuck(tx, task, f"cannot start {order.record.name}", problem)


def conclude(tx: Tx, record: Record, state: ActionState, outcome: str) -> None:
    task = tasks.get(tx, record.task)
    tx.update("actions", record.id, {"state": state.value, "outcome": tx.put_text(task.unit, outcome)})
    notes.add(tx, task, notes.NoteKind.ACTION, RUNTIME, f"{describe(tx, task, record)}: {state}. {outcome}")
    if state in (ActionState.DONE, ActionState.FAILED):
        event = Event.ACTION_DONE if state is ActionState.DONE else Event.ACTION_FAILED
        tasks.note(
            tx, task, event, run=record.run, inputs=record.intent, text=outcome, figures=_figures(record)
        )


def mark_unknown(tx: Tx, record: Record, why: str) -> None:
    task = tasks.get(tx, record.task)
    tx.update("actions", record.id, {"state": ActionState.UNKNOWN.value})
    tasks.note(tx, task, Event.ACTION_UNKNOWN, inputs=record.intent, text=why, figures=_figures(record))
    cards.withdraw(tx, record.topic, "its outcome is no longer known")
    call = describe(tx, task, record)
    body = Body(
        facts=f"{call}\nfor {task.label} ({task.title}) may or may not have happened.\n{why}\n\n"
        f"Its idempotency key is {record.idempotency_key}",
        question="Look at the outside system. Did it happen?",
        if_approved="The task goes on as your option says.",
        if_rejected="It is not run again. The role gets an error, and goes on.",
        options={
            "happened": "It did. Do not run it again.",
            "rerun": "It did not. Run it now, with the same key.",
        },
        needs_option=True,
        files=_shown_files(tx, task, record),
        terms={"action": record.id},
    )
    title = f"Did it happen? {call}"
    cards.raise_card(
        tx, Kind.UNKNOWN_OUTCOME, "irreversible", task.unit, record.topic, title, body, task=task.id
    )


def describe(tx: Tx, task: Task, record: Record) -> str:
    arguments = intent_of(tx, task, record)["arguments"]
    listed = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items())
    return f"{record.name}({listed})"


def _propose(tx: Tx, task: Task, run: Run, proposal: Proposal) -> Record:
    action = _permitted(tx, task, run, proposal.name, proposal.arguments)
    files = {name: tx.put_bytes(task.unit, file.content) for name, file in proposal.files.items()}
    intent = tx.put_json(task.unit, {"name": proposal.name, "arguments": proposal.arguments, "files": files})
    is_reversible = action.card_class == "reversible"
    for earlier in where(tx, "task = ? AND proposed = ? ORDER BY id DESC LIMIT 1", task.id, intent):
        if earlier.state == ActionState.ABANDONED:
            mark_unknown(tx, earlier, "The role asks for it again.")
        # A reversible action is meant again in the same run or a later step, but not in a retry.
        is_retry = earlier.run != run.id and runs.get(tx, earlier.run).step == run.step
        if earlier.state == ActionState.FAILED and is_reversible and is_retry:
            tx.update("actions", earlier.id, {"run": run.id, "position": 0})  # now told, it may try again
            return earlier
        is_meant_again = is_reversible and not is_retry and earlier.state == ActionState.DONE
        if earlier.state in (ActionState.DONE, ActionState.REJECTED) and not is_meant_again:
            return earlier
        if earlier.state not in (ActionState.DONE, ActionState.FAILED, ActionState.VOID):
            tx.update("actions", earlier.id, {"run": run.id, "position": run.length})
            return get(tx, earlier.id)
    state = ActionState.APPROVED if is_reversible else ActionState.ASKED
    fields = (
        task.id,
        run.id,
        run.length,
        proposal.name,
        intent,
        _definition(action),
        proposal.idempotency_key,
    )
    record = get(
        tx, tx.run("INSERT INTO actions VALUES (NULL,?,?,?,?,?,?,?,?,NULL,?)", *fields, state.value, intent)
    )
    call = describe(tx, task, record)
    figures = _figures(record) | {"class": action.card_class, "files": files}
    tasks.note(
        tx, task, Event.ACTION_PROPOSED, actor=run.role, run=run.id, inputs=intent, text=call, figures=figures
    )
    if not is_reversible:
        _raise_card(tx, task, run, record, action, proposal)
    return record


def _raise_card(tx: Tx, task: Task, run: Run, record: Record, action: Action, proposal: Proposal) -> None:
    facts = [f"{run.role} asks for this in {task.label} ({task.title}).", action.description]
    for name, file in proposal.files.items():
        verdict = "have been verified" if file.is_verified else "have NOT been verified"
        facts.append(f"{proposal.arguments[name]}: these {len(file.content):,} bytes {verdict}.")
    for earlier in where(
        tx, "task = ? AND name = ? AND state IN ('done', 'abandoned', 'failed')", task.id, record.name
    ):
        facts.append(f"Earlier in this task: {describe(tx, task, earlier)}, {earlier.state}.")
    call = describe(tx, task, record)
    body = Body(
        facts="\n".join(filter(None, facts)),
        question=call,
        if_approved=f"`{shlex.join(action.command)}` runs once, with exactly what is shown.",
        if_rejected="It does not run. The role gets your note, and goes on.",
        files=_shown_files(tx, task, record),
        terms={"action": record.id, "arguments": proposal.arguments},
    )
    cards.raise_card(
        tx,
        Kind.ACTION,
        action.card_class,
        task.unit,
        record.topic,
        call,
        body,
        task=task.id,
        actor=run.role,
        table=record.name,
    )


def _start(tx: Tx, task: Task, run: Run, record: Record) -> Order | ToolResult | Held | None:
    intent = intent_of(tx, task, record)
    action = _permitted(tx, task, run, record.name, intent["arguments"])
    if _definition(action) != record.definition:
        tx.update("actions", record.id, {"state": ActionState.VOID.value})  # approved for another command
        return None
    purpose = Purpose(run.role, run.id, inputs=record.intent, may_shorten=False)
    time = reservations.reserve_time(tx, task, action.timeout_seconds, purpose)
    if isinstance(time, Held):
        return time
    tx.update("actions", record.id, {"state": ActionState.RUNNING.value})
    tasks.note(tx, task, Event.ACTION_STARTED, run=run.id, inputs=record.intent, figures=_figures(record))
    files = {name: tx.artifact(task.unit, held) for name, held in intent["files"].items()}
    bound = settings.current(tx).direction(task.direction).secrets
    secrets = {name: bound[name] for name in action.secrets if name in bound}
    return Order(record, action, intent["arguments"], files, secrets, time)


def _permitted(tx: Tx, task: Task, run: Run, name: str, arguments: dict[str, Any]) -> Action:
    """Asked again when the action starts, so that a revocation beats an earlier approval."""
    if not (action := settings.current(tx).holding.actions.get(name)):
        raise Refusal("not_permitted", f"The action {name} no longer exists.")
    first = arguments.get(next(iter(action.params), ""), "")
    subject = first if isinstance(first, str) else json.dumps(first)
    if objection := gate.authority_of(tx, task, run.role).objection(name, subject):
        raise Refusal("not_permitted", objection)
    return action


def _definition(action: Action) -> str:
    return sha256(
        action.model_dump_json(include={"command", "params", "secrets", "card_class"}).encode()
    ).hexdigest()


def intent_of(tx: Tx, task: Task, record: Record) -> dict[str, Any]:
    intent: dict[str, Any] = json.loads(tx.artifact(task.unit, record.intent))
    return intent


def _shown_files(tx: Tx, task: Task, record: Record) -> dict[str, str]:
    intent = intent_of(tx, task, record)
    return {intent["arguments"][name]: held for name, held in intent["files"].items()}


def _figures(record: Record) -> dict[str, object]:
    return {"action": record.name, "action_id": record.id, "key": record.idempotency_key}
