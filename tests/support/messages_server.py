"""A strict Messages API on the loopback interface, with a bill of its own. It imports nothing of holdco.

    with MessagesServer(in_turn(status(529), ends_early(), then=cooperative)) as server:
        ...  # put server.settings in holding.toml, and server.environment in the environment
        assert server.micros == spent and not server.rejections

A responder gets the request's body, on the server's thread, and must not block: it returns `held` or
`slow` instead. It can return a block, a list of blocks, or what any function of messages_responses makes.
"""

import asyncio
import itertools
import re
import threading
from decimal import Decimal
from math import ceil

from aiohttp import web

from tests.support.messages_checks import Invalid, check_request, need, parse_request
from tests.support.messages_events import block_events, event_line, words_of
from tests.support.messages_responses import (
    Response,
    Status,
    as_response,
    blocks_of,
    context_exceeded,
    cooperative,
    cut_off,
    drop,
    drops_midway,
    ends_early,
    fails_midway,
    garbage,
    hang,
    hashed,
    held,
    in_turn,
    inflated,
    malformed,
    no_usage,
    offered,
    payload_of,
    prompt_too_long,
    refusal,
    reply,
    shortened,
    slow,
    status,
    text,
    thinking,
    tool,
)

__all__ = [
    "KEY",
    "MODEL",
    "MessagesServer",
    "Response",
    "Status",
    "context_exceeded",
    "cooperative",
    "cut_off",
    "drop",
    "drops_midway",
    "ends_early",
    "fails_midway",
    "garbage",
    "hang",
    "held",
    "in_turn",
    "inflated",
    "malformed",
    "no_usage",
    "offered",
    "prompt_too_long",
    "refusal",
    "reply",
    "slow",
    "status",
    "text",
    "thinking",
    "tool",
]

KEY = "dummy-key-for-the-loopback-server"
MODEL = "claude-sonnet-5-6"

_FRAME_TOKENS = 4
_TOOL_PROMPT_TOKENS = 350
_LOOK_BACK_BLOCKS = 20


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
        served = f'base_url = "{self.url}"\napi_key_env = "ANTHROPIC_API_KEY"\nprice = {{ {price} }}\n'
        return f'provider = "anthropic"\nname = "{MODEL}"\n{served}'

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
        if self.key and keys[0] != self.key and keys[1] != f"Bearer {self.key}":
            return self._reject(401, "invalid x-api-key")
        try:
            version = request.headers.get("anthropic-version", "")
            need(re.fullmatch(r"\d{4}-\d\d-\d\d", version), "anthropic-version: header is required")
            body = parse_request(raw)
            if self._record:
                self.requests.append(body)
            check_request(body)
            need(body.get("stream") is True, "stream: this server only streams")
            prefixes = self._prefixes(body)
        except Invalid as error:
            return self._reject(400, str(error))
        except (AttributeError, KeyError, TypeError) as error:
            return self._reject(400, f"The request has the wrong shape: {error!r}")
        response = as_response(self.respond(body))
        return response, b"" if response.error else self._generate(body, prefixes, response).encode()

    def _reject(self, code, message):
        self.rejections.append(message)
        return status(code, message), b""

    def _count(self, block):
        return _FRAME_TOKENS + ceil(len(words_of(block).encode(errors="replace")) / self._bytes_per_token)

    def _prefixes(self, body):
        """For each block of the prompt: a hash of all up to it, the tokens so far, and its cache mark."""
        digest = hashed(body["model"])
        tokens = _TOOL_PROMPT_TOKENS if body.get("tools") else 0
        groups = [("tools", body.get("tools", [])), ("system", blocks_of(body.get("system") or []))]
        prefixes = []
        for role, blocks in groups + [
            (each["role"], blocks_of(each["content"])) for each in body["messages"]
        ]:
            before = digest
            for block in blocks:
                if block.get("type") == "thinking":
                    signed = block["signature"] == hashed(before, block["thinking"])
                    need(
                        signed, "Invalid `signature` in `thinking` block: it or what precedes it has changed"
                    )
                bare = {name: value for name, value in block.items() if name != "cache_control"}
                digest = hashed(digest, role, bare)
                tokens += self._count(bare)
                prefixes.append((digest, tokens, block.get("cache_control")))
        if mark := body.get("cache_control"):
            prefixes[-1] = (digest, tokens, mark)
        marks = [mark for _, _, mark in prefixes if mark]
        need(
            len(marks) <= 4, f"A maximum of 4 blocks with cache_control may be provided. Found {len(marks)}."
        )
        need(all(mark["type"] == "ephemeral" for mark in marks), "cache_control.type: should be 'ephemeral'")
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
                length = max(0, room - self._count(shortened(block, 0))) * self._bytes_per_token
                front = payload_of(block).encode(errors="replace")[:length].decode(errors="ignore")
                return [*kept, shortened(block, len(front))] if front else kept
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
        events = [
            event_line("message_start", message={**message, "content": [], **opening}),
            event_line("ping"),
        ]
        for index, block in enumerate(blocks):
            events += block_events(index, block, f"toolu_{number:06}_{index}", prefixes[-1][0])
        if response.breaks == "error":
            events.append(event_line("error", error={"type": "overloaded_error", "message": "Overloaded"}))
        elif response.breaks == "garbage":
            events.append("event: content_block_delta\ndata: <html>Bad gateway</html>\n\n")
        elif not response.breaks:
            events.append(event_line("message_delta", delta={"stop_reason": stop}, **closing))
            events.append(event_line("message_stop"))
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
