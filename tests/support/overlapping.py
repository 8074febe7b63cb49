"""Making two pieces of work overlap at a chosen point, whatever the timing."""

import fcntl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest.mock import patch


@contextmanager
def breaking_in(owner, name, rival, when=lambda *arguments: True):
    """Before the first such call, `rival` runs on another thread until it ends or waits for a file's lock.

    Yields a list, which afterwards holds the rival's future.
    """
    really_call, really_lock = getattr(owner, name), fcntl.flock
    futures, has_begun, is_at_rest = [], threading.Event(), threading.Event()

    def lock(file, operation):
        try:
            really_lock(file, operation | fcntl.LOCK_NB)
        except BlockingIOError:
            if operation & fcntl.LOCK_NB:  # it only asks, and does not wait
                raise
            is_at_rest.set()
            really_lock(file, operation)

    def call(*arguments, **options):
        if not has_begun.is_set() and when(*arguments):
            has_begun.set()
            futures.append(threads.submit(rival))
            futures[0].add_done_callback(lambda _: is_at_rest.set())
            assert is_at_rest.wait(60)
        return really_call(*arguments, **options)

    with (
        patch.object(fcntl, "flock", lock),
        patch.object(owner, name, call),
        ThreadPoolExecutor(1) as threads,
    ):
        yield futures
    assert futures, f"{name} was never called"
