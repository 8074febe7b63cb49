"""The portfolio view, by key presses. Replies and costs are scripted."""

import pytest

from holdco.cockpit.app import Cockpit
from holdco.cockpit.experiment_lines import in_one_line, sparkline
from holdco.company import halting, units
from holdco.company.portfolio import evidence, inquiries, retention, verdicts
from holdco.company.signals import signals
from holdco.runtime.desk import Desk
from holdco.views import stories
from holdco.views.comparison import experiment_lines
from tests.cockpit import ventures
from tests.cockpit.founder import Founder, cockpit
from tests.support.holding import Holding
from tests.support.portfolio import LED

SMALL, WIDE = (80, 24), (140, 40)
HOSTILE = "[/] [@click=app.quit]x[/] \x1b]0;title\x07 \u202e"
SCREENS = {
    "first_screen": ["1", "j", "j", "j", "j"],
    "gate": ["1", "v"],
    "testing": ["1", "v", "j"],
    "timeline": ["1", "v", "j", "j", "4"],
    "closed": ["1", "v", "G", "enter"],
    "ideas": ["v", "2"],
    "palette": ["1", "v", ":"],
    "help": ["v", "?"],
    "add_idea": ["v", "i"],
    "open": ["v", "2", "o", "tab", *"500", "enter"],
    "decide_gate": ["1", "v", "a", "left"],
    "experiment": ["1", "v", "j", "e"],
    "signal": ["1", "v", "j", "n", *"700"],
    "continue": ["1", "v", "j", "j", "c"],
    "expand": ["1", "v", "j", "j", "E", *"12", "enter"],
    "move": ["1", "v", "j", "m"],
    "close": ["1", "v", "j", "x"],
}


@pytest.fixture
def spread(stage):
    return ventures.spread(stage)


@pytest.fixture
def led(tmp_path):
    holding = Holding(tmp_path)
    holding.mandate(top=LED | {"timezone": "UTC"}, goals=["Find a business"])
    holding.script()
    with Desk(holding.workspace, lambda: 0) as desk:
        yield desk


def pressing(*keys):
    async def press(pilot):
        await Founder(pilot).settle()
        await Founder(pilot).press(*keys)

    return press


@pytest.mark.parametrize("name", SCREENS)
def test_small(snap_compare, spread, name):
    assert snap_compare(Cockpit(spread.desk), terminal_size=SMALL, run_before=pressing(*SCREENS[name]))


def test_wide(snap_compare, spread):
    assert snap_compare(Cockpit(spread.desk), terminal_size=WIDE, run_before=pressing("1", "v", "j", "j"))


@pytest.mark.parametrize("keys", [["v"], ["v", "2"]], ids=["directions", "ideas"])
def test_empty(snap_compare, led, keys):
    assert snap_compare(Cockpit(led), terminal_size=SMALL, run_before=pressing(*keys))


def test_first_screen_before_any_direction(snap_compare, led):
    led.act(inquiries.scout)
    ventures.idea(led)
    assert snap_compare(Cockpit(led), terminal_size=SMALL, run_before=pressing())


async def test_it_opens_on_the_selected_direction_and_follows_it_while_others_come_and_go(stage):
    ventures.measuring(stage, "tools", [10])
    async with cockpit(stage.desk) as founder:
        await founder.press("G", "v")
        assert founder.selected.startswith("tools")
        stage.act(halting.close, "site")
        stage.act(signals.add, "tools", "readers", 900)
        await founder.sees("900 of 1,000")
        assert founder.screen.index("tools") < founder.screen.index("site")
        assert founder.selected.startswith("tools")
        await founder.press("escape")
        assert "Founder queue" in founder.screen


async def test_no_data_reads_as_no_data_and_a_zero_as_zero(stage):
    ventures.measuring(stage, values=[])
    async with cockpit(stage.desk) as founder:
        await founder.press("v")
        assert "readers no data, of 1,000, 14d left, awaited from sample-file" in founder.screen
        assert founder.selected.count("no data") == 2  # runway, and cost per task
        stage.act(signals.add, "site", "readers", 0)
        await founder.sees("readers ▁ 0 of 1,000, 14d left, from founder")


async def test_the_last_seconds_of_an_experiment_are_counted_with_nothing_committed(stage):
    ventures.measuring(stage, values=[])
    stage.now = stage.act(evidence.running, "site").ends_at - 50_000
    async with cockpit(stage.desk) as founder:
        await founder.press("v")
        await founder.sees("50s left")
        stage.now += 1000
        await founder.sees("49s left")
        stage.now += 1000
        await founder.sees("48s left")


async def test_the_first_screen_shows_the_experiment_and_names_its_source(stage):
    ventures.measuring(stage)
    async with cockpit(stage.desk) as founder:
        assert "site  experiment" in founder.pane("Portfolio")
        assert "readers ▁▂▃▄▅ 640 of 1,000, 9d" in founder.pane("Portfolio")
        assert "from sample-file" in founder.pane("Detail")
        await founder.press("j")
        assert "readers from sample-file" in founder.pane("Detail")


async def test_every_direction_is_reached_in_a_long_list_and_a_click_selects(stage):
    for number in range(20):
        stage.holding.direction(f"d{number:02}", budget={"usd": 1})
    stage.desk.tidy()
    async with cockpit(stage.desk) as founder:
        await founder.press("v")
        await founder.pilot.click("#directions", offset=(5, 4))
        await founder.until(lambda: "3 d02" in founder.screen)
        await founder.press("G")
        assert founder.selected.startswith("tools")


async def test_a_store_that_cannot_be_read_is_not_shown_as_empty(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("v")
        stage.sql("ALTER TABLE ideas RENAME TO lost")
        await founder.sees("Cannot read the store")
        stage.sql("ALTER TABLE lost RENAME TO ideas")
        await founder.sees("Recommendation")


@pytest.mark.parametrize("size", [SMALL, WIDE, (40, 12)])
async def test_outside_text_stays_text(stage, size):
    ventures.at_the_gate(stage, "guides", HOSTILE, HOSTILE)
    stage.act(signals.add, "guides", "readers", 1, None, HOSTILE)
    stage.act(verdicts.add_experiment, "guides", ventures.Terms("readers", 5, "2d"))
    stage.act(units.pause, "guides", HOSTILE)
    ventures.idea(stage, "[/] Bikes \x1b[2J", "Commuters [b]share")
    async with cockpit(stage.desk, size) as founder:
        shown = ""
        for key in ["v", "g", "enter", "escape", "4", "1", "e", "escape", "2", "o", "escape", "r"]:
            await founder.press(key)
            shown += founder.screen
        assert "[@click=app.quit]" in shown
        assert "[/] Bikes" in shown
        assert not {"\x1b", "\x07", "\u202e"} & set(shown)


async def test_a_purged_direction_keeps_its_closing_report_and_says_where_its_research_went(stage):
    ventures.at_the_gate(stage)
    stage.act(verdicts.find_no_grounds, "guides", "No one pays")
    stage.act(retention.purge_text, "guides")
    async with cockpit(stage.desk, WIDE) as founder:
        await founder.press("v", "G")
        assert "$8.74 returned" in founder.pane("#story")
        assert "It has been purged." in founder.pane("#story")
        assert "damaged" not in founder.pane("#timeline")


def test_the_view_and_the_rules_agree_on_the_findings(stage):
    ventures.at_the_gate(stage)
    stage.act(verdicts.find_too_little_data, "guides", "Who pays?", {"demand": "Who pays?"})
    stage.act(verdicts.find_grounds, "guides", "")
    found = stage.desk.read(stories.findings, "guides")
    assert [each.finding for each in found] == [*ventures.FINDINGS.values(), None]
    assert found == stage.act(inquiries.findings, "guides")


@pytest.mark.parametrize(
    ("values", "drawn"),
    [([0, 500, 999], "▁▄▇"), ([500, 1000], "▄█"), ([-1000, 0], "▁▄"), ([-1e308, 1e308], "▁█")],
)
def test_a_sparkline_is_full_only_at_the_target(stage, values, drawn):
    ventures.measuring(stage, values=values)
    assert sparkline(stage.desk.read(experiment_lines)["site"], 8) == drawn


def test_a_narrow_line_keeps_the_figures_and_the_time(stage):
    ventures.measuring(stage, metric="weekly_returning_readers")
    told = in_one_line(stage.desk.read(experiment_lines)["site"], 34)
    assert told.plain.endswith("640 of 1,000, 9d")
    assert told.cell_length <= 34
