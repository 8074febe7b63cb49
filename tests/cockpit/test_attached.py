from contextlib import ExitStack

from holdco.runtime.desk import Desk
from holdco.runtime.host import Host
from holdco.runtime.lock import ATTACHED, is_held
from tests.cockpit.founder import cockpit
from tests.support.holding import SCRIPTED, Holding, result, run
from tests.support.runtimes import hosted

KEY = "dummy-key-that-a-reply-repeats"


async def test_an_attached_cockpit_says_so_shows_the_reply_masked_and_takes_over(
    tmp_path_factory, monkeypatch
):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    holding = Holding(tmp_path_factory.mktemp("short") / "acme")
    holding.mandate(model=SCRIPTED | {"pace_seconds": 60})
    holding.script(run("execute", {"text": f"It is {KEY}. " * 600, **result()}))
    holding.add("Slow work", "--route", "direct")
    with Desk(holding.workspace) as desk, ExitStack() as elsewhere:
        elsewhere.enter_context(hosted(holding))
        async with cockpit(desk, size=(120, 30), host=Host(holding.workspace)) as founder:
            await founder.sees("Attached to the runtime in the background")
            await founder.sees("1 of 3 in use")
            assert "runtime elsewhere, attached" in founder.screen
            await founder.app.presence.open_digest()
            await founder.until(lambda: "Digest" in founder.screen and "Attached to" in founder.screen)
            await founder.press("escape", "2", "enter")
            await founder.sees("It is [secret]. It is [secret].")
            assert "dummy" not in founder.screen
            await founder.until(lambda: is_held(holding.workspace, ATTACHED))
            await founder.press("escape")
            elsewhere.close()
            await founder.sees("runtime here")


async def test_the_header_says_when_the_store_was_last_read(stage):
    async with cockpit(stage.desk) as founder:
        assert "runtime absent · as of 09:00" in founder.screen
        stage.now += 60_000
        await founder.sees("as of 09:01")
