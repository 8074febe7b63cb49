"""Inside a sandbox, `relay.py FOLDER` listens on the port that each socket there is named for.

It returns once it listens, and its child serves. It imports nothing from holdco.
"""

import asyncio
import os
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def carry(
    connect: Callable[[], Awaitable[Streams]], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    with suppress(OSError), closing(writer):
        far_reader, far_writer = await connect()
        with closing(far_writer):
            await asyncio.gather(_pour(reader, far_writer), _pour(far_reader, writer))


async def _pour(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while chunk := await reader.read(65536):
        writer.write(chunk)
        await writer.drain()
    writer.write_eof()


async def _serve(listeners: dict[Path, socket.socket]) -> None:
    servers = [
        await asyncio.start_server(partial(carry, partial(asyncio.open_unix_connection, path)), sock=listener)
        for path, listener in listeners.items()
    ]
    await servers[0].serve_forever()


if __name__ == "__main__":
    bound = {
        path: socket.create_server(("127.0.0.1", int(path.name))) for path in Path(sys.argv[1]).iterdir()
    }
    if not os.fork():
        asyncio.run(_serve(bound))
