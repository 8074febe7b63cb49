"""The same tasks through the real SDK, with calls that take 1 s and stream 50 events."""

import resource
from collections.abc import Iterator

from benchmarks import workloads
from benchmarks.figures import Bench, Figure
from benchmarks.streaming_server import serving

SLOTS, SECONDS, EVENTS = 200, 1, 50
TASKS_PER_SLOT = 3


def measure(bench: Bench) -> Iterator[Figure]:
    for share, tasks_per_slot in ((1, TASKS_PER_SLOT), (0.1, 1)):
        slots = bench.sized(SLOTS, share)
        calls = slots * tasks_per_slot * workloads.CALLS_PER_TASK
        with serving(SECONDS, EVENTS) as model:
            workspace = workloads.queue(
                workloads.create(bench.folder(), slots, model), slots * tasks_per_slot
            )
            before = _children_cpu_seconds()
            whole = workloads.finish(workspace)
            cpu = _children_cpu_seconds() - before
        first_call = "SELECT min(at) FROM journal WHERE model IS NOT NULL AND task IS NOT NULL"
        ((milliseconds,),) = workloads.select(
            workspace, f"SELECT max(finished_at) - ({first_call}) FROM tasks"
        )
        ideal = calls * SECONDS / slots
        label = f"{slots} slots: share of the ideal rate"
        yield Figure(f"{label}, from the first call", 100_000 * ideal / milliseconds, "%", (">=", 90))
        yield Figure(f"{label}, with start-up", 100 * ideal / whole, "%")
        yield Figure(f"{slots} slots: processor time for each call, with start-up", 1000 * cpu / calls, "ms")


def _children_cpu_seconds() -> float:
    """Only of those that have ended, so not of the server."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
