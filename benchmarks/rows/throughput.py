"""Tasks of eight instant calls, through `holdco run`, beside LangGraph and DBOS."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.figures import Bench, Figure

TASKS = 2000
PEER_TASKS = 400  # fewer will do, since a peer's start-up is not timed
LEAST_RATIOS = {3: (1.25,), 32: (3, 2)}  # by slots: the aim, and then the floor
PEERS = {"LangGraph": "langgraph_tasks.py", "DBOS": "dbos_tasks.py"}


def measure(bench: Bench) -> Iterator[Figure]:
    for slots, ratios in LEAST_RATIOS.items():
        peers = (partial(_peer, bench, script, slots) for script in PEERS.values())
        ours, *theirs = bench.medians(partial(_holdco, bench, slots, bench.sized(TASKS)), *peers)
        for name, rate in zip(("holdco", *PEERS), (ours, *theirs), strict=True):
            yield Figure(f"{slots} slots: {name}", rate, "tasks/s")
        for least in ratios:
            yield Figure(
                f"{slots} slots: holdco over the faster peer", ours / max(theirs), "x", (">=", least)
            )
    tenth = bench.sized(TASKS, 0.1)
    (rate,) = bench.medians(partial(_holdco, bench, 32, tenth))
    yield Figure(f"32 slots: holdco with only {tenth:,} tasks, start-up included", rate, "tasks/s")


def _holdco(bench: Bench, slots: int, tasks: int) -> float:
    return tasks / workloads.finish(workloads.queue(workloads.create(bench.folder(), slots), tasks))


def _peer(bench: Bench, script: str, slots: int) -> float:
    tasks, file = bench.sized(PEER_TASKS), Path(__file__).parents[1] / "peers" / script
    command = [bench.peer("python"), file, bench.folder() / "peer.db", tasks, slots]
    return tasks / float(subprocess.check_output(list(map(str, command))))
