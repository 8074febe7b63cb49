"""Edits and decisions meet here, in a three-way merge."""

from typing import Any

Data = dict[str, Any]

_ABSENT: Any = object()


def merge(in_force: Data, base: Data, edit: Data) -> Data:
    """What is in force, with only the keys that the edit changed from its base."""
    merged = {}
    for key in {**edit, **in_force}:
        current, before, after = (data.get(key, _ABSENT) for data in (in_force, base, edit))
        if before == after and type(before) is type(after) and not isinstance(after, dict):
            value = current
        elif isinstance(current, dict) and isinstance(after, dict):
            value = merge(current, before if isinstance(before, dict) else {}, after)
        elif all(is_list_of_text(each) for each in (current, before, after)):
            value = [item for item in after if item in current or item not in before]
            value += [item for item in current if item not in before and item not in after]
            value = after if current == before else value
        else:
            value = current if before == after else after
        if value is not _ABSENT:
            merged[key] = value
    return merged


def is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
