"""Crashes at the commits that random seeds hardly ever reach."""

from dataclasses import replace

import pytest

from holdco.tools.sandbox import NoSandbox
from tests.simulation import scenarios
from tests.simulation.crashes import AFTER, BEFORE
from tests.simulation.processes import Processes
from tests.simulation.trials import simulate


def play(story, kind, side, root, touches_files=False):
    sides = [side]
    scenario = scenarios.small(lambda kinds: kind in kinds and sides and sides.pop(), touches_files)
    outcome = simulate(replace(scenario, story=story), root, "")
    assert not outcome.breaches, outcome.breaches
    assert (kind, side) in outcome.crash_kinds


@pytest.mark.parametrize("side", [BEFORE, AFTER])
def test_closing_outlasts_a_crash_as_its_last_call_settles(side, tmp_path):
    def story(world):
        world.founder.set_budget("blog", "usd", 1_000_000)
        world.founder.add_task("blog")
        while not (world.in_flight and world.clock() - world.in_flight[0].began > 1):
            yield 0.001
        world.founder.close("blog")
        yield 60
        blog = world.founder.units()["blog"]
        assert (blog.state, blog.budget["usd"].remaining) == ("closed", 0)

    play(story, "unit_closed", side, tmp_path)


@pytest.mark.parametrize("side", [BEFORE, AFTER])
def test_a_sandbox_that_has_appeared_is_used_after_a_crash_on_finding_it(side, tmp_path, monkeypatch):
    async def none(processes, hidden):
        return NoSandbox("There is no sandbox.", "Install one.")

    def story(world):

        world.founder.add_task("blog")
        yield 120
        assert [card.kind for card in world.founder.cards()] == ["sandbox"]
        monkeypatch.undo()
        world.runtime.end()
        yield 120
        assert len(world.records.commands) == 1
        assert [card.kind for card in world.founder.cards()] == ["action"]

    monkeypatch.setattr(Processes, "find_sandbox", none)
    play(story, "confinement.sandbox_found", side, tmp_path, touches_files=True)
