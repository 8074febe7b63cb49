"""Random keys, clicks, pastes and resizes over a live demo, whose replies are scripted.

    python -m tests.trials.random_keys --seed 1 --presses 10000

It fails on a crash, a hang, or a card that is decided without its dialog. The seed fixes the dice, but the
runtime is live, so two runs differ: a failure prints the last input.
"""

import argparse
import asyncio
import gc
import os
import random
import shutil
import sqlite3
import sys
import time
import traceback
from collections import Counter, deque
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from tempfile import TemporaryDirectory

import tomlkit
from textual.screen import Screen

import holdco.cockpit
from holdco.cockpit.app import Cockpit
from holdco.company import lending
from holdco.company.leads import conversations
from holdco.refusal import Refusal
from holdco.runtime.demo import sample_history
from holdco.runtime.desk import Desk
from holdco.runtime.host import Host
from holdco.workspace import starters
from tests.support.holding import FILES, Holding, accept, call, result, run, write
from tests.trials.monkey import SIZES, Monkey, nothing_tried
from tests.trials.witness import Witness

PRESSES_PER_DEMO = 1000  # by then little is left open
PRESSES_PER_COCKPIT = 300  # at most, before it is ended as by a signal
LENT = "Keep the ledger"
PAY = {"description": "Pay", "params": {"total": "number"}, "command": ["true"], "class": "irreversible"}
PROPOSED = [{"title": f"Check {name}", "brief": "Add it up.", "criteria": ["It adds up"]} for name in "AB"]


def make_demo(root, has_history=True):
    """The sample, and a direction for what its story lacks: a table of calls, a question and proposals."""
    workspace = starters.copy_sample(root, paced=True)
    if has_history:
        sample_history.play(workspace)
    holding = Holding(root)
    settings, script = (
        tomlkit.parse((root / name).read_text()) for name in ("holding.toml", "rehearsal.toml")
    )
    settings["actions"]["pay"] = PAY
    settings["mandate"]["capabilities"].append("pay")
    settings["mandate"]["budget"]["usd"] += 4
    settings["mandate"]["live_directions"] += 1
    settings["models"]["default"]["pace_seconds"] = 0.4
    holding.put("holding.toml", tomlkit.dumps(settings))
    asks = call("ask_founder", question="Which bank?", options=["This", "That"])
    runs = [
        run("answer", call("submit_answer", answer="Check both.", tasks=PROPOSED)),
        run("execute", asks, result(), task="Choose*", direction="books"),
        run("execute", write("ledger.md"), call("ask_founder", question="Is it right?"), result(), task=LENT),
        run("execute", write("paid.md"), call("pay", total=40), result(), direction="books"),
        run("review", accept(), direction="books"),
    ]
    holding.put("rehearsal.toml", {"run": [*runs, *script.unwrap()["run"]]})
    holding.direction("books", budget={"usd": 3}, capabilities=[*FILES, "pay"])
    for title in (LENT, "Pay one", "Pay two", "Choose a bank", "Pay three"):
        holding.add(title, "--route", "direct", to="books")
    with Desk(workspace) as desk:
        desk.act(conversations.send, "books", "What next?")
    return workspace


class Trial:
    def __init__(self, seed):
        self.presses = self.starts = self.decisions = 0
        self.reached, self.tried = Counter(), nothing_tried()
        self._chance, self._delays = random.Random(seed), random.Random(f"{seed} delays")
        self._last = deque(maxlen=25)

    async def press(self, workspace, count):
        """The cockpit is started again whenever it ends."""
        goal = self.presses + count
        try:
            with Desk(workspace) as desk, closing(sqlite3.connect(workspace.store)) as store:
                while self.presses < goal:
                    await self._visit(desk, store, min(goal, self.presses + PRESSES_PER_COCKPIT))
        except BaseException as error:
            error.add_note("\n".join(["The last input:", *map(str, self._last)]))
            raise

    async def _visit(self, desk, store, goal):
        host = Host(desk.workspace, may_stay=True)
        app = Cockpit(desk, host)
        witness = Witness(app, store, self._delays, self.reached)
        asyncio.get_running_loop().set_exception_handler(lambda _, fault: witness.faults.append(fault))
        self.starts += 1
        try:
            async with app.run_test(size=self._chance.choice(SIZES)) as pilot:
                witness.slow_down(app.reader)
                monkey = Monkey(pilot, self._chance, self.tried)
                while self.presses < goal and not monkey.has_quit:
                    self.presses += 1
                    if self.presses % 40 == 0:
                        with suppress(Refusal):  # until it has files, and once it is finished
                            desk.act(_take_in_hand)
                    self._last.append([self.presses, type(app.screen).__name__])
                    self._last[-1] += await monkey.step()
                    assert not witness.faults, witness.faults
                    assert not app.board.has_problem, monkey.screen
                    assert not (host.trouble or "").startswith("The runtime has stopped"), host.trouble
                app.exit()
                await asyncio.wait_for(app._task, 60)  # the test harness would not let it finish first
        finally:
            host.end(cut=True)
            assert await asyncio.to_thread(host.join, 60)
        witness.check_decisions()
        self.decisions += witness.decisions
        assert not witness.faults, witness.faults
        assert not app.return_code


def _take_in_hand(tx):
    """Random keys too seldom get this far, and only then can a task be given back."""
    lending.take(tx, tx.value("SELECT id FROM tasks WHERE title = ?", LENT))


def every_screen():
    """And every dialog, but not what they are built on."""
    modules = [import_module(each.name) for each in walk_packages(holdco.cockpit.__path__, "holdco.cockpit.")]
    found = {
        each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Screen) and each.__module__ == module.__name__
    }
    return found - {base for each in found for base in each.__mro__[1:]}


def keep_inside(folder, environ):
    """Whatever the keys reach, it finds no account, no editor and no home but this folder."""
    for name in [name for name in environ if name.startswith(("ANTHROPIC_", "OPENAI_", "XDG_"))]:
        del environ[name]
    (folder / "home").mkdir()
    environ.update(HOME=str(folder / "home"), VISUAL="true", EDITOR="true")


def play(seed, presses):
    """In a process of its own, on one fresh demo after another."""
    sys.setswitchinterval(0.0002)  # as the command has it
    gc.set_threshold(20_000)
    trial = Trial(seed)
    with TemporaryDirectory(prefix="holdco-keys-") as name:
        keep_inside(folder := Path(name).resolve(), os.environ)
        workspace = make_demo(folder / "demo")
        shutil.copytree(workspace.root, folder / "fresh", symlinks=True)
        while left := presses - trial.presses:
            try:
                asyncio.run(trial.press(workspace, min(left, PRESSES_PER_DEMO)))
            finally:
                _wait_for_commands()
            print(f"Dice {seed}: {trial.presses:,} of {presses:,} presses", flush=True)
            shutil.rmtree(workspace.root)
            shutil.copytree(folder / "fresh", workspace.root, symlinks=True)
    return trial


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--presses", type=int, default=10_000)
    parser.add_argument("--jobs", type=int, default=1, help="processes that share the presses")
    asked, began = parser.parse_args(), time.monotonic()
    shares = [
        (f"{asked.seed}.{job}", len(range(job, asked.presses, asked.jobs))) for job in range(asked.jobs)
    ]
    with ProcessPoolExecutor(asked.jobs, max_tasks_per_child=1) as pool:
        jobs = [pool.submit(play, *share) for share in shares]
        for job in as_completed(jobs):
            if error := job.exception():
                traceback.print_exception(error)
    if any(job.exception() for job in jobs):
        sys.exit(f"Seed {asked.seed} has failed.")
    _report([job.result() for job in jobs], asked.seed, time.monotonic() - began)


def _report(trials, seed, seconds):
    presses, starts = sum(each.presses for each in trials), sum(each.starts for each in trials)
    reached = sum((each.reached for each in trials), Counter())
    moves = sum((each.tried["moves"] for each in trials), Counter())
    print(f"Seed {seed}: no crash in {presses:,} presses, {starts} cockpits and {seconds:.0f} s.")
    print(f"{sum(each.decisions for each in trials)} cards were decided, each in its dialog.")
    print("Input:", ", ".join(f"{move} {count:,}" for move, count in moves.most_common()))
    print("Reached:", ", ".join(f"{each.__name__} {count}" for each, count in reached.most_common()))
    print("Not reached:", ", ".join(sorted(each.__name__ for each in every_screen() - {*reached})) or "none")


def _wait_for_commands():
    """One that the palette has started outlives its cockpit."""
    with suppress(ChildProcessError):
        while True:
            os.wait()


if __name__ == "__main__":
    main()
