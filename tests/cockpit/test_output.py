from holdco.runtime.desk import Desk
from holdco.runtime.host import Host
from tests.cockpit.founder import cockpit
from tests.support.holding import SCRIPTED, Holding, result, run


async def test_the_output_follows_a_task_from_run_to_run(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("2", "j", "j", "j", "enter")
        assert "executor · execute step 1" in founder.screen
        morning.judge(6, False, "It rounds down.")
        morning.reply(6, "Rounding up this time.")
        await founder.sees("Rounding up this time.")
        assert "executor · execute step 1, attempt 2" in founder.screen
        assert "Be brief." not in founder.screen
        await founder.press("z")
        assert "Be brief." in founder.screen


async def test_a_reply_shows_while_it_streams_and_quitting_meanwhile_asks_first(tmp_path):
    holding = Holding(tmp_path / "acme")
    holding.mandate(model=SCRIPTED | {"pace_seconds": 60})
    holding.script(run("execute", {"text": "Thinking aloud. " * 600, **result()}))
    holding.add("Slow work", "--route", "direct")
    with Desk(holding.workspace) as desk:
        async with cockpit(desk, host=Host(holding.workspace)) as founder:
            await founder.sees("runtime here")
            await founder.sees("1 of 3 in use")
            await founder.press("2", "enter")
            await founder.sees("▶ Thinking aloud.")
            await founder.press("escape", "q")
            assert "it has 1 task at work" in founder.screen
            await founder.press("escape")
            assert not founder.has_quit
            await founder.press("q", "enter")
            assert founder.has_quit
