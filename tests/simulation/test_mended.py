"""Faults that the simulation has found and that need its clock, each in its smallest form."""

from holdco.company import units
from tests.simulation import organisations, roles
from tests.simulation.provider import FaultyProvider
from tests.simulation.scenarios import HOUR
from tests.simulation.trials import simulate
from tests.simulation.world import Scenario


def play(story, root, organisation=None, cast=roles.cooperative):
    organisation = organisation or organisations.plain(touches_files=False)
    outcome = simulate(Scenario(0, organisation, story, cast, lambda kinds: None), root, "")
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


def test_work_after_a_night_of_sleep_draws_on_the_new_day(tmp_path):
    organisation = organisations.plain(touches_files=False)
    organisation.holding["mandate"]["budget"]["per"] = "day"

    def story(world):
        world.founder.add_task("blog")
        while len(world.records.calls) < 2:
            yield 0.001
        world.sleep(8 * HOUR)
        yield 100
        spent = world.founder.units()["holding"].budget["usd"].delegated
        assert spent == sum(call.usd for call in world.records.calls[2:]) > 0

    play(story, tmp_path, organisation)


def test_a_task_that_ends_on_the_founders_word_leaves_no_worktree(tmp_path):
    def story(world):
        world.founder.add_task("blog", route="direct", checks=["true"], founder_accepts=True)
        yield 100
        assert list(world.workspace.worktrees.iterdir())
        world.founder.decide(*world.founder.cards(), approved=True)
        yield 100
        assert not list(world.workspace.worktrees.iterdir())

    play(story, tmp_path, organisations.plain(touches_files=True))


def test_a_task_at_its_own_limit_does_not_advise_raising_the_usual_one(tmp_path):
    def story(world):
        world.founder.add_task("blog", usd=0.001)
        yield 10
        world.founder.decide(*world.founder.cards(), approved=False)
        assert "usd_per_task" not in world.founder.unfinished()[0].waiting_on
        world.founder.edit("holding.toml", ("rules", "usd_per_task"), 50)
        yield 10
        assert world.founder.unfinished()[0].waiting_on.endswith("That is its own limit, so cancel it")

    play(story, tmp_path)


def test_code_returns_work_past_parallel_copies_to_the_stage_that_can_mend_it(tmp_path):
    organisation = organisations.plain(touches_files=True)
    organisation.files["workflows/relay.toml"] = {
        "stages": [
            {"name": "draft"},
            {"name": "survey", "parallel": 2},
            {"name": "gate", "by": "code", "checks": ["@exists docs/page.md"]},
        ]
    }

    def cast(turn):
        is_told = "docs/page.md" in turn.brief and turn.task == "T-0001" and turn.number == 0
        return roles.write(turn, "docs/page.md") * is_told * ("write_file" in turn.tools) + roles.submit(turn)

    def story(world):
        world.founder.add_task("blog", route="relay")
        yield 600
        assert not world.founder.unfinished()

    play(story, tmp_path, organisation, cast)


def test_a_parallel_stage_whose_role_has_gone_says_so_and_goes_on_once_it_is_back(tmp_path):
    organisation = organisations.plain(touches_files=False)
    organisation.files["roles/writer.toml"] = {"duty": "execute", "instructions": "Write."}
    organisation.files["workflows/relay.toml"] = {"stages": [{"name": "survey", "parallel": 2}]}

    def story(world):
        founder = world.founder
        founder.add_task("blog", route="relay", role="writer")
        founder.edit("roles/writer.toml", ("duty",), "verify")
        yield 10
        (card,) = founder.cards()
        assert card.title == "T-0001 cannot start the parts of `survey`"
        founder.edit("roles/writer.toml", ("duty",), "execute")
        founder.decide(card, approved=True)
        yield 600
        assert not founder.unfinished()

    play(story, tmp_path, organisation)


def test_a_temporary_role_makes_no_call_after_a_sleep_that_outlasts_it(tmp_path):
    def cast(turn):
        if turn.submit == "submit_assignments" and turn.serial == 1:
            role = {"name": "helper", "reason": "Skill", "capabilities": [], "instructions": "Help."}
            part = {"title": "Piece", "brief": "Do it.", "role": "helper", "route": "direct"}
            return [("create_role", role), (turn.submit, {"summary": "Split.", "assignments": [part]})]
        return roles.search_memory(turn) if turn.serial == 2 else roles.submit(turn)

    def story(world):
        world.founder.add_task("blog", route="team")
        while len(world.records.calls) < 2:
            yield 0.001
        world.sleep(48 * HOUR)
        yield 600
        assert [call.task for call in world.records.calls].count(2) == 1

    play(story, tmp_path, cast=cast)
