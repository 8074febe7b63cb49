"""A task's steps, and what each one handed off."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from holdco.company import tasks
from holdco.company.contracts import STEPS_QUERY, Handoff, Method, Step
from holdco.company.tasks import Task
from holdco.store.transaction import Tx

_USUAL = Method()
_METHOD_FIELDS = [each.name for each in fields(Method)]


class NewStep(NamedTuple):
    title: str
    criterion: str
    method: Method = _USUAL


def of(tx: Tx, task_id: int) -> list[Step]:
    return [Step._make(row) for row in tx.rows(STEPS_QUERY, task_id)]


def get(tx: Tx, task_id: int, number: int) -> Step:
    return Step._make(tx.rows(f"{STEPS_QUERY} AND number = ?", task_id, number)[0])


def add(tx: Tx, task: Task, new: Sequence[NewStep]) -> Task:
    tx.run_each(
        "INSERT INTO steps (task, number, title, criterion, stored_method) VALUES (?, ?, ?, ?, ?)",
        [
            (task.id, number, tx.clean(title), tx.clean(criterion), _stored(tx, method))
            for number, (title, criterion, method) in enumerate(new, start=task.step_count + 1)
        ],
    )
    return tasks.update(tx, task, step_count=task.step_count + len(new))


def update(tx: Tx, task: Task, **changes: Any) -> None:
    """Change the step that the task is at."""
    assignments = " = ?, ".join(changes)
    tx.run(
        f"UPDATE steps SET {assignments} = ? WHERE task = ? AND number = ?",
        *changes.values(),
        task.id,
        task.step,
    )


def hand_off(tx: Tx, task: Task, executor: str, handoff: Handoff) -> str | None:
    """Returns the artifact that holds its fields, if it has any beside the summary."""
    given = {
        name: value
        for name in ("outputs", "assumptions", "open_questions")
        if (value := getattr(handoff, name))
    }
    stored = tx.clean_json(given) if given else None
    update(
        tx,
        task,
        summary=tx.clean(handoff.summary),
        stored_handoff=stored,
        executor=executor,
        attempts=task.attempt,
    )
    return tx.put_text(task.unit, stored) if stored else None


def undo_from(tx: Tx, task: Task, number: int) -> None:
    tx.run(
        "UPDATE steps SET done = 0, summary = NULL, stored_handoff = NULL, first_child = NULL"
        " WHERE task = ? AND number >= ?",
        *(task.id, number),
    )


def _stored(tx: Tx, method: Method) -> str:
    unusual = {
        name: value for name in _METHOD_FIELDS if (value := getattr(method, name)) != getattr(_USUAL, name)
    }
    return tx.clean_json(unusual) if unusual else "{}"
