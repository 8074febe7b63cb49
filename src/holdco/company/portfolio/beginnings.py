"""A direction's life begins when its file is first in force, whoever wrote that."""

from holdco.amounts import Dimension
from holdco.company import intake, memory
from holdco.company.budgets.ledger import Book
from holdco.company.events import Event
from holdco.company.portfolio import ideas, inquiries, lives, reviews
from holdco.company.portfolio.lives import LifeStage
from holdco.company.settings import Settings
from holdco.deadlines import read_date
from holdco.names import FOUNDER
from holdco.store.transaction import Tx


def begin(tx: Tx, now: Settings, direction: str) -> None:
    file, limit = now.direction(direction), Book(tx).account(direction, Dimension.USD).cap
    row = {"direction": direction, "stage": LifeStage.WORKING.value, "entered_seq": tx.head.seq}
    row |= {
        "opened_by": file.opened_by or FOUNDER,
        "opened_at": tx.now,
        "usd_limit": limit,
        "entitled": limit,
    }
    tx.insert("lives", row | {"unapproved": (limit or 0) if file.opened_by else 0})
    if file.idea:
        ideas.note_opened(tx, file.idea, direction)
    with tx.acting_as(file.opened_by or FOUNDER):
        if file.hypothesis:
            criteria = [*map(lives.fingerprint, file.stop_when)]
            lives.note(
                tx, direction, Event.DIRECTION_FOUNDED, file.hypothesis, amount=limit, criteria=criteria
            )
        for text in file.memory:
            memory.add(tx, direction, None, text)
    if file.research:
        inquiries.begin_research(tx, lives.get(tx, direction), dict.fromkeys(inquiries.RESEARCHERS, ""))
    else:
        add_first_tasks(tx, now, direction)


def add_first_tasks(tx: Tx, now: Settings, direction: str) -> None:
    for order in now.direction(direction).first_tasks:
        intake.add_task(tx, direction, order)


def note_settings(tx: Tx, now: Settings, direction: str) -> None:
    file, life = now.direction(direction), lives.get(tx, direction)
    if life.stage == LifeStage.CLOSED:
        return
    changes: dict[str, object] = {"has_stop_criteria": bool(file.stop_when)}
    if not file.stop_when:
        changes["met_criteria"] = "[]"
    if file.deadline != life.deadline:
        changes["deadline"] = file.deadline
        changes["deadline_at"] = read_date(file.deadline, now.holding.timezone) if file.deadline else None
    if life.stage in (LifeStage.WORKING, LifeStage.EXPERIMENT) and not life.why:
        regular = reviews.next_regular(tx, direction)
        changes["review_at"] = regular and min(regular, life.review_at or regular)
    lives.update(tx, life, **changes)
