"""One scenario, from its files to its audit: a machine on which runtimes live and die, and a founder."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from math import inf
from random import Random

from holdco.runtime.desk import Desk
from holdco.runtime.dispatcher import Runtime
from holdco.runtime.lock import try_lock
from holdco.runtime.services import Ports
from holdco.workspace.layout import Workspace
from tests.simulation import roles
from tests.simulation.crashes import Crash, LoopWriter
from tests.simulation.founder import Founder
from tests.simulation.generosity import Stall
from tests.simulation.organisations import Organisation
from tests.simulation.processes import Processes
from tests.simulation.provider import FaultyProvider
from tests.simulation.virtual_time import Clock, VirtualLoop

MOST_TURNS_AT_ONE_INSTANT = 20_000


@dataclass(frozen=True)
class Scenario:
    seed: int
    organisation: Organisation
    story: Callable  # a generator over the world: it acts, then yields the seconds until it acts again
    cast: Callable
    crashes: Callable  # from a commit's kinds to the side of it on which to crash, if any
    fault_rate: float = 0
    most_commits: int = 30_000


class World:
    def __init__(self, scenario, root):
        self.scenario, self.clock, self.workspace = scenario, Clock(), Workspace(root)
        self.records = scenario.organisation.write(root)
        self.cast = scenario.cast
        self.is_calm = False  # nothing goes wrong any more
        self.is_hasty = False  # the story may go on early, just after a commit
        self.runtime = None
        self.counts, self.commit_kinds, self.crash_kinds = Counter(), set(), set()
        self.empty_commits = set()  # the numbers of those that changed no row
        self.in_flight = []
        self._streams, self._keys, self._dead = {}, count(1), []
        self._writer, self._acts_at, self._turns = None, 0, 0

    def run(self):
        with Desk(self.workspace, self.clock) as desk:
            desk.store.connection.execute("PRAGMA synchronous = OFF")
            self.founder = Founder(desk, self.scenario.organisation, self.records, self.rng("founder"))
            self.head, self._story = self.founder.head, self.scenario.story(self)
            while not self._live_once() or self._acts_at < inf:
                back_at = self.clock.seconds + self.rng("machine").choice((0.001, 1, 20))
                while self.clock.seconds < back_at:
                    self._wait(back_at - self.clock.seconds)

    def bury(self):
        """Until now the dead were kept frozen, since even a `finally` of theirs could touch a file."""
        for loop, tasks in self._dead:
            loop.set_exception_handler(lambda *_: None)
            for coroutine in (task.get_coro() for task in tasks):
                while coroutine.cr_frame:
                    with suppress(Exception):  # on its way out it may want the loop, or the store
                        coroutine.close()
            loop.close()

    def rng(self, purpose):
        """Each part has a stream of its own, so that a change to one leaves the others' choices alone."""
        if purpose not in self._streams:
            self._streams[purpose] = Random(f"{self.scenario.seed} {purpose}")
        return self._streams[purpose]

    def goes_wrong(self, rng, weight=1):
        return not self.is_calm and rng.random() < self.scenario.fault_rate * weight

    def latency(self):
        return self.rng("machine").choice((0, 0.001, 0.001, 0.004))

    def calm_down(self):
        self.is_calm, self.is_hasty, self.cast = True, False, roles.cooperative
        self.founder.is_winding_up = True

    def sleep(self, milliseconds):
        self.records.sleeps.append((self.clock(), self.clock() + milliseconds))
        self.clock.sleep(milliseconds)

    def crash(self):
        if self.runtime:
            self._loop.call_soon(_crash)

    @contextmanager
    def doing(self, log, kind, **details):
        log.append(work := kind(seq=self.head(), began=self.clock(), **details))
        self.in_flight.append(work)
        try:
            yield work
        finally:
            if work.ended is None:
                work.ended = self.clock()
                self.in_flight = [each for each in self.in_flight if each is not work]

    def fate_of_commit(self, kinds):
        self.counts["commits"] += 1
        self.commit_kinds |= kinds
        if side := not self.is_calm and self.scenario.crashes(kinds):
            self.counts["crashes in an opening"] += "unit_opened" in kinds
            self.counts["crashes in a closing"] += bool(kinds & {"unit_closing", "unit_closed"})
            self.crash_kinds |= {(kind, side) for kind in kinds}
        return side

    def between_commits(self):
        if self.is_hasty and self.rng("haste").random() < 0.02:
            self._acts_at = self.clock.seconds

    def _live_once(self):
        """Returns whether the runtime ended in good order."""
        processes, errors, has_crashed = Processes(self), [], False
        ports = Ports(
            clock=self.clock,
            new_key=lambda: f"key-{next(self._keys)}",
            connect=lambda model, root: FaultyProvider(self, model),
            find_sandbox=processes.find_sandbox,
            run_action=processes.run_action,
            open_writer=self._open_writer,
            watches_files=False,
            writes_office=False,
        )
        self._loop = loop = VirtualLoop(self.clock, self._wait, self.latency)
        loop.set_exception_handler(lambda _, context: errors.append(context))
        with try_lock(self.workspace):
            self.runtime = Runtime(self.workspace, ports)
            main = loop.create_task(self.runtime.run())
            if self._acts_at == inf:
                self.runtime.end()
            try:
                loop.run_until_complete(main)
            except Crash:
                has_crashed = True
                self.counts["crashes"] += 1
            finally:
                self._writer.die()
                self._dead.append((loop, asyncio.all_tasks(loop)))
                for work in self.in_flight:
                    work.ended = self.clock()
                self.runtime, self._writer, self.in_flight = None, None, []
        for context in errors:
            raise context.get("exception") or RuntimeError(context["message"])
        return not has_crashed

    def _open_writer(self, store, on_stir):
        self._writer = LoopWriter(store, on_stir, self)
        return self._writer

    def _wait(self, seconds):
        now = self.clock.seconds
        until = min(inf if seconds is None else now + seconds, self._acts_at)
        self._turns = 0 if until > now else self._turns + 1
        if until == inf:
            raise Stall("the runtime was asked to end, and waits for ever")
        if self._turns > MOST_TURNS_AT_ONE_INSTANT or self.counts["commits"] > self.scenario.most_commits:
            raise Stall("the runtime spins")
        self.clock.seconds = until
        if until == self._acts_at:
            self._acts_at = until + next(self._story, inf)
            if self._writer:
                self._writer.look_around()
            if self.runtime and self._acts_at == inf:
                self.runtime.end()


def _crash():
    raise Crash
