"""Keys that were not meant, and dialogs whose subject changes under them."""

import pytest

from holdco.amounts import Dimension
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.company import cards, decisions, halting
from holdco.company.autonomy import autonomy_settings
from holdco.company.autonomy.levels import Post
from holdco.company.budgets import grants
from holdco.views.cards import all_cards
from holdco.views.portfolio import all_units, status
from tests.cockpit import scenes
from tests.cockpit.founder import cockpit


def states(stage):
    return [card.state for card in stage.desk.read(all_cards)]


def deeds(stage):
    return stage.act(lambda tx: tx.value("SELECT count(*) FROM journal WHERE actor = 'founder'"))


def limit(stage):
    site = next(unit for unit in stage.desk.read(all_units) if unit.name == "site")
    return site.budget[Dimension.USD].limit / 1e6


async def test_lines_that_are_pasted_as_keys_confirm_no_dialog(morning):
    before = deeds(morning)
    async with cockpit(morning.desk) as founder:
        for pasted in ("s", "tNo adverts", "nA task", "b25", "xsite", "ury"):
            await founder.burst(*pasted, "enter")
            assert "came before you could see this" in founder.screen, pasted
            await founder.press("escape", "escape")
    assert deeds(morning) == before


async def test_a_paste_confirms_no_dialog_that_is_already_in_view_and_fast_typing_does(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("a")
        for pasted in ([*"one", "enter", *"two", "enter"], [*"ok", "enter"], ["enter", *"ok"]):
            await founder.burst(*pasted)
            assert states(morning) == ["open", "open"], pasted
        assert "as pasted text does" in founder.screen
        await founder.rattle(*"fine", "enter")
        assert states(morning) == ["approved", "open"]
        await founder.press("r")
        await founder.burst("x", "enter")  # two fingers that land together
        assert states(morning) == ["approved", "rejected"]


async def test_a_paste_neither_pauses_nor_resumes_wherever_its_p_is(morning):
    async with cockpit(morning.desk) as founder:
        for state in ("active", "paused"):
            for pasted in ("p12", "1p2", "12p"):
                await founder.burst(*pasted)
                assert morning.desk.read(status).state == state, pasted
                assert "as pasted text does" in founder.screen, pasted
            await founder.rattle(*"1p2")
            assert "as pasted text does" not in founder.screen
        assert morning.desk.read(status).state == "active"


async def test_a_paste_that_arrives_in_two_parts_decides_nothing(morning):
    async with cockpit(morning.desk) as founder:
        await founder.burst(*"a long li")
        await founder.burst(*"ne", "enter")
        assert states(morning) == ["open", "open"]


async def test_keys_that_never_pause_decide_no_second_card_however_fast_the_screen_is(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("a")
        await founder.tap("enter", "a", "enter", "enter", gap=0.1)
        assert states(morning) == ["approved", "open"]


async def test_an_enter_held_from_before_the_dialog_decides_nothing_when_it_begins_to_repeat(morning):
    async with cockpit(morning.desk) as founder:
        await founder.burst("a", "enter")
        await founder.tap("enter", gap=0.66)
        await founder.tap("enter", "enter", "enter", gap=0.04)
        assert states(morning) == ["open", "open"]
        await founder.press("enter")
        assert states(morning) == ["approved", "open"]


async def test_held_and_pasted_keys_neither_resume_the_work_nor_run_on_from_what_they_close(morning):
    async with cockpit(morning.desk) as founder:
        await founder.hold("p", repeats=3)
        await founder.burst(*"1p")
        assert morning.desk.read(status).state == "paused"
        await founder.press("u")
        await founder.hold("q", repeats=2)
        assert not founder.has_quit
        await founder.press("a")
        await founder.hold("enter", repeats=2)
        assert "Approved Q-001" in founder.screen


async def test_keys_that_follow_the_one_that_quits_do_nothing(morning):
    async with cockpit(morning.desk) as founder:
        await founder.burst("q", "p")
        await founder.app._task
    assert morning.desk.read(status).state == "active"


async def test_a_table_says_that_a_row_was_decided_elsewhere_and_decides_no_other(stage):
    scenes.table(stage, 3)
    async with cockpit(stage.desk) as founder:
        await founder.press("a")
        stage.act(decisions.reject, 2)
        await founder.app.reload()
        await founder.sees("Q-002 has been rejected since this opened")
        await founder.press("enter")
        assert states(stage) == ["open", "rejected", "open"]


async def test_a_card_whose_text_has_changed_is_not_decided_until_it_is_opened_again(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("a")
        morning.act(lambda tx: cards.add_fact(tx, cards.get(tx, 1), "It costs more now."))
        await founder.press("enter")
        assert "Q-001 has changed since this opened" in founder.screen
        await founder.press("escape", "a", "enter")
        assert states(morning) == ["approved", "open"]


async def test_ten_more_are_never_added_to_a_limit_that_was_not_shown(morning):
    async with cockpit(morning.desk) as founder:
        await founder.stop_polling()  # so that Enter comes before the screen has the news
        await founder.burst("b", *"+10")
        morning.act(grants.set_budget, "site", {Dimension.USD: 50_000_000})
        await founder.press("enter")
        assert "changed since this opened: $30.00 → $50.00" in founder.screen
        assert limit(morning) == 50
        await founder.app.reload()
        await founder.settle()
        assert "$50.00 → $60.00" in founder.screen
        await founder.press("enter")
        assert limit(morning) == 60


@pytest.mark.parametrize(
    ("keys", "change", "news"),
    [
        ("s", (decisions.reject, 1), "Q-001 has been rejected"),
        ("2t", (halting.cancel, 3), "T-0003 is now cancelled"),
        ("x", (halting.close, "site"), "site is now clos"),
        (
            "ur",
            (autonomy_settings.set_terms, Post("site", "executor", "publish"), {"per_day": 3}),
            "This has changed since it opened",
        ),
    ],
    ids=["snooze", "note", "close", "revoke"],
)
async def test_a_dialog_says_at_once_that_its_subject_has_changed(morning, keys, change, news):
    async with cockpit(morning.desk) as founder:
        await founder.press(*keys)
        morning.act(*change)
        await founder.app.reload()
        await founder.sees(news)


def test_when_the_selected_row_goes_as_others_arrive_its_successor_is_selected(monkeypatch):
    rows = Rows()
    monkeypatch.setattr(rows, "redraw", lambda: None)
    for keys, at, selected in (("abc", 1, "b"), ("xyac", None, "c"), ("zxya", None, "a")):
        rows.show([Row(key, key, str) for key in keys], at=at)
        assert rows.selected.key == selected
