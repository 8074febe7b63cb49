"""Reading views without blocking an event loop."""

import asyncio
import sqlite3
from pathlib import Path
from typing import Any

import aiosqlite

from holdco.store.database import BUSY_SECONDS, Clock
from holdco.store.transaction import Row
from holdco.views.reading import Arguments, Result, View


class BackgroundReader:
    def __init__(self, connection: aiosqlite.Connection, lookout: sqlite3.Connection, clock: Clock) -> None:
        self.now = clock()
        self._connection = connection
        self._lookout = lookout
        self._clock = clock
        self._one_view_at_a_time = asyncio.Lock()

    @classmethod
    async def open(cls, store: Path, clock: Clock) -> "BackgroundReader":
        connection = await aiosqlite.connect(store, timeout=BUSY_SECONDS, isolation_level=None)
        return cls(connection, sqlite3.connect(store, timeout=0), clock)

    async def close(self) -> None:
        self._lookout.close()
        await self._connection.close()

    async def rows(self, sql: str, *arguments: Any) -> list[Row]:
        return [tuple(row) for row in await self._connection.execute_fetchall(sql, arguments)]

    async def read(
        self, view: View[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Every query of the view sees the same moment."""
        async with self._one_view_at_a_time:
            self.now = self._clock()
            try:
                await self.rows("BEGIN")
                return await view(self, *args, **kwargs)
            finally:
                await asyncio.shield(self._connection.rollback())

    async def version(self) -> int:
        """Changes whenever anyone else has committed. It never waits, and a thread would triple its cost."""
        version: int = self._lookout.execute("PRAGMA data_version").fetchall()[0][0]
        return version
