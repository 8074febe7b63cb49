"""The whole of a command's output, kept when what a role is shown has been cut."""

from holdco.company import tasks
from holdco.refusal import Refusal
from holdco.store.transaction import Tx


def keep(tx: Tx, task_id: int, text: str) -> int:
    task = tasks.get(tx, task_id)
    return tx.insert(
        "outputs", {"direction": task.direction, "task": task.id, "body": tx.put_text(task.unit, text)}
    )


def read(tx: Tx, number: int, task_id: int | None = None) -> str:
    """A role reads only those of its own task."""
    row = tx.row(
        "SELECT direction, body FROM outputs WHERE id = ? AND task = coalesce(?, task)", number, task_id
    )
    if not row:
        raise Refusal("unknown_output", f"There is no output {number}.")
    return tx.artifact(*row).decode()
