"""The provider for chat completions: OpenAI's own, or any compatible server's. Importing it is slow."""

from collections.abc import Callable
from urllib.parse import urlsplit

import openai

from holdco.models.openai_request import body_of
from holdco.models.openai_stream import Arriving
from holdco.models.port import ModelFault, Request
from holdco.models.served import NO_KEY, ServedProvider
from holdco.models.wire import Draft

BASE_URL = "https://api.openai.com/v1"


class OpenAIProvider(ServedProvider):
    def _open(self, key: str) -> None:
        address, seconds = self.endpoint.address(BASE_URL), self.endpoint.connect_seconds
        self._client = client = openai.AsyncOpenAI(
            api_key=key or NO_KEY,
            base_url=address if urlsplit(address).path else f"{address}/v1",
            max_retries=0,
            timeout=openai.Timeout(None, connect=seconds, pool=seconds),
            http_client=openai.DefaultAioHttpClient(**self.endpoint.transport()),
        )
        # The SDK fills these from OPENAI_* variables, which can change the key or who pays.
        client.admin_api_key = client.organization = client.project = None
        client._custom_headers = {}
        unsent = [*client.platform_headers(), *(() if key else ("Authorization",))]
        self._unsent_headers = dict.fromkeys(unsent, openai.omit)

    async def _exchange(self, request: Request, on_text: Callable[[str], None]) -> Draft:
        arriving = Arriving(on_text)
        # As plain data, since compatible servers add fields of their own and leave others out.
        stream = await self._client.post(
            "/chat/completions",
            body=body_of(request, self.model),
            cast_to=object,
            options={"headers": self._unsent_headers},
            stream=True,
            stream_cls=openai.AsyncStream[dict[str, object]],
        )
        async with stream:
            async for chunk in stream:
                arriving.add(chunk)
        return Draft(*arriving.finish(), arriving.usage())

    def fault_of(self, error: Exception) -> ModelFault:
        if not isinstance(error, openai.APIStatusError):
            return self.endpoint.lost(error)
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        code = f"{error.type} {error.code}"
        return self.endpoint.turned_away(error.status_code, code, said, error.response.headers)

    async def close(self) -> None:
        await self._client.close()
