"""A call is put to the lead above, in a task of its own. What the lead leaves goes to the founder."""

from typing import NamedTuple

from holdco.company import cards, endings, intake, settings, tasks
from holdco.company.cards import Card
from holdco.company.contracts import Stage
from holdco.company.events import Event
from holdco.company.founder_queue import Place
from holdco.company.intake import Origin
from holdco.company.tasks import State, Task
from holdco.decoding import decode
from holdco.names import RUNTIME
from holdco.store.transaction import Tx
from holdco.text import cut_middle
from holdco.workspace.schema import TaskOrder

LONGEST_PART = 20_000


class Referral(NamedTuple):
    task: int
    card: int
    expires_at: int


def refer(tx: Tx, asker: Task, card: Card, lead: str) -> None:
    body = cards.body_of(tx, card)
    texts = {f"file {name}": decode(tx.artifact(card.unit, held)) for name, held in body.files.items()}
    if unreadable := [name for name, text in texts.items() if text is None]:
        pass_up(tx, card, RUNTIME, f"{lead} cannot read the {unreadable[0]}, which is not text")
        return
    parts = (body.facts, f"What {asker.label} is for:\n{tasks.contract_of(tx, asker).brief or asker.title}")
    order = TaskOrder.unchecked(
        title=f"Decide {card.label}: {card.title}",
        brief="\n\n".join(cut_middle(part, LONGEST_PART) for part in parts),
        reviewer=lead,
    )
    attachments = {"call": body.question} | {name: text or "" for name, text in texts.items()}
    origin = Origin(owner=RUNTIME, is_steering=True, leads_stage=Stage.DECIDE)
    task = intake.add_task(tx, asker.unit, order, attachments=attachments, origin=origin)
    minutes = settings.current(tx).rules(asker.direction).lead_decision_minutes
    tx.run("INSERT INTO referrals VALUES (?, ?, ?)", task, card.id, tx.now + minutes * 60_000)


def take(tx: Tx, task: Task) -> Card | None:
    """Ends the task's referral. Returns its card, unless that has left the lead."""
    found = tx.column("DELETE FROM referrals WHERE task = ? RETURNING card", task.id)
    card = cards.get(tx, found[0]) if found else None
    return card if card and _is_with_lead(card) else None


def pass_up(tx: Tx, card: Card, actor: str, why: str) -> None:
    cards.add_fact(tx, card, f"Passed up to you by {actor}: {why}")
    asker = tasks.get(tx, card.task or 0)
    tasks.note(tx, asker, Event.CARD_PASSED_UP, actor=actor, card=card.id, text=why)
    cards.hand_to_founder(tx, card)


def end_stale(tx: Tx) -> None:
    for referral in map(Referral._make, tx.rows("SELECT * FROM referrals")):
        task = tasks.get(tx, referral.task)
        if why := _why_stale(tx, referral, task):
            if card := take(tx, task):
                pass_up(tx, card, RUNTIME, why)
            if task.state not in tasks.FINISHED:
                endings.cancel(tx, [task], why, actor=RUNTIME)


def _why_stale(tx: Tx, referral: Referral, task: Task) -> str | None:
    if not _is_with_lead(card := cards.get(tx, referral.card)):
        return f"{card.label} no longer waits for the lead"
    if task.state in tasks.FINISHED:
        return f"the lead's task, {task.label}, ended with no decision"
    if referral.expires_at <= tx.now:
        return "the lead did not decide in time (lead_decision_minutes)"
    # A wait that ends by itself has the time limit. One that needs the founder would only ask them twice.
    if task.state == State.BLOCKED and (needed := cards.open_on(tx, task.wait or "")):
        return f"the lead could not go on: {needed.title}"
    return None


def _is_with_lead(card: Card) -> bool:
    return card.state == "open" and card.place == Place.WITH_LEAD
