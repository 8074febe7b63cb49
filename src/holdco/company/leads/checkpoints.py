"""A checkpoint gets its card even if the lead never reports it, so no work waits for ever unseen."""

from holdco.company import cards, tasks, units
from holdco.company.cards import Card
from holdco.company.leads import roadmaps
from holdco.company.leads.roadmaps import Lead, Milestone
from holdco.company.periods import DAY
from holdco.company.tasks import State, Task
from holdco.names import FOUNDER, RUNTIME
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx, marks

# How long work waits for a lead that has not had its turn, or has done nothing about a rejection.
PATIENCE_MILLISECONDS = DAY

_BEHIND = """
WITH RECURSIVE behind (task) AS (
    SELECT id FROM tasks WHERE state IN ('backlog', 'queued', 'blocked') AND direction = ?
    AND (state = 'backlog' OR started_at IS NULL AND milestone IN ({}))
    UNION SELECT dependencies.task FROM behind JOIN dependencies ON needs = behind.task
) SELECT task FROM behind"""


def after_steering(tx: Tx, steering: Task) -> None:
    """The lead has seen the next checkpoint's work accepted, and has neither reported it nor filed more."""
    lead = roadmaps.lead_of(tx, steering.direction)
    if not lead or not lead.has_approved_roadmap or cards.open_on(tx, roadmaps.topic(lead.direction)):
        return
    checkpoint = next((each for each in lead.milestones if each.is_checkpoint and not each.is_passed), None)
    if not checkpoint or checkpoint.is_reached or _has_work(tx, lead, checkpoint):
        return
    accepted_at = _last_ending(tx, lead, checkpoint, State.DONE)
    if _rejected_at(tx, lead, checkpoint) < accepted_at <= (steering.started_at or 0):
        roadmaps.reach(tx, lead, RUNTIME, [checkpoint.title])


def hold(tx: Tx, task: Task, lead: Lead, checkpoint: Milestone) -> None:
    """Park a task behind the checkpoint: on its card, on the work for it, or until its card is due."""
    topic = roadmaps.checkpoint_topic(lead.direction, checkpoint.title)
    due_at = None if checkpoint.is_reached else _card_due_at(tx, task, lead, checkpoint)
    if due_at is not None and due_at <= tx.now:
        roadmaps.reach(tx, lead, RUNTIME, [checkpoint.title])
    if card := cards.open_on(tx, topic):
        cards.wait_for(tx, task, card)
        return
    number = lead.milestones.index(checkpoint) + 1
    sentence = (
        f"Waits for the checkpoint {checkpoint.title}, which comes to you once its work has ended. "
        f"`holdco roadmap {lead.direction} --reached {number}` brings it now"
    )
    tasks.block(tx, task, topic, sentence, wake_at=due_at)


def declare(tx: Tx, direction: str, named: str) -> Card:
    """The founder says that a checkpoint, named by its title or number, is reached. Its card decides it."""
    lead = roadmaps.lead_of(tx, direction)
    if not lead or not lead.basis or not lead.has_approved_roadmap:
        raise Refusal("no_roadmap", f"{direction} has no approved roadmap.")
    if units.is_closed(tx, direction):
        raise Refusal("closed", f"{direction} is closed.")
    by_title = {each.title: each for each in lead.milestones}
    by_number = {str(number): each for number, each in enumerate(lead.milestones, start=1)}
    if not (milestone := (by_number | by_title).get(named)):
        hint = nearest(named, list(by_title))
        raise Refusal("unknown_milestone", f"The roadmap of {direction} has no milestone {named!r}.{hint}")
    if not milestone.is_checkpoint:
        raise Refusal("not_a_checkpoint", f"{milestone.title} is not a checkpoint, so nothing waits for it.")
    if milestone.is_passed:
        raise Refusal("decided", f"You have already accepted {milestone.title}.")
    roadmaps.reach(tx, lead, FOUNDER, [milestone.title])
    card = cards.open_on(tx, roadmaps.checkpoint_topic(direction, milestone.title))
    assert card
    return card


def _card_due_at(tx: Tx, waiting: Task, lead: Lead, checkpoint: Milestone) -> int | None:
    if _has_work(tx, lead, checkpoint):
        return None
    ended_at = max(_last_ending(tx, lead, checkpoint, state) for state in tasks.FINISHED)
    rejected_at = _rejected_at(tx, lead, checkpoint)
    is_lead_due = lead.news != "[]" or bool(lead.task and tasks.get(tx, lead.task).finished_at is None)
    if is_lead_due or (rejected_at and rejected_at >= ended_at):
        return (max(ended_at, rejected_at) or waiting.created_at) + PATIENCE_MILLISECONDS
    return tx.now


def _has_work(tx: Tx, lead: Lead, checkpoint: Milestone) -> bool:
    """For it or an earlier milestone. What is put off, or comes after work that waits, is not under way."""
    titles, place = [each.title for each in lead.milestones], lead.milestones.index(checkpoint) + 1
    behind = set(tx.column(_BEHIND.format(marks(titles[place:])), lead.direction, *titles[place:]))
    return any(
        task.milestone in titles[:place] and task.id not in behind
        for task in roadmaps.open_tasks(tx, lead.direction)
    )


def _last_ending(tx: Tx, lead: Lead, checkpoint: Milestone, state: State) -> int:
    query = "SELECT max(finished_at) FROM tasks WHERE state = ? AND direction = ? AND milestone = ?"
    return tx.value(query, state.value, lead.direction, checkpoint.title) or 0


def _rejected_at(tx: Tx, lead: Lead, checkpoint: Milestone) -> int:
    card = cards.latest(tx, roadmaps.checkpoint_topic(lead.direction, checkpoint.title))
    if not card or card.state != "rejected":
        return 0
    return tx.value("SELECT decided_at FROM decisions WHERE card = ?", card.id) or card.created_at
