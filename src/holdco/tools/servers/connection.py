"""One connection to an MCP server, over stdio or streamable HTTP, on the official SDK."""

import asyncio
import errno
import json
import logging
import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, cast

import anyio
import httpx2
import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from holdco.text import one_line
from holdco.tools.processes import inherited_variables
from holdco.tools.servers.port import Outcome, ServerFault
from holdco.workspace.collector_schema import PLACEHOLDER
from holdco.workspace.server_schema import Server

MOST_TOOLS = 1000
KEPT_ERROR_BYTES = 64_000  # more than any spelling of a secret, so that the end is masked before it is cut
_TETHER = Path(__file__).with_name("tether.py")
# With any other error, the server may have begun the work.
_TURNED_AWAY = (types.METHOD_NOT_FOUND, types.INVALID_PARAMS)

# The SDK logs what it cannot parse, which would reach the terminal unmasked.
for _logger in map(logging.getLogger, ("mcp", "client")):
    _logger.addHandler(logging.NullHandler())
    _logger.propagate = False


class Connection:
    """It starts at once. A task of its own holds the SDK's scopes, so that their faults reach no caller."""

    def __init__(
        self,
        server: Server,
        root: Path,
        direction: str,
        secrets: Mapping[str, str],
        mask: Callable[[str], str],
    ) -> None:
        self._server, self._root, self._direction = server, root, direction
        self._secrets, self._mask = secrets, mask
        self._errors = b""
        self._status: int | None = None
        self._scope = anyio.CancelScope()
        self._client: asyncio.Future[Client | Exception] = asyncio.get_running_loop().create_future()
        self.running = asyncio.create_task(self._hold())

    def close(self) -> None:
        """`running` ends once the process has gone."""
        self._scope.cancel()

    async def list_tools(self) -> list[dict[str, Any]]:
        tools: list[dict[str, Any]] = []
        cursor = None
        async with self._within(self._server.start_seconds, "start_seconds") as client:
            while len(tools) <= MOST_TOOLS:
                page = await client.list_tools(cursor=cursor)
                tools += [
                    each.model_dump(mode="json", by_alias=True, exclude_none=True) for each in page.tools
                ]
                if not (cursor := page.next_cursor):
                    return tools
        raise ServerFault(f"It lists more than {MOST_TOOLS:,} tools.", "Start it with fewer tools turned on.")

    async def call(self, tool: str, arguments: dict[str, Any], key: str) -> Outcome:
        """After a ServerFault, nobody knows whether the call had its effect."""
        self._errors = b""  # what it said of another task's call is not for this one
        meta = cast(types.RequestParamsMeta, {"holdco/idempotency-key": key})
        async with self._within(self._server.timeout_seconds, "timeout_seconds") as client:
            try:
                # The session's own method, since the client's may send a call again.
                result = await client.session.call_tool(tool, arguments, meta=meta)
            except MCPError as error:
                if error.code not in _TURNED_AWAY:
                    raise
                return Outcome(error.message, is_error=True)
        text = "\n".join(map(_text_of, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        return Outcome(text, bool(result.is_error))

    @asynccontextmanager
    async def _within(self, seconds: float, setting: str) -> AsyncIterator[Client]:
        try:
            async with asyncio.timeout(seconds):
                if isinstance(client := await asyncio.shield(self._client), Exception):
                    raise client
                yield client
        except TimeoutError:
            remedy = (
                f"Check that `{self._server.target}` is an MCP server. If it is only slow, raise {setting}."
            )
            raise ServerFault(
                f"It did not answer within {seconds:g} s.", remedy, self._last_words()
            ) from None
        except Exception as error:
            raise self._explain(error) from None

    async def _hold(self) -> None:
        failure: Exception = ConnectionError("it was stopped")
        try:
            with self._scope:
                async with AsyncExitStack() as stack:
                    transport = self._http(stack) if self._server.url else self._stdio(stack)
                    client = Client(transport, cache=None, validate_tool_results=False)
                    self._client.set_result(await stack.enter_async_context(client))
                    await anyio.sleep_forever()
        except Exception as error:  # a call in flight learns of it from the SDK
            failure = error
        finally:
            if not self._client.done():
                self._client.set_result(failure)

    def _stdio(self, stack: AsyncExitStack) -> Any:
        program, *words = self._server.command or []
        inherited = inherited_variables()
        env = {**inherited, **self._server.env, **self._secrets, "HOLDCO_DIRECTION": self._direction}
        if not shutil.which(self._root / program if "/" in program else program, path=env.get("PATH")):
            raise FileNotFoundError(errno.ENOENT, "there is no such program, or it is not executable")
        tethered = ["-I", "-S", str(_TETHER), str(os.getpid()), program, *words]
        loop, (reading, writing) = asyncio.get_running_loop(), os.pipe()
        os.set_blocking(reading, False)
        stack.callback(os.close, reading)
        errors = stack.enter_context(os.fdopen(writing, "w"))
        loop.add_reader(reading, self._keep_errors, reading)
        stack.callback(loop.remove_reader, reading)
        return stdio_client(
            StdioServerParameters(command=sys.executable, args=tethered, env=env, cwd=self._root), errors
        )

    def _http(self, stack: AsyncExitStack) -> Any:
        headers = {
            name: PLACEHOLDER.sub(lambda found: self._secrets[found[1]], value)
            for name, value in self._server.headers.items()
        }
        http = httpx2.AsyncClient(
            headers=headers,
            timeout=httpx2.Timeout(self._server.start_seconds, read=None),
            trust_env=not self._server.is_on_this_machine,  # a proxy would see unencrypted secrets
            event_hooks={"response": [self._keep_status]},
        )
        stack.push_async_callback(http.aclose)
        return streamable_http_client(
            self._server.url or "", http_client=http, keep_open_on_network_error=True
        )

    def _keep_errors(self, pipe: int) -> None:
        with suppress(BlockingIOError):
            self._errors = (self._errors + os.read(pipe, KEPT_ERROR_BYTES))[-KEPT_ERROR_BYTES:]

    async def _keep_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._status = response.status_code if response.is_error else None

    def _last_words(self) -> str:
        return self._mask(self._errors.decode(errors="replace")).strip()[-1000:]

    def _explain(self, error: BaseException) -> ServerFault:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        server, said = self._server, one_line(self._mask(str(error.__cause__ or error) or repr(error)), 500)
        if self._status:
            is_refused = self._status in (401, 403)
            remedy = (
                "Check its headers and secrets." if is_refused else "Check its url, which often ends in /mcp."
            )
            return ServerFault(f"It answered with HTTP status {self._status}.", remedy, said)
        if server.url:
            remedy = f"Check that it is running at {server.url}, and speaks streamable HTTP."
            return ServerFault("The connection to it failed.", remedy, said)
        if isinstance(error, FileNotFoundError):
            remedy = "Install it, or give the program's full path in command."
            return ServerFault(f"`{server.target}` cannot be run: {error.strerror}.", remedy)
        has_ended = isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED
        return ServerFault(
            "It ended before it answered." if has_ended else "Its answer was an error.",
            f"Run `{server.target}` in the workspace folder, to see why.",
            self._last_words() if has_ended else said,
        )


def _text_of(part: types.ContentBlock) -> str:
    match part:
        case types.TextContent():
            return part.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"{resource.uri}:\n{resource.text}"
        case types.ResourceLink():
            return f"A link to {part.uri}"
        case _:
            return f"[Left out, since it is not text: {part.type}]"
