"""Keeps the metrics' counts near the journal's head, in a process that takes no time from the tasks."""

import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from holdco.company import measures
from holdco.names import RUNTIME
from holdco.store.database import Store
from holdco.store.journal import read_head
from holdco.views.metrics.deriving import next_batch
from holdco.views.reading import ImmediateReader

MOST_UNCOUNTED_ENTRIES = 50_000


class Reckoner:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._process: subprocess.Popen[bytes] | None = None
        self._begun_at = 0  # so that one that fails is not begun again at once

    def look(self, connection: sqlite3.Connection) -> None:
        """A failure loses nothing: whoever asks for the metrics counts what is left."""
        head, (kept, *_) = read_head(connection).seq, connection.execute(measures.MARK_QUERY).fetchone()
        is_at_work = self._process and self._process.poll() is None
        if not is_at_work and head - max(kept, self._begun_at) > MOST_UNCOUNTED_ENTRIES:
            self._begun_at = head
            command = [sys.executable, "-P", "-m", __name__, str(self._store), str(head)]
            with suppress(OSError):
                self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def close(self) -> None:
        if self._process:
            self._process.kill()  # each batch is a transaction
            self._process.wait()


def _count(path: Path, last_seq: int) -> None:
    with closing(Store(path, RUNTIME)) as store:
        while batch := ImmediateReader(store.connection, store.clock()).read(next_batch):
            store.write(measures.keep, batch)
            if batch.after.seq >= last_seq:
                return


if __name__ == "__main__":
    _count(Path(sys.argv[1]), int(sys.argv[2]))
