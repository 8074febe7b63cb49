"""A workspace with a long past, made by really running tasks, and kept until the schema changes."""

import hashlib
import os
import shutil
import sys
from functools import cache

from benchmarks import workloads
from benchmarks.figures import Bench
from holdco.store.database import MIGRATIONS
from holdco.workspace.layout import Workspace

TASKS, DIRECTIONS = 50_000, 200
FEWEST_DIRECTIONS = 8  # at any scale, enough to start folded and to move among
SHARES = (1, 0.1)
BATCH = 5000
SLOTS = 64  # enough calls at once for each commit to serve many


def workspace(bench: Bench, share: float, slots: int = 3, model: str = workloads.SCRIPTED) -> Workspace:
    """A copy, which the rows of one run share. Each leaves it with no task unfinished."""
    copy = _copy(bench, share)
    workloads.configure(copy, slots, model)
    workloads.finish(copy)  # which signs off for a cockpit that was killed
    return copy


@cache
def _copy(bench: Bench, share: float) -> Workspace:
    kept = _kept(bench, bench.sized(TASKS, share), max(FEWEST_DIRECTIONS, bench.sized(DIRECTIONS, share)))
    copy = Workspace(shutil.copytree(kept.root, bench.folder() / "copy"))
    os.sync()  # or writing the copy out would slow what is measured next
    return copy


def size_of(measured: Workspace) -> str:
    entries, tasks = (workloads.count(measured, table) for table in ("journal", "tasks"))
    return f"{entries:,} entries, {tasks:,} tasks"


def _kept(bench: Bench, tasks: int, directions: int) -> Workspace:
    schema = hashlib.sha256(b"".join(file.read_bytes() for file in MIGRATIONS)).hexdigest()[:12]
    root = bench.stores / f"{tasks}-tasks-{schema}"
    if not root.exists():
        draft = root.with_suffix(".filling")
        if not (filling := Workspace(draft)).store.exists():  # or else it goes on where it was interrupted
            workloads.create(draft, SLOTS, directions=directions)
        workloads.finish(filling)
        for done in range(workloads.count(filling, "tasks"), tasks, BATCH):
            print(f"  (filling {root}: {done:,} tasks so far)", file=sys.stderr)
            workloads.finish(workloads.queue(filling, min(BATCH, tasks - done), directions))
        # A runtime that stays up keeps these up to date. These runs ended as soon as they were idle.
        for catching_up in (("log", "--search", "task"), ("metrics",)):
            workloads.timed(workloads.holdco(filling, *catching_up))
        draft.rename(root)
    return Workspace(root)
