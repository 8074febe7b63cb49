"""A task that comes after others waits until they are done."""

from holdco.company import cards, tasks
from holdco.company.cards import Body, Kind
from holdco.company.contracts import STEERING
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
            terms={"cancelled": names},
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
    _tell_those_behind_a_checkpoint(tx, finished)


def _tell_those_behind_a_checkpoint(tx: Tx, finished: Task) -> None:
    """They look again whether it needs a card, after a lead's turn or a milestone's last task."""
    if finished.route != STEERING and (
        not finished.milestone
        or tx.value(
            "SELECT 1 FROM tasks WHERE state IN ('queued', 'active', 'review', 'blocked')"
            " AND direction = ? AND milestone = ?",
            *(finished.direction, finished.milestone),
        )
    ):
        return
    prefix = f"checkpoint:{finished.direction}:"
    for topic in tx.column("SELECT DISTINCT wait FROM tasks WHERE wait > ?1 AND wait < ?1 || '~'", prefix):
        if not cards.open_on(tx, topic):
            tasks.wake(tx, topic)
