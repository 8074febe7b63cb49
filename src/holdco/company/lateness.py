"""A missed deadline escalates, once, to whoever is above the task. The task itself goes on."""

from holdco.company import cards, endings, steps, tasks
from holdco.company.cards import Body, Kind
from holdco.company.contracts import Doer
from holdco.company.events import Event
from holdco.company.leads import roadmaps
from holdco.company.tasks import Task
from holdco.store.transaction import Tx


def escalate_overdue(tx: Tx) -> None:
    for task in tasks.where(tx, "due_at <= ? AND finished_at IS NULL", tx.now):
        tasks.update(tx, task, due_at=None, is_overdue=1)
        tasks.note(tx, task, Event.TASK_OVERDUE)  # the news that wakes a direction's lead
        lead = roadmaps.lead_of(tx, task.direction)
        if task.parent:
            _wake_its_lead(tx, tasks.get(tx, task.parent))
        elif not (task.milestone and lead and lead.basis):
            _ask_founder(tx, task)


def _wake_its_lead(tx: Tx, parent: Task) -> None:
    if parent.wait == endings.CHILDREN_WAIT and steps.get(tx, parent.id, parent.step).method.by == Doer.LEAD:
        tasks.wake_one(tx, parent)


def _ask_founder(tx: Tx, task: Task) -> None:
    facts = f"{task.label} ({task.title}) has missed its deadline. It is {task.state}, at `{task.stage}`."
    body = Body(
        facts=f"{facts} {task.waiting_on or ''}".strip(),
        question="Is it still wanted?",
        if_approved="It goes on, with no deadline.",
        if_rejected=f"{task.label} is cancelled, and nothing of it lands.",
    )
    title = f"{task.label} has missed its deadline"
    cards.raise_card(
        tx, Kind.OVERDUE, "reversible", task.unit, endings.overdue_topic(task), title, body, task=task.id
    )
