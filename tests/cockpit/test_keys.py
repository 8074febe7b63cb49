import re

import pytest

from holdco.cockpit import keys, user_settings
from holdco.cockpit.board import Board
from holdco.cockpit.dialogs.palette import Palette
from holdco.cockpit.keymap import Keymap, actions_of
from holdco.cockpit.remapping import Remapping, every_screen
from tests.cockpit.founder import cockpit


def remap(text):
    user_settings.folder().mkdir(parents=True, exist_ok=True)
    user_settings.path().write_text(f"[keys]\n{text}\n")


async def test_remapped_keys_act_and_are_shown_and_an_edit_is_taken_up(morning):
    remap('approve = "A"\nhelp = "f1"\ndown = "J"\n"autonomy.leave" = "x"')
    async with cockpit(morning.desk) as founder:
        assert "A approve" in founder.pane("Footer") and "f1 help" in founder.pane("Footer")
        await founder.press("a", "ф", "j", "?")
        assert founder.app.screen is founder.app.board and "Q-001" in founder.selected
        await founder.press("О", "Ф")
        assert "Approve Q-002" in founder.screen
        await founder.type("a high A")
        assert "a high A" in founder.screen
        await founder.press("escape", "f1")
        assert "A r " in founder.screen and "J k scroll" in founder.screen
        await founder.press("escape", ":")
        await founder.type("approve")
        await founder.until(lambda: re.search(r"▌Approve Q-002 +A ", founder.screen))
        await founder.press("escape", "u", "q")
        assert "f1 help" in founder.pane("Footer") and founder.app.screen is not founder.app.board
        await founder.press("x")
        assert founder.app.screen is founder.app.board

        remap('approve = "r"')
        await founder.sees("r cannot be approve on the board screen, where it is")
        await founder.sees("a approve  r reject")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('aprove = "A"', "no action 'aprove'. Did you mean approve"),
        ('"metrics.approve" = "A"', "no action 'metrics.approve'"),
        ('approve = "hyper+a"', "'hyper+a' is not a key"),
        ('approve = "ctrl+m"', "'ctrl+m' is not a key"),
        ("approve = []", "approve needs a key"),
        ('approve = "enter"', "enter cannot be approve on the board screen, where it is open"),
        ('approve = "ф"\nreject = "a"', "a cannot be reject on the board screen, where it is approve"),
        ('zoom = "D"', "D cannot be zoom on the portfolio screen, where it is design"),
        ("approve = ", "not valid TOML"),
    ],
)
async def test_a_wrong_key_is_named(text, problem):
    remap(text)
    await (remapping := Remapping()).reload()
    assert problem in remapping.problems[0]


def test_two_keys_can_be_swapped_and_the_fixed_ones_stay():
    keymap = Keymap(Board, {"approve": ["r"], "reject": ["a"], "down": ["."], "quit": ["Q"]})
    assert not keymap.clashes
    pressed = ["r", "к", "a", "down", "j", "full_stop", "ctrl+c", "ctrl+q"]
    assert [*map(keymap.meant_by, pressed)] == ["a", "a", "r", "down", None, "j", "ctrl+c", None]


def test_an_action_that_falls_back_takes_its_key_back():
    keymap = Keymap(Board, {"reject": ["a"], "approve": ["z"]})
    assert len(keymap.clashes) == 2
    assert [*map(keymap.meant_by, "arz")] == [*"arz"]


def test_a_dialog_keeps_the_keys_that_confirm_and_leave():
    keymap = Keymap(Palette, {"confirm": ["f2"], "leave": ["f3"], "down": ["f4"]})
    assert [*map(keymap.meant_by, ["f2", "f3", "f4"])] == ["f2", "f3", "f4"]


def test_no_key_or_twin_does_two_things_on_a_screen():
    for screen in every_screen():
        pressed = [key for action in actions_of(screen) for key in keys.as_pressed(action.keys)]
        assert len(pressed) == len({*pressed}), screen
        assert {"help", "palette"} <= {action.name for action in actions_of(screen)}


async def test_help_filter_and_palette_work_in_a_cyrillic_layout_and_on_any_screen(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("2", ",")
        assert "Blocked tasks with their reasons" in founder.screen
        await founder.press(",", ".")
        assert "Filter the slots" in founder.screen
        await founder.press("escape", "г", ",")
        assert "Revoke: the role asks you again" in founder.screen
        await founder.press("escape", "Ж")
        await founder.type("вшпуые")
        await founder.sees("▌Digest")
