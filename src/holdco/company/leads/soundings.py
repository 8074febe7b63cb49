"""What a lead is told when the founder asks it something, beyond what it is told when it steers."""

from dataclasses import dataclass

from holdco.amounts import Dimension
from holdco.company import cards, endings, notes, steps, tasks
from holdco.company.budgets import ceilings
from holdco.company.budgets.ledger import Book
from holdco.company.capacity import Capacity, Lane
from holdco.company.cards import Card
from holdco.company.contracts import Contract, Step
from holdco.company.leads import conversations
from holdco.company.leads.conversations import Answer
from holdco.company.leads.situation import Direction
from holdco.company.notes import Note
from holdco.company.software import branches
from holdco.company.software.branches import Branch
from holdco.company.tasks import State, Task
from holdco.names import direction_of, task_label
from holdco.refusal import mistake
from holdco.store.transaction import Tx

EARLIER_MESSAGES = 20
OPEN_CARDS = 20


@dataclass(frozen=True)
class Sounding:
    earlier: list[tuple[str, Answer]]  # what the founder said, and its answer; oldest first
    cards: list[Card]
    waits: dict[int, str]  # by open task
    usd_consumed: int
    usd_limit: int | None
    per: str | None


@dataclass(frozen=True)
class Dossier:
    task: Task
    waits: str
    contract: Contract
    steps: list[Step]
    notes: list[Note]
    parts: list[Task]
    branch: Branch | None
    usd_spent: int


def gather(tx: Tx, message: Task, direction: Direction | None) -> Sounding:
    thread = map(Task._make, tx.rows(conversations.THREAD_QUERY, message.id, EARLIER_MESSAGES + 1))
    book, capacity = Book(tx), Capacity.read(tx)
    return Sounding(
        earlier=[
            (tasks.contract_of(tx, each).brief, answer)
            for each in thread
            if (answer := conversations.answer_to(tx, each))
        ],
        cards=[each for each in cards.all_open(tx) if direction_of(each.unit) == message.unit][:OPEN_CARDS],
        waits={each.id: _wait(capacity, each) for each in (direction.open_tasks if direction else [])},
        usd_consumed=book.consumed(message.unit, Dimension.USD),
        usd_limit=book.account(message.unit, Dimension.USD).cap,
        per=tx.value("SELECT per FROM units WHERE name = ?", message.unit),
    )


def dossier(tx: Tx, direction: str, task_id: int) -> Dossier:
    """Directions are sealed, so another's task is as unknown as one that does not exist."""
    if not (found := tasks.where(tx, "id = ? AND direction = ?", task_id, direction)):
        raise mistake(f"{direction} has no task {task_label(task_id)}.")
    task = found[0]
    return Dossier(
        task,
        _wait(Capacity.read(tx), task),
        tasks.contract_of(tx, task),
        steps.of(tx, task.id),
        notes.of(tx, task),
        endings.children(tx, task),
        branches.of(tx, task.id),
        tx.value("SELECT spent FROM tallies WHERE account = ?", ceilings.task_account(task.id)) or 0,
    )


def _wait(capacity: Capacity, task: Task) -> str:
    if task.state != State.QUEUED:
        return task.waiting_on or ""
    lane = Lane.of(task)
    reasons = (
        str(capacity.halt(lane) or ""),
        "Waits behind a task that waits for money" * capacity.is_behind_money(lane),
        "Waits for working hours" * bool(capacity.closed_until(lane)),
        (lacking := capacity.lacking(lane)) and f"Waits for {', '.join(lacking)}",
        "Waits for a slot" * (not capacity.has_slot(lane)),
    )
    return next(
        (each for each in reasons if isinstance(each, str) and each), "Starts when the holding is run"
    )
