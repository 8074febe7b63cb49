"""The journal's full-text index. It is a file of its own, so keeping it never holds up the store's writer.

All of it is derived from the store. One that no longer fits the store is deleted and made again.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from holdco.company.events import Event
from holdco.disk import turn
from holdco.store.database import BUSY_SECONDS
from holdco.store.journal import read_head
from holdco.views.journal import ENTRIES_QUERY, Entry
from holdco.views.search.terms import TABLE, terms_of

BATCH = 2048
# Raise the number when terms.py changes. A reworded sentence is noticed by itself.
_FORMAT = crc32(" ".join(["1", *(event.value for event in Event)]).encode()) >> 1
_SCHEMA = f"""
BEGIN;
CREATE VIRTUAL TABLE entries USING {TABLE};
CREATE TABLE batches (
    last INTEGER PRIMARY KEY,
    first INTEGER NOT NULL,
    earliest INTEGER NOT NULL,  -- a clock can be set back, so these are not the times of first and last
    latest INTEGER NOT NULL,
    head_seq INTEGER NOT NULL,  -- the journal's head when the batch was read
    head_hash TEXT NOT NULL
);
PRAGMA user_version = {_FORMAT};
COMMIT;
"""
_PURGE_SINCE = "SELECT 1 FROM journal WHERE seq > ? AND event IN ('direction_purged', 'personal_data_purged')"


class IndexBehind(Exception):
    """Too much is unindexed for a quick answer. Call `extend` until it is done, and ask again."""

    def __init__(self, entries: int) -> None:
        self.entries = entries


def file_of(store: Path) -> Path:
    return store.with_name("search.db")


def connect(store: Path) -> sqlite3.Connection:
    """To the store, for reading."""
    address = f"{store.absolute().as_uri()}?mode=rw"
    journal = sqlite3.connect(address, uri=True, timeout=BUSY_SECONDS, isolation_level=None)
    journal.text_factory = lambda raw: raw.decode(errors="replace")  # damage need not be valid text
    return journal


def extend(store: Path) -> bool:
    """Index the next batch. False if less than a whole one is left."""
    with suppress(IndexBehind), opened(store) as (journal, index), ExitStack() as made:
        reached, head = indexed(index), read_head(journal)
        if head.seq - reached < BATCH:
            return False
        if index is None:
            index = made.enter_context(closing(sqlite3.connect(file_of(store))))
            index.executescript(_SCHEMA)
        with index:
            times = [
                each.at for each in add(journal, index, "seq > ? AND seq <= ?", reached, reached + BATCH)
            ]
            batch = (reached + BATCH, reached + 1, min(times, default=0), max(times, default=0), *head)
            index.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)", batch)
    return True


def forget(store: Path) -> None:
    """Call once a purge has committed. FTS5 keeps traces of what it deletes, so the whole file goes."""
    with _turn(store):
        _delete(store)


@contextmanager
def opened(store: Path) -> Iterator[tuple[sqlite3.Connection, sqlite3.Connection | None]]:
    """One moment of the store, and the index if there is one that fits it."""
    with _turn(store), closing(connect(store)) as journal, ExitStack() as held:
        journal.execute("BEGIN")
        index = None
        if file_of(store).exists():
            index = held.enter_context(closing(sqlite3.connect(file_of(store))))
            if not _fits(index, journal):
                held.close()
                _delete(store)
                index = None
        try:
            yield journal, index
        except sqlite3.DatabaseError as error:
            if not index or getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_CORRUPT:
                raise
            _delete(store)
            raise IndexBehind(read_head(journal).seq) from error


def indexed(index: sqlite3.Connection | None) -> int:
    """The last entry that it holds."""
    return index.execute("SELECT coalesce(max(last), 0) FROM batches").fetchone()[0] if index else 0


def add(journal: sqlite3.Connection, index: sqlite3.Connection, condition: str, *values: Any) -> list[Entry]:
    found = titled(journal, condition, values)
    rows = ((entry.seq, terms_of(entry, title)) for entry, title in found)
    index.executemany("INSERT INTO entries (rowid, terms) VALUES (?, ?)", rows)
    return [entry for entry, _ in found]


def titled(
    journal: sqlite3.Connection, condition: str, values: Sequence[Any]
) -> list[tuple[Entry, str | None]]:
    """Entries, each with the title of its task."""
    rows = journal.execute(
        f"SELECT *, (SELECT title FROM tasks WHERE id = task) FROM ({ENTRIES_QUERY})"
        f" WHERE {condition} ORDER BY seq",
        values,
    )
    return [(Entry._make(row[:-1]), row[-1]) for row in rows]


def _fits(index: sqlite3.Connection, journal: sqlite3.Connection) -> bool:
    """Not if it is damaged, if the store was restored, or if a purge died before it could delete it."""
    try:
        version = index.execute("PRAGMA user_version").fetchone()[0]
        head = index.execute("SELECT head_seq, head_hash FROM batches ORDER BY last DESC").fetchone()
    except sqlite3.DatabaseError:
        return False
    return bool(
        version == _FORMAT
        and head
        and journal.execute("SELECT 1 FROM journal WHERE seq = ? AND hash = ?", head).fetchone()
        and not journal.execute(_PURGE_SINCE, head[:1]).fetchone()
    )


def _turn(store: Path) -> AbstractContextManager[None]:
    """The store is read inside it, so a batch read before a purge cannot be written after `forget`."""
    return turn(store.with_name("search.lock"))


def _delete(store: Path) -> None:
    for file in (f"{file_of(store)}-journal", file_of(store)):
        Path(file).unlink(missing_ok=True)
