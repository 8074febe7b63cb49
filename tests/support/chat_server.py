"""A strict chat-completions server on the loopback interface, with a bill of its own.

It takes the responders and responses of messages_server, and a responder gets the request in the shape of
the Messages API. `chunks(...)` is a response of its own, which is streamed as it is given.
"""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from math import ceil

from tests.support.messages_checks import Invalid, need, parse_request
from tests.support.messages_responses import Response, as_response, payload_of
from tests.support.messages_server import MessagesServer

_FIELDS = {"model", "messages", "tools", "stream", "stream_options", "max_tokens", "max_completion_tokens"}
_FIELDS |= {"reasoning_effort", "temperature"}
_FINISHES = {"max_tokens": "length", "refusal": "content_filter"}


@dataclass(frozen=True)
class Verbatim(Response):
    chunks: tuple = ()


def chunks(*given):
    return Verbatim(chunks=given)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def usage(prompt, completion, **more):
    return {"choices": [], "usage": {"prompt_tokens": prompt, "completion_tokens": completion, **more}}


class ChatServer(MessagesServer):
    """Half of every prompt counts as read from the cache."""

    @property
    def model(self):
        """A [models.NAME] table with no key."""
        return {"provider": "openai", "name": "local", "base_url": f"{self.url}/v1", "price": self.price}

    def _decide(self, request, raw):
        self.headers.append({name.lower(): value for name, value in request.headers.items()})
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return self._reject(404, "Not found")
        if self.key and request.headers.get("authorization") != f"Bearer {self.key}":
            return self._reject(401, "Incorrect API key provided")
        try:
            self.requests.append(body := parse_request(raw))
            _check(body)
        except (Invalid, KeyError, TypeError, ValueError) as error:
            return self._reject(400, repr(error))
        response = as_response(self.respond(_as_messages(body)))
        if response.error:
            return response, b""
        sent = response.chunks if isinstance(response, Verbatim) else self._chunks(body, response)
        ending = {None: "data: [DONE]\n\n", "garbage": "data: <html>\n\n"}.get(response.breaks, "")
        return response, ("".join(f"data: {json.dumps(chunk)}\n\n" for chunk in sent) + ending).encode()

    def _chunks(self, body, response):
        prompt = ceil(len(json.dumps([body["messages"], body.get("tools")], ensure_ascii=False)) / 4)
        cached, output = prompt // 2, 1 + sum(map(self._count, response.blocks))
        rate_in, rate_out = (Decimal(str(self.price[name])) for name in ("input", "output"))
        self.micros += ceil((prompt - cached) * rate_in + cached * rate_in / 10 + output * rate_out)
        self.tokens += prompt + output
        self.calls += 1
        yield delta(role="assistant", content=None)
        calls = 0
        for block in response.blocks:
            pieces = re.findall(r"(?s).{1,16}", payload_of(block))
            if block["type"] == "tool_use":
                # As some servers do, it numbers each reply's calls from the start, in a form of its own.
                opening = {"index": calls, "id": f"functions.{block['name']}:{calls}", "type": "function"}
                yield delta(tool_calls=[opening | {"function": {"name": block["name"], "arguments": ""}}])
                yield from (
                    delta(tool_calls=[{"index": calls, "function": {"arguments": p}}]) for p in pieces
                )
                calls += 1
            else:
                field = "content" if block["type"] == "text" else "reasoning_content"
                yield from (delta(**{field: piece}) for piece in pieces)
        if response.breaks == "error":
            yield {"error": {"message": "Overloaded"}}
        elif not response.breaks:
            yield delta(_FINISHES.get(response.stop, "tool_calls" if calls else "stop"))
            if response.usage is not None and body["stream_options"]["include_usage"]:
                yield usage(prompt, output, prompt_tokens_details={"cached_tokens": cached})


def _check(body):
    need(body.keys() <= _FIELDS, f"Unrecognized request argument: {body.keys() - _FIELDS}")
    need(body["stream"] is True, "this server only streams")
    need(("max_tokens" in body) != ("max_completion_tokens" in body), "give one limit")
    for each in body.get("tools", []):
        need(each["type"] == "function" and each["function"]["parameters"]["type"] == "object", "bad tool")
    unanswered = []
    for message in body["messages"]:
        if message["role"] == "tool":
            need(isinstance(message["content"], str), "a tool's message holds only text")
            unanswered.remove(message["tool_call_id"])
            continue
        need(not unanswered, "tool_calls must be followed by tool messages")
        need(message["content"] or message.get("tool_calls"), "a message is empty")
        for call in message.get("tool_calls", []):
            need(len(call["id"]) <= 40, "tool_calls.id is too long")
            need(isinstance(json.loads(call["function"]["arguments"]), dict), "arguments must be an object")
            unanswered.append(call["id"])
    need(not unanswered and body["messages"][-1]["role"] != "assistant", "nothing is asked")


def _as_messages(body):
    messages = [
        {"content": [call["function"] for call in each.get("tool_calls", [])] or each["content"]}
        for each in body["messages"]
        if each["role"] != "system"
    ]
    return {"tools": [each["function"] for each in body.get("tools", [])], "messages": messages}
