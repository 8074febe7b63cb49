"""A lead's answer to a call that was put to it."""

from enum import StrEnum

from holdco.company import decisions, endings, gate, progress, tasks
from holdco.company.autonomy import referrals
from holdco.company.events import Event
from holdco.store.transaction import Tx


class Ruling(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    PASS_UP = "pass_up"


def rule(tx: Tx, task_id: int, ruling: Ruling, reason: str) -> None:
    if not (found := gate.current_run(tx, task_id)):
        return
    task, run = found
    progress.note_run(tx, task, run, Event.LEAD_RULED, reason, ruling=ruling)
    if card := referrals.take(tx, task):  # else the founder has decided it first
        if ruling is Ruling.PASS_UP:
            referrals.pass_up(tx, card, run.role, reason)
        else:
            decisions.decide_as_lead(tx, card, run.role, ruling is Ruling.APPROVE, reason)
    endings.complete(tx, tasks.get(tx, task.id), checker=None)
