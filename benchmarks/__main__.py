"""python -m benchmarks: tasks per second, the first frame, and commands on a small and a large store."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import click

from benchmarks import workloads
from benchmarks.terminal import first_frame
from holdco.workspace.layout import Workspace

COMMANDS = (["status"], ["card", "list"], ["log"], ["task", "add", "d0", "One more"])


@click.command()
@click.option("--tasks", default=2000, help="Tasks in each throughput run.")
@click.option("--large", default=40_000, help="Finished tasks in the large store; 0 leaves it out.")
@click.option("--repeats", default=3, help="Each figure is the median of this many runs.")
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="A venv with the peers in it.")
def main(tasks: int, large: int, repeats: int, peers: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for slots in (3, 32):
            throughput(scratch, tasks, slots, repeats, peers)
        small = workloads.queued(scratch / "small", 1, 3)
        workloads.finish(small)
        screens(small, repeats)
        if large:
            big = workloads.queued(scratch / "large", large, 3, directions=200)
            workloads.finish(big)
            screens(big, repeats)
        if peers:
            homes = {f"XDG_{kind}_HOME": str(scratch / kind) for kind in ("CONFIG", "DATA")}
            report(
                "first frame of posting",
                repeats,
                lambda: first_frame([str(peers / "bin/posting")], "Send", homes),
            )


def throughput(scratch: Path, tasks: int, slots: int, repeats: int, peers: Path | None) -> None:
    ours, theirs = [], []
    for repeat in range(repeats):
        workspace = workloads.queued(scratch / f"{slots}-{repeat}", tasks, slots)
        ours.append(tasks / workloads.finish(workspace))
        if peers:
            script, file = Path(__file__).with_name("langgraph_peer.py"), workspace.root / "peer.db"
            command = [peers / "bin/python", script, file, str(tasks), str(slots)]
            theirs.append(tasks / float(subprocess.check_output(command)))
    size = workspace.store.stat().st_size / tasks / 1000
    line = f"{slots} slots: {median(ours):.0f} tasks/s, {size:.0f} kB a task"
    if theirs:
        line += f"; LangGraph {median(theirs):.0f} tasks/s; {median(ours) / median(theirs):.2f}x"
    print(line, flush=True)


def screens(workspace: Workspace, repeats: int) -> None:
    entries, tasks = (workloads.count(workspace, table) for table in ("journal", "tasks"))
    print(f"With {entries:,} journal entries and {tasks:,} tasks:")
    # The budget comes from the store, so a frame that shows it holds data.
    report(
        "  first frame", repeats, lambda: first_frame(workloads.holdco(workspace.root), "of $1,000,000", {})
    )
    for words in COMMANDS:
        report(
            f"  {' '.join(words[:2])}",
            repeats,
            lambda words=words: timed(workloads.holdco(workspace.root, *words)),
        )


def timed(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def report(label: str, repeats: int, measure: Callable[[], float]) -> None:
    measure()  # warms the caches
    print(f"{label}: {median(measure() for _ in range(repeats)):.2f} s", flush=True)


sys.exit(main())
