"""Any change to canon is a card, whatever the role calls it, and it covers the very bytes that land."""

from collections.abc import Mapping
from hashlib import sha256

from holdco.company import cards, corrector, gate, tasks
from holdco.company.cards import Body, Kind
from holdco.names import FOUNDER, direction_of
from holdco.store.transaction import Tx
from holdco.text import listed

Change = tuple[bytes | None, bytes | None]  # the file before and after


def clears(tx: Tx, task_id: int, changes: Mapping[str, Change], diff: str) -> bool:
    """Whether the founder has approved exactly these changes. If not, the task waits, or goes back."""
    if not (task := gate.at_work(tx, task_id)):
        return False
    content = [
        (path, *(each is not None and sha256(each).hexdigest() for each in changes[path]))
        for path in sorted(changes)
    ]
    topic = f"canon:{task.id}:{sha256(repr(content).encode()).hexdigest()[:32]}"
    card = cards.latest(tx, topic)
    if card and card.state == "approved":
        _withdraw_outdated(tx, task.direction, changes)
        return True
    # Handing in the same change after a rejection is a new card, so that only the founder keeps this going.
    if card and card.state == "rejected" and cards.body_of(tx, card).terms["round"] == task.round:
        said = card.note or "Leave the canon as it was."
        reason = f"The founder rejected the change to {listed(list(changes))}. {said}"
        corrector.send_back(tx, task.id, FOUNDER, "Mend the change to the canon", reason)
        return False
    files = {"changes.diff": tx.put_text(task.unit, diff)}
    for path, (before, after) in changes.items():
        versions = {f"before/{path}": before, f"after/{path}": after}
        files |= {name: tx.put_bytes(task.unit, each) for name, each in versions.items() if each is not None}
    body = Body(
        facts=f"{task.label} ({task.title}) has passed its review, and changes the "
        f"canon of {task.direction}.",
        question=f"Change {listed(list(changes))} as shown?",
        if_approved="The task lands, with exactly this change to the canon.",
        if_rejected="It goes back for rework, with your note.",
        files=files,
        terms={"round": task.round, "paths": list(changes)},
    )
    title = f"Change the canon: {listed(list(changes))}"
    cards.wait_for(
        tx, task, cards.raise_card(tx, Kind.CANON, "canon", task.unit, topic, title, body, task=task.id)
    )
    return False


def _withdraw_outdated(tx: Tx, direction: str, landing: Mapping[str, Change]) -> None:
    """Their `before` is about to be untrue. Each task lands after this one, and asks again."""
    for card in cards.all_open(tx):
        is_rival = card.kind == Kind.CANON and direction_of(card.unit) == direction
        if is_rival and not landing.keys().isdisjoint(cards.body_of(tx, card).terms["paths"]):
            cards.withdraw(tx, card.topic, "another task has changed the same canon")
            tasks.wake(tx, card.topic)
