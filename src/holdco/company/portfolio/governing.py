"""A run of the holding's lead. Each of its calls is a rule that the founder could call, made in its name."""

from collections.abc import Callable

from holdco.company import decisions, endings, gate, progress, settings, tasks, units
from holdco.company.budgets.reservations import Held
from holdco.company.events import Event
from holdco.company.leads import roadmaps
from holdco.company.portfolio import agenda
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.transcript import ToolResult


def act(tx: Tx, task_id: int, call_id: str, tool: str, rule: Callable[[Tx], str]) -> ToolResult | Held:
    """The decision and the tool's result commit together, so a crash cannot repeat it."""
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    if run.role != settings.current(tx).holding.lead:
        raise Refusal("not_permitted", "You are no longer the holding's lead.")
    with tx.acting_as(run.role):
        told = rule(tx)
    return gate.finish_tool(tx, task, run.id, ToolResult(call_id, told), tool)


def decide_roadmap(tx: Tx, typed: str, approves: bool, reason: str) -> None:
    topic = roadmaps.topic(direction := units.find_direction(tx, typed))
    card = next((each for each in agenda.roadmaps(tx) if each.topic == topic), None)
    if not card or not agenda.is_shown(tx, card):
        raise Refusal("not_permitted", f"No roadmap of {direction} that you were shown waits for you.")
    decisions.decide_as_lead(tx, card, tx.actor, approves, reason)


def conclude(tx: Tx, task_id: int, summary: str) -> None:
    if found := gate.current_run(tx, task_id):
        task, run = found
        progress.note_run(tx, task, run, Event.DIRECTION_STEERED, summary)
        endings.complete(tx, tasks.get(tx, task.id), checker=None)
