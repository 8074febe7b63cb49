"""Five commands on the large store, from the start of the process to its end."""

from collections.abc import Iterator
from functools import partial

from benchmarks import large_store, workloads
from benchmarks.figures import Bench, Figure
from holdco.names import task_label


def measure(bench: Bench) -> Iterator[Figure]:
    for share in large_store.SHARES:
        workspace = large_store.workspace(bench, share)
        size, middle = large_store.size_of(workspace), workloads.count(workspace, "tasks") // 2
        commands = {
            "status": ("status",),
            "card list": ("card", "list"),
            "why": ("why", task_label(middle)),
            "search, common word": ("log", "--search", "Right"),
            "search, rare phrase": ("log", "--search", '"Task 17"'),
            "search, no match": ("log", "--search", "zeppelin role:verifier"),
            "task add": ("task", "add", "d0", "One more"),
        }
        for name, words in commands.items():
            command = partial(workloads.timed, workloads.holdco(workspace, *words))
            command()  # warms the caches
            (seconds,) = bench.medians(command)
            yield Figure(f"{size}: {name}", seconds, "s", ("<", 0.4))
        workloads.finish(workspace)
