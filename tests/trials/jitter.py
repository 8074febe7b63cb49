"""Runs the tests with random pauses wherever threads and processes meet, so that rare orders come often.

python -m pytest -p tests.trials.jitter -n 8 [--jitter-seed N] [TESTS]
"""

import random
import subprocess
import time
from concurrent.futures import thread

import pytest

from holdco.store.writer import Writer

LONGEST_PAUSE_SECONDS = 0.08


def pytest_addoption(parser):
    parser.addoption("--jitter-seed", default=str(time.time_ns()))


def pytest_report_header(config):
    return f"jitter seed: {config.getoption('jitter_seed')}"


@pytest.fixture(autouse=True)
def jitter(request):
    chance = random.Random(request.config.getoption("jitter_seed") + request.node.nodeid)

    def delayed(function):
        share = chance.choice((0, 0.03, 0.15))

        def pause():
            if chance.random() < share:
                time.sleep(chance.random() ** 2 * LONGEST_PAUSE_SECONDS)

        def call(*arguments, **options):
            pause()
            result = function(*arguments, **options)
            pause()
            return result

        return call

    places = (Writer, "_commit"), (thread._WorkItem, "run"), (subprocess.Popen, "__init__")
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in places:
            patch.setattr(owner, name, delayed(getattr(owner, name)))
        yield
