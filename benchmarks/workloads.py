"""Workspaces to measure. Their replies are scripted and instant, so all the time is holdco's own."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from holdco.company.intake import add_task
from holdco.runtime.desk import Desk
from holdco.store.transaction import Tx
from holdco.workspace.layout import Workspace
from holdco.workspace.schema import TaskOrder

HOLDING = """
[mandate]
budget = {{ usd = 1_000_000 }}
[rules]
wip_production = {slots}
fix_slots = 0
concurrent_calls = {slots}
usd_per_day = 1_000_000
[models.default]
provider = "script"
path = "script.toml"
price = {{ input = 2, output = 10 }}
"""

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


def holdco(root: Path, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "holdco", "-w", str(root), *arguments]


def queued(root: Path, tasks: int, slots: int, directions: int = 1) -> Workspace:
    root.mkdir()
    (root / "holding.toml").write_text(HOLDING.format(slots=slots))
    (root / "script.toml").write_text(SCRIPT)
    for number in range(directions):
        folder = root / "directions" / f"d{number}"
        folder.mkdir(parents=True)
        (folder / "direction.toml").write_text('goal = "Be measured"\nbudget = { usd = 4000 }\n')

    def add_all(tx: Tx) -> None:
        for number in range(tasks):
            add_task(tx, f"d{number % directions}", TaskOrder(title=f"Task {number}"))

    with Desk(Workspace(root)) as desk:
        desk.act(add_all)
    return Workspace(root)


def finish(workspace: Workspace) -> float:
    """Run it until idle. Returns the seconds that the whole command took."""
    started = time.perf_counter()
    subprocess.run(holdco(workspace.root, "run", "--until-idle"), check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - started
    if count(workspace, "tasks WHERE state != 'done'"):
        raise SystemExit("Some tasks did not finish, so there is nothing to measure.")
    return seconds


def count(workspace: Workspace, rows: str) -> int:
    with closing(sqlite3.connect(workspace.store)) as store:
        found: int = store.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
    return found
