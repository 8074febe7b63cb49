import asyncio

from holdco.cockpit.browsing.organisation import OrganisationScreen
from holdco.company import endings, halting, memory, tasks
from holdco.company.budgets import reservations
from holdco.company.tasks import STOPPED
from holdco.runtime.desk import Desk
from holdco.views import paging
from holdco.views.memory import memories
from tests.cockpit.founder import cockpit
from tests.cockpit.test_scale import copy_rows
from tests.support.holding import SCRIPTED, Holding, reject, result, run, write
from tests.support.runtimes import hosted, run_with


async def test_the_board_follows_the_store_and_acts_on_its_selection(morning):
    async with cockpit(morning.desk, (140, 40)) as founder:
        await founder.press("1", "B", "j")
        assert "T-0004" in founder.selected and "Waits for Q-002" in founder.screen
        morning.add("Newly arrived")
        morning.act(halting.cancel, 3)
        await founder.sees("Blocked 1")
        await founder.sees("Newly arrived")
        assert "T-0004" in founder.selected
        await founder.press("x", "y")
        assert morning.act(tasks.get, 4).state == "cancelled"
        await founder.press("5")
        morning.run(lambda tx: endings.complete(tx, tasks.get(tx, 8), None))
        await founder.until(lambda: "Newly arrived" in founder.pane("#column4"))
        assert "T-0002" in founder.selected
        await founder.pilot.click("#column2", offset=(3, 3))
        await founder.until(lambda: "T-0006" in founder.selected)
        await founder.press("f")
        assert "T-0006" in founder.selected and "Starter tool list" not in founder.screen
        await founder.press("n")
        await founder.type("From the board")
        await founder.press("enter")
        assert morning.act(tasks.get, 9).unit == "tools"


async def test_paging_through_a_column_passes_every_task_once(morning):
    morning.add("Urgent", kind="fix")
    morning.add("Elsewhere", "tools")
    copy_rows(morning, "tasks", "id >= 7", paging.REACH - 20)
    queued = morning.act(tasks.where, "state = 'queued' ORDER BY direction, priority, id")
    async with cockpit(morning.desk) as founder:
        await founder.press("1", "B", "2")
        column, passed = founder.app.screen._current, []
        for _ in queued:
            passed.append(column.selected.subject)
            await column.move(1)
        assert passed == queued and len(column.rows) <= 2 * paging.REACH
        await founder.press("g")
        assert queued[0].label in founder.selected
        await founder.press("G", "k")
        assert queued[-2].label in founder.selected


async def test_a_rejection_shows_its_reason_and_opens_its_run_and_the_diff_is_gits(tmp_path):
    holding = Holding(tmp_path / "acme")
    holding.script(
        run("execute", write("a.md", "first draft\n"), result(), attempt=1),
        run("execute", write("a.md", "second draft\n"), result()),
        run("verify", reject("It has no source."), attempt=1),
    )
    holding.add()
    await asyncio.to_thread(run_with, holding)
    with Desk(holding.workspace) as desk:
        async with cockpit(desk, (140, 40)) as founder:
            await founder.press("escape", "B", "enter", "j")
            await founder.sees("second draft")
            assert "first draft" not in founder.screen
            await founder.press(*"jjjjj")
            await founder.sees("first draft")
            await founder.press("j")
            assert "✗ #1 verifier It has no source." in founder.selected
            await founder.press("enter")
            assert "R-0003 verifier: verify T-0001 step 1" in founder.screen


async def test_an_attached_cockpit_sends_a_note_stops_the_run_and_resumes_it(tmp_path):
    holding = Holding(tmp_path / "acme")
    holding.mandate(model=SCRIPTED | {"pace_seconds": 3600})
    holding.add("Slow work", "--route", "direct")
    with hosted(holding), Desk(holding.workspace) as desk:
        async with cockpit(desk) as founder:
            await founder.until(lambda: desk.act(reservations.open_for, 1))
            await founder.sees("1 of 3 in use")
            await founder.press("2", "enter", "t")
            await founder.type("Use metres")
            await founder.press("enter")
            await founder.sees("Your note waits")
            await founder.press("s", "enter")
            await founder.until(lambda: not desk.act(reservations.open_for, 1))
            assert desk.act(tasks.get, 1).wait == STOPPED
            await founder.press("r", "enter")
            await founder.sees("│ Use metres")
            assert "Your note waits" not in founder.screen


async def test_the_chart_opens_on_a_role_with_its_grant_and_level(morning):
    async with cockpit(morning.desk, (140, 40)) as founder:
        await founder.app.push_screen(OrganisationScreen(founder.app, "site", "executor"))
        await founder.sees("publish: ask_founder (default)")
        assert "executor" in founder.selected
        morning.holding.direction(
            capabilities=["publish"],
            budget={"usd": 30},
            autonomy={"executor": {"publish": {"level": "notify"}}},
        )
        morning.desk.tidy()
        await founder.sees("publish: notify (set)")
        assert "write_file" not in founder.screen
        await founder.press("h", "h")
        assert "▸ site" in founder.selected


async def test_a_chart_of_more_days_than_fit_leaves_none_out(stage):
    stage.ship("Long ago", usd=1)
    stage.wait(80 * 24 * 60)
    async with cockpit(stage.desk) as founder:
        await founder.press("escape", "S")
        assert "Nothing was spent" in founder.screen
        await founder.press("3")
        assert "$1.12┤" in founder.screen and "A column is the 7 days" in founder.screen


async def test_memory_is_added_searched_corrected_and_deleted(stage):
    stage.act(memory.add, "site", None, "Readers like tiling guides")
    async with cockpit(stage.desk) as founder:
        await founder.press("M", "n")
        await founder.type("Prices need a source")
        await founder.press("enter", "/")
        await founder.type("guide")
        await founder.press("enter")
        assert "M-001" in founder.selected and "M-002" not in founder.screen
        await founder.press("e")
        await founder.type(" most")
        await founder.press("ctrl+s", "escape", "x")
        stage.act(memory.correct, 2, "Prices need two sources")
        await founder.press("enter")
        assert "has been corrected since" in founder.screen
        await founder.press("escape", "x", "enter")
    assert [each.text for each in stage.desk.read(memories)] == ["Readers like tiling guides most"]
