"""A direction's roadmap: drafted by its lead, approved from above, and bound to one goal."""

import json
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple

from holdco.company import cards, endings, precedents, settings, tasks
from holdco.company.cards import Body, Card, Kind
from holdco.company.events import Event, record
from holdco.company.portfolio import lives
from holdco.company.privacy import perimeter
from holdco.company.tasks import Task
from holdco.names import FOUNDER, RUNTIME
from holdco.store.transaction import Tx, marks


@dataclass(frozen=True)
class Milestone:
    title: str
    outcome: str
    is_checkpoint: bool = False
    is_reached: bool = False
    is_passed: bool = False  # the founder has accepted the checkpoint


class Lead(NamedTuple):
    """The columns are explained in the store's schema."""

    direction: str
    basis: str
    roadmap: str | None
    roadmap_basis: str | None
    scanned_seq: int
    news: str
    task: int | None
    day: str
    wakes: int

    @property
    def milestones(self) -> list[Milestone]:
        return [Milestone(**each) for each in json.loads(self.roadmap or "[]")]

    @property
    def has_approved_roadmap(self) -> bool:
        return self.roadmap_basis == self.basis


def basis_of(goal: str, constraints: list[str]) -> str:
    return sha256(json.dumps([goal, constraints]).encode()).hexdigest()


def topic(direction: str) -> str:
    return f"roadmap:{direction}"


def lead_of(tx: Tx, direction: str) -> Lead | None:
    row = tx.row("SELECT * FROM leads WHERE direction = ?", direction)
    return Lead._make(row) if row else None


def propose(
    tx: Tx, lead: Lead, role: str, goal: str, constraints: list[str], milestones: list[Milestone], why: str
) -> None:
    """It goes to the holding's lead if that opened the direction and may read it, else to the founder."""
    now = settings.current(tx)
    is_founders = lives.get(tx, lead.direction).is_founders or perimeter.surrounds(now, lead.direction)
    with_lead = bool(now.holding.lead) and not is_founders
    cards.withdraw(tx, topic(lead.direction), "its lead has drafted another")
    listed = (
        f"{number}. {each.title}{' (a checkpoint for you)' * each.is_checkpoint}\n   {each.outcome}"
        for number, each in enumerate(milestones, start=1)
    )
    body = Body(
        facts="\n".join(
            [
                f"Goal: {goal}",
                *(f"Constraint: {each}" for each in constraints),
                "",
                *listed,
                "",
                f"{role}: {why}",
            ]
        ),
        question=f"Approve this roadmap for {lead.direction}?",
        if_approved=f"{role} turns it into tasks, and reorders them as it sees fit, within "
        "the direction's budget.",
        if_rejected=f"{role} gets your note, and may draft another.",
        terms={"milestones": [asdict(each) for each in milestones], "basis": lead.basis},
    )
    title = f"Roadmap for {lead.direction}: {', '.join(each.title for each in milestones)}"
    card_class = "reversible" if with_lead else "canon"
    cards.raise_card(
        *(tx, Kind.ROADMAP, card_class, lead.direction, topic(lead.direction), title, body),
        actor=role,
        with_lead=with_lead,
    )


def adopt(tx: Tx, card: Card, body: Body) -> None:
    """Tasks that have not started, for a milestone that the new roadmap lacks, go with the old one."""
    lead = lead_of(tx, card.unit)
    before = {each.title: each for each in lead.milestones} if lead else {}
    milestones = []
    for each in body.terms["milestones"]:
        old = before.get(each["title"])
        # A checkpoint is reached only by the founder's word, which a redraft cannot stand in for.
        is_reached = bool(old and (old.is_passed if each["is_checkpoint"] else old.is_reached))
        milestones.append(each | {"is_reached": is_reached, "is_passed": bool(old and old.is_passed)})
    for title in before:
        cards.withdraw(tx, checkpoint_topic(card.unit, title), "there is a new roadmap")
    tasks.wake(tx, f"checkpoint:{card.unit}:*")
    tx.run(
        "UPDATE leads SET roadmap = ?, roadmap_basis = ? WHERE direction = ?",
        *(json.dumps(milestones), body.terms["basis"], card.unit),
    )
    titles = {each["title"] for each in milestones}
    if dropped := [task for task in unstarted(tx, card.unit) if task.milestone not in titles]:
        tx.run_each("UPDATE tasks SET milestone = '' WHERE id = ?", [(task.id,) for task in dropped])
        endings.cancel(tx, dropped, "its milestone is not in the new roadmap")


def reach(tx: Tx, lead: Lead, role: str, titles: list[str]) -> None:
    """`role` may also be the founder, or the runtime in place of a silent lead."""
    milestones = lead.milestones
    for place, each in enumerate(milestones):
        if each.title in titles and not each.is_reached:
            milestones[place] = replace(each, is_reached=True)
            record(tx, Event.MILESTONE_REACHED, lead.direction, actor=role, text=each.title)
            if each.is_checkpoint:
                _raise_checkpoint(tx, lead.direction, role, each)
    stored = json.dumps([asdict(each) for each in milestones])
    tx.run("UPDATE leads SET roadmap = ? WHERE direction = ?", stored, lead.direction)


def checkpoint_topic(direction: str, title: str) -> str:
    return f"checkpoint:{direction}:{sha256(title.encode()).hexdigest()[:16]}"


def checkpoint_before(lead: Lead, title: str) -> Milestone | None:
    """The first checkpoint that the founder has yet to accept, if it comes before this milestone."""
    earlier = takewhile(lambda each: each.title != title, lead.milestones)
    return next((each for each in earlier if each.is_checkpoint and not each.is_passed), None)


def pass_checkpoint(tx: Tx, card: Card, body: Body, passed: bool) -> None:
    lead = lead_of(tx, card.unit)
    assert lead
    marked = [
        replace(each, is_reached=passed, is_passed=passed) if each.title == body.terms["milestone"] else each
        for each in lead.milestones
    ]
    stored = json.dumps([asdict(each) for each in marked])
    tx.run("UPDATE leads SET roadmap = ? WHERE direction = ?", stored, card.unit)
    precedents.supersede(tx, card.topic, card.id)
    if card.note or not passed:
        verdict = "accepted" if passed else "not accepted yet"
        said = f"The checkpoint {body.terms['milestone']} is {verdict}. {card.note}"
        precedents.keep(tx, card.unit, said, body.facts, card.decided_by or "", card.id)


def governed_by(tx: Tx, card: Card) -> list[Task]:
    """The lead's tasks that have yet to start, and follow from this roadmap or this checkpoint."""
    lead = lead_of(tx, card.unit)
    return [
        task
        for task in unstarted(tx, card.unit)
        if lead and card.topic in _topics_over(lead, task.milestone or "")
    ]


def conditions_on(tx: Tx, lead: Lead, title: str) -> list[str]:
    """What the founder has asked of this milestone's tasks, in approving a roadmap or a checkpoint."""
    topics = _topics_over(lead, title)
    return tx.column(
        "SELECT DISTINCT condition FROM cards JOIN decisions ON card = cards.id"
        f" WHERE topic IN ({marks(topics)}) AND condition IS NOT NULL AND revoked_at IS NULL"
        " ORDER BY cards.id",
        *topics,
    )


def _topics_over(lead: Lead, title: str) -> list[str]:
    earlier = takewhile(lambda each: each.title != title, lead.milestones)
    return [topic(lead.direction), *(checkpoint_topic(lead.direction, each.title) for each in earlier)]


def _raise_checkpoint(tx: Tx, direction: str, role: str, milestone: Milestone) -> None:
    done = tasks.where(
        tx, "state = 'done' AND direction = ? AND milestone = ? ORDER BY id", direction, milestone.title
    )
    claims = {
        FOUNDER: f"You say that {milestone.title} is reached",
        RUNTIME: f"No work is under way for {milestone.title}, and its lead has not reported it. The aim",
    }
    claim = claims.get(role, f"{role} says that {milestone.title} is reached")
    body = Body(
        facts="\n".join(
            [
                f"{claim}: {milestone.outcome}",
                f"The results are in directions/{direction}/work/. Accepted for it:",
                *([f"{task.label} {task.title}" for task in done] or ["no task at all"]),
            ]
        ),
        question=f"Is {milestone.title} reached?",
        if_approved="The work of the later milestones goes ahead.",
        if_rejected=f"That work keeps waiting, and {'the lead' if role in claims else role} gets your note.",
        terms={"milestone": milestone.title, "is_reported": role not in claims},
    )
    waited_for, title = checkpoint_topic(direction, milestone.title), f"Checkpoint: {milestone.title}"
    card = cards.raise_card(tx, Kind.CHECKPOINT, "checkpoint", direction, waited_for, title, body, actor=role)
    for task in tasks.where(tx, "wait = ?", waited_for):
        cards.wait_for(tx, task, card)


def open_tasks(tx: Tx, direction: str) -> list[Task]:
    """Everything unfinished that is not part of another task, in the order that it would start."""
    return tasks.where(
        tx,
        "state IN ('backlog', 'queued', 'active', 'review', 'blocked') AND direction = ? AND +parent IS NULL"
        " AND route != 'steer' ORDER BY priority, rank, id",
        direction,
    )


def unstarted(tx: Tx, direction: str) -> list[Task]:
    """The lead's own tasks that it may still reorder or drop."""
    return [task for task in open_tasks(tx, direction) if task.milestone and task.started_at is None]
