"""Running scenarios, auditing them, and adding up what they did."""

import sqlite3
import traceback
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field

from holdco.runtime.office.writing import write_office
from holdco.views.lints import faults
from holdco.views.reading import ImmediateReader
from holdco.workspace.layout import Workspace
from tests.simulation import exercised, scenarios
from tests.simulation.auditor.audit import Breach, audit
from tests.simulation.crashes import AFTER, BEFORE, CrashAt
from tests.simulation.generosity import Stall
from tests.simulation.world import World


@dataclass
class Outcome:
    replay: str  # the options that run it again
    breaches: list
    counts: Counter
    commit_kinds: set = field(default_factory=set)
    crash_kinds: set = field(default_factory=set)
    empty_commits: set = field(default_factory=set)

    def __str__(self):
        lines = [f"Replay it with: python -m tests.simulation {self.replay} --keep FOLDER", *self.breaches]
        return "\n  ".join(map(str, lines))


def judge(root, records, play):
    """Plays a trial and audits it. Returns its breaches and its counts."""
    try:
        play()
        breaches = []
    except Stall as stall:
        breaches = [Breach("Every task ends or says why not", "liveness", str(stall))]
    except Exception:
        breaches = [Breach("Nothing raises", "exception", traceback.format_exc(limit=-8))]
    counts = Counter(calls=len(records.calls), commands=len(records.commands), actions=len(records.actions))
    with closing(sqlite3.connect(root / ".holdco/store.db")) as store:
        counts.update(dict(store.execute("SELECT 'tasks ' || state, count(*) FROM tasks GROUP BY state")))
        complaints = [*ImmediateReader(store, 0).read(faults), write_office(Workspace(root), store, str)]
        counts.update(exercised.count(store))
    # A trial that was broken off leaves its work in flight, which is no leak.
    found = [each for each in audit(root, records) if not (breaches and each.check in _ONLY_AT_REST)]
    if not breaches + found:
        found = [Breach("A healthy store passes `check`", "lints", each) for each in complaints if each]
    return breaches + found, counts


_ONLY_AT_REST = ("nothing_is_leaked", "tables_match_the_journal", "outcomes_are_true")


def simulate(scenario, root, replay):
    world = World(scenario, root)
    try:
        breaches, counts = judge(root, world.records, world.run)
    finally:
        world.bury()
    counts.update(world.counts)
    counts.update(world.founder.counts)
    return Outcome(replay, breaches, counts, world.commit_kinds, world.crash_kinds, world.empty_commits)


def run_seed(seed, root, is_seen_through=True):
    return simulate(scenarios.of_seed(seed, is_seen_through), root, f"--seed {seed}")


def run_year(seed, days, directions, root):
    replay = f"--year --seed {seed} --days {days} --directions {directions}"
    return simulate(scenarios.year(seed, days, directions), root, replay)


def run_boundary(commit, side, touches_files, root):
    replay = f"--boundary {commit} {side}" + " --files" * touches_files
    return simulate(scenarios.small(CrashAt(commit, side), touches_files), root, replay)


def every_boundary(touches_files, root):
    """Each (commit, side) of the small scenario, from a run of it with no crash.

    A commit that changes no row leaves the same store on both sides, so one of them will do.
    """
    whole = run_boundary(0, BEFORE, touches_files, root)
    return [
        (commit, side)
        for commit in range(1, whole.counts["commits"] + 1)
        for side in ((BEFORE,) if commit in whole.empty_commits else (BEFORE, AFTER))
    ]
