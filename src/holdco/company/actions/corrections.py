"""The founder corrects a field of an action before approving it. The approval binds the new value."""

import json
from collections.abc import Mapping
from math import isfinite

from holdco.company import notes, tasks
from holdco.company.actions import action_records, actions
from holdco.company.events import Event
from holdco.names import FOUNDER
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx


def correct(tx: Tx, action_id: int, typed: Mapping[str, str]) -> str:
    """Returns the call as it now is."""
    record = actions.get(tx, action_id)
    task = tasks.get(tx, record.task)
    declared = action_records.declared(tx, record)
    params = {name: kind for name, kind in (declared.params if declared else {}).items() if kind != "file"}
    intent = actions.intent_of(tx, task, record)
    for name, text in typed.items():
        if name not in params or name not in intent["arguments"]:
            hint = nearest(name, list(params))
            raise Refusal("unknown_field", f"{record.name} has no field {name} that can be corrected.{hint}")
        intent["arguments"][name] = read_value(name, params[name], text)
    stored = tx.put_json(task.unit, intent)
    tx.update("actions", record.id, {"intent": stored})
    call = actions.describe(tx, task, actions.get(tx, record.id))
    notes.add(tx, task, notes.NoteKind.FOUNDER, FOUNDER, f"I corrected the call, to {call}")
    figures = {"action": record.name, "action_id": record.id}
    tasks.note(tx, task, Event.ACTION_CORRECTED, inputs=stored, text=call, figures=figures)
    return call


def read_value(name: str, kind: str, text: str) -> object:
    if kind == "string":
        return text
    try:
        value = json.loads(text.strip().lower())
    except ValueError:
        value = None
    is_number = type(value) in (int, float) and abs(value) < 1e300 and isfinite(value)
    if not (is_number if kind == "number" else isinstance(value, bool)):
        form = "a number, such as 1250.50" if kind == "number" else "true or false"
        raise Refusal("bad_field", f"{name} must be {form}, not {text!r}.")
    return value
