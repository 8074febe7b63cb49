"""A cockpit that is left alone, on the large store."""

import time
from collections.abc import Iterator

from benchmarks import large_store, workloads
from benchmarks.figures import Bench, Figure
from benchmarks.streaming_server import serving
from benchmarks.terminal import ESCAPE, Terminal

SETTLING_SECONDS = 6
WATCHED_SECONDS = 60  # the screen is read again once a minute


def measure(bench: Bench) -> Iterator[Figure]:
    with serving(seconds=0, events=10) as model:
        workspace = large_store.workspace(bench, 1, model=model)
        with Terminal(workloads.holdco(workspace)) as cockpit:
            cockpit.seconds_until(workloads.DATA_IN_FRAME)
            cockpit.press(ESCAPE)  # from the digest, if there is news
            time.sleep(SETTLING_SECONDS)
            seconds, cpu, chunks = (
                bench.sized(WATCHED_SECONDS),
                cockpit.cpu_seconds(),
                len(cockpit.drawn),
            )
            time.sleep(seconds)
            yield Figure("processor", 100 * (cockpit.cpu_seconds() - cpu) / seconds, "% of core", ("<", 0.5))
            written = sum(len(chunk) for _, chunk in cockpit.drawn[chunks:])
            yield Figure("written to the terminal", written / seconds, "bytes/s", ("<", 100))
            yield Figure("memory", cockpit.megabytes(), "MB", ("<", 80))

            workloads.queue(workspace, 1)
            cockpit.wait(lambda: not workloads.unfinished(workspace), "finished its task")
            time.sleep(SETTLING_SECONDS)
            yield Figure("memory, after a task through the SDK", cockpit.megabytes(), "MB", ("<", 150))
