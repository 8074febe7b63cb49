"""An hour under a steady load, in the cockpit and through the real SDK."""

import itertools
import time
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchmarks import workloads
from benchmarks.figures import Bench, Figure
from benchmarks.streaming_server import serving
from benchmarks.terminal import Terminal
from holdco.runtime.desk import Desk

TASKS_PER_SECOND = 2
SAMPLES = 60


class Sample(NamedTuple):
    megabytes: float
    handles: int
    tasks: int
    store_bytes: int


def measure(bench: Bench) -> Iterator[Figure]:
    titles = (f"Task {n}" if n % 50 else f"Rewrite notes{n // 50 % 10}.md" for n in itertools.count())
    samples = []
    with serving(seconds=0.2, events=10) as model:
        workspace = workloads.create(bench.folder(), slots=16, model=model)
        with Terminal(workloads.holdco(workspace)) as cockpit, Desk(workspace) as desk:
            cockpit.seconds_until(workloads.DATA_IN_FRAME)
            began, seconds = time.monotonic(), 0
            for sample in range(1, SAMPLES + 1):
                while seconds < bench.minutes * 60 * sample / SAMPLES:
                    desk.act(workloads.add_tasks, itertools.islice(titles, TASKS_PER_SECOND))
                    seconds += 1
                    time.sleep(max(0, began + seconds - time.monotonic()))
                cockpit.drawn.clear()
                done = workloads.count(workspace, "tasks WHERE state = 'done'")
                handles = cockpit.handles()
                samples.append(Sample(cockpit.megabytes(), handles, done, workloads.store_bytes(workspace)))
                if sample % 5 == 0:
                    label = f"memory after {seconds / 60:.3g} minutes and {done:,} tasks"
                    yield Figure(label, samples[-1].megabytes, "MB")
            yield Figure("processor", 100 * cockpit.cpu_seconds() / seconds, "% of core")
    workloads.require_clean_work(workspace)
    yield from _trends(samples, added=seconds * TASKS_PER_SECOND)


def _trends(samples: list[Sample], added: int) -> Iterator[Figure]:
    """The first quarter is left out: in it the provider loads and the caches fill."""
    early, late = samples[SAMPLES // 4 : SAMPLES // 2], samples[-SAMPLES // 4 :]
    yield Figure("tasks done, of those added", 100 * samples[-1].tasks / added, "%", (">=", 95))
    memory = [median(sample.megabytes for sample in part) for part in (early, late)]
    yield Figure("memory, last quarter over second", memory[1] / memory[0], "x", ("<=", 1.05))
    handles = [median(sample.handles for sample in part) for part in (early, late)]
    yield Figure("open files and threads, last quarter less second", handles[1] - handles[0], "")
    growth = [
        (part[-1].store_bytes - part[0].store_bytes) / (part[-1].tasks - part[0].tasks)
        for part in (early, late)
    ]
    yield Figure("store, for each task of the last quarter", growth[1] / 1000, "kB")
    yield Figure("store for each task, last quarter over second", growth[1] / growth[0], "x", ("<=", 1.1))
