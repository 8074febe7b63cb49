"""The versions screen and its figures. Replies and costs are scripted."""

import pytest

from holdco.cockpit.app import Cockpit
from holdco.company import moves
from tests.cockpit.founder import Founder, cockpit

WRITER = "directions/site/roles/writer.toml"


@pytest.fixture
def edited(stage):
    """Two features cost $0.52 each before the edit, and one costs $0.22 after. The others are not alike."""
    stage.holding.put(WRITER, {"duty": "execute", "instructions": "Write guides.\nAt length.\n"})
    stage.ship("Tiling")
    stage.ship("Plaster")
    changed = {"instructions": "Write guides.\nBriefly [/] \x1b[2J.\n", "capabilities": ["read_file(**)"]}
    stage.holding.put(WRITER, {"duty": "execute", **changed})
    stage.ship("Paint", usd=0.1)
    stage.ship("Elsewhere", "tools", usd=3)
    fix = stage.start("A fix", kind="fix", route="direct")
    stage.execute(fix, 2)
    stage.judge(fix)
    stage.run(moves.next_move, fix)
    return stage


def test_figures_are_compared_on_like_tasks_only(edited):
    shown = edited.holding.json("version", "show", "V-005")

    (group,) = shown["like_tasks"]
    assert (group["direction"], group["kind"], group["route"]) == ("site", "feature", "direct")
    assert group["before"]["cost_per_accepted"] == {"value": 0.52, "n": 2}
    assert group["after"]["cost_per_accepted"] == {"value": 0.22, "n": 1}
    assert "Not compared: 1 task of other kinds or routes." in shown["cautions"]
    assert edited.holding.json("version", "show", "V-004")["like_tasks"] == []


@pytest.mark.parametrize(
    ("keys", "size"), [(["V"], (80, 24)), (["V", "r"], (60, 20))], ids=["list", "rollback"]
)
def test_looks(snap_compare, edited, keys, size):
    async def press(pilot):
        await Founder(pilot).settle()
        await Founder(pilot).press(*keys)

    assert snap_compare(Cockpit(edited.desk), terminal_size=size, run_before=press)


async def test_a_version_is_given_a_reason_and_rolled_back_by_keys(edited):
    async with cockpit(edited.desk) as founder:
        await founder.press("V", "t")
        await founder.type("wordy")
        await founder.press("enter")
        await founder.until(lambda: "Reason    wordy" in founder.screen)
        await founder.press("r", "enter")
        assert "Briefly" in (edited.holding.root / WRITER).read_text()
        await founder.press("y")
        await founder.until(lambda: "Rolled V-005 back, as V-006." in founder.screen)

    assert "At length." in (edited.holding.root / WRITER).read_text()
