"""Faults that the simulation has found and that need its clock, each in its smallest form."""

from holdco.company import units
from tests.simulation import organisations, roles
from tests.simulation.provider import FaultyProvider
from tests.simulation.trials import simulate
from tests.simulation.world import Scenario


def play(story, root, organisation=None):
    organisation = organisation or organisations.plain(touches_files=False)
    outcome = simulate(Scenario(0, organisation, story, roles.cooperative, lambda kinds: None), root, "")
    assert not outcome.breaches, outcome.breaches


def test_a_paused_task_does_not_claim_that_an_outage_is_all_that_holds_it(tmp_path, monkeypatch):
    monkeypatch.setattr(FaultyProvider, "_next_mishap", lambda self: "rate limit")

    def story(world):
        world.founder.add_task("blog")
        yield 30
        assert "will be tried again by itself" in world.founder.unfinished()[0].waiting_on
        world.founder.command(units.pause, "blog")
        yield 120
        assert world.founder.unfinished()[0].waiting_on == "blog is paused"

    play(story, tmp_path)
