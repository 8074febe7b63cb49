"""From the start of the process to the first frame with data, beside posting."""

from collections.abc import Iterator
from functools import partial

from benchmarks import large_store, workloads
from benchmarks.figures import Bench, Figure
from benchmarks.terminal import Terminal


def measure(bench: Bench) -> Iterator[Figure]:
    large = [large_store.workspace(bench, share) for share in large_store.SHARES]
    frames = [
        partial(_first_frame, [bench.peer("posting")], "Send"),
        *(
            partial(_first_frame, workloads.holdco(workspace), workloads.DATA_IN_FRAME)
            for workspace in (workloads.create(bench.folder()), *large)
        ),
    ]
    for warm_the_caches in frames:
        warm_the_caches()
    posting, empty, *ours = bench.medians(*frames)
    yield Figure("posting", posting, "s")
    yield Figure("an empty workspace", empty, "s")
    for workspace, seconds in zip(large, ours, strict=True):
        yield Figure(large_store.size_of(workspace), seconds, "s")
        yield Figure("  over posting's", seconds / posting, "x", ("<=", 0.5))
        yield Figure("  over an empty workspace's", seconds / empty, "x", ("<=", 1.2))


def _first_frame(command: list[str], marker: str) -> float:
    with Terminal(command) as terminal:
        return terminal.seconds_until(marker)
