"""Named ports of this machine, carried into a sandbox that has no network.

Outside, a Unix socket leads to each port. Inside, relay.py listens on the same port and leads to it.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from holdco.tools.sandbox.launch import scratch
from holdco.tools.sandbox.relay import carry


@asynccontextmanager
async def sockets_to(ports: Sequence[int]) -> AsyncIterator[Path]:
    """A folder with a socket for each, named by its number."""
    async with scratch() as folder, AsyncExitStack() as stack:
        for port in ports:
            connect = partial(asyncio.open_connection, "127.0.0.1", port)
            server = await asyncio.start_unix_server(partial(carry, connect), folder / str(port))
            stack.callback(server.close)
        yield folder
