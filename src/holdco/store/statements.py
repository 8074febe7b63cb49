"""Every statement of the rules passes here, so that what is read again and again can be kept in memory.

What is kept is dropped by any statement that writes to its table, by any rollback, and by any change that
did not pass here. A deferred write is made before any statement that names its table, and before a commit.
Tables are found in a statement's text, so no trigger or view may stand between a rule and such a table.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

MOST_KEPT = 2048  # of one table's rows, or of one query's answers

Row = tuple[Any, ...]

_WRITTEN = re.compile(r"\b(?:UPDATE(?:\s+OR\s+\w+)?|INTO|DELETE\s+FROM)\s+(\w+)", re.IGNORECASE)
_CHANGES_ROWS = re.compile(r"\b(?:UPDATE|REPLACE|DELETE)\b", re.IGNORECASE)


class BadDeferredRow(Exception):
    """It shows itself late, so the rule that meets it may not be the one that made it."""


class _Reach(NamedTuple):
    words: frozenset[str]
    written: tuple[str, ...]
    only_adds: bool


class _Deferred(NamedTuple):
    sql: str
    rows: dict[Hashable, Row]


class Statements:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._rows: dict[str, dict[Any, Any]] = {}
        self._answers: dict[str, dict[Row, Sequence[Row]]] = {}
        self._queries_naming: defaultdict[str, set[str]] = defaultdict(set)
        self._deferred: dict[str, _Deferred] = {}
        self._version = self._changes = -1

    def execute(self, sql: str, arguments: Sequence[Any]) -> sqlite3.Cursor:
        self._make_way(sql)
        return self._connection.execute(sql, arguments)

    def execute_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        listed = list(rows)  # making them may read the very table
        self._make_way(sql)
        self._connection.executemany(sql, listed)

    def execute_on_row(self, table: str, key: Hashable, sql: str, arguments: Sequence[Any]) -> None:
        """For a statement that changes no other row of the table."""
        kept = self.kept(table)
        self.execute(sql, arguments)
        kept.pop(key, None)
        self._rows[table] = kept

    def answer(self, sql: str, arguments: Row) -> Sequence[Row]:
        answers = self._answers.get(sql)
        if answers is None or len(answers) > MOST_KEPT:
            answers = self._answers[sql] = {}
            for word in _reach(sql).words:
                self._queries_naming[word].add(sql)
        if (found := answers.get(arguments)) is None:
            found = answers[arguments] = tuple(self.execute(sql, arguments))
        return found

    def kept(self, table: str) -> dict[Any, Any]:
        """For rows that exist, by key: adding other rows does not drop them. Ask again for each use."""
        if (rows := self._rows.get(table)) is None or len(rows) > MOST_KEPT:
            rows = self._rows[table] = {}
        return rows

    def defer(self, table: str, sql: str, key: Hashable, row: Row) -> None:
        """Of many changes to one row, only the last is written. A table has one such `sql`."""
        self.kept(table)[key] = row
        if table not in self._deferred:
            self._deferred[table] = _Deferred(sql, {})
        self._deferred[table].rows[key] = row
        if table in self._queries_naming:
            self._drop_answers(table)

    def write_deferred(self) -> None:
        self._write_deferred(list(self._deferred))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        connection = self._connection
        connection.execute("BEGIN IMMEDIATE")
        try:
            (version,) = connection.execute("PRAGMA data_version").fetchone()
            if (version, connection.total_changes) != (self._version, self._changes):
                self._forget()
            self._version = -1
            yield
            self.write_deferred()
            connection.execute("COMMIT")
            self._version, self._changes = version, connection.total_changes
        finally:
            self._deferred = {}
            connection.rollback()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        deferred = {table: _Deferred(sql, rows.copy()) for table, (sql, rows) in self._deferred.items()}
        self._connection.execute("SAVEPOINT rule")
        try:
            yield
        except BaseException:
            self._forget()
            self._deferred = deferred
            if self._connection.in_transaction:  # a full disk has already rolled everything back
                self._connection.execute("ROLLBACK TO rule")
                self._connection.execute("RELEASE rule")
            raise
        self._connection.execute("RELEASE rule")

    def _make_way(self, sql: str) -> None:
        words, written, only_adds = _reach(sql)
        if self._deferred and not words.isdisjoint(self._deferred):
            self._write_deferred(words.intersection(self._deferred))
        for table in written:
            if table in self._queries_naming:
                self._drop_answers(table)
            if not only_adds:
                self._rows.pop(table, None)

    def _write_deferred(self, tables: Iterable[str]) -> None:
        for table in tables:
            sql, rows = self._deferred[table]
            try:
                self._connection.executemany(sql, rows.values())
            except (sqlite3.IntegrityError, OverflowError) as error:
                raise BadDeferredRow(error) from error
            del self._deferred[table]

    def _drop_answers(self, table: str) -> None:
        for sql in self._queries_naming.pop(table):
            self._answers.pop(sql, None)

    def _forget(self) -> None:
        self._rows.clear()
        self._answers.clear()
        self._queries_naming.clear()


@lru_cache(maxsize=2048)
def _reach(sql: str) -> _Reach:
    words, written = re.findall(r"\w+", sql.lower()), _WRITTEN.findall(sql.lower())
    return _Reach(frozenset(words), tuple(written), not _CHANGES_ROWS.search(sql))
