import json

import pytest

from holdco.cockpit.app import Cockpit
from holdco.cockpit.panes import audit_log
from holdco.company.events import Event, record
from holdco.views.search import index, matches
from tests.cockpit.founder import Founder, cockpit

JOBS = """name,steps,check_minutes,reversible,step_reliability,manual_minutes
Migrate the [b]ledger,20,30,no,95%,240
Tag support mail,5,1,yes,99%,12
"""


def note_down(stage, numbers):
    texts = [f"{'Цены' if number % 2 else 'Other'} {number}." for number in numbers]
    stage.act(lambda tx: [record(tx, Event.TOOL_USED, "site", task=1, text=text) for text in texts])


async def search(founder, typed):
    await founder.press("4", "slash")
    await founder.paste(typed)
    await founder.press("enter")


async def test_matches_page_and_follow_until_the_search_is_cleared(stage, monkeypatch):
    monkeypatch.setattr(audit_log, "PAGE", 2)
    monkeypatch.setattr(index, "BATCH", 4)
    monkeypatch.setattr(matches, "LONGEST_TAIL", 8)
    note_down(stage, range(1, 11))
    async with cockpit(stage.desk) as founder:
        await search(founder, "цен direction:site")
        await founder.until(lambda: "Цены 9." in founder.selected)
        for number in (7, 5, 3):
            await founder.press("k")
            assert f"Цены {number}." in founder.selected
        note_down(stage, range(11, 15))
        await founder.sees("2 new")
        await founder.press("G")
        assert "Цены 13." in founder.selected and "Other" not in founder.screen

        await founder.command("export audit")
        await founder.paste("out.jsonl")
        await founder.press("enter")
        await founder.sees("Wrote 7 entries")
        lines = (stage.holding.root / "out.jsonl").read_text().splitlines()
        assert [json.loads(line)["text"] for line in lines] == [f"Цены {n}." for n in range(1, 15, 2)]

        await founder.press("escape")
        assert "Other 14." in founder.selected
        await founder.press("slash", "up")
        await founder.paste("x")
        await founder.press("enter")
        await founder.sees("No entry matches")
        assert "/ цен direction:sitex" in founder.screen
        stage.act(lambda tx: record(tx, Event.TOOL_USED, "sitex", task=1, text="Цены at last"))
        await founder.until(lambda: "Цены at last" in founder.selected)


async def test_an_export_replaces_no_file(stage):
    before = (stage.holding.root / "holding.toml").read_text()
    async with cockpit(stage.desk) as founder:
        await founder.command("export audit")
        await founder.paste("holding.toml")
        await founder.press("enter")
        await founder.sees("exists")
    assert (stage.holding.root / "holding.toml").read_text() == before


@pytest.mark.parametrize("name", ["matches", "refused", "assessment"])
def test_screen(snap_compare, morning, name):
    morning.holding.put("jobs.csv", JOBS)

    async def press(pilot):
        await (founder := Founder(pilot)).settle()
        if name == "assessment":
            await founder.command("assess")
            await founder.paste("jobs.csv")
            await founder.press("enter")
        else:
            await search(founder, "rol:verifier" if name == "refused" else "event:step_*")
        if name == "matches":
            await founder.press("z")
        else:
            pilot.app.screen.styles.background = pilot.app.current_theme.background

    size = (80, 24) if name == "matches" else (60, 20)
    assert snap_compare(Cockpit(morning.desk), terminal_size=size, run_before=press)
