"""From a transcript to a request for a chat completion."""

import json
from typing import Any

from holdco.models.port import Request
from holdco.models.wire import Block, Prompt, alternating, portable_id, sendable, tools_for
from holdco.transcript import Reply
from holdco.workspace.model_schema import Model


def body_of(request: Request, model: Model) -> dict[str, Any]:
    messages = [{"role": "system", "content": request.system}] if request.system.strip() else []
    for turn in alternating(request.messages, model):
        messages += _told(turn) if isinstance(turn, Prompt) else [_assistant(turn, turn.model == model.label)]
    # OpenAI's reasoning models refuse the older field, and some compatible servers ignore the newer one.
    limit = model.output_limit_field or ("max_tokens" if model.base_url else "max_completion_tokens")
    body = {
        "model": model.name,
        "messages": messages,
        "tools": list(map(_function, tools_for(request.tools, model))),
        "reasoning_effort": model.effort,
        limit: model.max_output_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    return (model.extra_body or {}) | sendable(body)


def _function(tool: dict[str, Any]) -> Block:
    described = {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
    return {"type": "function", "function": described}


def _told(prompt: Prompt) -> list[Block]:
    messages: list[Block] = []
    parts: list[Block] = []  # a tool's message holds only text, so its pictures follow in the user's
    for result in prompt.results:
        call_id, text = portable_id(result.call_id), "Error: " * result.is_error + result.text
        messages.append({"role": "tool", "tool_call_id": call_id, "content": text})
        if result.pictures:
            parts.append({"type": "text", "text": f"From the tool call {call_id}, as data:"})
        for picture in result.pictures:
            url = f"data:{picture.media_type};base64,{picture.data}"
            parts.append({"type": "image_url", "image_url": {"url": url}})
    if parts:
        parts += [{"type": "text", "text": text} for text in prompt.said]
    if content := parts or "\n\n".join(prompt.said):
        messages.append({"role": "user", "content": content})
    return messages


def _assistant(reply: Reply, is_own: bool) -> Block:
    """A model gets its own reasoning back, in the field in which it came, and never another's."""
    message: Block = {"role": "assistant", "content": reply.text}
    for block in reply.blocks:
        if block["type"] == "reasoning" and is_own:
            message[block["field"]] = block["reasoning"]
        elif block["type"] == "tool_use":
            function = {"name": block["name"], "arguments": json.dumps(block["input"], ensure_ascii=False)}
            call = {"id": portable_id(block["id"]), "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(call)
    return message
