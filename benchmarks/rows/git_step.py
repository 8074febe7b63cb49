"""Steps that each write a file, among 10,000 files."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import tomlkit

from benchmarks import workloads
from benchmarks.figures import Bench, Figure
from holdco.workspace.layout import Workspace

FILES, FILES_PER_FOLDER, LINES_PER_FILE = 10_000, 20, 100
STEPS = 5


def measure(bench: Bench) -> Iterator[Figure]:
    for share in (1, 0.1):
        files = bench.sized(FILES, share)
        for place in ("your repository", "work/"):
            workspace = _workspace(bench.folder(), files, is_repository=place != "work/")
            workloads.finish(workloads.queue(workspace, 1 + bench.repeats))
            taking_in, *later = (_seconds(workspace, task) for task in range(1, bench.repeats + 2))
            worktree, first, other, landing = map(median, zip(*later, strict=True))
            label = f"{files:,} files in {place}:"
            yield Figure(f"{label} taking them in, once", taking_in[0], "s")
            yield Figure(f"{label} the worktree", worktree, "s", ("<", 1))
            yield Figure(f"{label} the first step", 1000 * first, "ms", ("<", 100))
            yield Figure(f"{label} a later step", 1000 * other, "ms", ("<", 100))
            yield Figure(f"{label} review and landing", landing, "s")


def _seconds(workspace: Workspace, task: int) -> tuple[float, float, float, float]:
    """By the journal. The model is instant, so all of the time is holdco's own."""
    entries = workloads.select(
        workspace, f"SELECT event, at / 1000.0 FROM journal WHERE task = {task} ORDER BY seq"
    )
    (started,), (planned,), accepted = (
        [at for event, at in entries if event == wanted]
        for wanted in ("task_started", "task_planned", "step_accepted")
    )
    first, *later = (end - start for start, end in zip([planned, *accepted], accepted, strict=False))
    return planned - started, first, median(later), entries[-1][1] - accepted[-1]


def _workspace(root: Path, files: int, is_repository: bool) -> Workspace:
    workspace = workloads.create(root / "holding", slots=1)
    (workspace.root / "script.toml").write_text(tomlkit.dumps({"run": _script()}))
    folder = root / "repository" if is_repository else workspace.work("d0")
    for number in range(files):
        file = folder / f"part{number // 500}/module{number // FILES_PER_FOLDER}/file{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"value_{line} = {number * line}\n" for line in range(LINES_PER_FILE)))
    if is_repository:
        alone = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        git = ("git", "-c", "user.name=Founder", "-c", "user.email=founder@example.com", "-c", "gc.auto=0")
        for words in (("init", "-qb", "main"), ("add", "."), ("commit", "-qm", "Begin"), ("gc", "-q")):
            subprocess.run([*git, *words], cwd=folder, env=alone, check=True)
        with (workspace.root / "directions/d0/direction.toml").open("a") as settings:
            settings.write(tomlkit.dumps({"repo": str(folder)}))
    os.sync()
    return workspace


def _script() -> list[dict[str, object]]:
    """The planner reads a file, which makes the worktree. Each step writes a new one."""

    def turn(tool: str, **given: object) -> dict[str, object]:
        return {"tool": tool, "input": given}

    steps = [{"title": f"Write file {step}", "criterion": "It exists"} for step in range(1, STEPS + 1)]
    planning = [turn("read_file", path="part0/module0/file0.py"), turn("submit_plan", steps=steps)]
    executing = [
        {
            "duty": "execute",
            "step": step,
            "brief": "Task {number}",
            "turns": [
                turn("write_file", path=f"part0/new_{{number}}_{step}.py", content=f"step = {step}\n"),
                turn("submit_result", summary="Written"),
            ],
        }
        for step in range(1, STEPS + 1)
    ]
    accepting = [turn("submit_verdict", accepted=True, reason="Right")]
    return [{"duty": "plan", "turns": planning}, *executing, {"turns": accepting}]
