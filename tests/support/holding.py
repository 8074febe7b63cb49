"""A workspace driven through its public doors: files and commands."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import tomlkit
from click.testing import CliRunner

from holdco.cli.main import holdco
from holdco.workspace.layout import Workspace

FILES = ["read_file(**)", "write_file(**)"]
SCRIPTED = {"provider": "script", "path": "rehearsal.toml"}


def call(tool, /, **arguments):
    return {"tool": tool, "input": arguments}


def write(path, content="text\n"):
    return call("write_file", path=path, content=content)


def plan(*titles):
    return call("submit_plan", steps=[{"title": title, "criterion": f"{title} is done"} for title in titles])


def result(summary="Done."):
    return call("submit_result", summary=summary)


def accept(reason="It is right."):
    return call("submit_verdict", accepted=True, reason=reason)


def reject(reason="It is wrong."):
    return call("submit_verdict", accepted=False, reason=reason)


def run(duty, *turns, **keys):
    """One entry of a script."""
    return {"duty": duty, **keys, "turns": list(turns)}


AGREEABLE = [
    run("plan", plan("Do it")),
    run("execute", result()),
    run("verify", accept()),
    run("review", accept()),
]


def growing_pauses(seconds):
    """Between the looks of a wait, which would otherwise take the processor from what it waits for."""
    began = time.monotonic()
    while (waited := time.monotonic() - began) < seconds:
        yield min(0.003 + waited / 5, 0.1)


def eventually(condition, seconds=30):
    pauses = growing_pauses(seconds)
    while not (outcome := condition()):
        pause = next(pauses, None)
        assert pause, "the condition never held"
        time.sleep(max(0.02, pause))
    return outcome


class Holding:
    """A new folder starts as one scripted direction, `site`, whose roles agree to everything."""

    def __init__(self, root):
        self.root = root
        self.workspace = Workspace(root)
        if not root.exists():
            self.mandate()
            self.direction()
            self.script()

    def put(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(".draft")
        draft.write_text(content if isinstance(content, str) else tomlkit.dumps(content), encoding="utf-8")
        draft.replace(file)
        return file

    def mandate(self, *, model=SCRIPTED, models=None, rules=None, actions=None, top=None, **mandate):
        mandate = {
            "budget": {"usd": 100},
            "capabilities": [*FILES, "run_command(*)", *(actions or {})],
        } | mandate
        tables = {
            "models": {"default": model, **(models or {})},
            "rules": rules or {},
            "actions": actions or {},
        }
        self.put("holding.toml", {"name": "Acme", **(top or {}), "mandate": mandate, **tables})

    def direction(self, name="site", **keys):
        self.put(f"directions/{name}/direction.toml", {"budget": {"usd": 10}, "capabilities": FILES} | keys)

    def script(self, *runs):
        self.put("rehearsal.toml", {"run": [*runs, *AGREEABLE]})

    def cli(self, *arguments, status=0, input=None):
        words = ["-w", str(self.root), *map(str, arguments)]
        outcome = CliRunner().invoke(holdco, words, input=input, catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return outcome.stderr if status else outcome.stdout

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json"))

    def add(self, title="A task", *options, to="site"):
        return self.cli("task", "add", to, title, *options).strip()

    def run(self):
        return self.cli("run", "--until-idle")

    @contextmanager
    def running(self, *options):
        """A runtime in a process of its own, which is killed afterwards if it is still there."""
        words = [sys.executable, "-m", "holdco", "-w", str(self.root), "run", *options]
        with subprocess.Popen(words, env=os.environ, stdout=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.kill()

    def task(self, label="T-0001"):
        return self.json("task", "show", label)

    def states(self):
        return [task["state"] for task in self.json("task", "list")]

    def cards(self):
        return self.json("card", "list")

    def budget(self, unit="site", dimension="usd"):
        return next(each for each in self.json("budget", "show") if each["name"] == unit)[dimension]

    def events(self, event):
        return [entry for entry in self.json("log") if entry["event"] == event]

    def tool_results(self, label="T-0001"):
        """Each (text, is_error) that the task's roles were given."""
        runs = self.json("task", "show", label, "--runs")["runs"]
        return [tuple(message[2:]) for each in runs for message in each["messages"] if message[0] == "result"]

    def work(self, path="", direction="site"):
        return self.workspace.work(direction) / path
