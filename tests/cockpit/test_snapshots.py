from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from holdco.cockpit.app import Cockpit
from holdco.cockpit.describe import describe_entry
from holdco.cockpit.dialogs import by_hand
from holdco.cockpit.dialogs.by_hand import ReturnDialog
from holdco.cockpit.dialogs.confirming import QuitDialog
from holdco.cockpit.panes import detail
from holdco.company import memory, tasks, units
from holdco.company.cards import Kind
from holdco.runtime.desk import Desk
from holdco.runtime.software.by_hand import lent_folder
from tests.cockpit import scenes
from tests.cockpit.founder import Founder
from tests.support.holding import Holding, result, run, write
from tests.support.repositories import Checkout, work_on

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
    "options": ["j", "a", "right"],
    "reject": ["r", *"Too long"],
    "budget_refused": ["b", *"500", "enter"],
    "snooze": ["j", "s"],
    "note": ["t", *"Use metric units"],
    "close": ["x"],
    "cancel": ["2", ":", *"cancel", "enter"],
    "revise": ["1", "j", "j", "enter", "j", "j", "j", "j", "j", "R", *"Link the new page"],
    "palette": [":"],
    "narrowed": [":", *"go to tools", "enter"],
    "filtered": ["2", "/", *"waits", "enter"],
    "found": [":", *"calc", "down"],
    "help_of_a_screen": ["u", "?"],
    "help": ["?"],
}


DIALOGS = {
    "trace": ["1", "w"],
    "filter": ["2", "/"],
    "take": ["2", "j", "j", "e"],
    "export": [":", *"export audit", "enter"],
    "assess": [":", *"assess", "enter"],
    "case": ["2", "C"],
    "reason": ["V", "t"],
    "no_conversation": ["c"],
    "no_command": [":", *"zzz"],
}
CARD_SCREENS = {
    "table": (scenes.table, ["a", "j", " ", "j", "e", "tab", *"99", "enter"]),
    "restored_table": (scenes.restored_table, ["a"]),
    "table_row": (partial(scenes.table, rows=4), ["a", "G", "o"]),
    "correction": (partial(scenes.table, rows=4), ["a", "e"]),
    "conversation": (scenes.conversation, ["j", "c", *"And then"]),
    "proposal": (scenes.conversation, ["j", "c", "ctrl+t"]),
    "pictures": (scenes.sample, ["a", "pagedown"]),
    "before_and_after": (scenes.changed_canon, ["a", "pagedown"]),
}


@pytest.fixture(autouse=True)
def fixed_hashes(monkeypatch):
    """They change with any rule or prompt."""

    def describe(entry, zone):
        names = [name for name in ("goal", "inputs", "text_hash", "hash") if getattr(entry, name)]
        return describe_entry(entry._replace(**dict.fromkeys(names, "0" * 64)), zone)

    monkeypatch.setattr(detail, "describe_entry", describe)


@pytest.fixture
def matches(snap_compare):
    def compare(desk, keys=(), size=SMALL, dialog_only=False, opening=None, until="", host=None):
        async def press(pilot):
            await (founder := Founder(pilot)).settle()
            await founder.press(*keys)
            if opening:
                await pilot.app.push_screen(opening(pilot.app))
            await founder.sees(until)
            await founder.settle()
            if dialog_only:  # so that what the journal says behind it does not count
                pilot.app.screen.styles.background = pilot.app.current_theme.background

        return snap_compare(Cockpit(desk, host), terminal_size=size, run_before=press)

    return compare


@both_sizes
@pytest.mark.parametrize("name", SCREENS)
def test_screen(matches, morning, name, size):
    assert matches(morning.desk, SCREENS[name], size)


@pytest.mark.parametrize("name", SMALL_SCREENS)
def test_small_screen(matches, morning, name):
    assert matches(morning.desk, SMALL_SCREENS[name])


@pytest.mark.parametrize("name", DIALOGS)
def test_dialog(matches, morning, name):
    assert matches(morning.desk, DIALOGS[name], dialog_only=True)


def test_giving_back(matches, morning):
    task = morning.act(tasks.get, 5)
    assert matches(morning.desk, opening=lambda cockpit: ReturnDialog(cockpit, task), dialog_only=True)


def test_the_folder_of_a_task_in_hand(matches, tmp_path, monkeypatch):
    def as_at_home(*given):
        """The test's own folder differs from run to run."""
        return Path("/home/founder") / lent_folder(*given).relative_to(tmp_path)

    monkeypatch.setattr(by_hand, "lent_folder", as_at_home)
    holding = Holding(tmp_path / "acme")
    work_on(holding, Checkout(tmp_path / "shop"))
    holding.script(run("execute", write("NOTES.md"), result()))
    holding.add("Write notes", "--route", "direct")
    holding.run()
    with Desk(holding.workspace) as desk:
        keys = ["escape", "j", "j", "enter", "j", "e", "y"]
        assert matches(desk, keys, dialog_only=True, until="Its files are in")


def test_the_runtime_here(matches, morning):
    # A real one would go on with the work.
    host = SimpleNamespace(is_hosting=True, trouble=None, start=lambda: None, give_way=lambda until: None)
    assert matches(morning.desk, ["3"], host=host, until="runtime here")


def test_quitting(matches, morning):
    def dialog(cockpit):
        cockpit.host = SimpleNamespace(can_stay=True)  # a real one would go on with the work
        try:
            return QuitDialog(cockpit, 2)
        finally:
            cockpit.host = None

    assert matches(morning.desk, opening=dialog, dialog_only=True)


def test_digest(matches, morning):
    assert matches(morning.desk, [":", *"digest", "enter"], dialog_only=True, until="Q-001")


@pytest.mark.parametrize(
    ("pane", "said"), [("2", "Nothing here has"), ("4", "No entry matches")], ids=["slots", "log"]
)
def test_nothing_matches(matches, morning, pane, said):
    assert matches(morning.desk, [pane, "/", *"zzz", "enter"], until=said)


@pytest.mark.parametrize("kind", [kind.value for kind in Kind])
def test_card(matches, stage, kind):
    scenes.BY_KIND[kind](stage)
    assert matches(stage.desk, ["a"], dialog_only=True)


@pytest.mark.parametrize("name", CARD_SCREENS)
def test_card_screen(matches, stage, name):
    scene, keys = CARD_SCREENS[name]
    scene(stage)
    assert matches(stage.desk, keys, dialog_only=True)


@pytest.mark.parametrize("keys", [[], ["G", "enter", "z"]], ids=["folded", "unfolded"])
def test_a_full_queue(matches, stage, keys):
    scenes.crowd(stage)
    assert matches(stage.desk, keys)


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
    morning.sql("ALTER TABLE cards RENAME TO lost")
    assert matches(morning.desk)


def test_no_tasks(matches, stage):
    assert matches(stage.desk)


def test_no_directions(matches, tmp_path):
    holding = Holding(tmp_path)
    holding.mandate()
    holding.script()
    with Desk(holding.workspace, lambda: 0) as desk:
        assert matches(desk)


VIEWS = {
    "board": ["1", "B"],
    "task": ["i", *"jjjjjjj"],
    "cost": ["i", "j", "j"],
    "stop": ["2", "j", "j", "enter", "s"],
    "stopped": ["2", "j", "j", "enter", "t", *"Use metres", "enter", "s", "enter", "G"],
    "resume": ["2", "j", "j", "enter", "s", "enter", "r"],
    "unit": ["o"],
    "role": ["o", "j"],
    "memory": ["M", "j"],
    "correct": ["M", "j", "e"],
    "delete": ["M", "x"],
    "spend": ["S"],
}
OTHER_SIZES = {"board": LARGE, "task": (60, 20), "spend": LARGE}


@pytest.mark.parametrize(
    ("name", "size"),
    [*((name, SMALL) for name in VIEWS), *OTHER_SIZES.items()],
    ids=lambda each: each if isinstance(each, str) else "{}x{}".format(*each),
)
def test_view(matches, morning, name, size):
    morning.act(memory.add, "site", None, "Readers return to guides that give a source for each price.")
    morning.act(memory.add, "site", "executor", "Use metric units.")
    assert matches(morning.desk, VIEWS[name], size)


def test_view_of_a_diff(snap_compare, tmp_path):
    async def look(pilot):
        await Founder(pilot).settle()
        await Founder(pilot).press("escape", "B", "enter", "j")
        await Founder(pilot).sees("Saw, $12")

    holding = Holding(tmp_path / "acme")
    holding.script(run("execute", write("tools.md", "# Tools\n\n- Saw, $12\n"), result()))
    holding.add("Starter tool list")
    holding.run()
    with Desk(holding.workspace) as desk:
        assert snap_compare(Cockpit(desk), terminal_size=SMALL, run_before=look)


def test_empty_view_of_a_task(matches, stage):
    stage.add("Tiling guide", brief="Write for **beginners**:\n\n- what to buy\n- what it costs")
    assert matches(stage.desk, ["B", "enter"])


@pytest.mark.parametrize("keys", ["B", "M", "Mn", "S", "T"])
def test_empty_view(matches, stage, keys):
    assert matches(stage.desk, keys)


def test_no_versions(matches, stage):
    stage.sql("PRAGMA foreign_keys = OFF")
    stage.sql("DELETE FROM versions")  # a valid workspace has its first ones from the start
    assert matches(stage.desk, "V", until="No versions yet")


def test_no_metrics(matches, stage):
    assert matches(stage.desk, "m", until="No data yet")


def test_no_output(matches, stage):
    stage.add("Tiling guide")
    assert matches(stage.desk, "Bo")
