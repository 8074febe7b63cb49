"""In a direction with a repository, each task starts from the base and lands on a branch of its own."""

import re
from typing import Any, NamedTuple

from holdco.company import settings, tasks
from holdco.company.events import Event
from holdco.company.tasks import Task
from holdco.store.transaction import Tx

LONGEST_SLUG = 40
QUERY = "SELECT * FROM branches WHERE task = ?"


class Branch(NamedTuple):
    """The columns are explained in the store's schema."""

    task: int
    repo: str
    name: str
    origin: str
    target: str
    remote: str | None
    stacked_on: int | None
    landed: str | None
    landed_as: str | None
    pushed: str | None
    pull_request: str | None


def of(tx: Tx, task_id: int) -> Branch | None:
    """A part is on the branch of the task that it is part of."""
    row = tx.row(QUERY, [task_id, *tasks.ancestors(tx, tasks.get(tx, task_id))][-1])
    return Branch._make(row) if row else None


def update(tx: Tx, branch: Branch, **changes: Any) -> Branch:
    assignments = " = ?, ".join(changes)
    tx.run(f"UPDATE branches SET {assignments} = ? WHERE task = ?", *changes.values(), branch.task)
    return branch._replace(**changes)


def beneath(tx: Tx, task_id: int) -> list[Branch]:
    """Those of the tasks that it comes after, looking past any that changed nothing."""
    found: list[Branch] = []
    for needed in tasks.where(
        tx,
        "id IN (SELECT needs FROM dependencies WHERE task = ?1)"
        " AND +direction = (SELECT direction FROM tasks WHERE id = ?1)",
        task_id,
    ):
        if branch := of(tx, needed.id):
            found += [branch] if branch.landed else beneath(tx, needed.id)
    return list(dict.fromkeys(found))


def begin(
    tx: Tx, task_id: int, repo: str, origin: str, target: str, remote: str | None, stacked_on: int | None
) -> None:
    task = tasks.get(tx, task_id)
    prefix = settings.current(tx).direction(task.direction).branch_prefix
    row = (task.id, repo, f"{prefix}{task.label}{_slug(task)}", origin, target, remote, stacked_on)
    tx.run("INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL, NULL)", *row)


def note_remarks(tx: Tx, task_id: int, remarks: list[str]) -> None:
    tasks.note(tx, tasks.get(tx, task_id), Event.BASE_INCOMPLETE, text=" ".join(remarks))


def _slug(task: Task) -> str:
    slug = ""
    for word in re.findall(r"[^\W_]+", task.title.lower()):
        if len(slug) + len(word) >= LONGEST_SLUG:
            break
        slug += f"-{word}"
    return slug
