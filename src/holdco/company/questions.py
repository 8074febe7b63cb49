"""A role asks the founder a question. Whatever the answer, it grants no authority."""

from dataclasses import dataclass

from holdco.company import cards, gate, notes, runs
from holdco.company.cards import Body, Card, Kind
from holdco.company.reservations import Held
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.transcript import ToolResult

SHORTEST_DEADLINE_MILLISECONDS = 60_000


@dataclass(frozen=True)
class Question:
    text: str
    options: list[str]
    recommendation: str | None
    card_class: str
    deadline: int | None


def ask(tx: Tx, task_id: int, call_id: str, question: Question) -> ToolResult | Held:
    """Raises the card and parks the task; once the card is decided, gives the answer."""
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    card = cards.latest(tx, runs.call_topic(run))
    if card and card.state in ("approved", "rejected"):
        answer = _answer(tx, card)
        notes.add(
            tx, task, notes.NoteKind.FOUNDER, card.decided_by or "", f"Asked: {question.text}\n{answer}"
        )
        return gate.finish_tool(
            tx, task, run.id, ToolResult(call_id, answer), f"got the answer to {card.label}"
        )
    if question.deadline is not None and not (
        question.card_class == "reversible" and question.recommendation
    ):
        raise Refusal(
            "bad_tool_call", "Only a reversible question with a recommendation can have a deadline."
        )
    body = Body(
        facts=f"{run.role} asks this while working on {task.label} ({task.title}).",
        question=question.text,
        if_approved=f"Your note or option is the answer, or else: {question.recommendation or 'yes'}",
        if_rejected="The role is told that you declined, and goes on.",
        options=dict.fromkeys(question.options, ""),
        recommendation=question.recommendation,
    )
    default_at = question.deadline and max(question.deadline, tx.now + SHORTEST_DEADLINE_MILLISECONDS)
    card = cards.raise_card(
        *(tx, Kind.QUESTION, question.card_class, task.unit, runs.call_topic(run), question.text, body),
        task=task.id,
        actor=run.role,
        default_at=default_at,
    )
    cards.wait_for(tx, task, card)
    return Held.PARKED


def _answer(tx: Tx, card: Card) -> str:
    if card.state == "rejected":
        return f"The founder rejected the question. {card.note or 'Go on without an answer.'}"
    recommended = cards.body_of(tx, card).recommendation or "yes"
    if card.decided_by == cards.DEFAULT:
        return f"The deadline passed with no answer, so the default applies: {recommended}"
    return "The founder answered: " + (". ".join(filter(None, (card.option, card.note))) or recommended)
