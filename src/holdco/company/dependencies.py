"""A task that comes after others waits until they are done."""

from holdco.company import cards, tasks
from holdco.company.cards import Body, Kind
from holdco.company.tasks import State, Task
from holdco.store.transaction import Tx

WAIT = "after"


def hold_back(tx: Tx, task: Task) -> None:
    """Block a task that has not started while any that it needs is unfinished, and else let it go."""
    needed = tasks.where(
        tx, "id IN (SELECT needs FROM dependencies WHERE task = ?) AND +state != 'done'", task.id
    )
    if cancelled := [each for each in needed if each.state == State.CANCELLED]:
        names = ", ".join(each.label for each in cancelled)
        body = Body(
            facts=f"{task.label} ({task.title}) was to come after {names}, which will not be done.",
            question=f"Do {task.label} all the same?",
            if_approved=f"{task.label} goes ahead without it.",
            if_rejected=f"{task.label} is cancelled.",
        )
        title = f"{task.label} comes after cancelled {names}"
        card = cards.raise_card(
            tx, Kind.STUCK, "reversible", task.unit, f"stuck:{task.id}", title, body, task=task.id
        )
        cards.wait_for(tx, task, card)
    elif needed:
        tasks.block(tx, task, WAIT, f"Waits for {', '.join(each.label for each in needed)}")
    elif task.state == State.BLOCKED:
        tasks.wake_one(tx, task)


def drop_cancelled(tx: Tx, task: Task) -> None:
    tx.run(
        "DELETE FROM dependencies"
        " WHERE task = ? AND (SELECT state FROM tasks WHERE id = needs) = 'cancelled'",
        task.id,
    )


def tell_followers(tx: Tx, finished: Task) -> None:
    for follower in tx.column("SELECT task FROM dependencies WHERE needs = ?", finished.id):
        if (task := tasks.get(tx, follower)).wait == WAIT:
            hold_back(tx, task)
