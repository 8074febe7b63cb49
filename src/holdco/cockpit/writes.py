"""The cockpit's work at the desk, on threads that it waits for before it ends."""

import asyncio
import sqlite3
from collections.abc import Callable
from typing import Any

from holdco.refusal import Refusal
from holdco.store.database import Result


class Writes:
    def __init__(self) -> None:
        self._under_way: set[asyncio.Future[Any]] = set()

    async def run(self, write: Callable[[], Result]) -> Result:
        """It is carried out even if whoever asked for it is cancelled."""
        self._under_way.add(writing := asyncio.ensure_future(asyncio.to_thread(write)))
        writing.add_done_callback(self._under_way.discard)
        try:
            return await asyncio.shield(writing)
        except (sqlite3.Error, OSError) as error:
            raise Refusal("cannot_write", f"Cannot write to the workspace: {error}.") from error

    async def finish(self) -> None:
        """The desk is closed next."""
        await asyncio.gather(*self._under_way, return_exceptions=True)
