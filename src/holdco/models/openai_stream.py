"""From the chunks of a chat completion to a reply and its usage."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from holdco.models.port import Usage
from holdco.models.wire import Block, believable, well_formed
from holdco.transcript import Stop

_STOPS = {"length": Stop.CUT_OFF, "content_filter": Stop.REFUSED, "model_length": Stop.CONTEXT_FULL}
_BROKEN = ("error", "abort")
_REASONING_FIELDS = ("reasoning_content", "reasoning")


@dataclass
class _Call:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class Arriving:
    """A reply, put together from its chunks. Fragments are joined once, at the end."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._words: dict[str, list[str]] = {}
        self._calls: list[_Call] = []
        self._by_index: dict[int | None, _Call] = {}
        self._finish_reason: str | None = None
        self._usage: Any = None

    def add(self, chunk: dict[str, Any]) -> None:
        for choice in chunk.get("choices") or ():
            delta = choice.get("delta") or {}
            for name in ("content", "refusal", *_REASONING_FIELDS):
                if fragment := delta.get(name):
                    self._words.setdefault(name, []).append(fragment)
                    if name not in _REASONING_FIELDS:
                        self._on_text(fragment)
            for part in delta.get("tool_calls") or ():
                self._add_to_call(part)
            self._finish_reason = choice.get("finish_reason") or self._finish_reason
        # Some servers send a running count, which is too low until the reply has ended.
        if self._finish_reason and chunk.get("usage"):
            self._usage = chunk["usage"]

    def _add_to_call(self, part: dict[str, Any]) -> None:
        function, call_id = part.get("function") or {}, str(part.get("id") or "")
        call = self._by_index.get(part.get("index"))
        # Some servers give every call the same index, or none, so only a new id tells them apart.
        if call is None or (function.get("name") and call.name and call_id not in ("", call.id)):
            call = self._by_index[part.get("index")] = _Call(call_id)
            self._calls.append(call)
        if function.get("name") and not call.name:
            call.name = function["name"]
            self._on_text(f"\n{call.name} " if self._words or len(self._calls) > 1 else f"{call.name} ")
        if arguments := function.get("arguments"):
            call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
            self._on_text(call.arguments[-1])

    def finish(self) -> tuple[list[Block], Stop]:
        if self._finish_reason is None:
            raise EOFError("the stream ended early")
        if self._finish_reason in _BROKEN:
            raise EOFError(f"the stream ended with the reason {self._finish_reason}")
        words = {name: well_formed("".join(fragments)) for name, fragments in self._words.items()}
        blocks: list[Block] = [
            {"type": "reasoning", "field": name, "reasoning": words[name]}
            for name in _REASONING_FIELDS
            if name in words
        ][:1]
        blocks += [{"type": "text", "text": words[name]} for name in ("content", "refusal") if name in words]
        for call in self._calls:
            call_id, arguments = well_formed(call.id), "".join(call.arguments)
            blocks.append({"type": "tool_use", "id": call_id, "name": call.name, "input": arguments})
        return blocks, Stop.REFUSED if "refusal" in words else _STOPS.get(self._finish_reason, Stop.FINISHED)

    def usage(self) -> Usage | None:
        """None unless the figures are whole and believable, so that a doubtful call is charged in full."""
        reported = _table(self._usage)
        of_prompt = _table(reported.get("prompt_tokens_details"))
        counts: list[Any] = [
            reported.get("prompt_tokens"),
            reported.get("completion_tokens"),
            reported.get("total_tokens") or 0,
            of_prompt.get("cached_tokens") or 0,
            of_prompt.get("cache_write_tokens") or 0,
            _table(reported.get("completion_tokens_details")).get("reasoning_tokens") or 0,
        ]
        if not believable(counts):
            return None
        prompt, completion, total, read, written, reasoning = counts
        # Reasoning is part of the completion, except where the figures show that it was counted apart.
        output = max(completion + reasoning * (reasoning > completion), total - prompt)
        if not prompt or read + written > prompt or (not output and (self._words or self._calls)):
            return None
        return Usage(prompt - read - written, output, read, written)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
