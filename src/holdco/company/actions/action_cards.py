"""The cards that a call of an action raises: may it run, and did it happen?"""

from collections.abc import Sequence
from dataclasses import asdict, replace

from holdco.company import cards, steps, tasks
from holdco.company.actions import repeats
from holdco.company.actions.action_records import (
    ActionState,
    Proposal,
    Record,
    describe,
    intent_of,
    of_stage,
    where,
)
from holdco.company.autonomy import referrals
from holdco.company.autonomy.autonomy import Clearance
from holdco.company.autonomy.levels import Level
from holdco.company.cards import Body, Card, Kind
from holdco.company.events import Event
from holdco.company.tasks import Task
from holdco.store.transaction import Tx
from holdco.text import one_line
from holdco.workspace.action_schema import OPEN_PR, Action

MOST_FIRSTS_SHOWN = 5


def ask(
    tx: Tx,
    task: Task,
    asker: str,
    record: Record,
    action: Action,
    proposal: Proposal,
    clearance: Clearance,
    firsts: Sequence[Record] = (),
) -> None:
    """`firsts` are the calls that it would repeat."""
    facts = [f"{asker} asks for this in {task.label} ({task.title}).", action.description, clearance.why]
    facts += [repeats.shown(tx, first) for first in firsts[:MOST_FIRSTS_SHOWN]]
    concerns = [clearance.why] if clearance.why else []  # what a table must not let pass unnoticed
    for name, file in proposal.files.items():
        verdict = "have been verified" if file.is_verified else "have NOT been verified"
        facts.append(f"{proposal.arguments[name]}: these {len(file.content):,} bytes {verdict}.")
    unverified = [proposal.arguments[name] for name, file in proposal.files.items() if not file.is_verified]
    concerns += [f"Not verified: {path}." for path in unverified]
    earlier_calls = where(
        tx, "task = ? AND name = ? AND state IN ('done', 'abandoned', 'failed')", task.id, record.name
    )
    for earlier in earlier_calls:
        facts.append(f"Earlier in this task: {describe(tx, task, earlier)}, {earlier.state}.")
    call, files = describe(tx, task, record), _shown_files(tx, task, record)
    effect = action.effect
    if shipment := proposal.shipment:
        facts[1:2] = [*shipment.concerns, *shipment.facts]
        concerns += shipment.concerns
        files = {name: _stored(tx, task, name, content) for name, content in shipment.files.items()}
        effect = "Exactly this commit is pushed, once, and never by force. No later commit goes with it."
        effect += " A pull request is opened, unless one is open." * (record.name == OPEN_PR)
    body = Body(
        facts="\n".join(filter(None, facts)),
        question=call,
        if_approved=effect,
        if_rejected=_if_rejected(tx, task, record),
        files=files,
        terms={
            "action": record.id,
            "name": record.name,
            "arguments": proposal.arguments,
            "concerns": concerns,
            "unverified": unverified,
            "repeats": len(earlier_calls),
            **({"ships": True} if shipment else {}),
        },
    )
    title = call
    if firsts:
        title, body = f"Repeats {tasks.get(tx, firsts[0].task).label}: {call}", _about_repeat(body, firsts)
    lead = clearance.lead if clearance.level is Level.ASK_LEAD else None
    card = cards.raise_card(
        tx,
        Kind.ACTION,
        action.card_class,
        task.unit,
        record.topic,
        title,
        body,
        task=task.id,
        actor=asker,
        table=None if firsts else record.name,  # or it could be approved along with the rest
        with_lead=bool(lead),
    )
    if lead:
        referrals.refer(tx, task, card, lead)


def _if_rejected(tx: Tx, task: Task, record: Record) -> str:
    if not record.run:
        return f"Nothing is sent. To have it changed: holdco task revise {task.label} TEXT"
    if not steps.get(tx, task.id, task.step).method.calls:
        return "It does not run. The role gets your note, and goes on."
    if any(call.state == ActionState.DONE for call in of_stage(tx, task, record.name)):
        return "It does not run, and the task goes on with its earlier call."
    return f"It does not run, and {task.label} is cancelled."


def _about_repeat(body: Body, firsts: Sequence[Record]) -> Body:
    return replace(
        body,
        if_approved=f"{body.if_approved} While it is a repeat, that needs the option `{repeats.AGAIN}`.",
        options={repeats.AGAIN: "Run it although it is a repeat."},
        terms=body.terms | {"firsts": [first.id for first in firsts]},
    )


def show_correction(tx: Tx, card: Card, call: str) -> None:
    """An approved card must name the call that ran. What the role asked for stays among its facts."""
    body = cards.body_of(tx, card)
    facts = f"{body.facts}\nThe role asked for {body.question}\nYou corrected it, to {call}"
    shown = tx.put_json(card.unit, asdict(replace(body, facts=facts, question=call)))
    tx.update("cards", card.id, {"title": one_line(tx.clean(call), 120), "body": shown})


def mark_unknown(tx: Tx, record: Record, why: str, in_table: bool = False) -> None:
    task = tasks.get(tx, record.task)
    tx.update("actions", record.id, {"state": ActionState.UNKNOWN.value})
    tasks.note(tx, task, Event.ACTION_UNKNOWN, inputs=record.intent, text=why, figures=record.figures)
    cards.withdraw(tx, record.topic, "its outcome is no longer known")
    call = describe(tx, task, record)
    body = Body(
        facts=f"{call}\nfor {task.label} ({task.title}) may or may not have happened.\n{why}\n\n"
        f"Its idempotency key is {record.idempotency_key}",
        question="Look at the outside system. Did it happen?",
        if_approved="The task goes on as your option says.",
        if_rejected="It is not run again." + " The role gets an error, and goes on." * bool(record.run),
        options={
            "happened": "It did. Do not run it again.",
            "rerun": "It did not. Run it now, with the same key.",
        },
        needs_option=True,
        files=_shown_files(tx, task, record),
        terms={
            "action": record.id,
            "name": record.name,
            "arguments": intent_of(tx, task, record)["arguments"],
        },
    )
    title = f"Did it happen? {call}"
    table = f"{Kind.UNKNOWN_OUTCOME}:{record.name}" if in_table else None
    cards.raise_card(
        tx,
        Kind.UNKNOWN_OUTCOME,
        "irreversible",
        task.unit,
        record.topic,
        title,
        body,
        task=task.id,
        table=table,
    )


def _stored(tx: Tx, task: Task, name: str, content: bytes) -> str:
    """A diff is readable whatever its files' encodings, and masks a secret that the remote already has."""
    if "/" in name:  # a version of a binary file
        return tx.put_bytes(task.unit, content)
    return tx.put_text(task.unit, content.decode(errors="backslashreplace").replace("\0", "\\x00"))


def _shown_files(tx: Tx, task: Task, record: Record) -> dict[str, str]:
    intent = intent_of(tx, task, record)
    return {intent["arguments"][name]: held for name, held in intent["files"].items()}
