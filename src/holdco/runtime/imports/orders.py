"""From what was typed in each field to an order."""

import re
from typing import Any

from holdco.amounts import Dimension
from holdco.refusal import Refusal
from holdco.runtime.imports.drafts import LISTS, Draft
from holdco.tools.tables.cells import refused, yes_or_no
from holdco.workspace.schema import TaskOrder
from holdco.workspace.validation import validate


def order_of(draft: Draft) -> TaskOrder:
    if draft.mistake:
        raise refused(draft.mistake)
    if "title" not in draft.values:
        raise draft.problem("title", "a task needs a title.")
    fields = {}
    for name, values in draft.values.items():
        try:
            if len(values) > 1 and name not in LISTS:
                raise Refusal("bad_import", f"the {name} is given more than once.")
            if name in TaskOrder.model_fields:
                fields[name] = _value(name, values, draft.is_split)
                validate(TaskOrder, {"title": "", name: fields[name]}, "")
        except Refusal as refusal:
            raise draft.problem(name, refusal.sentence.removeprefix(": ")) from None
    return TaskOrder(**fields)


def pieces(values: list[str]) -> list[str]:
    return [piece.strip() for value in values for piece in re.split("[;,]", value) if piece.strip()]


def _value(name: str, values: list[str], is_split: bool) -> Any:
    if name == "outputs":
        pairs = (re.split("[=:]", f"{each}=") for each in pieces(values))
        return {output.strip(): kind.strip().lower() or "string" for output, kind, *_ in pairs}
    if name in LISTS:
        return pieces(values) if name == "uses" or (name in ("write", "protect") and not is_split) else values
    typed = str(values[0])
    if TaskOrder.model_fields[name].annotation is bool:
        if (answer := yes_or_no(typed)) is None:
            raise Refusal("bad_import", f"{typed[:60]!r} is neither yes nor no.")
        return answer
    match name:
        case "usd":
            return Dimension.USD.figure(Dimension.USD.parse(typed))
        case "kind":
            return typed.lower()
        case "route":
            return typed.lower() if typed.lower() in ("planned", "direct", "team", "panel") else typed
    return typed
