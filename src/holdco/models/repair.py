"""Mends, in code, the slips in a tool call that can be read in only one way.

Nothing is completed or guessed: an input that breaks off stays malformed, and the model is asked again.
"""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from itertools import count
from typing import Any

from pydantic_core import from_json

from holdco.models.port import Request
from holdco.models.wire import Block, Draft, well_formed
from holdco.transcript import Reply, Stop

LONGEST_LITERAL = 100_000  # Python's parser needs far more memory than the text that it reads

_FENCED = re.compile(r"```[a-z_]*\s(.*)```", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[}\]])', re.DOTALL)
_TAG = re.compile(r"</?tool_call>")
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


def repaired(draft: Draft, request: Request, *, reads_text: bool) -> tuple[list[Block], Stop]:
    """`reads_text` takes a reply that is nothing but a call, written out as text, for that call."""
    schemas = {tool["name"]: tool.get("input_schema", {}) for tool in request.tools}  # server tools have none
    blocks, stop = draft.blocks, draft.stop
    if reads_text and stop is Stop.FINISHED:
        blocks = _with_written_calls(blocks, schemas)
    used = {call.id for message in request.messages if isinstance(message, Reply) for call in message.calls}
    fresh_ids = (made for number in count(1) if (made := f"call{number:05}") not in used)
    mended = []
    for block in blocks:
        if block["type"] == "tool_use":
            name, arguments = _name(block["name"], schemas), _arguments(block["input"])
            if (arguments is None or not block["name"]) and stop is Stop.FINISHED:
                stop = Stop.MALFORMED
            used.add(call_id := block["id"] if block["id"] and block["id"] not in used else next(fresh_ids))
            block = block | {
                "id": call_id,
                "name": name,
                "input": _unquoted(arguments, schemas.get(name, {})),
            }
        mended.append(block)
    return mended, stop


def _name(written: str, schemas: dict[str, Any]) -> str:
    if written in schemas:
        return written
    bare = written.strip().removeprefix("functions.").lower()
    fitting = [name for name in schemas if name.lower() == bare]
    # An unknown name stays in the transcript, so it must be one that a server takes back.
    return fitting[0] if len(fitting) == 1 else re.sub(r"[^A-Za-z0-9_-]", "_", written)[:64] or "unnamed"


def _arguments(text: str) -> dict[str, Any] | None:
    value = _value(text) if text.strip() else {}
    if isinstance(value, str):  # encoded twice
        value = _value(value)
    return value if isinstance(value, dict) else None


def _unquoted(arguments: dict[str, Any] | None, schema: dict[str, Any]) -> dict[str, Any]:
    """A list or an object that came as a string, where the tool takes no string."""
    mended = dict(arguments or {})
    for name, given in mended.items():
        if isinstance(given, str) and isinstance(field := schema.get("properties", {}).get(name), dict):
            kinds = [each.get("type") for each in field.get("anyOf", [field]) if isinstance(each, dict)]
            is_nested = "string" not in kinds and ("array" in kinds or "object" in kinds)
            if is_nested and isinstance(value := _value(given), list | dict):
                mended[name] = value
    return mended


def _value(text: str) -> Any:
    """None if it cannot be read."""
    text = well_formed(text).strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    for read in (from_json, _loose_json, _python_literal):
        try:
            # Strictly once more: 1e999 and a lone surrogate can be read, but could never be sent back.
            return from_json(json.dumps(read(text), allow_nan=False))
        except _UNREADABLE:
            continue
    return None


def _loose_json(text: str) -> Any:
    """With line breaks inside strings, or a comma before a closing bracket."""
    return json.loads(_STRING_OR_LAST_COMMA.sub(r"\1", text), strict=False)


def _python_literal(text: str) -> Any:
    if len(text) > LONGEST_LITERAL or not re.match(r"[\[{\s]+'", text):
        raise ValueError("not a Python literal")
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text)


def _with_written_calls(blocks: list[Block], schemas: dict[str, Any]) -> list[Block]:
    """Only if the reply has no other words: a call that a model merely quotes must never run."""
    if any(block["type"] == "tool_use" for block in blocks):
        return blocks
    text = "".join(block["text"] for block in blocks if block["type"] == "text").strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    calls = []
    for written in _written_values(text):
        if not isinstance(written, dict) or _name(str(written.get("name")), schemas) not in schemas:
            return blocks
        if written.keys() - {"type"} not in ({"name", "arguments"}, {"name", "parameters"}):
            return blocks
        arguments = json.dumps(written.get("arguments", written.get("parameters")))
        calls.append({"type": "tool_use", "id": "", "name": written["name"], "input": arguments})
    return [*(block for block in blocks if block["type"] != "text"), *calls] if calls else blocks


def _written_values(text: str) -> Iterator[Any]:
    for piece in _TAG.split(text) if text.startswith("<tool_call>") else [text]:
        if piece.strip():
            value = _value(piece)
            yield from value if isinstance(value, list) else [value]
