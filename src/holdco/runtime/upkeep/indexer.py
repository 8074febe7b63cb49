"""Keeps the journal's search index up, in a process of its own that takes no time from the tasks."""

import os
import sqlite3
import sys
from pathlib import Path

from holdco.runtime.upkeep.side_process import SideProcess
from holdco.store.journal import read_head
from holdco.views.search import index


class Indexer:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._process = SideProcess(__name__)
        self._begun_at = 0  # the head when the last process began

    def look(self, connection: sqlite3.Connection) -> None:
        """A failure loses nothing: a search indexes whatever is left."""
        if self._process.is_at_work:
            return
        head = read_head(connection).seq
        reached = self._begun_at if index.file_of(self._store).exists() else 0  # a purge deletes it
        if head // index.BATCH > reached // index.BATCH:
            self._begun_at = head
            self._process.start(self._store)

    def close(self) -> None:
        self._process.close()


if __name__ == "__main__":
    os.nice(10)
    while index.extend(Path(sys.argv[1])):
        pass
