"""What a lead is told: a compact summary, gathered by code."""

from dataclasses import dataclass

from holdco.amounts import Dimension
from holdco.company import cards, delegation, tasks
from holdco.company.budgets import ceilings
from holdco.company.budgets.ledger import Book
from holdco.company.contracts import STEERING, Duty
from holdco.company.delegation import Outcome
from holdco.company.leads import pacing, roadmaps, temporaries
from holdco.company.leads.roadmaps import Milestone
from holdco.company.portfolio import evidence
from holdco.company.settings import Role, Settings
from holdco.company.signals import signals
from holdco.company.tasks import Task
from holdco.names import is_temporary
from holdco.store.transaction import Tx

RECENT_TASKS = 12
OPEN_TASKS = 40


@dataclass(frozen=True)
class Staff:
    executors: list[Role]
    teams: list[str]
    usd_remaining: int | None
    usd_left_to_task: int | None


@dataclass(frozen=True)
class Direction:
    milestones: list[Milestone]
    is_approved: bool
    decision: str | None  # how the last draft fared
    pace: pacing.Pace | None
    now: int
    open_tasks: list[Task]
    backlog_room: int
    recent: list[Outcome]
    signals: dict[str, float]
    hypothesis: str
    experiment: str | None


def staff(tx: Tx, now: Settings, task: Task) -> Staff:
    usable, payer = temporaries.usable_by(tx, task), Book(tx).payer(task.unit, Dimension.USD)
    executors = [
        role
        for role in now.roles(task.direction).values()
        if role.file.duty == Duty.EXECUTE.value and (not is_temporary(role.name) or role.name in usable)
    ]
    teams = delegation.teams_of(tx, task.unit, task)
    return Staff(executors, teams, payer.remaining if payer else None, ceilings.left_to(tx, now, task))


def direction(tx: Tx, now: Settings, task: Task) -> Direction:
    lead, card = roadmaps.lead_of(tx, task.direction), cards.latest(tx, roadmaps.topic(task.direction))
    open_tasks = roadmaps.open_tasks(tx, task.direction)
    finished = tasks.where(
        tx,
        "direction = ? AND finished_at IS NOT NULL AND +parent IS NULL AND route != ? ORDER BY "
        "finished_at DESC LIMIT ?",
        *(task.direction, STEERING, RECENT_TASKS),
    )
    decision, experiment = None, evidence.running(tx, task.direction)
    if card and card.state != "withdrawn":
        decision = f"{card.title}: {card.state}." + (
            f" The {card.decided_by} says: {card.note}" if card.note else ""
        )
    return Direction(
        milestones=lead.milestones if lead else [],
        is_approved=bool(lead and lead.has_approved_roadmap),
        decision=decision,
        pace=pacing.pace_of(tx, task.direction),
        now=tx.now,
        open_tasks=open_tasks[:OPEN_TASKS],
        backlog_room=now.rules(task.direction).lead_backlog
        - sum(bool(each.milestone) for each in open_tasks),
        recent=[delegation.outcome_of(tx, each) for each in finished],
        signals=signals.latest(tx, task.direction, None),
        hypothesis=now.direction(task.direction).hypothesis,
        experiment=experiment and f"{experiment.label}: {experiment.criterion(now.holding.timezone)}",
    )
