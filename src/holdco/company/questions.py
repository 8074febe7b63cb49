"""A role asks the founder a question, or to do something by hand. No answer grants any authority."""

import re
from dataclasses import dataclass, field, replace
from hashlib import sha256

from holdco.capabilities import glob_touches
from holdco.company import cards, follow_ups, gate, notes, precedents, settings
from holdco.company.budgets.reservations import Held
from holdco.company.cards import Body, Card, Kind
from holdco.company.events import Event, record
from holdco.company.runs import Run
from holdco.company.tasks import Task
from holdco.refusal import mistake
from holdco.store.transaction import Tx
from holdco.text import cut_middle
from holdco.transcript import ToolResult

SHORTEST_DEADLINE_MILLISECONDS = 60_000
LONGEST_QUESTION_KEPT = 1000
# The last two never pass to a role.
BY_STRICTNESS = ("reversible", "publication", "irreversible", "budget", "canon")


@dataclass(frozen=True)
class Question:
    text: str
    options: list[str] = field(default_factory=list)
    recommendation: str | None = None
    card_class: str = "irreversible"
    deadline: int | None = None
    context: str = ""
    outdates: list[str] = field(default_factory=list)
    is_manual: bool = False


def ask(tx: Tx, task_id: int, call_id: str, question: Question) -> ToolResult | Held:
    """Joins or raises the card and parks the task; once the card is decided, gives the answer."""
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    joined = tx.value("SELECT card FROM askings WHERE run = ? AND position = ?", run.id, run.length)
    if not joined or (card := cards.get(tx, joined)).state == "withdrawn":
        card = _card_for(tx, task, run, _classed(tx, task, question))
        tx.run("INSERT OR REPLACE INTO askings VALUES (?, ?, ?)", run.id, run.length, card.id)
    if card.state == "open":
        cards.wait_for(tx, task, card)
        return Held.PARKED
    answer = answer_of(tx, card)
    if card.condition:  # it binds those who ask later too
        task = follow_ups.add_criterion(tx, task, card.condition, card)
    notes.add(tx, task, notes.NoteKind.FOUNDER, card.decided_by or "", f"Asked: {question.text}\n{answer}")
    return gate.finish_tool(tx, task, run.id, ToolResult(call_id, answer), f"got the answer to {card.label}")


def keep_answer(tx: Tx, card: Card) -> None:
    """So that the same question is not asked twice. Declining to answer, with no word, decides nothing."""
    if card.state == "approved" or card.note:
        body = cards.body_of(tx, card)
        documents = body.terms["outdates"] if card.state == "approved" else []
        statement = f"{cut_middle(body.question, LONGEST_QUESTION_KEPT)}\n{answer_of(tx, card)}"
        precedents.supersede(tx, card.topic, card.id)
        follow_ups.decide(tx, card.unit, statement, body.facts, documents, card)


def answer_of(tx: Tx, card: Card) -> str:
    return _verdict(tx, card) + (f"\nOn this condition: {card.condition}" if card.condition else "")


def _verdict(tx: Tx, card: Card) -> str:
    if card.kind == Kind.MANUAL:
        return (
            f"The founder {'has done' if card.state == 'approved' else 'will not do'} it. {card.note}".strip()
        )
    if card.state == "rejected":
        return f"The founder rejected the question. {card.note or 'Go on without an answer.'}"
    recommended = cards.body_of(tx, card).recommendation or "yes"
    if card.decided_by == cards.DEFAULT:
        return f"The deadline passed with no answer, so the default applies: {recommended}"
    return "The founder answered: " + (". ".join(filter(None, (card.option, card.note))) or recommended)


def _classed(tx: Tx, task: Task, question: Question) -> Question:
    """A role may make a class stricter, never looser."""
    if question.deadline is not None and not (
        question.card_class == "reversible" and question.recommendation
    ):
        raise mistake("Only a reversible question with a recommendation can have a deadline.")
    words = re.findall(r"[\w./-]*\w", " ".join((question.text, question.context, *question.options)))
    canon = settings.current(tx).canon(task.direction)
    if any(glob_touches(glob, word) for glob in canon for word in (*words, *question.outdates)):
        return replace(question, card_class="canon", deadline=None)
    # Or else silence would file a task in a role's words, with a write scope of the role's choosing.
    return replace(question, deadline=None) if question.outdates else question


def _card_for(tx: Tx, task: Task, run: Run, question: Question) -> Card:
    kind = Kind.MANUAL if question.is_manual else Kind.QUESTION
    # Only case, spacing and the closing mark are ignored: "-5%" and "5%" are different questions.
    plain = " ".join(question.text.casefold().split()).rstrip("?.! ")
    if question.is_manual:  # paying one invoice does not pay another
        plain += f"\n{question.context.strip()}"
    topic = f"{kind}:{task.direction}:{sha256(plain.encode(errors='replace')).hexdigest()[:32]}"
    earlier = cards.latest(tx, topic)
    if earlier and earlier.state == "open":
        return _merge(tx, earlier, task, question)
    # A default answers only those who would have taken one.
    if (
        earlier
        and precedents.stands(tx, earlier.id)
        and (earlier.decided_by != cards.DEFAULT or question.deadline)
    ):
        return earlier
    asker = f"{run.role} asks this while working on {task.label} ({task.title})."
    if question.is_manual:
        effects = (
            "It counts as done, and your note goes to the role.",
            "The role is told that it will not be done.",
        )
    else:
        updates = f" A task then updates {', '.join(question.outdates)}." if question.outdates else ""
        effects = (
            f"Your note or option is the answer, or else: {question.recommendation or 'yes'}.{updates}",
            "The role is told that you declined, and goes on.",
        )
    body = Body(
        f"{asker}\n{question.context}".strip(),
        question.text,
        *effects,
        options=dict.fromkeys(question.options, ""),
        recommendation=question.recommendation,
        terms={"outdates": question.outdates},
    )
    return cards.raise_card(
        *(tx, kind, question.card_class, task.direction, topic, question.text, body),
        task=task.id,
        actor=run.role,
        default_at=question.deadline and max(question.deadline, tx.now + SHORTEST_DEADLINE_MILLISECONDS),
    )


def _merge(tx: Tx, card: Card, task: Task, question: Question) -> Card:
    """One answer serves all, so the card takes the strictest terms among them."""
    changes: dict[str, object] = {}
    if BY_STRICTNESS.index(question.card_class) > BY_STRICTNESS.index(card.card_class):
        changes["class"] = question.card_class
    if card.default_at and not (
        question.deadline and question.recommendation == cards.body_of(tx, card).recommendation
    ):
        changes["default_at"] = None
    if changes:
        tx.update("cards", card.id, changes)
    record(tx, Event.CARD_JOINED, task.unit, task=task.id, card=card.id)
    return cards.get(tx, card.id)
