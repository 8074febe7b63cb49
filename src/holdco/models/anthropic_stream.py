"""From the events of a Messages API stream to a reply and its usage."""

import json
from collections.abc import Callable
from typing import Any

from holdco.models.anthropic_request import BLOCK_FIELDS
from holdco.models.port import Usage
from holdco.models.wire import Block, believable, well_formed
from holdco.transcript import Stop

_STOPS = {
    "max_tokens": Stop.CUT_OFF,
    "refusal": Stop.REFUSED,
    "model_context_window_exceeded": Stop.CONTEXT_FULL,
    "schema_enforcement_failed": Stop.MALFORMED,
}


class Arriving:
    """A reply, put together from its events. Fragments are joined once, at the end."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._blocks: dict[int, tuple[Block, dict[str, list[str]]]] = {}
        self._usage: dict[str, Any] = {}
        self._stop_reason: str | None = None

    def add(self, event: dict[str, Any]) -> None:
        match event["type"]:
            case "message_start":
                # Its count of output is a placeholder.
                self._usage = {**(event["message"].get("usage") or {}), "output_tokens": None}
            case "content_block_start":
                block = event["content_block"]
                if block["type"] == "tool_use":
                    self._on_text(f"\n{block['name']} " if self._blocks else f"{block['name']} ")
                self._blocks[event["index"]] = (block, {})
            case "content_block_delta":
                for name in event["delta"].keys() & {"text", "partial_json", "thinking", "signature"}:
                    self._blocks[event["index"]][1].setdefault(name, []).append(event["delta"][name])
                    if name in ("text", "partial_json"):
                        self._on_text(event["delta"][name])
            case "message_delta":
                self._stop_reason = event["delta"].get("stop_reason") or self._stop_reason
                self._usage |= {name: n for name, n in (event.get("usage") or {}).items() if n is not None}
            case "error":
                raise EOFError(f"the stream failed: {event['error'].get('message') or event['error']}")

    def finish(self) -> tuple[list[Block], Stop]:
        if self._stop_reason is None:
            raise EOFError("the stream ended with no stop reason")
        stop = _STOPS.get(self._stop_reason, Stop.FINISHED)
        blocks = []
        for start, fragments in self._blocks.values():
            block: Block = {"type": start["type"]}
            for name in BLOCK_FIELDS.get(start["type"], ()):
                if name != "input":
                    block[name] = well_formed("".join([start.get(name) or "", *fragments.get(name, ())]))
            if start["type"] == "tool_use":
                streamed = "".join(fragments.get("partial_json", ()))
                block["input"] = streamed or json.dumps(start.get("input", {}))
            blocks.append(block if start["type"] in BLOCK_FIELDS else start)
        return blocks, stop

    def usage(self) -> Usage | None:
        """None unless the figures are whole and believable, so that a doubtful call is charged in full."""
        reported = self._usage
        split = reported["cache_creation"] if isinstance(reported.get("cache_creation"), dict) else {}
        counts: list[Any] = [
            reported.get("input_tokens"),
            reported.get("output_tokens"),
            reported.get("cache_read_input_tokens") or 0,
            reported.get("cache_creation_input_tokens") or 0,
            split.get("ephemeral_5m_input_tokens") or 0,
            split.get("ephemeral_1h_input_tokens") or 0,
        ]
        if not believable(counts):
            return None
        fresh, output, read, written, short, long = counts
        us_only = reported.get("inference_geo") == "us"
        usage = Usage(fresh, output, read, max(short, written - long), long, us_only)
        return usage if usage.total > output else None
