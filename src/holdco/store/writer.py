"""The runtime's one writer thread, which commits whatever waits as one group."""

import asyncio
import logging
import queue
import sqlite3
import threading
import time
from collections.abc import Callable
from typing import Any, Concatenate

from holdco.store.database import Arguments, Committed, Result, Store, is_busy, is_disk_trouble
from holdco.store.transaction import Tx

LOOK_AROUND_SECONDS = 0.1
LOOKS_BEFORE_DOZING, DOZE_SECONDS = 50, 0.4  # each waking costs an idle cockpit processor time
RETRY_SECONDS = 0.5
LARGEST_GROUP = 256

Job = tuple[Callable[[Tx], Any], asyncio.Future[Any]]

log = logging.getLogger(__name__)


class Writer:
    def __init__(self, store: Store, on_stir: Callable[[], None]) -> None:
        """`on_stir` is called on the loop after a stirring rule, or any commit by another connection."""
        self.store = store
        self.trouble: str | None = None  # why nothing can be written just now
        self._on_stir = on_stir
        self._loop = asyncio.get_running_loop()
        self._gathered: list[Job] = []
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._giving_up = threading.Event()
        self._thread = threading.Thread(target=self._work, name="holdco-writer", daemon=True)

    def start(self) -> None:
        self._data_version = self._read_data_version()
        self._thread.start()

    def write(
        self,
        rule: Callable[Concatenate[Tx, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> asyncio.Future[Result]:
        """Rules run in the order given, even if whoever waits for them is cancelled."""
        future: asyncio.Future[Result] = self._loop.create_future()
        self.submit((lambda tx: rule(tx, *args, **kwargs), future))
        return future

    def submit(self, job: Job) -> None:
        """What one turn of the loop submits is handed over together, and so shares a commit."""
        if not self._gathered:
            self._loop.call_soon(self._hand_over)
        self._gathered.append(job)

    def stop_retrying(self) -> None:
        self._giving_up.set()

    def close(self) -> None:
        self.stop_retrying()
        self._hand_over()
        self._jobs.put(None)
        self._thread.join()
        self.store.close()

    def deliver(self, jobs: list[Job], committed: Committed) -> None:
        for (_, future), outcome in zip(jobs, committed.outcomes, strict=True):
            if future.cancelled():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)
        if committed.stirred:
            self._on_stir()

    def _hand_over(self) -> None:
        for job in self._gathered:
            self._jobs.put(job)
        self._gathered.clear()

    def _work(self) -> None:
        looked_at, looks_in_vain = 0.0, 0
        while True:
            taken = self._take_group(
                DOZE_SECONDS if looks_in_vain > LOOKS_BEFORE_DOZING else LOOK_AROUND_SECONDS
            )
            looks_in_vain = 0 if taken else looks_in_vain + 1
            if jobs := [job for job in taken if job]:
                self._loop.call_soon_threadsafe(self.deliver, jobs, self._commit(jobs))
            if None in taken:
                return
            if jobs and time.monotonic() - looked_at < LOOK_AROUND_SECONDS:
                continue
            looked_at = time.monotonic()
            if (version := self._read_data_version()) != self._data_version:
                self._data_version = version
                self._loop.call_soon_threadsafe(self._on_stir)

    def _take_group(self, seconds: float) -> list[Job | None]:
        try:
            taken = [self._jobs.get(timeout=seconds)]
        except queue.Empty:
            return []
        while len(taken) < LARGEST_GROUP and not self._jobs.empty():
            taken.append(self._jobs.get())
        return taken

    def _commit(self, jobs: list[Job]) -> Committed:
        while True:
            try:
                committed = self.store.commit([rule for rule, _ in jobs])
            except Exception as error:
                # On a full disk the group is held, replies and all. Nothing new is sent meanwhile,
                # since no reservation can commit.
                passing = is_disk_trouble(error) or is_busy(error)
                if passing and not self.trouble:
                    self.trouble = f"The store cannot be written ({error}). Work waits until it can."
                    log.warning(self.trouble)
                if not passing or self._giving_up.wait(RETRY_SECONDS):
                    return Committed([error] * len(jobs), stirred=False)
            else:
                self.trouble = None
                return committed

    def _read_data_version(self) -> int | None:
        try:
            version: int = self.store.connection.execute("PRAGMA data_version").fetchone()[0]
        except sqlite3.Error:
            return None  # the next write reports it
        return version
