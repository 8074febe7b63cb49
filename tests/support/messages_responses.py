"""What the loopback Messages API can be told to answer, well or badly."""

import hashlib
import json
import re
import threading
from dataclasses import dataclass, field, replace

_PAYLOADS = {"text": "text", "thinking": "thinking", "tool_use": "json"}


@dataclass(frozen=True)
class Status:
    code: int
    error: dict
    headers: dict


@dataclass(frozen=True)
class Response:
    blocks: tuple = ()
    stop: str | None = None  # tool_use or end_turn when left out
    breaks: str | None = None  # how the stream goes wrong
    usage: dict | None = field(default_factory=dict)  # replaces counted figures; None reports nothing
    error: Status | None = None
    seconds: float = 0
    until: threading.Event | bool = False


def text(words):
    return {"type": "text", "text": words}


def tool(name, /, **arguments):
    return {"type": "tool_use", "name": name, "json": json.dumps(arguments, ensure_ascii=False)}


def thinking(words):
    return {"type": "thinking", "thinking": words}


def reply(*blocks, stop=None):
    return Response(blocks, stop)


def as_response(given):
    if isinstance(given, Response):
        return given
    return reply(*given) if isinstance(given, list) else reply(given or text("Let me think about that."))


_ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    409: "conflict_error",
    413: "request_too_large",
    429: "rate_limit_error",
    500: "api_error",
    504: "timeout_error",
    529: "overloaded_error",
}


def status(code, message="Not now", *, type=None, error_code=None, retry_after=None, headers=None):
    """An HTTP error, which is not billed."""
    usual = _ERROR_TYPES.get(code, "api_error" if code >= 500 else "invalid_request_error")
    error = {"type": type or usual, "message": message}
    if error_code:
        error["details"] = {"error_code": error_code}
    wait = {} if retry_after is None else {"retry-after": str(retry_after)}
    return Response(error=Status(code, error, wait | (headers or {})))


def drop(response=None):
    """Generates the reply, then closes the connection before any header."""
    return replace(as_response(response), breaks="drop")


def ends_early(response=None):
    """Half of the reply, then a clean end of the body."""
    return replace(as_response(response), breaks="end")


def drops_midway(response=None):
    return replace(as_response(response), breaks="reset")


def fails_midway(response=None):
    """Half of the reply, then an `error` event."""
    return replace(as_response(response), breaks="error")


def garbage(response=None):
    return replace(as_response(response), breaks="garbage")


def hang(response=None):
    """Half of the reply, then silence until the client leaves."""
    return replace(as_response(response), breaks="hang")


def held(response, until=None):
    """Billed at once, and sent after `server.release()`, or when the threading.Event `until` is set."""
    return replace(as_response(response), until=until or True)


def slow(response, seconds):
    return replace(as_response(response), seconds=seconds)


def malformed(name, raw='{"summary": "never closed'):
    return reply({"type": "tool_use", "name": name, "json": raw})


def cut_off(response=None):
    """Stops for max_tokens, halfway through the last block."""
    *whole, last = as_response(response).blocks
    return reply(*whole, shortened(last, len(payload_of(last)) // 2), stop="max_tokens")


def refusal():
    return reply(stop="refusal")


def context_exceeded():
    return reply(text("As I was"), stop="model_context_window_exceeded")


def prompt_too_long():
    return status(400, "prompt is too long: 1000123 tokens > 1000000 maximum")


def inflated(response, **usage):
    """Reports and bills these usage fields, such as output_tokens=10**6, whatever was counted."""
    return replace(as_response(response), usage=usage or {"output_tokens": 1_000_000})


def no_usage(response):
    return replace(as_response(response), usage=None)


def hashed(*parts):
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def payload_of(block):
    return block[_PAYLOADS[block["type"]]]


def shortened(block, length):
    return {**block, _PAYLOADS[block["type"]]: payload_of(block)[:length], "unfinished": True}


def blocks_of(content):
    return [text(content)] if isinstance(content, str) else content


# Responders


def offered(body):
    return [each["name"] for each in body.get("tools", [])]


def cooperative(body):
    """Plans one step, writes one file named after the task, submits, and accepts."""
    tools = offered(body)
    if "submit_plan" in tools:
        return tool("submit_plan", steps=[{"title": "Write the file", "criterion": "The file exists"}])
    if "submit_verdict" in tools:
        return tool("submit_verdict", accepted=True, reason="It meets the criterion.")
    called = [block.get("name") for message in body["messages"] for block in blocks_of(message["content"])]
    if "write_file" in tools and "write_file" not in called:
        opening = json.dumps(body["messages"][0])
        task = re.search(r"T-\d{4,}", opening)
        name = task[0] if task else hashed(opening)[:8]
        return tool("write_file", path=f"{name}.md", content=f"The work for {name}.\n")
    return tool("submit_result", summary="Done.") if "submit_result" in tools else text("Done.")


def in_turn(*responses, then=cooperative):
    """Gives each response once, in order, and leaves later requests to `then`."""
    waiting = list(responses)
    return lambda body: waiting.pop(0) if waiting else then(body)
