"""The entries that a query finds, a page at a time.

Entries that the index has yet to take in are indexed in memory, so both are matched in the same way.
"""

import json
import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from holdco.store.journal import read_head
from holdco.views.journal import ENTRIES_QUERY, ROUTINE_NAMES, Entry
from holdco.views.search import index as indexing
from holdco.views.search.query import UNBOUNDED, Query
from holdco.views.search.terms import TABLE, expression

LONGEST_TAIL = 2 * indexing.BATCH
_AMONG = "IN (SELECT value FROM json_each(?))"
_AT_ONCE = 512


class Page(NamedTuple):
    entries: list[Entry]  # oldest first
    head: int  # the newest entry that there was to search


def page(
    store: Path,
    query: Query,
    limit: int,
    *,
    before: int | None = None,
    after: int | None = None,
    with_routine: bool = False,
) -> Page:
    """The `limit` that follow `after`, or else the last `limit`; in both cases before `before`."""
    with indexing.opened(store) as (journal, index):
        head = read_head(journal).seq
        search = _Search(journal, query, with_routine, "DESC" if after is None else "ASC")
        with closing(
            search.candidates(index, (after or 0) + 1, min(head, (before or UNBOUNDED) - 1))
        ) as seqs:
            found: list[Entry] = []
            while len(found) < limit and (some := list(islice(seqs, _AT_ONCE))):
                found += search.checked(some, limit - len(found))
    return Page(sorted(found), head)


class _Search:
    def __init__(self, journal: sqlite3.Connection, query: Query, with_routine: bool, order: str) -> None:
        self._journal, self._query, self._with_routine, self._order = journal, query, with_routine, order

    def candidates(
        self, index: sqlite3.Connection | None, first: int, last: int
    ) -> Generator[int, None, None]:
        query, between = self._query, "seq BETWEEN ? AND ?"
        if query == Query():
            hidden = json.dumps(() if self._with_routine else ROUTINE_NAMES)
            every = (
                f"SELECT seq FROM journal WHERE {between} AND event NOT {_AMONG} ORDER BY seq {self._order}"
            )
            yield from (seq for (seq,) in self._journal.execute(every, (first, last, hidden)))
        elif tasks := query.of("task"):  # the store has an index of these
            of_tasks = f"SELECT seq FROM journal WHERE task {_AMONG} AND +{between}"
            listed = json.dumps([*map(int, tasks)])
            yield from self._in_memory(f"seq IN ({of_tasks})", listed, first, last)
        else:
            reached = indexing.indexed(index)
            if last - max(reached, first - 1) > LONGEST_TAIL:
                raise indexing.IndexBehind(last - reached)
            parts = [
                self._in_index(index, first, min(last, reached)),
                self._in_memory(between, max(first, reached + 1), last),
            ]
            for part in parts if self._order == "ASC" else reversed(parts):
                yield from part

    def checked(self, seqs: list[int], limit: int) -> list[Entry]:
        query = self._query
        rows = self._journal.execute(
            f"{ENTRIES_QUERY} WHERE seq {_AMONG} AND at >= ? AND at < ?"
            f" {'AND cost BETWEEN ? AND ?' if query.cost else ''} ORDER BY seq {self._order} LIMIT ?",
            (json.dumps(seqs), query.since, query.until, *(query.cost or ()), limit),
        )
        return [*map(Entry._make, rows)]

    def _in_index(self, index: sqlite3.Connection | None, first: int, last: int) -> Iterator[int]:
        if index:
            earliest, latest = index.execute(
                "SELECT min(first), max(last) FROM batches WHERE latest >= ? AND earliest < ?",
                (self._query.since, self._query.until),
            ).fetchone()
            if earliest and max(first, earliest) <= min(last, latest):
                yield from self._matching(index, max(first, earliest), min(last, latest))

    def _in_memory(self, condition: str, *values: object) -> Iterator[int]:
        with closing(sqlite3.connect(":memory:")) as index:
            index.execute(f"CREATE VIRTUAL TABLE entries USING {TABLE}")
            indexing.add(self._journal, index, condition, *values)
            found = list(self._matching(index, 0, UNBOUNDED))
        yield from found

    def _matching(self, index: sqlite3.Connection, first: int, last: int) -> Iterator[int]:
        rows = index.execute(
            "SELECT rowid FROM entries WHERE entries MATCH ? AND rowid BETWEEN ? AND ?"
            f" ORDER BY rowid {self._order}",
            (expression(self._query, self._with_routine), first, last),
        )
        return (seq for (seq,) in rows)
