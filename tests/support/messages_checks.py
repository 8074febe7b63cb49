"""What the real Messages API rejects."""

import json
import re

from tests.support.messages_responses import blocks_of, offered

_REQUEST_FIELDS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "stream", "thinking"),
    *("output_config", "cache_control", "metadata", "stop_sequences", "service_tier", "inference_geo"),
}
_BLOCK_FIELDS = {  # required, optional
    "text": ({"text"}, {"cache_control", "citations"}),
    "tool_use": ({"id", "name", "input"}, {"cache_control", "caller"}),
    "tool_result": ({"tool_use_id"}, {"cache_control", "content", "is_error"}),
    "image": ({"source"}, {"cache_control"}),
    "thinking": ({"thinking", "signature"}, set()),
}
_BLOCKS_OF = {"user": ("text", "tool_result"), "assistant": ("text", "tool_use", "thinking")}


class Invalid(Exception):
    pass


def need(condition, message):
    if not condition:
        raise Invalid(message)


def _fields(at, value, required, optional):
    for name in sorted(required - value.keys()):
        raise Invalid(f"{at}{name}: Field required")
    for name in sorted(value.keys() - required - optional):
        raise Invalid(f"{at}{name}: Extra inputs are not permitted")


def check_request(body):
    _fields("", body, {"model", "max_tokens", "messages"}, _REQUEST_FIELDS)
    need(type(body["max_tokens"]) is int and body["max_tokens"] > 0, "max_tokens: must be at least 1")
    choice = body.get("tool_choice", {"type": "auto"})["type"]
    need(choice in ("auto", "none"), f"tool_choice: type {choice} is not supported for this model")
    mode = body.get("thinking", {"type": "adaptive"})["type"]
    need(mode == "adaptive", f"thinking.type: {mode} is not supported for this model")
    _fields("output_config.", body.get("output_config", {}), set(), {"effort", "format"})
    effort = body.get("output_config", {}).get("effort", "high")
    need(effort in ("low", "medium", "high", "xhigh", "max"), "output_config.effort: Input is not valid")
    for number, block in enumerate(blocks_of(body.get("system") or [])):
        _check_block(f"system.{number}", block, ("text",))
    for number, each in enumerate(body.get("tools", [])):
        _check_tool(f"tools.{number}.custom", each)
    need(len(set(offered(body))) == len(offered(body)), "tools: Tool names must be unique.")
    _check_messages(body["messages"])


def _check_tool(at, each):
    _fields(f"{at}.", each, {"name", "input_schema"}, {"description", "cache_control", "strict", "type"})
    need(re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", each["name"]), f"{at}.name: String should match pattern")
    schema = each["input_schema"]
    need(schema.get("type") == "object", f"{at}.input_schema.type: Input should be 'object'")
    need(
        not schema.keys() & {"oneOf", "allOf", "anyOf"},
        f"{at}.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level",
    )
    for name in schema.get("properties", {}):
        need(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name), f"{at}: Property keys should match pattern")
    for name in re.findall(r'"\$ref": "#/\$defs/([^"]+)"', json.dumps(schema)):
        need(name in schema.get("$defs", {}), f"{at}.input_schema: JSON schema is invalid")


def _check_block(at, block, kinds):
    need(block["type"] in kinds, f"{at}: `{block['type']}` blocks are not allowed here")
    required, optional = _BLOCK_FIELDS[block["type"]]
    _fields(f"{at}.{block['type']}.", block, {"type", *required}, optional)
    if block["type"] == "text":
        need(block["text"].strip(), f"{at}: text content blocks must contain non-whitespace text")
    elif block["type"] == "image":
        _fields(f"{at}.image.source.", block["source"], {"type", "media_type", "data"}, set())
        need(re.fullmatch(r"image/(png|jpeg|gif|webp)", block["source"]["media_type"]), f"{at}: media_type")
    elif block["type"] == "tool_use":
        need(re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]), f"{at}.tool_use.id: String should match pattern")
        need(isinstance(block["input"], dict), f"{at}.tool_use.input: Input should be a valid dictionary")
    elif block["type"] == "tool_result":
        content = block.get("content")
        need(content or not block.get("is_error"), f"{at}: content cannot be empty if `is_error` is true")
        for inner in content if isinstance(content, list) else ():
            _check_block(f"{at}.content", inner, ("text", "image"))


def _check_messages(messages):
    need(messages, "messages: at least one message is required")
    unanswered, every_id = [], []
    for number, message in enumerate(messages):
        at = f"messages.{number}"
        _fields(f"{at}.", message, {"role", "content"}, set())
        need(message["content"], f"{at}: all messages must have non-empty content")
        blocks = blocks_of(message["content"])
        for index, block in enumerate(blocks):
            _check_block(f"{at}.content.{index}", block, _BLOCKS_OF[message["role"]])
        need(blocks[-1]["type"] != "thinking", f"{at}: The final block cannot be `thinking`.")
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        need(set(results) <= set(unanswered), f"{at}: unexpected `tool_use_id` in `tool_result` blocks")
        need(len(set(results)) == len(results), f"{at}: each tool_use must have a single result")
        leading = {block.get("tool_use_id") for block in blocks[: len(unanswered)]}
        need(
            leading == set(unanswered),
            f"{at}: `tool_use` ids were found without `tool_result` blocks immediately after",
        )
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        every_id += unanswered
    need(len(set(every_id)) == len(every_id), "messages: `tool_use` ids must be unique")
    need(messages[-1]["role"] == "user", "This model does not support assistant message prefill.")


def parse_request(raw):
    try:
        body = json.loads(raw)
        json.dumps(body, ensure_ascii=False, allow_nan=False).encode()  # lone surrogates, NaN
    except ValueError:
        raise Invalid("The request body is not valid JSON") from None
    return body
