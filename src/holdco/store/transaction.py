"""What a rule is given: one transaction, the time, the journal and the artifacts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from holdco.names import direction_of
from holdco.store.journal import HEAD_QUERY, Head, compact_json, link
from holdco.store.statements import Row as Row
from holdco.store.statements import Statements

Kept = TypeVar("Kept", bound=NamedTuple)  # with the columns of a table, the first of them `id`


def marks(values: Sequence[Any]) -> str:
    """Placeholders for an `IN (...)`."""
    return ",".join("?" * len(values))


LONGEST_KEPT_BYTES = 4096


@lru_cache(maxsize=512)
def _update(table: str, *columns: str) -> str:
    return f"UPDATE {table} SET {' = ?, '.join(columns)} = ? WHERE id = ?"


@cache
def _places(shape: Any) -> dict[str, int]:
    """`_replace` looks up every field of a record, and a task has dozens."""
    return {name: place for place, name in enumerate(shape._fields)}


class _Rehearsed(Exception):
    """Rolls a rehearsal back."""


class Tx:
    def __init__(self, statements: Statements, now: int, actor: str, mask: Callable[[str], str], root: Path):
        self.now = now
        self.root = root  # of the workspace
        self.actor = actor
        self.head = Head(*statements.execute(HEAD_QUERY, ()).fetchone())
        # Set by a change that may let a task start or must cut one, so that the dispatcher looks again.
        self.stirred = False
        self.has_changed_settings = False
        self.kept, self.defer = statements.kept, statements.defer
        self._statements = statements
        self._mask = mask

    def run(self, sql: str, *arguments: Any) -> int:
        """Returns the id of the row inserted, if any."""
        return self._statements.execute(sql, arguments).lastrowid or 0

    def run_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._statements.execute_each(sql, rows)

    def rows(self, sql: str, *arguments: Any) -> list[Row]:
        return self._statements.execute(sql, arguments).fetchall()

    def row(self, sql: str, *arguments: Any) -> Row | None:
        found: Row | None = self._statements.execute(sql, arguments).fetchone()
        return found

    def value(self, sql: str, *arguments: Any) -> Any:
        found = self._statements.execute(sql, arguments).fetchone()
        return found[0] if found else None

    def column(self, sql: str, *arguments: Any) -> list[Any]:
        return [row[0] for row in self._statements.execute(sql, arguments)]

    def steady(self, sql: str, *arguments: Any) -> Sequence[Row]:
        """As `rows`, for a question that is asked far more often than its tables change."""
        return self._statements.answer(sql, arguments)

    def get(self, table: str, shape: type[Kept], row_id: int) -> Kept | None:
        kept: dict[int, Kept] = self.kept(table)
        if row_id not in kept and (row := self.row(f"SELECT * FROM {table} WHERE id = ?", row_id)):
            kept[row_id] = shape._make(row)
        return kept.get(row_id)

    def insert(self, table: str, row: dict[str, Any]) -> int:
        return self.run(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks(list(row))})", *row.values())

    def update(self, table: str, row_id: int, changes: dict[str, Any]) -> None:
        self._statements.execute_on_row(table, row_id, _update(table, *changes), (*changes.values(), row_id))

    def change(self, table: str, record: Kept, changes: dict[str, Any]) -> Kept:
        row_id, values, places = record[0], list(record), _places(type(record))
        for name, value in changes.items():
            values[places[name]] = value
        changed, kept = record._make(values), self.kept(table)
        is_current = kept.get(row_id) is record
        self.update(table, row_id, changes)
        if is_current:
            kept[row_id] = changed
        return changed

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        head = self.head
        try:
            with self._statements.savepoint():
                yield
        except BaseException:
            self.head = head
            raise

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
        key = sha256(body).hexdigest(), direction_of(unit)
        if key not in (stored := self.kept("artifacts")):
            self.run("INSERT OR IGNORE INTO artifacts VALUES (?, ?, ?)", *key, body)
            stored[key] = None
        return key[0]

    def artifact(self, unit: str, digest: str) -> bytes:
        key, stored = (digest, direction_of(unit)), self.kept("artifacts")
        body: bytes = stored.get(key) or self.value(
            "SELECT body FROM artifacts WHERE hash = ? AND direction = ?", *key
        )
        if body and len(body) <= LONGEST_KEPT_BYTES:
            stored[key] = body
        return body

    def clean_data(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {self.clean_data(key): self.clean_data(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.clean_data(item) for item in data]
        return self.clean(data) if isinstance(data, str) else data
