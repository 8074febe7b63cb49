"""What is due for the branches that have landed. None of it takes a slot, and no task waits for it."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from holdco.company import units
from holdco.company.actions import actions
from holdco.store.transaction import Tx

MOST_AT_ONCE = 4
# Each gives the job's subject, its task's unit and direction, and when it is due.
_APPROVED = (
    "SELECT actions.id, unit, direction, 0 FROM actions CROSS JOIN tasks ON tasks.id = task"
    " WHERE actions.run IS NULL AND actions.state = 'approved' ORDER BY +task, +actions.id"
)
_OF_DONE = (
    "SELECT task, unit, direction, {} FROM branches CROSS JOIN tasks ON id = task"
    " WHERE +state = 'done' AND {}"
)


class Purpose(StrEnum):
    SEND = "send"
    OFFER = "offer"
    LOOK = "look"


_QUERIES = {
    Purpose.SEND: _APPROVED,
    Purpose.OFFER: _OF_DONE.format("0", "to_offer"),
    Purpose.LOOK: _OF_DONE.format("look_at", "look_at IS NOT NULL"),
}


class Job(NamedTuple):
    purpose: Purpose
    subject: int  # the action to send, or else the task
    unit: str
    direction: str


class Due(NamedTuple):
    start: Sequence[Job] = ()
    cut: Sequence[Job] = ()
    next_at: int | None = None


def look(tx: Tx, in_hand: Collection[Job], looked: Collection[Job] | None, may_start: bool) -> Due:
    """`looked` is given where each pull request is read once, due or not.

    A direction has one job at a time, so a branch is pushed before those that stand on it.
    """
    _settle_cut(tx, in_hand)
    cut = [job for job in in_hand if _is_stopped(tx, job.unit)]
    busy, start, later = {job.direction for job in in_hand}, list[Job](), []
    for purpose, query in _QUERIES.items() if may_start else ():
        for subject, unit, direction, due_at in tx.rows(query):
            job = Job(purpose, subject, unit, direction)
            if looked is None and due_at > tx.now:
                later.append(due_at)
            elif direction in busy or len(busy) >= MOST_AT_ONCE or job in (looked or ()):
                continue
            elif not units.halts(tx, unit):
                busy.add(direction)
                start.append(job)
    return Due(start, cut, min(later, default=None))


def _settle_cut(tx: Tx, in_hand: Collection[Job]) -> None:
    """An intent with no outcome, and nobody at work on it, was cut by a stop or a crash."""
    sending = {job.subject for job in in_hand if job.purpose is Purpose.SEND}
    for record in actions.where(tx, "run IS NULL AND state = 'running'"):
        if record.id not in sending:
            actions.mark_unknown(tx, record, "It was running when it was stopped, or the runtime ended.")


def _is_stopped(tx: Tx, unit: str) -> bool:
    return any(halt.state != "paused" for halt in units.halts(tx, unit))
