"""What a rule is given: one transaction, the time, the journal and the artifacts."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from holdco.names import direction_of
from holdco.store.journal import Head, compact_json, link, read_head

Row = tuple[Any, ...]


def marks(values: Sequence[Any]) -> str:
    """Placeholders for an `IN (...)`."""
    return ",".join("?" * len(values))


class _Rehearsed(Exception):
    """Rolls a trial back."""


class Tx:
    def __init__(
        self, connection: sqlite3.Connection, now: int, actor: str, mask: Callable[[str], str], root: Path
    ):
        self.now = now
        self.root = root  # of the workspace
        self.actor = actor
        self.head = read_head(connection)
        # Set by a change that may let a task start or must cut one, so that the dispatcher looks again.
        self.stirred = False
        self._connection = connection
        self._mask = mask

    def run(self, sql: str, *arguments: Any) -> int:
        """Returns the id of the row inserted, if any."""
        return self._connection.execute(sql, arguments).lastrowid or 0

    def run_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._connection.executemany(sql, rows)

    def rows(self, sql: str, *arguments: Any) -> list[Row]:
        return self._connection.execute(sql, arguments).fetchall()

    def row(self, sql: str, *arguments: Any) -> Row | None:
        found: Row | None = self._connection.execute(sql, arguments).fetchone()
        return found

    def value(self, sql: str, *arguments: Any) -> Any:
        found = self._connection.execute(sql, arguments).fetchone()
        return found[0] if found else None

    def column(self, sql: str, *arguments: Any) -> list[Any]:
        return [row[0] for row in self._connection.execute(sql, arguments)]

    def insert(self, table: str, row: dict[str, Any]) -> int:
        return self.run(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks(list(row))})", *row.values())

    def update(self, table: str, row_id: int, changes: dict[str, Any]) -> None:
        assignments = " = ?, ".join(changes)
        self.run(f"UPDATE {table} SET {assignments} = ? WHERE id = ?", *changes.values(), row_id)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        head = self.head
        self._connection.execute("SAVEPOINT rule")
        try:
            yield
        except BaseException:
            if self._connection.in_transaction:  # a full disk has already rolled everything back
                self._connection.execute("ROLLBACK TO rule")
                self._connection.execute("RELEASE rule")
            self.head = head
            raise
        self._connection.execute("RELEASE rule")

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Whatever happens inside is taken back."""
        with suppress(_Rehearsed), self.savepoint():
            yield
            raise _Rehearsed

    @contextmanager
    def acting_as(self, actor: str) -> Iterator[None]:
        before, self.actor = self.actor, actor
        try:
            yield
        finally:
            self.actor = before

    def append(self, *fields: Any) -> int:
        """Add a journal entry, given its columns from `event` to `text`."""
        entry = (self.head.seq + 1, self.now, *fields)
        self.head = Head(entry[0], link(self.head.hash, entry))
        self.run("INSERT INTO journal VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)", *entry, self.head.hash)
        return self.head.seq

    def clean(self, text: str) -> str:
        """Free text as it may be stored: no secret, and nothing that UTF-8 cannot hold."""
        text = self._mask(text)
        return text if text.isascii() else text.encode(errors="replace").decode()

    def put_text(self, unit: str, text: str) -> str:
        return self.put_bytes(unit, self.clean(text).encode())

    def put_json(self, unit: str, data: Any) -> str:
        return self.put_bytes(unit, self.clean_json(data).encode())

    def clean_json(self, data: Any) -> str:
        text = compact_json(data)
        if self._mask(text) != text:
            text = compact_json(self.clean_data(data))  # masking the JSON itself could break it
        return text if text.isascii() else text.encode(errors="replace").decode()

    def put_bytes(self, unit: str, body: bytes) -> str:
        digest = sha256(body).hexdigest()
        self.run("INSERT OR IGNORE INTO artifacts VALUES (?, ?, ?)", digest, direction_of(unit), body)
        return digest

    def artifact(self, unit: str, digest: str) -> bytes:
        body: bytes = self.value(
            "SELECT body FROM artifacts WHERE hash = ? AND direction = ?", digest, direction_of(unit)
        )
        return body

    def clean_data(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {self.clean_data(key): self.clean_data(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.clean_data(item) for item in data]
        return self.clean(data) if isinstance(data, str) else data
