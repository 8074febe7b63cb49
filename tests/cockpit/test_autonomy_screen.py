import pytest

from holdco.cockpit.app import Cockpit
from holdco.company import cards, halting, rulings
from holdco.company.autonomy import autonomy_settings
from holdco.company.autonomy.levels import Post
from holdco.runtime.desk import Desk
from tests.cockpit import scenes
from tests.cockpit.founder import Founder, cockpit

PAY = Post("site", "executor", "pay")


@pytest.fixture
def earned(stage):
    scenes.promotion(stage)
    [offer] = [card for card in stage.act(cards.all_open) if card.kind == "promotion"]
    stage.act(rulings.approve, offer.id)
    return stage


@pytest.fixture
def full(earned):
    for task in range(1, 5):  # to free their slots
        earned.act(halting.cancel, task)
    earned.ask("Which title?", recommendation="The short one")
    earned.act(rulings.approve, max(earned.act(cards.all_open)).id)
    earned.act(autonomy_settings.set_terms, PAY, {"when": ["total < 500"], "per_day": 20})
    listed = 'supplier in ["Tile Depot", "Grout and Sons", "[bold]Northern Adhesives[/]"]'
    for role, terms in {
        "critic": {"shadow": False},
        "estimator": {"level": "ask_lead"},
        "researcher": {"level": "act", "when": [listed, "total < 50"]},
        "secretary": {"per_day": 5},
    }.items():
        for direction in ("site", "tools"):
            earned.act(autonomy_settings.set_terms, Post(direction, role, "pay"), terms)
    return earned


def standing(stage):
    return next(each for each in stage.act(autonomy_settings.look_over) if each.post == PAY)


def pressing(*keys):
    async def press(pilot):
        await Founder(pilot).settle()
        await Founder(pilot).press(*keys)

    return press


def test_empty(snap_compare, holding):
    with Desk(holding.workspace) as desk:
        desk.tidy()
        assert snap_compare(Cockpit(desk), terminal_size=(80, 24), run_before=pressing("u"))


SCREENS = {"list": [], "set": ["enter", "left"], "revoke": ["r"]}


@pytest.mark.parametrize("name", SCREENS)
def test_full(snap_compare, full, name):
    press = pressing("u", "j", "j", *SCREENS[name])
    assert snap_compare(Cockpit(full.desk), terminal_size=(80, 24), run_before=press)


async def test_limits_are_set_without_ending_what_was_earned_and_can_be_removed(earned):
    async with cockpit(earned.desk) as founder:
        await founder.command("autonomy")
        await founder.press("enter", "tab", *"total < 500", "tab", *"20", "enter")
        await founder.sees("total < 500; 20 a day · agreed 4/4")
        assert (standing(earned).source, standing(earned).terms.per_day) == ("earned", 20)
        assert "total < 500" in (earned.holding.root / "directions/site/direction.toml").read_text()
        await founder.press("enter", "tab", "tab", "backspace", "backspace", "enter")
        await founder.sees("total < 500 · agreed 4/4")


async def test_a_level_is_set_and_shadow_is_turned_off(earned):
    async with cockpit(earned.desk) as founder:
        await founder.press("u", "enter", "left", "shift+tab", "right", "enter")
        await founder.sees("act (set)")
    assert (standing(earned).level, standing(earned).terms.shadow) == ("act", False)


@pytest.mark.parametrize(
    ("keys", "refusal"),
    [
        ([], "Choose a level"),
        (["left", "tab", *"be careful"], "is not a condition"),
        (["left", "tab", *"totl < 5"], "no parameter totl"),
        (["left", "tab", "tab", *"-1"], "a whole number"),
    ],
)
async def test_bad_terms_are_refused_in_place_and_change_nothing(earned, keys, refusal):
    before = standing(earned)
    async with cockpit(earned.desk, size=(120, 24)) as founder:
        await founder.press("u", "enter", *keys, "ctrl+s")
        await founder.until(lambda: refusal in " ".join(founder.pane("#objection").split()))
    assert standing(earned) == before


async def test_revoking_takes_a_y_and_restarts_the_record(earned):
    async with cockpit(earned.desk) as founder:
        await founder.press("u", "r", "enter")
        assert standing(earned).source == "earned"
        await founder.press("y")
        await founder.sees("ask_founder (set)")
        assert "agreed 0/0" in founder.screen
        await founder.press("escape")
        await founder.sees("Founder queue")


async def test_a_step_takes_no_level_and_the_list_scrolls_and_follows_changes_made_elsewhere(full):
    async with cockpit(full.desk, size=(80, 12)) as founder:
        await founder.press("u", "j", "j", "j", "enter")
        await founder.sees("always comes to you")
        await founder.press("G")
        assert "tools · secretary" in founder.selected
        full.act(autonomy_settings.set_terms, Post("tools", "secretary", "pay"), {"per_day": 77})
        await founder.sees("77 a day")
        await founder.press("g")
        await founder.pilot.click("#standings", offset=(9, 4))
        await founder.until(lambda: "site · estimator" in founder.selected)
