import ast
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from tests.simulation import scenarios, trials
from tests.simulation.crashes import AFTER, CrashAt
from tests.simulation.kills import run_kills
from tests.simulation.world import World


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 6, 10])  # the first five are the mutants' controls
def test_a_random_holding_keeps_every_promise(seed, tmp_path):
    outcome = trials.run_seed(seed, tmp_path)
    assert not outcome.breaches, str(outcome)


@pytest.mark.parametrize("quarter", range(4))  # so that the workers can share them
def test_a_crash_on_either_side_of_any_commit_breaks_no_promise(quarter, tmp_path):
    counts = []
    for commit, side in trials.every_boundary(False, tmp_path / "whole")[quarter::4]:
        outcome = trials.run_boundary(commit, side, False, tmp_path / f"{commit}-{side}")
        assert not outcome.breaches, str(outcome)
        counts.append((outcome.counts["crashes"], outcome.counts["tasks done"]))
    assert set(counts) == {(1, 2)}  # the task, and the marking of its week


def test_real_runtimes_that_are_killed_keep_every_promise(tmp_path):
    outcome = run_kills(0, 2, tmp_path)
    assert not outcome.breaches, str(outcome)
    assert outcome.counts["kills"] == 2 and outcome.counts["calls"]


def test_a_seed_writes_the_same_journal_every_time(tmp_path):
    def head(root):
        assert trials.run_seed(3, root, is_seen_through=False).counts["crashes"]
        with closing(sqlite3.connect(root / ".holdco/store.db")) as store:
            return store.execute("SELECT head_seq, head_hash FROM holding").fetchone()

    assert head(tmp_path / "one") == head(tmp_path / "two")


def test_a_crashed_runtime_does_not_even_tidy_up(tmp_path):
    def story(world):
        world.founder.add_task("blog")
        while not world.records.calls:
            yield 0.001
        world.crash()
        head = world.head()
        while world.runtime:
            yield 0.0001
        assert world.head() == head
        assert world.founder.desk.store.connection.execute(
            "SELECT count(*) FROM reservations"
        ).fetchone() == (1,)

    world = World(replace(scenarios.small(CrashAt(0, AFTER), False), story=story), tmp_path)
    world.run()
    world.bury()
    assert world.counts["crashes"] == 1


def test_the_auditor_imports_only_itself_and_the_standard_library():
    nodes = [
        node
        for file in Path(__file__).with_name("auditor").glob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
    ]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    outside = {name for name in modules if not name.startswith("tests.simulation.auditor")}
    assert outside and outside <= sys.stdlib_module_names
