import pytest

from holdco.cockpit.app import Cockpit
from holdco.company import units
from holdco.runtime.desk import Desk
from tests.cockpit.founder import Founder
from tests.support.holding import Holding

SMALL, LARGE = (80, 24), (140, 40)
both_sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "140x40"])

SCREENS = {
    "first": [],
    "unit": ["1", "j"],
    "task": ["2", "j", "j"],
    "entry": ["4", "k"],
    "output": ["2", "j", "j", "enter"],
    "approve": ["a"],
    "budget": ["b", *"+10"],
    "new_task": ["n", *"Fix the fence"],
}
SMALL_SCREENS = {
    "task_list": ["1", "j", "j", "enter", "z"],
    "options": ["j", "a", "tab"],
    "reject": ["r", *"Too long"],
    "budget_refused": ["b", *"500", "enter"],
    "close": ["x"],
    "cancel": ["2", ":", *"cancel", "enter"],
    "palette": [":"],
    "help": ["?"],
}


@pytest.fixture
def matches(snap_compare):
    def compare(desk, keys=(), size=SMALL):
        async def press(pilot):
            await Founder(pilot).settle()
            await Founder(pilot).press(*keys)

        return snap_compare(Cockpit(desk), terminal_size=size, run_before=press)

    return compare


@both_sizes
@pytest.mark.parametrize("name", SCREENS)
def test_screen(matches, morning, name, size):
    assert matches(morning.desk, SCREENS[name], size)


@pytest.mark.parametrize("name", SMALL_SCREENS)
def test_small_screen(matches, morning, name):
    assert matches(morning.desk, SMALL_SCREENS[name])


@pytest.mark.parametrize("name", ["light", "high-contrast", "colour-blind"])
def test_theme(matches, morning, name):
    assert matches(morning.desk, [":", *f"theme {name}", "enter"])


def test_one_pane_at_a_time(matches, morning):
    assert matches(morning.desk, size=(60, 20))


def test_stopped_with_an_invalid_edit(matches, morning):
    morning.holding.direction("tools", budgett={"usd": 5})
    morning.act(units.stop, "holding", "the bill looked wrong")
    assert matches(morning.desk)


def test_a_read_error(matches, morning):
    morning.desk.store.connection.execute("ALTER TABLE cards RENAME TO lost")
    assert matches(morning.desk)


def test_no_tasks(matches, stage):
    assert matches(stage.desk)


def test_no_directions(matches, tmp_path):
    holding = Holding(tmp_path)
    holding.mandate()
    holding.script()
    with Desk(holding.workspace, lambda: 0) as desk:
        assert matches(desk)
