"""The provider for the Messages API. Importing it takes over a second."""

import asyncio
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import anthropic
from pydantic_core import from_json

from holdco.company.faults import Fault, FaultKind
from holdco.models.port import Answer, ModelFault, Request, Usage
from holdco.text import one_line
from holdco.transcript import Reply, Said, Stop, ToolResult
from holdco.workspace.schema import Model

BASE_URL = "https://api.anthropic.com"
CONNECT_SECONDS = 10
LONGEST_RETRY_SECONDS = 3600

Block = dict[str, Any]

_FIELDS = {
    "text": ("text",),
    "tool_use": ("id", "name", "input"),
    "thinking": ("thinking", "signature"),
    "redacted_thinking": ("data",),
}
_THINKING = ("thinking", "redacted_thinking")
_STOPS = {
    "max_tokens": Stop.CUT_OFF,
    "refusal": Stop.REFUSED,
    "model_context_window_exceeded": Stop.CONTEXT_FULL,
    "schema_enforcement_failed": Stop.MALFORMED,
}
# The transport reports a connection lost after sending as a ConnectError too; only these come before.
_UNSENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    aiohttp.InvalidURL,
)
_NO_FUNDS = re.compile(r"credit balance|usage limits|spend limit|billing_error", re.IGNORECASE)
_ACCOUNT_CODES = re.compile(r"organization|billing|inference_geo|cmek")
_TOO_LONG = re.compile(r"prompt is too long|exceeds? (the )?context|exceed_context_size", re.IGNORECASE)


class AnthropicProvider:
    def __init__(self, model: Model, key: str) -> None:
        self._model = model
        self._key = key
        # Shorter than the call's own limit, at which the outcome would be unknown and charged.
        connect_seconds = min(CONNECT_SECONDS, model.timeout_seconds / 2)
        try:
            address = urlsplit(model.base_url or BASE_URL)
            if not address.hostname or address.port == 0 or "@" in address.netloc:
                raise ValueError("its address needs a host, and cannot hold a user or a password")
            self._client = anthropic.AsyncAnthropic(
                api_key=key,
                base_url=model.base_url or BASE_URL,
                max_retries=0,
                timeout=anthropic.Timeout(None, connect=connect_seconds, pool=connect_seconds),
                open_telemetry=False,
                http_client=anthropic.DefaultAioHttpClient(follow_redirects=False),
            )
        except Exception as error:
            remedy = "Check its base_url in holding.toml, and any proxy or certificate variables."
            raise self._fault(FaultKind.SETUP, "cannot be set up", error, remedy) from None
        # The SDK fills this from ANTHROPIC_CUSTOM_HEADERS, which can replace the key, and has no switch.
        self._client._custom_headers = {}
        self._unsent_headers = dict.fromkeys(self._client.platform_headers(), anthropic.omit)

    async def call(self, request: Request, on_text: Callable[[str], None]) -> Answer:
        conversation = _Conversation(request, self._model)
        arriving = _Arriving(on_text)
        try:
            stream = await self._client.messages.create(
                **conversation.body(), stream=True, extra_headers=self._unsent_headers
            )
            async with stream:
                events = anthropic.AsyncStream.raw_events(stream.response)
                async for event in events:
                    if event.event == "message_stop":
                        break
                    if event.data and event.event != "ping":
                        arriving.add(event.json())
                else:
                    raise EOFError("the stream ended early")
                # Reading to the end lets the connection serve the next call. The reply is whole either way.
                with suppress(Exception):
                    async with asyncio.timeout(1):
                        await anext(events, None)
            blocks, stop = arriving.finish()
        except anthropic.APIStatusError as error:
            raise self._turned_away(error) from None
        except Exception as error:
            raise self._lost(error) from None
        usage = arriving.usage()
        reply = Reply(conversation.bind(blocks), stop, self._model.label, usage.total if usage else 0)
        return Answer(reply, usage)

    async def close(self) -> None:
        await self._client.close()

    def _turned_away(self, error: anthropic.APIStatusError) -> ModelFault:
        status = error.status_code
        said = error.api_message or error.body or "no reason given"
        signs = f"{error.type} {error.error_code} {said}"
        kind, remedy = FaultKind.ACCOUNT, ""
        if status == 402 or "spend_limit" in (error.error_code or ""):
            remedy = "Add credit or raise the account's limit."
        elif status in (408, 409, 429) or status >= 500:
            kind = FaultKind.OUTAGE
        elif status in (401, 403):
            remedy = f"Check the key in {self._model.api_key_env}, and what its account may use."
        elif status == 404 or status < 400:
            remedy = "Check the model's name and base_url in holding.toml."
        elif status == 413 or _TOO_LONG.search(signs):
            kind = FaultKind.CONTEXT_FULL
        elif _NO_FUNDS.search(signs):
            remedy = "Add credit or raise the account's limit."
        elif not _ACCOUNT_CODES.search(error.error_code or ""):
            kind = FaultKind.REJECTED
        asked = error.response.headers.get("retry-after", "")
        wait = min(float(asked), LONGEST_RETRY_SECONDS) if re.fullmatch(r"\d+(\.\d+)?", asked) else None
        return self._fault(kind, f"answered with status {status}", said, remedy, retry_after_seconds=wait)

    def _lost(self, error: Exception) -> ModelFault:
        causes = list(_causes(error))
        if unsent := next((cause for cause in causes if isinstance(cause, _UNSENT)), None):
            return self._fault(FaultKind.OUTAGE, "could not be reached", unsent)
        cause = causes[-1]
        detail = cause if isinstance(cause, EOFError) else f"{type(cause).__name__}: {cause}"
        return self._fault(FaultKind.OUTAGE, "gave no whole reply", detail, charged=True)

    def _fault(self, kind: FaultKind, what: str, detail: object, remedy: str = "", **more: Any) -> ModelFault:
        # Masked before it is cut, or the front of the key could survive. A proxy's URL can hold a password.
        masked = re.sub(r"(?<=://)[^/\s]*@", "", str(detail).replace(self._key, "[key]"))
        sentence = f"{self._model.label} {what}: {one_line(masked, 300).rstrip('.')}. {remedy}"
        return ModelFault(Fault(kind, sentence.rstrip(), **more))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _well_formed(text: str) -> str:
    """Joins the halves of a surrogate pair, and replaces a half that stands alone."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Conversation:
    """A transcript as the API takes it.

    The API rejects a thinking block once anything before it has changed, be it a tool, the system prompt
    or a masked word. So each is stored with a digest of all that, and is left out when it no longer fits.
    """

    def __init__(self, request: Request, model: Model) -> None:
        self._model = model
        self._system = [{"type": "text", "text": request.system}] if request.system.strip() else []
        self._tools = list(request.tools)
        self._messages: list[Block] = []
        self._unanswered: list[str] = []
        self._digest = hashlib.sha256(json.dumps([self._system, self._tools], sort_keys=True).encode())
        waiting: list[Said | ToolResult] = []
        for message in request.messages:
            if not isinstance(message, Reply):
                waiting.append(message)
            elif any(map(self._is_content, message.blocks)):
                self._add_user(waiting)
                self._add_assistant(message)
                waiting = []
        self._add_user(waiting)

    def body(self) -> dict[str, Any]:
        body = {"model": self._model.name, "system": self._system, "tools": self._tools}
        text = json.dumps({**body, "messages": self._messages}, ensure_ascii=False)
        sent = {name: value for name, value in json.loads(_well_formed(text)).items() if value}
        # The cache is searched only 20 blocks back from a mark, so the last call's mark is repeated.
        marked = [message["content"] for message in sent["messages"][-1:-4:-2]]
        for blocks in filter(None, [sent.get("system") or sent.get("tools"), *marked]):
            blocks[-1]["cache_control"] = {"type": "ephemeral"}
        if self._model.effort:
            sent["output_config"] = {"effort": self._model.effort}
        return {**sent, "max_tokens": self._model.max_output_tokens}

    def bind(self, blocks: list[Block]) -> list[Block]:
        binding = self._binding(blocks)
        return [{**block, "bound_to": binding} if block["type"] in _THINKING else block for block in blocks]

    def _binding(self, blocks: list[Block]) -> str:
        digest = self._digest.copy()
        digest.update(json.dumps(self._bare(blocks), sort_keys=True).encode())
        return digest.hexdigest()[:32]

    def _add_user(self, messages: list[Said | ToolResult]) -> None:
        results = {message.call_id: message for message in messages if isinstance(message, ToolResult)}
        blocks: list[Block] = []
        for call_id in self._unanswered:
            result = results.get(call_id) or ToolResult(call_id, "Not run.", is_error=True)
            text = result.text if result.text.strip() else "(no output)"
            failed = {"is_error": True} if result.is_error else {}
            blocks.append({"type": "tool_result", "tool_use_id": call_id, "content": text, **failed})
        blocks += [
            {"type": "text", "text": m.text} for m in messages if isinstance(m, Said) and m.text.strip()
        ]
        self._add("user", blocks or [{"type": "text", "text": "Continue."}])

    def _add_assistant(self, reply: Reply) -> None:
        thinks = reply.model == self._model.label and any("bound_to" in block for block in reply.blocks)
        binding = self._binding(reply.blocks) if thinks else ""
        blocks = [
            block
            for block in reply.blocks
            if self._is_content(block) or (block.get("bound_to") == binding and block.get("signature") != "")
        ]
        while blocks[-1]["type"] in _THINKING:  # no message may end in one
            blocks.pop()
        self._unanswered = [call.id for call in reply.calls]
        self._add("assistant", self._bare(blocks))

    def _add(self, role: str, blocks: list[Block]) -> None:
        self._messages.append({"role": role, "content": blocks})
        self._digest.update(json.dumps(blocks, sort_keys=True).encode())

    @staticmethod
    def _is_content(block: Block) -> bool:
        return bool(block["type"] == "tool_use" or (block["type"] == "text" and block["text"].strip()))

    @staticmethod
    def _bare(blocks: list[Block]) -> list[Block]:
        return [{name: block[name] for name in ("type", *_FIELDS.get(block["type"], ()))} for block in blocks]


class _Arriving:
    """A reply, put together from its events. Fragments are joined and parsed once, at the end."""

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
            for name in _FIELDS.get(start["type"], ()):
                if name != "input":
                    block[name] = _well_formed("".join([start.get(name) or "", *fragments.get(name, ())]))
            if start["type"] == "tool_use":
                if not (block["id"] and block["name"]):
                    raise ValueError("a tool call has no id or no name")
                streamed = "".join(fragments.get("partial_json", ()))
                arguments = self._arguments(streamed or json.dumps(start.get("input", {})))
                block["input"] = arguments or {}
                if arguments is None and stop is Stop.FINISHED:
                    stop = Stop.MALFORMED
            blocks.append(block if start["type"] in _FIELDS else start)
        return blocks, stop

    @staticmethod
    def _arguments(text: str) -> dict[str, Any] | None:
        try:
            arguments = from_json(_well_formed(text))
            json.dumps(arguments, allow_nan=False)  # 1e999 parses, but could never be sent back
        except ValueError:
            return None
        return arguments if isinstance(arguments, dict) else None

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
        if not all(type(count) is int and 0 <= count < 2**32 for count in counts):
            return None
        fresh, output, read, written, short, long = counts
        us_only = reported.get("inference_geo") == "us"
        usage = Usage(fresh, output, read, max(short, written - long), long, us_only)
        return usage if usage.total > output else None
