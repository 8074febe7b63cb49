"""A lead's task starts only under an approved roadmap, and in step with its budget's period."""

from datetime import timedelta
from typing import NamedTuple

from holdco.amounts import Dimension
from holdco.company import tasks
from holdco.company.budgets.ledger import Book
from holdco.company.leads import checkpoints, roadmaps
from holdco.company.periods import DAY, local_time, zone_of
from holdco.company.tasks import Task
from holdco.store.transaction import Tx

WAIT = "pace"
HEAD_START = 0.25  # the share of a period's budget that may be spent ahead of time


class Pace(NamedTuple):
    spent_share: float
    begins_at: int
    ends_at: int

    @property
    def next_start(self) -> int:
        return self.begins_at + round((self.spent_share - HEAD_START) * (self.ends_at - self.begins_at))


def holds_back(tx: Tx, task: Task) -> bool:
    """Asked before a task first starts. If so, it is parked."""
    if not task.milestone or task.started_at is not None:
        return False
    lead = roadmaps.lead_of(tx, task.direction)
    if lead and lead.basis and not lead.has_approved_roadmap:
        sentence = "The goal or the constraints have changed, so it waits for a new roadmap to be approved"
        tasks.block(tx, task, roadmaps.topic(task.direction), sentence)
        return True
    if lead and lead.basis and (checkpoint := roadmaps.checkpoint_before(lead, task.milestone)):
        checkpoints.hold(tx, task, lead, checkpoint)
        return True
    if (pace := pace_of(tx, task.direction)) and pace.next_start > tx.now:
        moment = min(pace.next_start, pace.ends_at)
        shown = local_time(moment, zone_of(tx))
        sentence = f"Paced until {shown:%a %d %b %H:%M}: {pace.spent_share:.0%} of the budget is spent"
        tasks.block(tx, task, WAIT, sentence, wake_at=moment)
        return True
    return False


def pace_of(tx: Tx, direction: str) -> Pace | None:
    per, ends_at = tx.rows("SELECT per, renews_at FROM units WHERE name = ?", direction)[0]
    book = Book(tx)
    if not ends_at or not (limit := book.account(direction, Dimension.USD).cap):
        return None
    last_day = local_time(ends_at, zone_of(tx)) - timedelta(days=1)
    days = {"day": 1, "week": 7, "month": last_day.day}[per]
    return Pace(book.consumed(direction, Dimension.USD) / limit, ends_at - days * DAY, ends_at)
