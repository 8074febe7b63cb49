"""What the wire formats have in common: a transcript as alternating turns, and a reply as it arrived."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256
from typing import Any

from holdco.models.port import Usage
from holdco.text import counted
from holdco.transcript import Message, Reply, Said, Stop, ToolResult
from holdco.workspace.model_schema import Model

Block = dict[str, Any]

LONGEST_STATED_LIMIT = 1000


@dataclass(frozen=True, slots=True)
class Draft:
    """A whole reply, in which the `input` of each tool call is still the text that the model wrote."""

    blocks: list[Block]
    stop: Stop
    usage: Usage | None
    seal: Callable[[list[Block]], list[Block]] = list  # the format's last touch to the repaired blocks


@dataclass(frozen=True, slots=True)
class Prompt:
    """All that a model is told between two of its replies. It is never empty."""

    results: list[ToolResult]  # one for each call of the reply before, in their order
    said: list[str]


def alternating(messages: Sequence[Message], model: Model) -> Iterator[Prompt | Reply]:
    """Begins and ends with a Prompt. A reply that says nothing is left out."""
    asked: list[str] = []
    waiting: list[Said | ToolResult] = []
    for message in messages:
        if not isinstance(message, Reply):
            waiting.append(message)
        elif any(map(is_content, message.blocks)):
            yield _prompt(asked, waiting, model)
            yield message
            asked, waiting = [call.id for call in message.calls], []
    yield _prompt(asked, waiting, model)


def tools_for(tools: Sequence[Block], model: Model) -> list[Block]:
    """llama.cpp builds a grammar from the schemas, and gives it up if a length limit in one is large.

    Such limits are left out for any server at a base_url. They are still checked when a call arrives.
    """
    return list(_for_a_grammar(json.dumps(tools)) if model.base_url else tools)


def is_content(block: Block) -> bool:
    return bool(block["type"] == "tool_use" or (block["type"] == "text" and block["text"].strip()))


def portable_id(call_id: str) -> str:
    """An id that either format takes, whichever server made it."""
    is_plain = re.fullmatch(r"[A-Za-z0-9_-]{1,40}", call_id)
    return call_id if is_plain else sha256(call_id.encode(errors="replace")).hexdigest()[:24]


def well_formed(text: str) -> str:
    """Joins the halves of a surrogate pair, and replaces a half that stands alone."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def sendable(body: dict[str, Any]) -> dict[str, Any]:
    """A deep copy in valid Unicode, without its empty fields."""
    copy = json.loads(well_formed(json.dumps(body, ensure_ascii=False)))
    return {name: value for name, value in copy.items() if value}


def believable(counts: Sequence[object]) -> bool:
    return all(type(count) is int and 0 <= count < 2**32 for count in counts)


@lru_cache(maxsize=64)
def _for_a_grammar(tools: str) -> tuple[Block, ...]:
    return tuple(map(_without_large_limits, json.loads(tools)))


def _without_large_limits(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(_without_large_limits, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_large_limits(value)
        for key, value in schema.items()
        if not (key in ("maxLength", "maxItems") and isinstance(value, int) and value > LONGEST_STATED_LIMIT)
    }


def _prompt(asked: list[str], waiting: list[Said | ToolResult], model: Model) -> Prompt:
    given = {message.call_id: message for message in waiting if isinstance(message, ToolResult)}
    results = [
        _shown(given.get(each) or ToolResult(each, "Not run.", is_error=True), model) for each in asked
    ]
    said = [message.text for message in waiting if isinstance(message, Said) and message.text.strip()]
    return Prompt(results, said if said or results else ["Continue."])


def _shown(result: ToolResult, model: Model) -> ToolResult:
    if result.pictures and not model.takes_pictures:
        note = f"[{counted(len(result.pictures), 'picture')} left out: you cannot see pictures.]"
        return replace(result, text=f"{result.text}\n{note}", pictures=())
    return result if result.text.strip() else replace(result, text="(no output)")
