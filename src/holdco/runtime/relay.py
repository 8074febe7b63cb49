"""The reply or command in flight, for a cockpit in another process. It is masked, and never on disk."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress

from holdco.workspace.layout import Workspace

ASK_SECONDS = 0.05  # a screen waits for it
ANSWER_SECONDS = 1


class Relay:
    """Only for the holder of the runtime's lock."""

    def __init__(self, workspace: Workspace, live_output: Callable[[int], str]) -> None:
        self._place = workspace.relay
        self._live_output = live_output
        self._server: asyncio.Server | None = None

    async def open(self) -> None:
        with suppress(OSError):  # a socket's path holds about 100 bytes, and the work does not need it
            self._server = await asyncio.start_unix_server(self._answer, self._place)

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._place.unlink(missing_ok=True)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, ValueError):
                task = int(await asyncio.wait_for(reader.readline(), ANSWER_SECONDS))
                writer.write(self._live_output(task).encode(errors="replace"))
        finally:
            writer.close()


def ask(workspace: Workspace, task: int) -> str:
    """Empty if no runtime answers in time."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as line:
        line.settimeout(ASK_SECONDS)
        line.connect(str(workspace.relay))
        line.sendall(b"%d\n" % task)
        with line.makefile("rb") as answer:
            return answer.read().decode(errors="replace")
    return ""
