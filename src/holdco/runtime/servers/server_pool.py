"""The running servers: one for each direction that has needed it, and a new one after every fault."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Set
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from holdco.refusal import Refusal
from holdco.tools.servers.port import ServerFault
from holdco.workspace.secrets import Vault
from holdco.workspace.server_schema import Listed, Server, digest

if TYPE_CHECKING:
    from holdco.tools.servers.connection import Connection


class Place(NamedTuple):
    direction: str
    name: str
    settings: str


class Ready(NamedTuple):
    connection: "Connection"
    tools: dict[str, Listed]  # as it lists them at this moment


class ServerPool:
    def __init__(self, root: Path, vault: Vault) -> None:
        self._root, self._vault = root, vault
        self._current: dict[Place, Connection] = {}
        self._users: Counter[Connection] = Counter()
        self._running: set[asyncio.Task[None]] = set()
        self._last_read: dict[str, tuple[list[dict[str, Any]], dict[str, Listed]]] = {}

    @property
    def directions(self) -> set[str]:
        return {place.direction for place in self._current}

    @asynccontextmanager
    async def ready(self, direction: str, name: str, server: Server) -> AsyncIterator[Ready]:
        """A server that has just answered. One that has died or hung since its last call is replaced."""
        place = Place(direction, name, _settings_of(server))
        may_replace = place in self._current
        while True:
            connection = self._current.get(place) or await self._start(place, server)
            self._users[connection] += 1
            is_sound = False
            try:
                try:
                    definitions = await connection.list_tools()
                except ServerFault:
                    if not may_replace:
                        raise
                    may_replace = False
                    continue
                yield Ready(connection, await self._read(name, definitions))
                is_sound = True
                return
            finally:  # also when the call is cut: only ending the server is sure to end its work
                self._users[connection] -= 1
                if not is_sound and self._current.get(place) is connection:
                    del self._current[place]
                self._close_if_unused(connection)

    def retire(self, halted: Set[str], declared: Mapping[str, Server]) -> None:
        """Those of halted directions, and those whose settings have changed. A call in flight may finish."""
        for place in list(self._current):
            server = declared.get(place.name)
            if place.direction in halted or not server or _settings_of(server) != place.settings:
                self._close_if_unused(self._current.pop(place))

    async def close(self) -> None:
        self.retire(self.directions, {})
        await asyncio.gather(*self._running)

    async def _start(self, place: Place, server: Server) -> "Connection":
        try:
            sdk = await asyncio.to_thread(import_module, "holdco.tools.servers.connection")
            secrets = {
                name: await asyncio.to_thread(self._vault.reveal, name, secret)
                for name, secret in server.secrets.items()
            }
        except ImportError:
            raise ServerFault("The MCP SDK is not installed.", "Run: pip install 'holdco[mcp]'") from None
        except Refusal as refusal:
            raise ServerFault(refusal.sentence, f"Check servers.{place.name}.secrets.") from None
        if place not in self._current:  # another task may have started it meanwhile
            connection = sdk.Connection(server, self._root, place.direction, secrets, self._vault)
            self._current[place] = connection
            self._running.add(connection.running)
            connection.running.add_done_callback(self._running.discard)
        return self._current[place]

    async def _read(self, name: str, definitions: list[dict[str, Any]]) -> dict[str, Listed]:
        """Checking schemas is slow, and a server lists the same ones before every call."""
        known = self._last_read.get(name)
        if not known or known[0] != definitions:
            from holdco.tools.servers.definitions import read_tools

            known = self._last_read[name] = (
                definitions,
                await asyncio.to_thread(read_tools, name, definitions),
            )
        return known[1]

    def _close_if_unused(self, connection: "Connection") -> None:
        if not self._users[connection] and connection not in self._current.values():
            del self._users[connection]
            connection.close()


def _settings_of(server: Server) -> str:
    return digest([server.source, server.start_seconds, server.timeout_seconds])
