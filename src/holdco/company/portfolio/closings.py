"""What closing means for a direction's life: its reason is remembered, and a last report goes up."""

from dataclasses import replace

from holdco.company import settings, tasks
from holdco.company.actions import action_records
from holdco.company.events import Event
from holdco.company.periods import zone_of
from holdco.company.portfolio import evidence, funding, ideas, inquiries, lives, reports
from holdco.company.portfolio.lives import LifeStage
from holdco.company.privacy import perimeter
from holdco.names import card_label
from holdco.store.transaction import Tx
from holdco.text import one_line

MOST_ACTIONS = 200
NO_REASON = "the founder closed it"
WITHHELD = "the reason stays inside its perimeter"


def begin(tx: Tx, direction: str, reason: str) -> None:
    reason, file = reason.strip() or NO_REASON, settings.current(tx).direction(direction)
    evidence.withdraw(tx, direction, f"{direction} was closed")
    funding.withdraw_requests(tx, direction, f"{direction} was closed")
    inquiries.drop_designs(tx, direction)
    lives.note(tx, direction, Event.REVIEW_DECIDED, reason, decision="close")
    reason = one_line(tx.clean(reason), 2000)
    ended = {"review_at": None, "deadline_at": None, "has_stop_criteria": 0}
    lives.enter(
        tx, lives.get(tx, direction), LifeStage.CLOSED, why=reason, advice=f"closed: {reason}", **ended
    )
    if perimeter.surrounds(settings.current(tx), direction):  # every role of the holding reads the ideas
        ideas.note_closed(tx, direction, direction, "", WITHHELD)
        return
    ideas.note_closed(tx, direction, file.title or direction, file.hypothesis or file.goal, reason)


def finish(tx: Tx, direction: str, returned: int) -> None:
    """What comes back no longer counts toward the mandate's threshold."""
    life = lives.get(tx, direction)
    lives.add_to_timeline(tx, direction, tx.head.seq)
    life = lives.update(tx, life, closed_at=tx.now, unapproved=max(0, life.unapproved - returned))
    report, zone = reports.gather(tx, life), zone_of(tx)
    untested = [
        *report.open_questions,
        *(each for finding in inquiries.findings(tx, direction) for each in finding.unknowns),
        *(
            f"{each.label} was never measured: {each.criterion(zone)}"
            for each in evidence.where(tx, "direction = ? AND best IS NULL", direction)
        ),
    ]
    closing = replace(
        report, recommendation="", usd_returned=returned, open_questions=[*dict.fromkeys(untested)]
    )
    reports.send(tx, replace(closing, standing_actions=standing_actions(tx, direction)))


def standing_actions(tx: Tx, direction: str) -> list[str]:
    """What it has done in the outside world, which closing does not undo. The latest come first."""
    its_tasks = "(SELECT direction FROM tasks WHERE id = task) = ?"
    calls = action_records.where(
        tx,
        f"state IN ('done', 'running', 'unknown', 'abandoned') AND {its_tasks} ORDER BY id DESC",
        direction,
    )
    by_hand = tx.rows(
        "SELECT id, title FROM cards WHERE kind = 'manual' AND state = 'approved' AND task IS NOT NULL"
        f" AND {its_tasks.replace('id = task', 'tasks.id = cards.task')} ORDER BY id DESC",
        direction,
    )
    told = [f"{title} (by hand, {card_label(card)})" for card, title in by_hand[:MOST_ACTIONS]]
    for call in calls[:MOST_ACTIONS]:
        task = tasks.get(tx, call.task)
        doubt = "" if call.state == "done" else ", which may or may not have happened"
        told.append(f"{one_line(action_records.describe(tx, task, call), 160)} ({task.label}{doubt})")
    left_out = len(calls) + len(by_hand) - len(told)
    return told + [f"and {left_out:,} earlier ones"] * (left_out > 0)
