import re

import pytest

from holdco.company import halting, units
from holdco.runtime.host import Host
from holdco.views.portfolio import status
from tests.cockpit.founder import cockpit

NASTY = "[/] [@click=app.quit]x[/] list[int] \x1b]0;title\x07 \u202egnp"


async def test_the_small_screen_answers_the_four_questions(morning):
    async with cockpit(morning.desk) as founder:
        assert "2 need you" in founder.pane("Header")
        assert "Q-001 publish(" in founder.pane("FounderQueue")
        assert "✓ T-0001 Mend the broken link" in founder.pane("Portfolio")
        assert "T-0003 Waits for Q-001" in founder.pane("Slots")
        assert "$10.22 of $100" in founder.pane("Header")
        assert "scripted replies, simulated spending" in founder.pane("Header")


async def test_a_commit_from_elsewhere_appears_and_leaves_the_selection_on_its_task(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("2", "j", "j")
        assert "T-0005" in founder.selected
        morning.act(halting.cancel, 3)
        await founder.until(lambda: "T-0003" not in founder.pane("Slots"))
        assert "T-0005" in founder.selected
        assert "Starter tool list" in founder.pane("Detail")


async def test_ages_move_with_the_clock_alone(morning):
    async with cockpit(morning.desk) as founder:
        assert "24m" in founder.pane("FounderQueue")
        morning.wait(10)
        await founder.until(lambda: "34m" in founder.pane("FounderQueue"))


async def test_reading_again_what_has_not_changed_paints_nothing(morning, monkeypatch):
    async with cockpit(morning.desk) as founder:
        painted = []
        monkeypatch.setattr(founder.app, "_display", lambda screen, update: painted.append(update))
        await founder.app.reload()
        await founder.settle()
        assert not any(painted)
        await founder.press("j")
        assert any(painted)


async def test_a_direction_lists_its_tasks_a_few_at_a_time(stage):
    for number in range(1, 31):
        stage.add(f"Chore {number}")
    async with cockpit(stage.desk, (80, 50)) as founder:
        await founder.press("z", "j", "j", "enter")
        assert "Chore 25" in founder.screen
        assert "Chore 26" not in founder.screen
        await founder.press(*"j" * 26)
        assert "5 more" in founder.selected
        await founder.press("enter")
        assert "Chore 30" in founder.screen
        await founder.press("h")
        assert "Chore" not in founder.screen
        assert "30 queued" in founder.selected


async def test_enter_reads_a_card_on_the_whole_screen_and_escape_returns(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("enter", "G")
        assert "30. Step 30 of the repair." in founder.screen
        assert "Portfolio" not in founder.screen
        await founder.press("escape")
        assert "Portfolio" in founder.screen
        assert "Q-001" in founder.selected


async def test_tab_reaches_every_pane_of_a_cramped_screen(morning):
    async with cockpit(morning.desk, (60, 20)) as founder:
        titles = []
        for _ in range(5):
            titles += re.findall(r"╭─ (Entry|.+?) [─·\d]", founder.screen)
            await founder.press("tab")
        assert titles == ["3 Founder queue", "4 Audit log", "Entry", "1 Portfolio", "2 Slots"]


async def test_a_click_selects_a_row_in_another_pane(morning):
    async with cockpit(morning.desk) as founder:
        await founder.pilot.click("Slots", offset=(5, 3))
        await founder.until(lambda: "Starter tool list" in founder.pane("Detail"))
        assert "T-0005" in founder.selected


async def test_keys_work_in_a_cyrillic_layout(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("о", "ф")
        assert "Approve Q-002" in founder.screen
        await founder.press("escape", "з")
        assert morning.desk.read(status).state == "paused"


async def test_the_footer_offers_only_keys_that_would_do_something(stage):
    async with cockpit(stage.desk) as founder:
        assert "approve" not in founder.pane("Footer")
        assert "close" not in founder.pane("Footer")
        await founder.press("a")
        assert "No card waits for you" in founder.pane("Footer")
        await founder.press("j")
        assert "x close" in founder.pane("Footer")


async def test_p_pauses_and_resumes_and_also_undoes_a_stop(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("p")
        assert "‖ paused" in founder.pane("Header")
        await founder.command("stop holding")
        assert "■ stopped" in founder.pane("Header")
        await founder.press("p")
        assert morning.desk.read(status).state == "active"


async def test_the_palette_goes_to_a_direction_and_pauses_it_alone(morning):
    async with cockpit(morning.desk) as founder:
        await founder.command("go tools")
        await founder.command("pause tools")
        assert "‖ paused" in founder.selected
        assert "● running" in founder.pane("Header")


async def test_an_invalid_edit_is_warned_of_until_it_is_mended(stage):
    stage.holding.direction("tools", budgett={"usd": 5})
    stage.desk.tidy()
    async with cockpit(stage.desk) as founder:
        assert "Edit not applied: directions/tools/direction.toml" in founder.pane("Warnings")
        await founder.press("1", "g", "enter")
        assert "mean budget?" in founder.pane("Detail")
        stage.holding.direction("tools")
        stage.desk.tidy()
        await founder.until(lambda: "Edit not applied" not in founder.screen)


async def test_a_runtime_that_cannot_start_is_warned_of(stage, monkeypatch):
    def fail(*arguments, **options):
        raise OSError("no room")

    monkeypatch.setattr("holdco.runtime.dispatcher.Writer.start", fail)
    async with cockpit(stage.desk, host=Host(stage.holding.workspace)) as founder:
        await founder.sees("The runtime has stopped: no room")
        assert "runtime absent" in founder.pane("Header")


async def test_a_read_error_is_shown_and_passes(morning):
    async with cockpit(morning.desk) as founder:
        morning.sql("ALTER TABLE cards RENAME TO lost")
        await founder.until(lambda: "Cannot read the store" in founder.pane("FounderQueue"))
        await founder.sees("The figures are out of date")
        await founder.press("a", "b", "x", "enter", "j")
        morning.sql("ALTER TABLE lost RENAME TO cards")
        await founder.until(lambda: "Cannot read" not in founder.screen)
        assert "Q-001" in founder.pane("FounderQueue")


async def test_a_write_error_is_shown_and_the_cockpit_lives(morning):
    morning.sql("PRAGMA query_only = ON")
    async with cockpit(morning.desk) as founder:
        await founder.press("p")
        assert "Cannot write to the workspace" in founder.pane("Footer")


@pytest.mark.parametrize(
    "route", ["1 j", "1 j j enter j", "2", "2 enter z", "3", "3 a tab", "3 j r", "4 enter", "1 j x", ": up"]
)
async def test_outside_text_is_neither_markup_nor_a_control_code(stage, route):
    stage.holding.direction(title=NASTY, goal=NASTY, capabilities=["read_file(**)", "publish"])
    stage.ask(NASTY, [NASTY, "b"], title=NASTY)
    stage.propose(stage.start(NASTY, route="direct"), NASTY, NASTY)
    stage.act(units.pause, "holding", NASTY)
    async with cockpit(stage.desk, (200, 50)) as founder:
        await founder.press(*route.split())
        if route.startswith(":"):
            await founder.type("go")
        assert r"[/] [@click=app.quit]x[/] list[int] \x1b]0;title\x07 \u202egnp" in founder.screen
        assert not re.search("[\x1b\x07\u202e]", founder.screen)
