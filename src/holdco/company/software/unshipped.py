"""A landed branch that cannot be sent holds up no task, so its direction has one card that says so."""

from dataclasses import asdict

from holdco.company import cards, tasks, units
from holdco.company.cards import Body, Card, Kind
from holdco.company.software import branches
from holdco.names import task_label
from holdco.store.transaction import Tx

TOPIC = "unshipped:"


def report(tx: Tx, task_id: int) -> None:
    """Call once the branch has its `problem`."""
    task = tasks.get(tx, task_id)
    if task.state == tasks.State.CANCELLED or units.state_of(tx, task.direction) == "closed":
        return
    if card := cards.open_on(tx, TOPIC + task.direction):
        _show(tx, card, sorted({*_still_listed(tx, card), task.id}))
    else:
        topic, title = TOPIC + task.direction, f"{task.direction} has work that could not be shipped"
        cards.raise_card(tx, Kind.BASE, "reversible", task.direction, topic, title, _body(tx, [task.id]))


def clear(tx: Tx, task_id: int) -> None:
    branches.update(tx, branches.get(tx, task_id), problem=None)
    if not (card := cards.open_on(tx, TOPIC + tasks.get(tx, task_id).direction)):
        return
    if left := _still_listed(tx, card):
        _show(tx, card, left)
    else:
        cards.withdraw(tx, card.topic, "its branches have no problem any more")


def try_again(tx: Tx, direction: str, reason: str) -> None:
    """Nothing is sent by this: each branch gets a card of its own, as when it landed."""
    card = cards.latest(tx, TOPIC + direction)
    if card and card.state in ("open", "approved"):
        for task in _still_listed(tx, card):
            branches.update(tx, branches.get(tx, task), to_offer=1)
        cards.withdraw(tx, card.topic, reason)
        tx.stirred = True


def _still_listed(tx: Tx, card: Card) -> list[int]:
    return [task for task in cards.body_of(tx, card).terms["tasks"] if branches.get(tx, task).problem]


def _show(tx: Tx, card: Card, listed: list[int]) -> None:
    tx.update("cards", card.id, {"body": tx.put_json(card.unit, asdict(_body(tx, listed)))})


def _body(tx: Tx, listed: list[int]) -> Body:
    return Body(
        facts="\n".join(f"{task_label(task)}: {branches.get(tx, task).problem}" for task in listed),
        question="Mend that, or the direction's `ship`. Try again?",
        if_approved="Each branch is offered again, on a card of its own. Nothing is sent before that.",
        if_rejected="The branches stay in your checkout. `holdco task push ID` or `task pr ID` asks again.",
        terms={"tasks": listed},
    )
