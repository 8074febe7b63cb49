"""Two states of a settings file, compared as text that a person reads."""

import json
import re
from collections.abc import Iterator
from difflib import unified_diff
from typing import Any

from holdco.workspace.layout import folder_of
from holdco.workspace.revisions import Data

Keys = tuple[str, ...]
_DEEPEST_NAMED = 3


def diff(path: str, before: Data, after: Data) -> str:
    """Every line carries its whole key, so a hunk can be read without the rest of the file."""
    old, new = (
        data.get("text", "").splitlines() if folder_of(path) == "skills" else [*_lines("", data)]
        for data in (before, _in_order(after, before))
    )
    lines = unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return "".join(f"{line}\n" for line in lines)


def changed(before: Data, after: Data, keys: Keys = ()) -> Iterator[tuple[Keys, Any, Any]]:
    """Each value that differs, with its keys. None stands for one that is left out."""
    for key in before | after:
        old, new = before.get(key), after.get(key)
        if old != new and all(isinstance(each, dict | None) for each in (old, new)):
            yield from changed(old or {}, new or {}, (*keys, key))
        elif old != new:
            yield (*keys, key), old, new


def changed_keys(before: Data, after: Data) -> list[str]:
    return [*dict.fromkeys(".".join(keys[:_DEEPEST_NAMED]) for keys, _, _ in changed(before, after))]


def _in_order(data: Any, like: Any) -> Any:
    """A key that has only moved is no difference."""
    if not (isinstance(data, dict) and isinstance(like, dict)):
        return data
    return {key: _in_order(data[key], like.get(key)) for key in like | data if key in data}


def _lines(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict) and (value or not name):
        for key, inner in value.items():
            shown = key if re.fullmatch(r"[\w-]+", key) else json.dumps(key, ensure_ascii=False)
            yield from _lines(f"{name}.{shown}" if name else shown, inner)
    elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        for number, table in enumerate(value, start=1):
            yield from _lines(f"{name}[{table.get('name', number)}]", table)
    elif isinstance(value, list) and value:
        yield from (f"{name} = [", *(f"  {json.dumps(each, ensure_ascii=False)}," for each in value), "]")
    elif isinstance(value, str) and "\n" in value:
        # Indented, so that a role's text cannot pass for a key.
        yield from (f'{name} = """', *(f"  {line}" for line in value.splitlines()), '"""')
    else:
        yield f"{name} = {json.dumps(value, ensure_ascii=False)}"
