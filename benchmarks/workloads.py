"""Workspaces to measure, and the means to load and read them."""

import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from holdco.company.intake import add_task
from holdco.runtime.desk import Desk
from holdco.store.transaction import Tx
from holdco.views.portfolio import status
from holdco.workspace.layout import Workspace
from holdco.workspace.schema import TaskOrder

CALLS_PER_TASK = 8
# The budget comes from the store, so a frame that shows it holds data.
DATA_IN_FRAME = "of $1,000,000"

HOLDING = """
[mandate]
budget = {{ usd = 1_000_000 }}
capabilities = ["read_file(**)", "write_file(**)"]
[rules]
wip_production = {slots}
fix_slots = 0
concurrent_calls = {slots}
usd_per_day = 1_000_000
[models.default]
{model}
"""
DIRECTION = """
goal = "Be measured"
budget = { usd = 4000 }
capabilities = ["read_file(**)", "write_file(**)"]
"""
SCRIPTED = 'provider = "script"\npath = "script.toml"\nprice = { input = 2, output = 10 }'

# Eight calls a task: a plan, three steps executed and verified, and a review.
SCRIPT = """
[[run]]
duty = "plan"
turns = [{ tool = "submit_plan", input.steps = [
  { title = "One", criterion = "A" },
  { title = "Two", criterion = "B" },
  { title = "Three", criterion = "C" },
] }]
[[run]]
duty = "execute"
turns = [{ tool = "submit_result", input = { summary = "Done" } }]
[[run]]
turns = [{ tool = "submit_verdict", input = { accepted = true, reason = "Right" } }]
"""


def holdco(workspace: Workspace, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "holdco", "-w", str(workspace.root), *arguments]


def create(root: Path, slots: int = 3, model: str = SCRIPTED, directions: int = 1) -> Workspace:
    """The directions are d0, d1 and so on."""
    for number in range(directions):
        folder = root / "directions" / f"d{number}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "direction.toml").write_text(DIRECTION)
    (root / "script.toml").write_text(SCRIPT)
    workspace = Workspace(root)
    configure(workspace, slots, model)
    return workspace


def configure(workspace: Workspace, slots: int, model: str) -> None:
    (workspace.root / "holding.toml").write_text(HOLDING.format(slots=slots, model=model))
    with Desk(workspace) as desk:
        if refused := desk.read(status).warnings:
            raise SystemExit(f"The settings were not applied: {refused}")


def add_tasks(tx: Tx, titles: Iterable[str], directions: int = 1) -> None:
    for number, title in enumerate(titles):
        add_task(tx, f"d{number % directions}", TaskOrder(title=title))


def queue(workspace: Workspace, tasks: int, directions: int = 1) -> Workspace:
    with Desk(workspace) as desk:
        desk.act(add_tasks, (f"Task {number}" for number in range(tasks)), directions)
    return workspace


def timed(command: list[str]) -> float:
    started = time.perf_counter()
    ran = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if ran.returncode:
        raise SystemExit(f"{command} failed: {ran.stderr}")
    return time.perf_counter() - started


def finish(workspace: Workspace) -> float:
    """Run it until idle. Returns the seconds that the whole command took."""
    seconds = timed(holdco(workspace, "run", "--until-idle"))
    require_clean_work(workspace)
    if unfinished(workspace):
        raise SystemExit("Some tasks did not finish, so there is nothing to measure.")
    return seconds


def require_clean_work(workspace: Workspace) -> None:
    if count(workspace, "tasks WHERE state NOT IN ('queued', 'active', 'review', 'done')"):
        raise SystemExit("Some tasks are stuck, so there is nothing to measure.")
    if count(workspace, "journal WHERE event = 'tool_refused'"):
        raise SystemExit("A tool was refused, so less was done than is meant to be measured.")


def select(workspace: Workspace, query: str) -> list[Any]:
    with closing(sqlite3.connect(workspace.store)) as store:
        return store.execute(query).fetchall()


def count(workspace: Workspace, rows: str) -> int:
    return int(select(workspace, f"SELECT count(*) FROM {rows}")[0][0])


def unfinished(workspace: Workspace) -> int:
    """Quick enough to ask while something else is being timed."""
    return count(workspace, "tasks WHERE state IN ('queued', 'active', 'review')")


def store_bytes(workspace: Workspace) -> int:
    """The pages in use, whether or not they have left the write-ahead log."""
    used = "(page_count - freelist_count) * page_size"
    sources = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    return int(select(workspace, f"SELECT {used} FROM {sources}")[0][0])
