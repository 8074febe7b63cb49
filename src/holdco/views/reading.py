"""A view is one async function over a Reader, so the cockpit and the commands share it.

The cockpit reads through aiosqlite (background.py). A command reads on the spot, with no event loop.
"""

import sqlite3
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from holdco.names import PURGED, direction_of
from holdco.store.transaction import Row

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Reader(Protocol):
    now: int

    async def rows(self, sql: str, *arguments: Any) -> list[Row]: ...


View = Callable[Concatenate[Reader, Arguments], Coroutine[Any, Any, Result]]


class ImmediateReader:
    def __init__(self, connection: sqlite3.Connection, now: int) -> None:
        self.now = now
        self._connection = connection

    async def rows(self, sql: str, *arguments: Any) -> list[Row]:
        return self._connection.execute(sql, arguments).fetchall()

    def read(
        self, view: View[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        self._connection.execute("BEGIN")
        try:
            view(self, *args, **kwargs).send(None)
        except StopIteration as finished:
            result: Result = finished.value
            return result
        finally:
            self._connection.rollback()
        raise RuntimeError("a view may await only its reader")


async def artifact(reader: Reader, unit: str, digest: str) -> bytes:
    rows = await reader.rows(
        "SELECT body FROM artifacts WHERE hash = ? AND direction = ?", digest, direction_of(unit)
    )
    body: bytes = rows[0][0] if rows else PURGED.encode()
    return body
