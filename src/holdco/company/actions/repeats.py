"""An action's `unique` values are used once in a direction, unless the founder says `again`.

Every call is indexed by its values. Whether it holds them follows from its state, so there is nothing to
release, and nothing that a crash could leave held or free by mistake.
"""

import json
from decimal import Decimal
from hashlib import sha256
from typing import Any

from holdco.company import cards, steps, tasks
from holdco.company.actions import action_records
from holdco.company.actions.action_records import ActionState, Record, describe, where
from holdco.company.cards import Card
from holdco.company.tasks import Task
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import as_meant, one_line
from holdco.workspace.action_schema import Action

AGAIN = "again"
_PENDING = (ActionState.ASKED, ActionState.APPROVED)
_HOLDING = {  # in words that stay true while a card waits
    ActionState.ASKED.value: "was asked for first",
    ActionState.APPROVED.value: "has been approved",
    ActionState.RUNNING.value: "has started",
    ActionState.DONE.value: "is done",
    ActionState.UNKNOWN.value: "may or may not have happened",
    ActionState.ABANDONED.value: "may or may not have happened",
}


def firsts(tx: Tx, task: Task, record: Record, action: Action) -> list[Record]:
    """The calls that this one would repeat. Of two that have yet to run, the older is the first."""
    return [
        other
        for other in sorted({*_alike(tx, task, record, action), *_of_same_stage(tx, task, record)})
        if other.id != record.id and other.state in _HOLDING
        if other.state not in _PENDING
        or (other.id < record.id and tasks.get(tx, other.task).state not in tasks.FINISHED)
    ]


def objection(tx: Tx, task: Task, record: Record, action: Action, card: Card | None) -> str | None:
    """`again` covers the calls that its card showed, and no others."""
    covered = cards.body_of(tx, card).terms.get("firsts", []) if card and card.option == AGAIN else []
    found = [each for each in firsts(tx, task, record, action) if each.id not in covered]
    return pointer(tx, action, record, found[0]) if found else None


def check_approval(tx: Tx, card: Card, record: Record) -> None:
    """Said at once, while the founder is there. The call is checked once more as it starts."""
    task, action = tasks.get(tx, record.task), action_records.declared(tx, record)
    if not (action and (found := objection(tx, task, record, action, card))):
        return
    may_insist = AGAIN in cards.body_of(tx, card).options and card.option != AGAIN
    if not may_insist and record.intent == record.proposed:
        return  # it comes back on a card of its own, which shows what it repeats
    remedy = f", or approve it with the option `{AGAIN}`" * may_insist
    raise Refusal("repeat", f"{card.label} was not approved. {found} Reject it, correct it{remedy}.")


def pointer(tx: Tx, action: Action, record: Record, first: Record) -> str:
    if first.task == record.task:
        return f"Its task has made such a call before, which {_HOLDING[first.state]}."
    task = tasks.get(tx, first.task)
    same = action.unique if first in _sharing(tx, task, record, action.unique) else action.also_unique
    return (
        f"It has the same {' and '.join(same)} as a call in {task.label} "
        f"({one_line(task.title, 80)}), which {_HOLDING[first.state]}."
    )


def shown(tx: Tx, first: Record) -> str:
    task = tasks.get(tx, first.task)
    is_kept = _intent(tx, task.direction, first.intent)
    return f"The call in {task.label}: {describe(tx, task, first) if is_kept else 'its text is purged'}"


def _alike(tx: Tx, task: Task, record: Record, action: Action) -> list[Record]:
    found = _sharing(tx, task, record, action.unique)
    intent = _intent(tx, task.direction, record.intent) if action.also_unique else None
    if intent and any(_values(intent, action.also_unique).values()):
        found += _sharing(tx, task, record, action.also_unique)
    return found


def _sharing(tx: Tx, task: Task, record: Record, fields: list[str]) -> list[Record]:
    if not fields:
        return []
    _index_new_calls(tx, task.direction, record.name, fields)
    key = _index(tx, task.direction, record, fields)
    indexed = "SELECT action FROM unique_calls WHERE direction = ? AND name = ? AND key > ? AND key < ?"
    return where(tx, f"id IN ({indexed})", task.direction, record.name, f"{key}/", f"{key}0")


def _of_same_stage(tx: Tx, task: Task, record: Record) -> list[Record]:
    """An automatic stage calls once, even if a returned task comes to other values."""
    if not (record.run and steps.get(tx, task.id, task.step).method.calls):
        return []
    return action_records.of_stage(tx, task, record.name)


def _index_new_calls(tx: Tx, direction: str, name: str, fields: list[str]) -> None:
    """Those made before `unique` was declared, or changed, count too. One row marks how far this has got."""
    mark = (direction, name, f"indexed {' '.join(sorted(fields))}")
    last = tx.value("SELECT action FROM unique_calls WHERE (direction, name, key) = (?, ?, ?)", *mark)
    is_ours = "(SELECT direction FROM tasks WHERE tasks.id = task) = ?"
    new = where(tx, f"id > ? AND name = ? AND {is_ours} ORDER BY id", last or 0, name, direction)
    for record in new:
        _index(tx, direction, record, fields)
    if new:
        tx.run("INSERT OR REPLACE INTO unique_calls VALUES (?, ?, ?, ?)", *mark, new[-1].id)


def _index(tx: Tx, direction: str, record: Record, fields: list[str]) -> str | None:
    """A row's key ends in its call's id, since several calls may have the same values."""
    if record.intent != record.proposed:
        uncorrected = f"{_key(tx, direction, record.proposed, fields)}/{record.id}"
        forget = "DELETE FROM unique_calls WHERE (direction, name, key) = (?, ?, ?)"
        tx.run(forget, direction, record.name, uncorrected)
    if key := _key(tx, direction, record.intent, fields):
        row = (direction, record.name, f"{key}/{record.id}", record.id)
        tx.run("INSERT OR IGNORE INTO unique_calls VALUES (?, ?, ?, ?)", *row)
    return key


def _key(tx: Tx, direction: str, held: str, fields: list[str]) -> str | None:
    if not (intent := _intent(tx, direction, held)):
        return None
    return sha256(json.dumps(_values(intent, fields)).encode()).hexdigest()


def _values(intent: dict[str, Any], fields: list[str]) -> dict[str, str]:
    values = intent["arguments"] | intent["files"]  # a file counts by its content
    return {name: _comparable(values.get(name)) for name in sorted(fields)}


def _comparable(value: object) -> str:
    if type(value) in (int, float):
        value = f"{Decimal(str(value)):f}"
        return value.rstrip("0").rstrip(".") if "." in value else value
    return as_meant(value if isinstance(value, str) else json.dumps(value, sort_keys=True))


def _intent(tx: Tx, direction: str, held: str) -> dict[str, Any] | None:
    """None once its text has been purged."""
    try:
        intent = json.loads(tx.artifact(direction, held) or "")
    except ValueError:
        return None
    return intent if isinstance(intent, dict) and "arguments" in intent else None
