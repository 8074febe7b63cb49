"""The founder is waiting for an answer, so a message that cannot have one now ends, and says why."""

from holdco.company import cards, endings, tasks, troubles, units
from holdco.company.cards import Kind
from holdco.company.contracts import MESSAGE
from holdco.company.tasks import State, Task
from holdco.names import RUNTIME
from holdco.store.transaction import Tx

PATIENCE_MILLISECONDS = 5000  # with a model that is backing off


def messages(tx: Tx) -> list[Task]:
    return tasks.where(tx, f"kind = '{MESSAGE}' AND finished_at IS NULL")  # a literal, for its partial index


def end_hopeless(tx: Tx) -> None:
    for task in messages(tx):
        if why := _why_hopeless(tx, task):
            endings.cancel(tx, [task], why, actor=RUNTIME)


def _why_hopeless(tx: Tx, task: Task) -> str | None:
    if task.state in tasks.AT_WORK:
        return None
    if halted := units.halts(tx, task.unit):
        return str(halted[0])
    if task.state != State.BLOCKED:
        return None
    for trouble in troubles.every(tx):
        if task.wait == troubles.topic(trouble.model) and not trouble.paused_by:
            is_brief = trouble.retry_at - trouble.since <= PATIENCE_MILLISECONDS
            return None if is_brief else f"The model {trouble.model} is not answering: {trouble.sentence}"
    # A card that only this message needs goes with it, so the reason must stand without that card.
    card = cards.latest(tx, task.wait or "")
    if not card or card.state != "open" or card.kind not in (Kind.BUDGET, Kind.STUCK):
        return task.waiting_on
    if card.kind == Kind.BUDGET and (task.wait or "").startswith(tasks.MONEY_WAIT):
        return (task.waiting_on or "").replace(
            f"see {card.label}", f"raise it with `holdco budget set {card.unit}`"
        )
    return cards.body_of(tx, card).facts
