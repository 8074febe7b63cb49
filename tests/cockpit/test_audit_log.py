from holdco.cockpit.panes.audit_log import WINDOW
from holdco.company.events import Event, record
from tests.cockpit.founder import cockpit


def note_down(stage, first, last):
    def write(tx):
        for number in range(first, last + 1):
            record(tx, Event.TOOL_USED, "site", task=1, text=f"note {number}.")
            record(tx, Event.TASK_WOKEN, "site", task=1)

    stage.act(write)


async def test_it_follows_the_tail_until_scrolled_then_counts_what_is_new(stage):
    async with cockpit(stage.desk) as founder:
        await founder.press("4")
        note_down(stage, 1, 250)
        await founder.until(lambda: "note 250." in founder.selected)
        await founder.press("k")
        note_down(stage, 251, 257)
        await founder.sees("7 new")
        assert "note 249." in founder.selected
        await founder.press("G")
        assert "note 257." in founder.selected
        assert "following" in founder.screen


async def test_paging_either_way_skips_nothing_and_holds_only_a_window(stage):
    note_down(stage, 1, 700)
    async with cockpit(stage.desk, (80, 55)) as founder:
        await founder.press("4", "z")
        for key, numbers in (("pageup", range(651, 0, -49)), ("pagedown", range(63, 701, 49))):
            for number in numbers:
                await founder.press(key)
                assert f"note {number}." in founder.selected
                assert len(founder.app.board.audit_log.rows) <= WINDOW
        assert "following" in founder.screen
        await founder.press("g")
        assert "opened holding" in founder.selected


async def test_an_entry_being_read_is_not_replaced_by_a_newer_one(stage):
    note_down(stage, 1, 1)
    async with cockpit(stage.desk) as founder:
        await founder.press("4", "enter")
        note_down(stage, 2, 2)
        await founder.app.reload()
        await founder.settle()
        assert "note 1." in founder.screen
