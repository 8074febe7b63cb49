"""The provider for the Messages API. Importing it takes over a second."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import anthropic

from holdco.models.anthropic_request import Conversation
from holdco.models.anthropic_stream import Arriving
from holdco.models.port import ModelFault, Request
from holdco.models.served import NO_KEY, ServedProvider
from holdco.models.wire import Draft

BASE_URL = "https://api.anthropic.com"


class AnthropicProvider(ServedProvider):
    def _open(self, key: str) -> None:
        seconds = self.endpoint.connect_seconds
        base_url = self.endpoint.address(BASE_URL).removesuffix("/v1")
        self._url = f"{base_url}/v1/messages"
        self._client = anthropic.AsyncAnthropic(
            api_key=key or NO_KEY,
            base_url=base_url,
            max_retries=0,
            timeout=anthropic.Timeout(None, connect=seconds, pool=seconds),
            open_telemetry=False,
            http_client=anthropic.DefaultAioHttpClient(**self.endpoint.transport()),
        )
        # The SDK fills this from ANTHROPIC_CUSTOM_HEADERS, which can replace the key, and has no switch.
        self._client._custom_headers = {}
        unsent = [*self._client.platform_headers(), *(() if key else ("Authorization", "X-Api-Key"))]
        self._unsent_headers = dict.fromkeys(unsent, anthropic.omit)

    async def _exchange(self, request: Request, on_text: Callable[[str], None]) -> Draft:
        conversation = Conversation(request, self.model)
        arriving = Arriving(on_text)
        # Not `messages.create`, which walks the whole request in Python before it encodes it.
        stream = await self._client.post(
            self._url,
            content=conversation.body(),
            options={"headers": self._unsent_headers},
            cast_to=object,
            stream=True,
            stream_cls=anthropic.AsyncStream[object],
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
        return Draft(*arriving.finish(), arriving.usage(), conversation.bind)

    def fault_of(self, error: Exception) -> ModelFault:
        if not isinstance(error, anthropic.APIStatusError):
            return self.endpoint.lost(error)
        code, said = f"{error.type} {error.error_code}", error.api_message or error.body
        return self.endpoint.turned_away(error.status_code, code, said, error.response.headers)

    async def close(self) -> None:
        await self._client.close()
