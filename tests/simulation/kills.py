"""Real runtimes, with the real SDK, git, sandbox and actions, each ended by `kill -9` at a random moment.

A seed fixes the organisation and the dice, but not the timing, so a replay is only alike.
"""

import json
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from random import Random

import psutil

from holdco.runtime.desk import Desk
from holdco.store.database import wall_clock
from holdco.workspace.layout import Workspace
from tests.simulation import organisations, roles, whims
from tests.simulation.action_command import LOG
from tests.simulation.auditor.records import ActionRun, Call
from tests.simulation.founder import Founder
from tests.simulation.generosity import Stall, listed, oblige, see_it_through
from tests.simulation.trials import Outcome, judge
from tests.support import messages_server as api
from tests.support.holding import eventually

KILLS_PER_WORKSPACE = 10
TASKS_UNDER_WAY = 4
PATIENCE_SECONDS = 120
FAULTS = (api.drop, api.ends_early, api.drops_midway, api.fails_midway, api.garbage, api.no_usage)
WHIMS = {whims.decide: 12, whims.cancel: 0.2, whims.stop: 0.2, whims.resume: 2, whims.edit_the_work: 0.5}


def batches(kills):
    return [min(KILLS_PER_WORKSPACE, kills - done) for done in range(0, kills, KILLS_PER_WORKSPACE)]


def run_kills(seed, kills, root):
    with BillingServer(root, Random(f"{seed} model")) as server:
        trial = Trial(root, Random(f"{seed} founder"), server)
        breaches, counts = judge(root, trial.records, lambda: trial.play(kills))
    counts.update(kills=trial.kills, **{"kills with a call in flight": trial.kills_in_calls})
    return Outcome(f"--kills {kills} --seed {seed}", breaches, counts)


class BillingServer(api.MessagesServer):
    """Also writes down each request with its own share of the bill."""

    def __init__(self, root, rng):
        super().__init__(self._respond, record=False)
        self.log, self.is_calm = [], False
        self._root, self._rng = root, rng

    def _respond(self, body):
        rng, brief = self._rng, json.dumps(body["messages"][0])
        task = re.search(r"# Task (T-\d+)", brief)[1]
        with closing(sqlite3.connect(Workspace(self._root).store)) as store:
            (seq,) = store.execute("SELECT head_seq FROM holding").fetchone()
        self.log.append(Call(seq=seq, began=wall_clock(), task=int(task[2:]), text=json.dumps(body)))
        tools = {tool["name"]: tool["input_schema"] for tool in body["tools"]}
        turn = roles.Turn(rng, task, tools, len(body["messages"]) // 2, len(self.log), brief, True)
        calls = (roles.cooperative if self.is_calm else roles.erratic)(turn)
        blocks = [{"type": "tool_use", "name": name, "json": json.dumps(given)} for name, given in calls]
        reply = api.reply(api.text("Here goes."), *blocks)
        if self.is_calm:
            return reply
        if rng.random() < 0.04:
            return rng.choice([api.status(529), *(fault(reply) for fault in FAULTS)])
        return api.slow(reply, rng.uniform(0, 0.1))

    def _bill(self, usage):
        micros, tokens, call = self.micros, self.tokens, self.log[-1]
        super()._bill(usage)
        call.usd, call.tokens, call.calls = self.micros - micros, self.tokens - tokens, 1


class Trial:
    def __init__(self, root, rng, server):
        self.kills = self.kills_in_calls = 0
        self._root, self._rng, self._server = root, rng, server
        self._organisation = organisation = organisations.plain(True, ("blog", "shop"))
        for model in organisation.holding["models"].values():
            model |= {"name": api.MODEL, "base_url": server.url, "price": server.price}
            model["api_key_env"] = "ANTHROPIC_API_KEY"
        for name in organisation.directions:
            organisation.files[organisations.place_of(name)[0]]["budget"] = {"usd": 0.25, "calls": 60}
        self.records = organisation.write(root)
        self.records.calls, self.records.sees_commands = server.log, False

    def play(self, kills):
        with Desk(Workspace(self._root)) as desk:
            self._founder = Founder(desk, self._organisation, self.records, self._rng)
            self._founder.look_outside = self._read_actions
            for _ in range(kills):
                self._run_and_kill()
            self._server.is_calm = True
            with self._runtime() as process:
                for _ in see_it_through(self._founder):
                    self._until(process, self._is_idle)
                process.terminate()
                self._until(None, lambda: process.poll() is not None)
                if process.returncode:
                    raise Stall(f"the runtime ended with status {process.returncode}")
        self._read_actions()
        if self._server.rejections:
            raise Stall(f"the server turned a request away: {self._server.rejections[0]}")

    def _run_and_kill(self):
        rng, founder, calls = self._rng, self._founder, len(self._server.log)

        def meddle():
            if sum(line.task.state != "blocked" for line in founder.unfinished()) < TASKS_UNDER_WAY:
                whims.add_task(founder)
            whims.follow_one(founder, WHIMS)

        with self._runtime() as process:
            # Importing the SDK takes longest, so most kills are timed from the first call.
            if rng.random() < 0.85:
                self._until(process, lambda: len(self._server.log) > calls or self._nudge(meddle))
            kill_at, began = time.monotonic() + rng.uniform(0, 2), len(self._read_actions())
            while (left := kill_at - time.monotonic()) > 0:
                meddle()
                # An action is over so soon that few kills would meet one by chance.
                if began < (began := len(self._read_actions())) and rng.random() < 0.6:
                    kill_at = time.monotonic() + rng.uniform(0, 0.2)
                time.sleep(min(left, 0.05))
            self._check_alive(process)
            self.kills_in_calls += self._server.in_flight > 0
        self.kills += 1

    def _nudge(self, meddle):
        """An idle holding is given more work, and whatever it was refused, or it would never call."""
        if self._is_idle():
            oblige(self._founder)
            meddle()

    @contextmanager
    def _runtime(self):
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("ANTHROPIC_", "OPENAI_"))
        }
        environment = kept | self._server.environment | dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
        words = [sys.executable, "-m", "holdco", "-w", str(self._root), "run"]
        with (
            (self._root / "runtime.log").open("a") as log,
            subprocess.Popen(words, env=environment, stdout=log, stderr=log) as process,
        ):
            self._pid = process.pid
            try:
                yield process
            finally:
                children = []
                with suppress(psutil.NoSuchProcess):
                    children = psutil.Process(process.pid).children(recursive=True)
                process.kill()
        # The founder cannot say whether an action happened while it may still be running.
        self._until(None, lambda: not any(map(_is_running, children)) and not self._server.in_flight)

    def _until(self, process, condition):
        try:
            eventually(lambda: self._check_alive(process) or condition(), seconds=PATIENCE_SECONDS)
        except AssertionError:
            raise Stall(
                f"nothing moved for {PATIENCE_SECONDS} s: {listed(self._founder.unfinished())}"
            ) from None

    def _check_alive(self, process):
        if process and process.poll() is not None:
            raise Stall(f"the runtime ended by itself:\n{(self._root / 'runtime.log').read_text()[-3000:]}")

    def _is_idle(self):
        query = "SELECT runtime_pid = ? AND idle_at_seq = head_seq FROM holding"
        return self._founder.desk.store.connection.execute(query, (self._pid,)).fetchone()[0]

    def _read_actions(self):
        log, runs = self._root / LOG, {}
        for line in log.read_text().split("\n")[:-1] if log.exists() else []:
            run = ActionRun(**json.loads(line))
            runs[run.key, run.began] = run
        self.records.actions = list(runs.values())
        return self.records.actions


def _is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
