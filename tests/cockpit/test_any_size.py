import pytest

from holdco.cockpit.app import Cockpit
from tests.cockpit.founder import Founder, cockpit


@pytest.mark.parametrize("keys", [[], ["w"]], ids=["first", "why"])
def test_very_wide(morning, snap_compare, keys):
    async def press(pilot):
        await Founder(pilot).settle()
        await Founder(pilot).press(*keys)

    assert snap_compare(Cockpit(morning.desk), terminal_size=(250, 40), run_before=press)


async def test_resizing_rearranges_the_panes_and_keeps_the_selection(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("j")
        board = founder.app.board
        for size, columns in (((250, 60), 3), ((60, 20), 1), ((10, 3), None), ((100, 30), 2)):
            await founder.pilot.resize_terminal(*size)
            if columns:
                await founder.until(
                    lambda columns=columns: (
                        len({each.region.x for each in (*board.panes, board.detail) if each.region})
                        == columns
                        and "Q-002" in founder.selected
                    )
                )
        assert board.subject.label == "Q-002"
