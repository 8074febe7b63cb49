"""From a key to its paint, on the large store, while the cockpit's own runtime is under load."""

import itertools
import random
import re
import time
from collections.abc import Iterator
from statistics import median, quantiles

from benchmarks import large_store, workloads
from benchmarks.figures import Bench, Figure
from benchmarks.rows import sdk
from benchmarks.streaming_server import serving
from benchmarks.terminal import ESCAPE, Terminal
from holdco.workspace.layout import Workspace

INSTANT_SLOTS, INSTANT_TASKS = 32, 2000
KEYS = "jjjjjkkkkk"
# The detail's title names the selected direction, and is the last thing that a key changes.
TITLE = re.compile(r"(d\d+) · active".encode())


def measure(bench: Bench) -> Iterator[Figure]:
    with serving(sdk.SECONDS, sdk.EVENTS) as streamed:
        sdk_slots = bench.sized(sdk.SLOTS)
        loads = {
            "instant calls": (workloads.SCRIPTED, INSTANT_SLOTS, bench.sized(INSTANT_TASKS)),
            "streamed calls": (streamed, sdk_slots, sdk_slots * 2),
        }
        for share, (name, (model, slots, tasks)) in itertools.product(large_store.SHARES, loads.items()):
            workspace = large_store.workspace(bench, share, slots, model)
            yield Figure(
                f"{name} in {slots} slots, on a store of", workloads.count(workspace, "journal"), "entries"
            )
            yield from _under_load(workspace, tasks)


def _under_load(workspace: Workspace, tasks: int) -> Iterator[Figure]:
    with Terminal(workloads.holdco(workspace)) as cockpit:
        cockpit.seconds_until(workloads.DATA_IN_FRAME)
        cockpit.press(ESCAPE)  # from the digest, if there is news
        time.sleep(1)
        shown = _press(cockpit, "1j", b"")[1]
        ((before,),) = workloads.select(workspace, "SELECT max(seq) FROM journal")
        workloads.queue(workspace, tasks)
        # Loading the provider, which happens once, is no part of the load.
        calls = f"journal WHERE seq > {before} AND event = 'call_reserved'"
        cockpit.wait(lambda: workloads.count(workspace, calls), "began a call")
        began, waits, keys = time.perf_counter(), [], itertools.cycle(KEYS)
        while workloads.unfinished(workspace):
            time.sleep(random.uniform(0.05, 0.15))  # out of step with the screen's own rhythm
            seconds, shown = _press(cockpit, next(keys), shown)
            waits.append(1000 * seconds)
        rate = tasks / (time.perf_counter() - began)
    workloads.require_clean_work(workspace)
    if len(waits) < 2:
        raise SystemExit("The load was over too soon to time any keys. Raise --scale.")
    yield Figure("  the load, as it was carried", rate, "tasks/s")
    yield Figure(f"  median of {len(waits)} keys", median(waits), "ms")
    yield Figure("  95% of them", quantiles(waits, n=20, method="inclusive")[-1], "ms", ("<", 50))
    yield Figure("  the slowest", max(waits), "ms")


def _press(cockpit: Terminal, key: str, shown: bytes) -> tuple[float, bytes]:
    """The seconds until the detail shows another direction, and which."""
    cockpit.drawn.clear()
    pressed = cockpit.press(key)

    def painted() -> tuple[float, bytes] | None:
        seen = b""
        for at, chunk in cockpit.drawn:
            seen += chunk
            if others := set(TITLE.findall(seen)) - {shown}:
                return at - pressed, others.pop()
        return None

    return cockpit.wait(painted, f"answered the key {key}")
