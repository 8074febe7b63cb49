"""Narrowing the first screen, jumping from the palette, and the mouse."""

from textual import events

from holdco.company.events import Event, record
from holdco.views import finding, journal
from holdco.views.cards import open_cards
from tests.cockpit.founder import cockpit


async def click(founder, text, times=1):
    y, row = next((y, row) for y, row in enumerate(founder.screen.split("\n")) if text in row)
    x = row.index(text)
    await founder.pause()
    for sort in (events.MouseDown, events.MouseUp) * times:  # as a terminal sends them
        (event := sort(None, x, y, 0, 0, 1, False, False, False)).time = founder.hands()
        founder.app.post_message(event)
    await founder.settle()


async def test_a_selected_direction_narrows_the_other_panes_and_a_filter_its_own(morning):
    async with cockpit(morning.desk, (120, 40)) as founder:
        await founder.command("go to tools")
        for pane in ("Slots", "FounderQueue", "AuditLog"):
            assert "· tools" in founder.pane(pane) and "site" not in founder.pane(pane)
        assert "Allow for waste" in founder.pane("Slots") and "T-0006" in founder.pane("AuditLog")
        assert "2 need you" in founder.pane("Header") and "2 cards elsewhere" in founder.pane("FounderQueue")
        await founder.press("a")
        assert "No card is in view" in founder.pane("Footer")

        await founder.press("2", "escape", "/")
        await founder.type("GROUT")
        await founder.press("enter")
        assert "/ GROUT" in founder.pane("Slots") and "T-0007" in founder.selected
        assert "T-0005" not in founder.pane("Slots") and "Q-001" in founder.pane("FounderQueue")
        await founder.press("escape")
        assert "T-0005" in founder.pane("Slots") and "T-0007" in founder.selected


async def test_the_log_of_a_quiet_direction_says_how_to_reach_it(stage, monkeypatch):
    monkeypatch.setattr(journal, "LATEST_ENTRIES", 3)
    stage.add("Long ago", "tools")
    stage.act(lambda tx: [record(tx, Event.TOOL_USED, "site", task=1, text="Lately") for _ in range(3)])
    async with cockpit(stage.desk) as founder:
        await founder.command("go to tools")
        assert "Nothing of tools lately" in founder.pane("AuditLog")
        await founder.press("4", "g", "pagedown", "pagedown")
        assert "Long ago" in founder.selected


async def test_the_palette_jumps_to_a_card_a_task_and_a_role(morning):
    async with cockpit(morning.desk) as founder:
        await founder.command("go to tools")
        await founder.press("u")
        await founder.command("newsletter be called")
        await founder.until(lambda: "Q-002" in founder.selected)
        assert founder.app.screen is founder.app.board

        await founder.press("2", "g", ":")
        await founder.type("T-0003")
        await founder.sees("▌T-0003 Tiling guide")
        assert "Cancel task T-0003" in founder.screen
        await founder.press("enter")
        assert founder.app.screen is not founder.app.board and "Tiling guide" in founder.screen

        await founder.press(":")
        await founder.type("role verif")
        await founder.sees("▌Role verifier")


def test_titles_are_found_in_any_case_and_signs_are_no_wildcards(stage):
    for title in ("Цены на ПЛИТКУ", "100% done", "a_b [x]", "ab 1000", "Что? Где*"):
        stage.add(title)

    def found(typed):
        return [each.id for each in stage.desk.read(finding.tasks_and_cards, typed)]

    typed = ["плитку цены", "100%", "A_B", "[x]", "что?", "ц*у", "t4", "1", "q1", "9" * 40]
    assert [*map(found, typed)] == [[1], [2], [3], [3], [5], [], [4], [1, 4, 2], [], []]


async def test_the_mouse_selects_opens_and_presses_hints_but_decides_no_card(morning):
    async with cockpit(morning.desk) as founder:
        await click(founder, "Q-002 What")
        await founder.sees("▌Q-002")
        await click(founder, "a approve", times=2)
        await founder.sees("Approve Q-002")
        await click(founder, "enter ", times=2)
        assert len(morning.desk.read(open_cards)) == 2

        await founder.press("escape")
        await click(founder, "? help")
        await founder.sees("The cards that only you may decide")
        await founder.press("escape")
        await click(founder, "T-0005", times=2)
        await founder.until(lambda: founder.app.screen is not founder.app.board)
        await founder.sees("Starter tool list")
        await click(founder, "esc back")
        await founder.until(lambda: founder.app.screen is founder.app.board)


async def test_a_task_that_is_jumped_to_shows_its_limit_and_its_deadline(stage):
    stage.add("Tiling guide", usd=1.5, deadline="3d")
    async with cockpit(stage.desk, (120, 40)) as founder:
        await founder.press(":")
        await founder.type("T-0001")
        await founder.sees("▌T-0001 Tiling guide")
        await founder.press("enter")
        await founder.sees("Budget $1.50")
        assert "Deadline" in founder.screen
