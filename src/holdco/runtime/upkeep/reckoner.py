"""Keeps the metrics' counts near the journal's head, in a process that takes no time from the tasks."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from holdco.company import measures
from holdco.names import RUNTIME
from holdco.runtime.upkeep.side_process import SideProcess
from holdco.store.database import Store
from holdco.store.journal import read_head
from holdco.views.metrics.deriving import next_batch
from holdco.views.reading import ImmediateReader

MOST_UNCOUNTED_ENTRIES = 50_000


class Reckoner:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._process = SideProcess(__name__)
        self._begun_at = 0  # so that one that fails is not begun again at once

    def look(self, connection: sqlite3.Connection) -> None:
        """A failure loses nothing: whoever asks for the metrics counts what is left."""
        head, (kept, *_) = read_head(connection).seq, connection.execute(measures.MARK_QUERY).fetchone()
        if not self._process.is_at_work and head - max(kept, self._begun_at) > MOST_UNCOUNTED_ENTRIES:
            self._begun_at = head
            self._process.start(self._store, head)

    def close(self) -> None:
        self._process.close()


def _count(path: Path, last_seq: int) -> None:
    with closing(Store(path, RUNTIME)) as store:
        while batch := ImmediateReader(store.connection, store.clock()).read(next_batch):
            store.write(measures.keep, batch)
            if batch.after.seq >= last_seq:
                return


if __name__ == "__main__":
    _count(Path(sys.argv[1]), int(sys.argv[2]))
