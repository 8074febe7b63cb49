"""One trigger's task may fire another trigger. Every such chain ends."""

from typing import NamedTuple

from holdco.company import settings, tasks
from holdco.company.tasks import Task
from holdco.company.triggers.triggers import Trigger
from holdco.names import task_label
from holdco.store.transaction import Row, Tx


class Link(NamedTuple):
    """A task that a trigger added."""

    task: int
    first: int  # the chain's first task
    path: list[str]  # the triggers that led to it, its own last


def extend(tx: Tx, trigger: Trigger, task: int, link: Link | None) -> None:
    first, path = (link.first, link.path) if link else (task, [])
    path_text = " ".join([*path, trigger.name])
    tx.run("INSERT INTO firings VALUES (?, ?, ?, ?)", task, first, path_text, trigger.direction)


def link_of(tx: Tx, task: Task) -> Link | None:
    """A part of a task is in that task's chain."""
    row = tx.row("SELECT * FROM firings WHERE task = ?", tasks.whole_of(tx, task).id)
    return _link(row) if row else None


def link_open_at(tx: Tx, trigger: Trigger, moment: int) -> Link | None:
    """An entry that names no task, such as a budget's card, may be the doing of any that was then open."""
    rows = tx.rows(
        "SELECT firings.* FROM firings CROSS JOIN tasks ON id = task WHERE firings.direction = ?1"
        " AND created_at <= ?2 AND coalesce(finished_at, ?2) >= ?2",
        *(trigger.direction, moment),
    )
    return max(map(_link, rows), key=lambda link: (trigger.name in link.path, link.task), default=None)


def objection(tx: Tx, trigger: Trigger, link: Link) -> str | None:
    if trigger.name in link.path:
        return f"it led to {task_label(link.task)} itself ({' -> '.join(link.path)})"
    most = settings.current(tx).rules(trigger.direction).tasks_per_chain
    if tx.value("SELECT count(*) FROM firings WHERE first = ?", link.first) >= most:
        return f"the chain from {task_label(link.first)} has reached rules.tasks_per_chain ({most})"
    return None


def _link(row: Row) -> Link:
    return Link(row[0], row[1], row[2].split())
