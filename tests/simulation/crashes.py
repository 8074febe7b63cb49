"""A writer that commits on the loop, and the choice of the commits at which the runtime dies."""

from collections import Counter

from holdco.store.writer import LOOK_AROUND_SECONDS, Writer

BEFORE, AFTER = "before", "after"


class Crash(SystemExit):
    """asyncio lets this through at once, so no other callback runs after it."""


class RandomCrashes:
    """The rarer a kind of commit has been in this run, the likelier a crash at it.

    The `delicate` kinds stay as likely as at first.
    """

    def __init__(self, rng, rate, delicate=frozenset()):
        self._rng, self._rate, self._delicate, self._seen = rng, rate, delicate, Counter()

    def __call__(self, kinds):
        self._seen.update(kinds)
        seen = 1 if kinds & self._delicate else min(self._seen[kind] for kind in kinds)
        if self._rng.random() < self._rate / seen:
            return self._rng.choice((BEFORE, AFTER))
        return None


class CrashAt:
    def __init__(self, commit, side):
        self._to_go, self._side = commit, side

    def __call__(self, kinds):
        self._to_go -= 1
        return self._side if self._to_go == 0 else None


class LoopWriter(Writer):
    """A commit's kinds are the names of its rules and of its journal entries.

    Before a commit, its rules have run, with whatever they do to files, and are then rolled back.
    """

    def __init__(self, store, on_stir, world):
        super().__init__(store, on_stir)
        store.connection.execute("PRAGMA synchronous = OFF")  # the process dies here, never the machine
        self._world = world
        self._waiting, self._rules = [], set()
        self._is_dead = False

    def start(self):
        self._data_version = self._read_data_version()

    def write(self, rule, *args, **kwargs):
        self._rules.add(f"{rule.__module__.rpartition('.')[2]}.{rule.__name__}")
        return super().write(rule, *args, **kwargs)

    def submit(self, job):
        if not self._waiting:
            self._loop.call_later(self._world.latency(), self._commit_group)
        self._waiting.append(job)

    def look_around(self):
        """Notices another connection's commit as late as the real writer may."""
        if (version := self._read_data_version()) != self._data_version:
            self._data_version = version
            self._loop.call_later(LOOK_AROUND_SECONDS, self._on_stir)

    def close(self):
        self._commit_group()
        self.die()

    def die(self):
        self._is_dead = True
        self.store.close()

    def _commit_group(self):
        jobs, kinds, self._waiting, self._rules = self._waiting, self._rules, [], set()
        if self._is_dead or not jobs:
            return
        head, side = self._world.head(), None

        def choose(tx):
            nonlocal side
            kinds.update(tx.column("SELECT event FROM journal WHERE seq > ?", head))
            if (side := self._world.fate_of_commit(kinds)) == BEFORE:
                raise Crash

        changes = self.store.connection.total_changes
        committed = self.store.commit([*(rule for rule, _ in jobs), choose])
        if self.store.connection.total_changes == changes:
            self._world.empty_commits.add(self._world.counts["commits"])
        if error := committed.outcomes.pop():
            raise error
        self._world.founder.note_balance()
        if side == AFTER:
            raise Crash
        self._loop.call_soon(self.deliver, jobs, committed)
        self._world.between_commits()
