"""A block as the Messages API counts it and streams it."""

import json

from tests.support.messages_responses import blocks_of, hashed, payload_of

_FRAGMENT_CHARACTERS = 64


def words_of(block):
    """The part of a block or a tool that takes up tokens."""
    match block.get("type"):
        case "text" | "thinking":
            return payload_of(block)
        case "tool_use":
            given = block["json"] if "json" in block else json.dumps(block["input"], ensure_ascii=False)
            return block["name"] + given
        case "tool_result":
            return block["tool_use_id"] + "".join(
                part.get("text", "") for part in blocks_of(block.get("content", ""))
            )
    return json.dumps(block, ensure_ascii=False)


def event_line(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def block_events(index, block, call_id, prefix):
    start, delta, name = {
        "text": ({"text": ""}, "text_delta", "text"),
        "thinking": ({"thinking": "", "signature": ""}, "thinking_delta", "thinking"),
        "tool_use": (
            {"id": call_id, "name": block.get("name"), "input": {}, "caller": {"type": "direct"}},
            "input_json_delta",
            "partial_json",
        ),
    }[block["type"]]
    yield event_line("content_block_start", index=index, content_block={"type": block["type"], **start})
    payload = payload_of(block)
    for at in range(0, len(payload), _FRAGMENT_CHARACTERS):
        fragment = payload[at : at + _FRAGMENT_CHARACTERS]
        yield event_line("content_block_delta", index=index, delta={"type": delta, name: fragment})
    if block["type"] == "thinking" and not block.get("unfinished"):
        signature = {"type": "signature_delta", "signature": hashed(prefix, payload)}
        yield event_line("content_block_delta", index=index, delta=signature)
    yield event_line("content_block_stop", index=index)
