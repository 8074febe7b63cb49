"""What the founder's decision on a card does. The decision and its effect commit together."""

from typing import assert_never

from holdco.amounts import Dimension
from holdco.company import (
    authority,
    cards,
    dependencies,
    follow_ups,
    founder_queue,
    halting,
    notes,
    organisation,
    precedents,
    questions,
    recovery,
    tasks,
    troubles,
)
from holdco.company.actions import actions, repeats
from holdco.company.actions.actions import ActionState
from holdco.company.autonomy import autonomy_settings, shadow, step_records
from holdco.company.autonomy.levels import Post
from holdco.company.budgets import ceilings, grants
from holdco.company.cards import Body, Card, Kind
from holdco.company.events import Event, record
from holdco.company.leads import roadmaps
from holdco.company.portfolio import escalations, evidence
from holdco.company.software import baselines
from holdco.company.versions import proofs, versions
from holdco.company.weekly import items
from holdco.names import FOUNDER, direction_of
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx
from holdco.workspace.layout import HOLDING_FILE

LONGEST_NOTE = 20_000


def approve(tx: Tx, card_id: int, note: str = "", option: str | None = None, condition: str = "") -> None:
    card = open_card(tx, card_id, note + condition)
    body = cards.body_of(tx, card)
    option = _chosen(card, body, option)
    if condition.strip() and card.kind in (Kind.AUTHORITY, Kind.SANDBOX, Kind.VERSION):
        raise Refusal(
            "bad_condition",
            f"Words cannot narrow what {card.label} allows. Reject it, and write the "
            "narrower setting in its file.",
        )
    if condition.strip() and card.kind == Kind.WEEKLY:
        raise Refusal(
            "bad_condition", f"{card.label} applies exactly its diff. For other words, edit the role's file."
        )
    card = _close(tx, card, Event.CARD_APPROVED, tx.actor, note, option, condition)
    decided_seq = tx.head.seq
    step_records.take_verdict(tx, card)
    if card.condition and card.kind == Kind.PROMOTION:
        autonomy_settings.add_condition(tx, Post(*body.terms["post"]), card.condition)
    elif card.condition and card.kind not in (Kind.CANON, Kind.OPENING):
        follow_ups.impose(tx, card, card.condition)
    match kind := Kind(card.kind):
        case Kind.ACTION:
            repeats.check_approval(tx, card, actions.get(tx, body.terms["action"]))
            tx.update("actions", body.terms["action"], {"state": ActionState.APPROVED.value})
            shadow.take_verdict(tx, card, actions.get(tx, body.terms["action"]))
        case Kind.PROMOTION:
            shadow.promote(tx, card, body)
        case Kind.UNKNOWN_OUTCOME:
            _settle_unknown(tx, actions.get(tx, body.terms["action"]), option)
        case Kind.QUESTION:
            if card.topic == cards.RESTORE_TOPIC:
                recovery.book_spending_since_backup(tx, note)
            else:
                questions.keep_answer(tx, card)
        case Kind.STUCK:
            task = tasks.update(
                tx, tasks.get(tx, card.task or 0), failures=0, misfires=0, returns=0, kept_at=None
            )
            dependencies.drop_cancelled(tx, task)
            dependencies.hold_back(tx, task)
        case Kind.BUDGET:
            _add_money(tx, card, body)
        case Kind.MODEL:
            troubles.retry(tx, body.terms["model"])
        case Kind.BASE:
            baselines.look_again(tx, card.unit, "it is being tried again")
        case Kind.SANDBOX:
            if option:
                organisation.amend(tx, {(HOLDING_FILE, ("unconfined",)): option})
        case Kind.AUTHORITY:
            authority.grant(tx, body.terms["capability"], body.terms["holders"])
        case Kind.OVERRUN:
            halting.resume(tx, card.unit)
        case Kind.ROADMAP:
            roadmaps.adopt(tx, card, body)
        case Kind.CHECKPOINT:
            roadmaps.pass_checkpoint(tx, card, body, passed=True)
        case Kind.CANON:
            _keep_canon_decision(tx, card, body)
        case Kind.VERSION:
            proofs.approve(tx, card)
        case Kind.OPENING | Kind.FUNDING | Kind.CLOSING | Kind.GATE | Kind.REVIEW:
            escalations.approve(tx, card)
        case Kind.WEEKLY:
            items.approve(tx, card, body)
        case Kind.MANUAL if card.task:
            evidence.note_publication(tx, direction_of(card.unit))
        case Kind.ACCEPTANCE | Kind.OVERDUE | Kind.MANUAL:
            pass  # its task reads the decision when it goes on
        case _:
            assert_never(kind)
    versions.credit_card(tx, decided_seq, card.id, ". ".join(filter(None, (card.title, card.note))))
    if note.strip() and card.task and kind not in (Kind.QUESTION, Kind.MANUAL):
        notes.add(tx, tasks.get(tx, card.task), notes.NoteKind.FOUNDER, FOUNDER, note)
    tasks.wake(tx, card.topic)


def reject(tx: Tx, card_id: int, note: str = "") -> None:
    card = open_card(tx, card_id, note)
    card = _close(tx, card, Event.CARD_REJECTED, tx.actor, note, None)
    step_records.take_verdict(tx, card)
    if card.kind == Kind.QUESTION and card.topic != cards.RESTORE_TOPIC:
        questions.keep_answer(tx, card)
    if card.kind == Kind.OPENING:
        escalations.reject_opening(tx, card)
    if card.kind == Kind.VERSION:
        proofs.reject(tx, card)
    if card.kind == Kind.CHECKPOINT:
        roadmaps.pass_checkpoint(tx, card, cards.body_of(tx, card), passed=False)
    if card.kind == Kind.PROMOTION:
        shadow.decline(tx, cards.body_of(tx, card))
    if card.kind in (Kind.STUCK, Kind.OVERDUE) and card.task:
        halting.cancel(tx, card.task, f"{card.label} was rejected")
    elif card.kind in (Kind.ACTION, Kind.UNKNOWN_OUTCOME):
        action = actions.get(tx, cards.body_of(tx, card).terms["action"])
        if card.kind == Kind.ACTION:
            actions.conclude(tx, action, ActionState.REJECTED, f"The founder rejected it. {note}".strip())
            shadow.take_verdict(tx, card, action)
        else:
            outcome = f"Nobody knows whether it happened, and it will not be run again. {note}"
            actions.conclude(tx, action, ActionState.ABANDONED, outcome.strip())
    elif card.kind == Kind.ACCEPTANCE and card.task and note.strip():
        notes.add(tx, tasks.get(tx, card.task), notes.NoteKind.FOUNDER, FOUNDER, note)
    if card.kind in (Kind.BUDGET, Kind.MODEL, Kind.SANDBOX, Kind.BASE):
        for task in tasks.where(tx, "wait = ? AND +state = 'blocked'", card.topic):
            sentence = f"{card.label} was rejected. {cards.body_of(tx, card).if_rejected}"
            tasks.block(tx, task, card.topic, sentence)
    else:
        tasks.wake(tx, card.topic)


def decide_as_lead(tx: Tx, card: Card, lead: str, approves: bool, reason: str) -> None:
    """A call of an action, or a roadmap. A lead's answer is no part of anyone's record."""
    body = cards.body_of(tx, card)
    _close(tx, card, Event.CARD_APPROVED if approves else Event.CARD_REJECTED, lead, reason, None, actor=lead)
    if card.kind == Kind.ROADMAP:
        if approves:
            roadmaps.adopt(tx, card, body)
    elif approves:
        tx.update("actions", body.terms["action"], {"state": ActionState.APPROVED.value})
    else:
        told = f"The lead above you, {lead}, rejected it. {reason}"
        actions.conclude(tx, actions.get(tx, body.terms["action"]), ActionState.REJECTED, told)
    tasks.wake(tx, card.topic)


def apply_defaults(tx: Tx) -> None:
    for card_id in tx.column("SELECT id FROM cards WHERE state = 'open' AND default_at <= ?", tx.now):
        card = cards.get(tx, card_id)
        default = cards.body_of(tx, card).recommendation or ""
        questions.keep_answer(tx, _close(tx, card, Event.CARD_DEFAULTED, cards.DEFAULT, default, None))
        tasks.wake(tx, card.topic)


def open_card(tx: Tx, card_id: int, note: str = "") -> Card:
    card = cards.get(tx, card_id)
    if card.state != "open":
        raise Refusal("decided", f"{card.label} has already been {card.state}. Nothing was changed.")
    if len(note) > LONGEST_NOTE:
        raise Refusal("too_long", f"A note holds at most {LONGEST_NOTE:,} characters.")
    return card


def _chosen(card: Card, body: Body, option: str | None) -> str | None:
    if option is None:
        if body.needs_option:
            raise Refusal("needs_option", f"{card.label} needs an option: {' or '.join(body.options)}.")
        return None
    alike = [name for name in body.options if name.casefold() == option.strip().casefold()]
    if option not in body.options and not alike:
        hint = nearest(option, list(body.options))
        raise Refusal("unknown_option", f"{card.label} has no option {option!r}.{hint}")
    return option if option in body.options else alike[0]


def _close(
    tx: Tx,
    card: Card,
    event: Event,
    decider: str,
    note: str,
    option: str | None,
    condition: str = "",
    actor: str | None = None,
) -> Card:
    state = "rejected" if event is Event.CARD_REJECTED else "approved"
    note, condition = tx.clean(note.strip()), tx.clean(condition.strip())
    verdict = {
        "state": state,
        "decided_by": decider,
        "option": option,
        "note": note,
        "condition": condition or None,
    }
    tx.update("cards", card.id, verdict)
    said = ". ".join(filter(None, (option, note, condition and f"On condition: {condition}")))
    record(
        tx,
        event,
        card.unit,
        actor=actor,
        task=card.task,
        card=card.id,
        inputs=card.body,
        checker=decider,
        text=said,
    )
    founder_queue.arrange(tx)
    tx.stirred = True
    return cards.get(tx, card.id)


def _keep_canon_decision(tx: Tx, card: Card, body: Body) -> None:
    """One decision holds the approval, the note and the condition."""
    said = f"{body.question} Yes. {card.note}".strip()
    if card.condition:
        # Where no task takes the condition, this keeps the decision, under the card's title.
        follow_ups.impose(tx, card._replace(title=said), card.condition)
        said += f"\nApproved on this condition: {card.condition}"
    if not precedents.stands(tx, card.id):
        follow_ups.decide(tx, direction_of(card.unit), said, body.facts, card=card)


def _settle_unknown(tx: Tx, action: actions.Record, option: str | None) -> None:
    if option == "happened":
        actions.conclude(
            tx, action, ActionState.DONE, "It was interrupted. The founder confirms that it happened."
        )
    elif action.run and (task := tasks.get(tx, action.task)).state in tasks.FINISHED:
        raise Refusal(
            "finished", f"{task.label} is {task.state}, so nothing can run for it. Reject the card."
        )
    else:
        tx.update("actions", action.id, {"state": ActionState.APPROVED.value})


def _add_money(tx: Tx, card: Card, body: Body) -> None:
    if "ceiling" in body.terms:
        ceilings.count(tx, [body.terms["ceiling"]], extra=body.terms["amount"])
        record(tx, Event.CEILING_RAISED, card.unit, task=card.task, figures={"amount": body.terms["amount"]})
    else:
        grants.add_to_budgets(tx, Dimension(body.terms["dimension"]), body.terms["additions"])
