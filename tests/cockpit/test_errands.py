"""Errands run the real `holdco`, in a process."""

import asyncio
from collections import defaultdict

import pytest

from holdco.cockpit import errand_process
from holdco.cockpit.app import Cockpit
from holdco.cockpit.forms.errands import ERRANDS
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from tests.cockpit.founder import Founder, cockpit
from tests.support.holding import Holding, call, result, run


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
        await founder.settle()
        await founder.press("enter")
        assert stage.sql("SELECT count(*) FROM tasks") == [(0,)]
        stage.holding.put("-jobs.csv", "title,brief\nPrice [/] the grout,Which the preview leaves out\n")
        await founder.press("y")
        await founder.sees("This has changed since it was shown")
        await founder.settle()
        assert stage.sql("SELECT count(*) FROM tasks") == [(0,)]
        await founder.press("y")
        await founder.sees("Added 1 task")
        await founder.press("enter")
        await founder.until(lambda: founder.app.screen is founder.app.board)
        await founder.sees("T-0001 Price [/] the grout")


@pytest.fixture
def clinic(tmp_path):
    """T-0001 has read personal data, and T-0002 is about to."""
    holding = Holding(tmp_path / "clinic")
    holding.direction(personal_data=["people/**"])
    holding.put("directions/site/work/people/list.csv", "name\nA\n")
    holding.script(run("execute", call("read_personal_data", path="people", purpose="To write"), result()))
    holding.add("Write a letter", "--route", "direct")
    holding.run()
    holding.add("Write another", "--route", "direct")
    return holding


async def test_personal_data_is_purged_only_as_its_preview_showed(clinic):
    def purged():
        return [each["is_purged"] for each in clinic.json("personal", "list")]

    with Desk(clinic.workspace) as desk:
        async with cockpit(desk) as founder:
            await founder.press("escape", "1", "G")
            await founder.command("personal purge")
            await founder.press("tab")
            await founder.paste("--yes --purposes")
            await founder.press("tab")
            await founder.paste("site")
            await founder.press("enter")
            await founder.sees("read personal data: T-0001.")
            await founder.sees("purposes of purged readings would be erased")
            await founder.settle()
            with clinic.running("--until-idle") as process:
                assert process.wait(60) == 0
            await founder.press("y")
            await founder.sees("read personal data: T-0001, T-0002.")
            await founder.sees("nothing was done")
            assert purged() == [False, False]
            await founder.settle()
            await founder.press("y")
            await founder.sees("Purged the tasks")
    assert purged() == [True, True]


@pytest.mark.parametrize("typed", ["--help", "-", "--"])
def test_typed_text_never_becomes_an_option(typed):
    for each in ERRANDS:
        texts = [asked for asked in each.asks if not asked.choices and asked.label != "Options"]
        answers = defaultdict(str, {asked.label: typed for asked in texts}, Confirm=typed)
        words = each.words(answers)
        options = words[: words.index("--")] if "--" in words else words
        assert typed not in options and sum(word.endswith(typed) for word in words) >= len(texts)


def test_a_file_is_no_option_even_after_one_that_lacks_its_value():
    words = errand("role import").words({"File": "--replace", "Options": "--direction"})
    assert words[-1] == "./--replace"


async def test_a_command_that_would_ask_is_refused_and_does_not_wait(stage):
    outcome = await asyncio.wait_for(
        errand_process.run(stage.holding.root, ["direction", "close", "site"]), 60
    )
    assert not outcome.has_succeeded and "--yes" in outcome.complaints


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


SCREENS = {
    "table": ("cards decided", "", "reversible"),
    "empty_table": ("triggers fire", "", "No trigger"),
    "report": ("roadmap direction", "", "It has no lead"),
    "form": ("imp tasks", "", "File"),
    "preview": ("imp tasks", "jobs.csv", "would be added"),
    "failure": ("imp tasks", "lost.csv", "No such file"),
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen(snap_compare, morning, name):
    command, file, shown = SCREENS[name]
    morning.holding.put("jobs.csv", "title\nPrice the grout\nPhotograph the repair\n")

    async def press(pilot):
        await (founder := Founder(pilot)).settle()
        await founder.command(command)
        if file or name == "report":
            await founder.type(file)
            await founder.press("enter")
        await founder.sees(shown)
        await founder.until(lambda: "more line" not in founder.pane("#frame"))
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
