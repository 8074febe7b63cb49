"""The thread that refreshes what is derived from the store: office/, the search index, the metrics' counts.

It gathers changes for a while, and sleeps when there are none.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from holdco.runtime.office.writing import write_office
from holdco.runtime.upkeep.indexer import Indexer
from holdco.runtime.upkeep.reckoner import Reckoner
from holdco.workspace.layout import Workspace

GATHER_SECONDS, LONGEST_GATHER_SECONDS = 2, 30
REST_PER_SECOND_OF_WORK = 20  # so that hundreds of tasks at work do not lose their time to their own pages


class Refresher:
    def __init__(self, workspace: Workspace, mask: Callable[[str], str]) -> None:
        self._workspace = workspace
        self._mask = mask
        self._indexer = Indexer(workspace.store)
        self._reckoner = Reckoner(workspace.store)
        self.held = threading.Lock()  # whoever holds it keeps the next page waiting
        self._is_busy = self._is_cut = False
        self._wanted, self._ending = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="holdco-refresher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def note_change(self, is_busy: bool) -> None:
        """While tasks are at work it keeps looking, since their steps do not wake the dispatcher."""
        self._is_busy = is_busy
        self._wanted.set()

    def close(self, cut: bool) -> None:
        """Writes what is left, unless cut."""
        self._is_cut = cut
        self._ending.set()
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join()
        self._indexer.close()
        self._reckoner.close()

    def _work(self) -> None:
        is_last, worked = False, 0.0
        while not is_last:
            if not (self._is_busy or self._ending.is_set()):
                self._wanted.wait()
            rest = min(worked * REST_PER_SECOND_OF_WORK, LONGEST_GATHER_SECONDS) if self._is_busy else 0
            is_last = self._ending.wait(max(GATHER_SECONDS, rest))
            self._wanted.clear()
            began = time.thread_time()
            with suppress(sqlite3.Error), closing(self._connect()) as connection:
                if not is_last:
                    self._indexer.look(connection)
                    self._reckoner.look(connection)
                write_office(self._workspace, connection, self._mask, self._must_end)
            worked = time.thread_time() - began

    def _must_end(self) -> bool:
        with self.held:
            return self._is_cut

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(f"{self._workspace.store.absolute().as_uri()}?mode=rw", uri=True)
