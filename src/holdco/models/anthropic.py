"""The provider for the Messages API. Importing it takes over a second."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import anthropic

from holdco.company.faults import Fault, FaultKind
from holdco.models.anthropic_request import Conversation
from holdco.models.anthropic_stream import Arriving
from holdco.models.port import Answer, ModelFault, Request
from holdco.text import one_line
from holdco.transcript import Reply
from holdco.workspace.model_schema import Model

BASE_URL = "https://api.anthropic.com"
CONNECT_SECONDS = 10
LONGEST_RETRY_SECONDS = 3600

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
        conversation = Conversation(request, self._model)
        arriving = Arriving(on_text)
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
