"""Pilot before scale: the reference, then the method on one sample, then the whole."""

from collections.abc import Sequence
from dataclasses import replace

from holdco.company import cards, intake, tasks
from holdco.company.attached import Attachments
from holdco.company.intake import Origin
from holdco.company.tasks import Task
from holdco.store.transaction import Tx
from holdco.workspace.schema import TaskOrder

REFERENCE, SAMPLE, WHOLE = "reference", "sample", "whole"

QUESTIONS = {
    REFERENCE: "Is this the standard that the whole should meet?",
    SAMPLE: "Does this method, shown on one sample beside the reference, give what you want? "
    "That accepts the method, not the result.",
    WHOLE: "The method was accepted before. Do you accept the finished whole?",
}

_BRIEFS = {
    REFERENCE: "Do not do the whole of this yet. Make the reference for it: one small piece of the "
    "very quality that the whole must have, or a short statement of that standard.",
    SAMPLE: "Do not do the whole of this yet. The founder has accepted a reference. Work out a method "
    "that can be repeated for the whole, apply it to one small sample, and state the method in your summary.",
}


def add_pilot(
    tx: Tx,
    unit: str,
    order: TaskOrder,
    after: Sequence[int],
    attachments: Attachments | None,
    origin: Origin,
) -> int:
    """Returns the task for the whole."""
    whole = order.model_copy(update={"pilot": False, "founder_accepts": True})
    for phase, instruction in _BRIEFS.items():
        wanted = "\n".join(f"- {each}" for each in order.criteria)
        early: dict[str, object] = {
            "title": f"{phase.capitalize()}: {order.title}"[: intake.LONGEST_TITLE],
            "brief": "\n\n".join(
                filter(None, (instruction, order.brief, wanted and f"The whole is held to:\n{wanted}"))
            ),
            **{"criteria": [], "checks": [], "outputs": {}, "deadline": None},
        }
        after = [
            intake.add_task(
                tx, unit, whole.model_copy(update=early), after, attachments, replace(origin, pilot=phase)
            )
        ]
    return intake.add_task(tx, unit, whole, after, attachments, replace(origin, pilot=WHOLE))


def task_count(order: TaskOrder) -> int:
    return 1 + len(_BRIEFS) * order.pilot


def early_phases(tx: Tx, task: Task) -> list[Task]:
    """The sample and the reference that lead up to it, nearest first."""
    if tasks.contract_of(tx, task).pilot not in (SAMPLE, WHOLE):
        return []
    needed = tasks.where(tx, "id IN (SELECT needs FROM dependencies WHERE task = ?)", task.id)
    return [each for earlier in needed for each in (earlier, *early_phases(tx, earlier))]


def reference_files(tx: Tx, task: Task) -> dict[str, str]:
    """What the founder accepted as the reference, to be shown beside the later phases."""
    phases = early_phases(tx, task)
    if not phases or tasks.contract_of(tx, task := phases[-1]).pilot != REFERENCE:
        return {}
    accepted = tx.value(
        "SELECT max(card) FROM journal WHERE task = ? AND event = 'card_approved'"
        " AND (SELECT kind FROM cards WHERE id = card) = 'acceptance'",
        task.id,
    )
    shown = cards.body_of(tx, cards.get(tx, accepted)).files if accepted else {}
    return {f"reference/{name}": held for name, held in shown.items() if name != "changes.diff"}
