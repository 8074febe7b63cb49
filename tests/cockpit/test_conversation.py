from holdco.company import units
from holdco.runtime.desk import Desk
from holdco.runtime.host import Host
from tests.cockpit import scenes
from tests.cockpit.founder import cockpit
from tests.support.holding import SCRIPTED, Holding, call, run


async def test_an_answer_streams_in_takes_no_slot_and_can_be_withdrawn(tmp_path):
    holding = Holding(tmp_path / "acme")
    holding.mandate(model=SCRIPTED | {"pace_seconds": 60})
    holding.script(run("answer", call("submit_answer", answer='It is "fine" [/]. ' * 300)))
    with Desk(holding.workspace) as desk:
        async with cockpit(desk, host=Host(holding.workspace)) as founder:
            await founder.press("j", "c")
            await founder.type("How is it")
            await founder.press("enter")
            await founder.sees('▶ It is "fine" [/].')
            await founder.press("escape")
            await founder.sees("0 of 3 in use")
            await founder.command("ask the lead of site")
            await founder.press("ctrl+x")
            await founder.sees("You withdrew the message")
    assert holding.states() == ["cancelled"]


async def test_the_proposal_that_is_shown_is_the_one_that_is_added(stage):
    scenes.conversation(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("j", "c", "ctrl+t", "enter", "right")
        assert "Photograph each step" in founder.screen
        assert stage.holding.states() == ["done"]
        await founder.press("y")
        await founder.sees("Added as T-0002: Photograph the repair")
        assert "Proposal 1: Price the grout guide" in founder.screen
    assert stage.holding.task("T-0002")["title"] == "Photograph the repair"


async def test_a_refused_message_says_why_and_is_not_lost(stage):
    stage.act(units.pause)
    async with cockpit(stage.desk) as founder:
        await founder.press("c")
        await founder.type("Anyone there")
        await founder.press("enter")
        await founder.sees("✗ The holding is paused")
        assert "Anyone there" in founder.screen


async def test_starting_afresh_leaves_the_earlier_messages_out(stage):
    scenes.conversation(stage)
    async with cockpit(stage.desk) as founder:
        await founder.press("j", "c", "ctrl+n")
        await founder.type("Another matter")
        await founder.press("enter")
        await founder.sees("› Another matter")
    assert [each["message"] for each in stage.holding.json("ask", "site", "--history")] == ["Another matter"]
