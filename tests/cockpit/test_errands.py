"""Errands run the real `holdco`, in a process."""

import pytest

from holdco.cockpit.app import Cockpit
from holdco.cockpit.forms.errands import ERRANDS
from holdco.refusal import Refusal
from tests.cockpit.founder import Founder, cockpit


def errand(command):
    return next(each for each in ERRANDS if each.command == command)


async def test_an_import_is_previewed_and_a_failed_one_keeps_its_answers(stage):
    stage.holding.put("holdco.py", "raise SystemExit('code from the workspace')")
    async with cockpit(stage.desk) as founder:
        await founder.press("j")
        await founder.command("import tasks")
        await founder.paste("-jobs.csv")
        await founder.press("enter")
        await founder.sees("No such file")
        await founder.press("y", "escape")
        assert "-jobs.csv" in founder.screen

        stage.holding.put("-jobs.csv", "title\nPrice [/] the grout\n")
        await founder.press("enter")
        await founder.sees("1 task would be added")
        await founder.press("enter")
        assert stage.desk.store.connection.execute("SELECT count(*) FROM tasks").fetchone() == (0,)
        await founder.press("y")
        await founder.sees("Added 1 task")
        await founder.press("enter")
        await founder.until(lambda: founder.app.screen is founder.app.board)
        await founder.sees("T-0001 Price [/] the grout")


async def test_a_table_scrolls_sideways_and_opens_its_rows(stage):
    stage.holding.cli("decision", "add", "site", "Prices " + "are " * 20 + "in euros", "--grounds", "Readers")
    async with cockpit(stage.desk) as founder:
        await founder.command("decisions stand")
        await founder.sees("1 of 1 row")
        assert "euros" not in founder.pane("PrintedTable")
        await founder.press("l", "l")
        assert "euros" in founder.pane("PrintedTable")
        await founder.press("enter")
        await founder.sees("Readers")


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("cards decided", "reversible"),
        ("role scribe", "Write plainly"),
        ("imp tasks", "File"),
    ],
    ids=["table", "report", "form"],
)
def test_screen(snap_compare, morning, command, shown):
    morning.holding.put("roles/scribe.toml", 'duty = "execute"\ninstructions = "Write plainly."\n')
    morning.desk.tidy()

    async def press(pilot):
        await (founder := Founder(pilot)).settle()
        await founder.command(command)
        await founder.sees(shown)
        pilot.app.screen.styles.background = pilot.app.current_theme.background
        await founder.settle()

    assert snap_compare(Cockpit(morning.desk), terminal_size=(80, 24), run_before=press)


def test_a_purge_needs_the_name_twice():
    with pytest.raises(Refusal, match="Type site"):
        errand("purge").words({"Direction": "site", "Confirm": "tools"})
    assert errand("purge").words({"Direction": "site", "Confirm": "site"}) == ["purge", "--yes", "--", "site"]


def test_options_with_an_open_quote_are_refused():
    with pytest.raises(Refusal, match="Options: No closing quotation"):
        errand("task import").words({"File": "a.csv", "Direction": "", "Options": "--sheet 'Q3"})
