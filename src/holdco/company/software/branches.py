"""In a direction with a repository, each task starts from the base and lands on a branch of its own."""

import re
from typing import Any, NamedTuple

from holdco.company import settings, tasks
from holdco.company.events import Event
from holdco.company.tasks import Task
from holdco.store.transaction import Tx

LONGEST_SLUG = 40
LOOK_MILLISECONDS = 5 * 60_000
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
    pull_state: str | None
    to_offer: int
    look_at: int | None
    problem: str | None
    look_problem: str | None


def of(tx: Tx, task_id: int) -> Branch | None:
    """A part is on the branch of the task that it is part of."""
    row = tx.row(QUERY, tasks.whole_of(tx, tasks.get(tx, task_id)).id)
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
    columns = "task, repo, name, origin, target, remote, stacked_on"
    tx.run(f"INSERT OR REPLACE INTO branches ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", *row)


def get(tx: Tx, task_id: int) -> Branch:
    branch = of(tx, task_id)
    assert branch
    return branch


def stack(tx: Tx, branch: Branch) -> list[Branch]:
    """It, and then those that it stands on."""
    return [branch, *(stack(tx, get(tx, branch.stacked_on)) if branch.stacked_on else [])]


def note_pushed(tx: Tx, task_id: int, commit: str, has_pull_request: bool) -> None:
    branch = update(tx, get(tx, task_id), pushed=commit, problem=None)
    if has_pull_request:
        address = branch.pull_request if branch.pull_state == "open" else None
        update(tx, branch, pull_request=address, pull_state="open", look_at=tx.now + LOOK_MILLISECONDS)


def note_remarks(tx: Tx, task_id: int, remarks: list[str]) -> None:
    tasks.note(tx, tasks.get(tx, task_id), Event.BASE_INCOMPLETE, text=" ".join(remarks))


def _slug(task: Task) -> str:
    slug = ""
    for word in re.findall(r"[^\W_]+", task.title.lower()):
        if len(slug) + len(word) >= LONGEST_SLUG:
            break
        slug += f"-{word}"
    return slug
