"""A strict Messages API on the loopback interface, with a bill of its own. It imports nothing of holdco.

    with MessagesServer(in_turn(status(529), ends_early(), then=cooperative)) as server:
        ...  # put server.settings in holding.toml, and server.environment in the environment
        assert server.micros == spent and not server.rejections

A responder gets the request's body, on the server's thread, and must not block: it returns `held` or
`slow` instead. It can return a block, a list of blocks, or what any function in "Responses" makes.
"""

import asyncio
import hashlib
import itertools
import json
import re
import threading
from dataclasses import dataclass, field, replace
from decimal import Decimal
from math import ceil

from aiohttp import web

KEY = "dummy-key-for-the-loopback-server"
MODEL = "claude-sonnet-5-6"

# Responses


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


def _response(given):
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
    return replace(_response(response), breaks="drop")


def ends_early(response=None):
    """Half of the reply, then a clean end of the body."""
    return replace(_response(response), breaks="end")


def drops_midway(response=None):
    return replace(_response(response), breaks="reset")


def fails_midway(response=None):
    """Half of the reply, then an `error` event."""
    return replace(_response(response), breaks="error")


def garbage(response=None):
    return replace(_response(response), breaks="garbage")


def hang(response=None):
    """Half of the reply, then silence until the client leaves."""
    return replace(_response(response), breaks="hang")


def held(response, until=None):
    """Billed at once, and sent after `server.release()`, or when the threading.Event `until` is set."""
    return replace(_response(response), until=until or True)


def slow(response, seconds):
    return replace(_response(response), seconds=seconds)


def malformed(name, raw='{"summary": "never closed'):
    return reply({"type": "tool_use", "name": name, "json": raw})


def cut_off(response=None):
    """Stops for max_tokens, halfway through the last block."""
    *whole, last = _response(response).blocks
    return reply(*whole, _shortened(last, len(_payload(last)) // 2), stop="max_tokens")


def refusal():
    return reply(stop="refusal")


def context_exceeded():
    return reply(text("As I was"), stop="model_context_window_exceeded")


def prompt_too_long():
    return status(400, "prompt is too long: 1000123 tokens > 1000000 maximum")


def inflated(response, **usage):
    """Reports and bills these usage fields, such as output_tokens=10**6, whatever was counted."""
    return replace(_response(response), usage=usage or {"output_tokens": 1_000_000})


def no_usage(response):
    return replace(_response(response), usage=None)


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
    called = [block.get("name") for message in body["messages"] for block in _blocks(message["content"])]
    if "write_file" in tools and "write_file" not in called:
        opening = json.dumps(body["messages"][0])
        task = re.search(r"T-\d{4,}", opening)
        name = task[0] if task else _hash(opening)[:8]
        return tool("write_file", path=f"{name}.md", content=f"The work for {name}.\n")
    return tool("submit_result", summary="Done.") if "submit_result" in tools else text("Done.")


def in_turn(*responses, then=cooperative):
    """Gives each response once, in order, and leaves later requests to `then`."""
    waiting = list(responses)
    return lambda body: waiting.pop(0) if waiting else then(body)


# What the real API rejects

_REQUEST_FIELDS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "stream", "thinking"),
    *("output_config", "cache_control", "metadata", "stop_sequences", "service_tier", "inference_geo"),
}
_BLOCK_FIELDS = {  # required, optional
    "text": ({"text"}, {"cache_control", "citations"}),
    "tool_use": ({"id", "name", "input"}, {"cache_control", "caller"}),
    "tool_result": ({"tool_use_id"}, {"cache_control", "content", "is_error"}),
    "thinking": ({"thinking", "signature"}, set()),
}
_BLOCKS_OF = {"user": ("text", "tool_result"), "assistant": ("text", "tool_use", "thinking")}


class Invalid(Exception):
    pass


def _need(condition, message):
    if not condition:
        raise Invalid(message)


def _fields(at, value, required, optional):
    for name in sorted(required - value.keys()):
        raise Invalid(f"{at}{name}: Field required")
    for name in sorted(value.keys() - required - optional):
        raise Invalid(f"{at}{name}: Extra inputs are not permitted")


def _blocks(content):
    return [text(content)] if isinstance(content, str) else content


def _check(body):
    _fields("", body, {"model", "max_tokens", "messages"}, _REQUEST_FIELDS)
    _need(type(body["max_tokens"]) is int and body["max_tokens"] > 0, "max_tokens: must be at least 1")
    choice = body.get("tool_choice", {"type": "auto"})["type"]
    _need(choice in ("auto", "none"), f"tool_choice: type {choice} is not supported for this model")
    mode = body.get("thinking", {"type": "adaptive"})["type"]
    _need(mode == "adaptive", f"thinking.type: {mode} is not supported for this model")
    _fields("output_config.", body.get("output_config", {}), set(), {"effort", "format"})
    effort = body.get("output_config", {}).get("effort", "high")
    _need(effort in ("low", "medium", "high", "xhigh", "max"), "output_config.effort: Input is not valid")
    for number, block in enumerate(_blocks(body.get("system") or [])):
        _check_block(f"system.{number}", block, ("text",))
    for number, each in enumerate(body.get("tools", [])):
        _check_tool(f"tools.{number}.custom", each)
    _need(len(set(offered(body))) == len(offered(body)), "tools: Tool names must be unique.")
    _check_messages(body["messages"])


def _check_tool(at, each):
    _fields(f"{at}.", each, {"name", "input_schema"}, {"description", "cache_control", "strict", "type"})
    _need(re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", each["name"]), f"{at}.name: String should match pattern")
    schema = each["input_schema"]
    _need(schema.get("type") == "object", f"{at}.input_schema.type: Input should be 'object'")
    _need(
        not schema.keys() & {"oneOf", "allOf", "anyOf"},
        f"{at}.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level",
    )
    for name in schema.get("properties", {}):
        _need(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name), f"{at}: Property keys should match pattern")
    for name in re.findall(r'"\$ref": "#/\$defs/([^"]+)"', json.dumps(schema)):
        _need(name in schema.get("$defs", {}), f"{at}.input_schema: JSON schema is invalid")


def _check_block(at, block, kinds):
    _need(block["type"] in kinds, f"{at}: `{block['type']}` blocks are not allowed here")
    required, optional = _BLOCK_FIELDS[block["type"]]
    _fields(f"{at}.{block['type']}.", block, {"type", *required}, optional)
    if block["type"] == "text":
        _need(block["text"].strip(), f"{at}: text content blocks must contain non-whitespace text")
    elif block["type"] == "tool_use":
        _need(re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]), f"{at}.tool_use.id: String should match pattern")
        _need(isinstance(block["input"], dict), f"{at}.tool_use.input: Input should be a valid dictionary")
    elif block["type"] == "tool_result":
        content = block.get("content")
        _need(content or not block.get("is_error"), f"{at}: content cannot be empty if `is_error` is true")
        for inner in content if isinstance(content, list) else ():
            _check_block(f"{at}.content", inner, ("text",))


def _check_messages(messages):
    _need(messages, "messages: at least one message is required")
    unanswered, every_id = [], []
    for number, message in enumerate(messages):
        at = f"messages.{number}"
        _fields(f"{at}.", message, {"role", "content"}, set())
        _need(message["content"], f"{at}: all messages must have non-empty content")
        blocks = _blocks(message["content"])
        for index, block in enumerate(blocks):
            _check_block(f"{at}.content.{index}", block, _BLOCKS_OF[message["role"]])
        _need(blocks[-1]["type"] != "thinking", f"{at}: The final block cannot be `thinking`.")
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        _need(set(results) <= set(unanswered), f"{at}: unexpected `tool_use_id` in `tool_result` blocks")
        _need(len(set(results)) == len(results), f"{at}: each tool_use must have a single result")
        leading = {block.get("tool_use_id") for block in blocks[: len(unanswered)]}
        _need(
            leading == set(unanswered),
            f"{at}: `tool_use` ids were found without `tool_result` blocks immediately after",
        )
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        every_id += unanswered
    _need(len(set(every_id)) == len(every_id), "messages: `tool_use` ids must be unique")
    _need(messages[-1]["role"] == "user", "This model does not support assistant message prefill.")


def _parse(raw):
    try:
        body = json.loads(raw)
        json.dumps(body, ensure_ascii=False, allow_nan=False).encode()  # lone surrogates, NaN
    except ValueError:
        raise Invalid("The request body is not valid JSON") from None
    return body


# Counting and streaming

_PAYLOADS = {"text": "text", "thinking": "thinking", "tool_use": "json"}
_FRAME_TOKENS = 4
_TOOL_PROMPT_TOKENS = 350
_LOOK_BACK_BLOCKS = 20
_FRAGMENT_CHARACTERS = 64


def _hash(*parts):
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _payload(block):
    return block[_PAYLOADS[block["type"]]]


def _shortened(block, length):
    return {**block, _PAYLOADS[block["type"]]: _payload(block)[:length], "unfinished": True}


def _words(block):
    """The part of a block or a tool that takes up tokens."""
    match block.get("type"):
        case "text" | "thinking":
            return _payload(block)
        case "tool_use":
            given = block["json"] if "json" in block else json.dumps(block["input"], ensure_ascii=False)
            return block["name"] + given
        case "tool_result":
            return block["tool_use_id"] + "".join(part["text"] for part in _blocks(block.get("content", "")))
    return json.dumps(block, ensure_ascii=False)


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def _block_events(index, block, call_id, prefix):
    start, delta, name = {
        "text": ({"text": ""}, "text_delta", "text"),
        "thinking": ({"thinking": "", "signature": ""}, "thinking_delta", "thinking"),
        "tool_use": (
            {"id": call_id, "name": block.get("name"), "input": {}, "caller": {"type": "direct"}},
            "input_json_delta",
            "partial_json",
        ),
    }[block["type"]]
    yield _event("content_block_start", index=index, content_block={"type": block["type"], **start})
    payload = _payload(block)
    for at in range(0, len(payload), _FRAGMENT_CHARACTERS):
        fragment = payload[at : at + _FRAGMENT_CHARACTERS]
        yield _event("content_block_delta", index=index, delta={"type": delta, name: fragment})
    if block["type"] == "thinking" and not block.get("unfinished"):
        signature = {"type": "signature_delta", "signature": _hash(prefix, payload)}
        yield _event("content_block_delta", index=index, delta=signature)
    yield _event("content_block_stop", index=index)


class MessagesServer:
    """Only streamed requests are served, and cache entries never expire.

    `micros`, `tokens` and `calls` are the bill, made up before a reply is sent. `requests` and `headers`
    hold every request that came, `usages` every billed one, and `rejections` the reason for each invalid one.
    """

    def __init__(
        self,
        respond=cooperative,
        *,
        price=None,
        key=KEY,
        bytes_per_token=4,
        shortest_cached=1024,
        record=True,
    ):
        self.respond = respond
        self.price = price or {"input": 2, "output": 10}
        self.key = key
        self.micros = self.tokens = self.calls = self.in_flight = self.most_in_flight = 0
        self.requests, self.headers, self.usages, self.rejections = [], [], [], []
        self._bytes_per_token = bytes_per_token
        self._shortest_cached = shortest_cached
        self._record = record
        self._cache = set()
        self._ids = itertools.count(1)
        self._released = threading.Event()
        self._crashes = []

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="messages-server", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *raised):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._crashes:  # or a broken responder would pass for an outage
            raise self._crashes[0]

    def release(self):
        """Lets every held reply go, now and from now on."""
        self._released.set()

    @property
    def environment(self):
        return {"ANTHROPIC_API_KEY": self.key}

    @property
    def settings(self):
        """The lines of a [models.NAME] table."""
        price = ", ".join(f"{name} = {figure}" for name, figure in self.price.items())
        return f'provider = "anthropic"\nname = "{MODEL}"\nbase_url = "{self.url}"\nprice = {{ {price} }}\n'

    async def _start(self):
        app = web.Application(client_max_size=32 * 2**20)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _handle(self, request):
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            raw = await request.read()
            try:
                response, chunk = self._decide(request, raw)
            except Exception as error:
                self._crashes.append(error)
                response, chunk = status(500, repr(error)), b""
            until = self._released if response.until is True else response.until
            while until and not until.is_set():
                await asyncio.sleep(0.01)
            if response.seconds:
                await asyncio.sleep(response.seconds)
            return await self._send(request, response, chunk)
        finally:
            self.in_flight -= 1

    def _decide(self, request, raw):
        if self._record:
            self.headers.append({name.lower(): value for name, value in request.headers.items()})
        keys = (request.headers.get("x-api-key"), request.headers.get("authorization"))
        if (request.method, request.path) != ("POST", "/v1/messages"):
            return self._reject(404, "Not found")
        if keys[0] != self.key and keys[1] != f"Bearer {self.key}":
            return self._reject(401, "invalid x-api-key")
        try:
            version = request.headers.get("anthropic-version", "")
            _need(re.fullmatch(r"\d{4}-\d\d-\d\d", version), "anthropic-version: header is required")
            body = _parse(raw)
            if self._record:
                self.requests.append(body)
            _check(body)
            _need(body.get("stream") is True, "stream: this server only streams")
            prefixes = self._prefixes(body)
        except Invalid as error:
            return self._reject(400, str(error))
        except (AttributeError, KeyError, TypeError) as error:
            return self._reject(400, f"The request has the wrong shape: {error!r}")
        response = _response(self.respond(body))
        return response, b"" if response.error else self._generate(body, prefixes, response).encode()

    def _reject(self, code, message):
        self.rejections.append(message)
        return status(code, message), b""

    def _count(self, block):
        return _FRAME_TOKENS + ceil(len(_words(block).encode(errors="replace")) / self._bytes_per_token)

    def _prefixes(self, body):
        """For each block of the prompt: a hash of all up to it, the tokens so far, and its cache mark."""
        digest = _hash(body["model"])
        tokens = _TOOL_PROMPT_TOKENS if body.get("tools") else 0
        groups = [("tools", body.get("tools", [])), ("system", _blocks(body.get("system") or []))]
        prefixes = []
        for role, blocks in groups + [(each["role"], _blocks(each["content"])) for each in body["messages"]]:
            before = digest
            for block in blocks:
                if block.get("type") == "thinking":
                    signed = block["signature"] == _hash(before, block["thinking"])
                    _need(
                        signed, "Invalid `signature` in `thinking` block: it or what precedes it has changed"
                    )
                bare = {name: value for name, value in block.items() if name != "cache_control"}
                digest = _hash(digest, role, bare)
                tokens += self._count(bare)
                prefixes.append((digest, tokens, block.get("cache_control")))
        if mark := body.get("cache_control"):
            prefixes[-1] = (digest, tokens, mark)
        marks = [mark for _, _, mark in prefixes if mark]
        _need(
            len(marks) <= 4, f"A maximum of 4 blocks with cache_control may be provided. Found {len(marks)}."
        )
        _need(all(mark["type"] == "ephemeral" for mark in marks), "cache_control.type: should be 'ephemeral'")
        return prefixes

    def _input_usage(self, prefixes):
        read = cached = cached_long = 0
        written = []
        for index, (digest, tokens, mark) in enumerate(prefixes):
            if mark and tokens >= self._shortest_cached:
                near = prefixes[max(0, index + 1 - _LOOK_BACK_BLOCKS) : index + 1]
                read = max([read, *(length for earlier, length, _ in near if earlier in self._cache)])
                cached, cached_long = tokens, tokens if mark.get("ttl") == "1h" else cached_long
                written.append(digest)
        self._cache.update(written)
        long = max(0, cached_long - read)
        return {
            "input_tokens": prefixes[-1][1] - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
            "cache_creation": {
                "ephemeral_5m_input_tokens": cached - read - long,
                "ephemeral_1h_input_tokens": long,
            },
            "inference_geo": "global",
        }

    def _within(self, blocks, room):
        """As much of the blocks as `room` tokens hold."""
        kept = []
        for block in blocks:
            if self._count(block) > room:
                length = max(0, room - self._count(_shortened(block, 0))) * self._bytes_per_token
                front = _payload(block).encode(errors="replace")[:length].decode(errors="ignore")
                return [*kept, _shortened(block, len(front))] if front else kept
            kept.append(block)
            room -= self._count(block)
        return kept

    def _generate(self, body, prefixes, response):
        wanted = sum(map(self._count, response.blocks))
        output = min(wanted, body["max_tokens"])
        if response.breaks not in (None, "drop"):
            output //= 2
        blocks = self._within(response.blocks, output)
        usual = "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn"
        stop = "max_tokens" if wanted > output else response.stop or usual
        usage = {**self._input_usage(prefixes), "output_tokens": output, **(response.usage or {})}
        self._bill(usage)

        number = next(self._ids)
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"]}
        opening, closing = {"usage": {**usage, "output_tokens": 1}}, {"usage": usage}
        if response.usage is None:
            opening = closing = {}
        events = [_event("message_start", message={**message, "content": [], **opening}), _event("ping")]
        for index, block in enumerate(blocks):
            events += _block_events(index, block, f"toolu_{number:06}_{index}", prefixes[-1][0])
        if response.breaks == "error":
            events.append(_event("error", error={"type": "overloaded_error", "message": "Overloaded"}))
        elif response.breaks == "garbage":
            events.append("event: content_block_delta\ndata: <html>Bad gateway</html>\n\n")
        elif not response.breaks:
            events.append(_event("message_delta", delta={"stop_reason": stop}, **closing))
            events.append(_event("message_stop"))
        return "".join(events)

    def _bill(self, usage):
        price = {name: Decimal(str(figure)) for name, figure in self.price.items()}
        long = usage["cache_creation"]["ephemeral_1h_input_tokens"]
        lines = [
            (usage["input_tokens"], price["input"]),
            (usage["output_tokens"], price["output"]),
            (usage["cache_read_input_tokens"], price.get("cache_read", price["input"] / 10)),
            (
                usage["cache_creation_input_tokens"] - long,
                price.get("cache_write_5m", price["input"] * 5 / 4),
            ),
            (long, price.get("cache_write_1h", price["input"] * 2)),
        ]
        surcharge = Decimal("1.1") if usage["inference_geo"] == "us" else 1
        self.micros += ceil(sum(count * rate for count, rate in lines) * surcharge)
        self.tokens += sum(count for count, _ in lines)
        self.calls += 1
        if self._record:
            self.usages.append(usage)

    async def _send(self, request, response, chunk):
        if error := response.error:
            body = {"type": "error", "error": error.error, "request_id": f"req_{next(self._ids)}"}
            return web.json_response(body, status=error.code, headers=error.headers)
        stream = web.StreamResponse(headers={"content-type": "text/event-stream; charset=utf-8"})
        try:
            if response.breaks != "drop":
                await stream.prepare(request)
                await stream.write(chunk)
        except ConnectionError:  # the client left first
            return stream
        if response.breaks == "hang":
            await asyncio.Event().wait()
        if response.breaks in ("drop", "reset") and request.transport:
            request.transport.close()
        return stream
