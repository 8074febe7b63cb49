"""A runtime inside the test's own process, with a clock or other ports of the test's choosing."""

import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from unittest.mock import patch

from holdco.runtime.desk import Desk
from holdco.runtime.dispatcher import Runtime
from holdco.runtime.lock import try_lock
from holdco.runtime.services import Ports
from tests.support.holding import SCRIPTED, eventually
from tests.support.messages_server import MODEL

# A reply of this model reserves a little over $0.10 and costs about $0.003.
PRICED = SCRIPTED | {"price": {"input": 2, "output": 10}}


def model_on(server, **keys):
    served = {"base_url": server.url, "api_key_env": "ANTHROPIC_API_KEY", "price": server.price}
    return {"provider": "anthropic", "name": MODEL} | served | keys


def sent(server):
    return json.dumps(server.requests, ensure_ascii=False)


def micros(usd):
    return round(usd * 1_000_000)


def moment(text):
    return round(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() * 1000)


class Calendar:
    """Sets the time for every command and runtime in this process."""

    def __init__(self, monkeypatch, start):
        self.go_to(start)
        monkeypatch.setattr("holdco.store.database.time", self)

    def go_to(self, text):
        self.now = moment(text)

    def time_ns(self):
        return self.now * 1_000_000


@contextmanager
def hosted(holding, until_idle=False, **ports):
    """A runtime on a thread. Whatever it still has in flight afterwards is cut."""
    Desk(holding.workspace).close()
    runtime = Runtime(holding.workspace, Ports(**ports))
    with try_lock(holding.workspace), ThreadPoolExecutor(1) as pool:
        running = pool.submit(asyncio.run, runtime.run(until_idle))
        try:
            if until_idle:
                running.result(60)
            else:
                eventually(lambda: running.done() or holding.json("status")["runtime_pid"] == os.getpid())
            yield runtime
        finally:
            runtime.end(cut=True)
            running.result(60)


def run_with(holding, **ports):
    with hosted(holding, until_idle=True, **ports):
        pass


def quick_retries():
    return patch("holdco.company.troubles.FIRST_WAIT_SECONDS", 0.002)
