"""Writing a settings file back: atomically, with its comments, its line ends and its code page."""

import os
import shutil
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

from holdco.decoding import decode, encoding_of
from holdco.workspace.revisions import Data


def rewritten(text: str, data: Data, revision: int) -> str:
    return patched(text, {**data, "revision": revision})


def patched(text: str, data: Data) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    for key, value in data.items():
        if key not in document and _depth(value) > 2:  # too deep to read on one line
            document[key] = value
        elif isinstance(value, str) and document.get(key) != value and _reads_well_on_lines(value):
            document[key] = tomlkit.parse(f"text = '''\n{value}'''")["text"]
    _patch(document, data)
    return tomlkit.dumps(document)


def replace_file(path: Path, text: str) -> None:
    target = path.resolve()  # a linked settings file stays a link
    draft = target.with_name(f".{target.name}.draft")
    is_there = target.exists()
    try:
        with draft.open("wb") as file:
            file.write(_saved_like(target.read_bytes() if is_there else b"", text))
            file.flush()
            os.fsync(file.fileno())
        if is_there:
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _saved_like(old: bytes, text: str) -> bytes:
    """A code page is only ever guessed, so it is kept: the founder's bytes then survive a wrong guess."""
    lines = text.replace("\n", "\r\n") if b"\r" in old else text
    if not (encoding := encoding_of(old)).lower().startswith("utf"):
        kept = lines.encode(encoding, "replace")
        if decode(kept) == text:
            return kept
    return lines.encode()


def _patch(table: MutableMapping[str, Any], data: Data) -> None:
    import tomlkit
    from tomlkit.items import Table

    has_heading = isinstance(table, Table) and not table.is_super_table()
    for key in [key for key in table if key not in data]:
        del table[key]
    for key, value in data.items():
        old = table.get(key)
        if key == "tools" and old is None and isinstance(value, dict) and has_heading:
            lines = tomlkit.table(is_super_table=False)  # a server's classed tools get a line each
            _patch(lines, value)
            table[key] = lines.add(tomlkit.nl())
        elif isinstance(value, dict):
            if not isinstance(old, MutableMapping):
                table[key] = tomlkit.inline_table()
            _patch(table[key], value)
        elif isinstance(value, list) and isinstance(old, list) and value[: len(old)] == old:
            old.extend(value[len(old) :])  # keeps the comments inside the list
        elif old != value:
            table[key] = value


def _reads_well_on_lines(text: str) -> bool:
    return "\n" in text and "'''" not in f"{text}''" and text.replace("\n", "").isprintable()


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value.values()), default=0) if isinstance(value, dict) else 0
