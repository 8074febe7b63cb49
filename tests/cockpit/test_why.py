import pytest

from holdco.cockpit.app import Cockpit
from holdco.runtime.desk import Desk
from tests.cockpit.founder import Founder, cockpit
from tests.support.faulty_chain import faulty_chain


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with Desk(faulty_chain(tmp_path_factory.mktemp("why") / "acme").workspace) as desk:
        yield desk


async def follow(founder, phrase):
    await founder.press("f")
    await founder.type(phrase)
    await founder.press("enter")
    await founder.sees(f'"{phrase}" ')


async def test_each_of_three_seeded_faults_is_located_by_following_one_phrase(desk):
    async with cockpit(desk) as founder:
        await founder.press("4", "w")
        await founder.sees("Why T-0001")

        await follow(founder, "within 30 days")
        assert "changed  T-0001 step 1 Research" in founder.selected
        assert "read_file policy.md" in founder.pane("#earlier")
        assert "»within 30 days«" in founder.pane("#earlier")
        assert "»within 60 days«" in founder.pane("#later")

        await follow(founder, "currency")
        assert "vanished T-0001 step 2 Requirements" in founder.selected
        assert "»currency«" in founder.pane("#earlier")
        assert 'It was given "currency"' in founder.pane("#later")

        await follow(founder, "restocking fee of 5%")
        assert "changed  T-0001 step 3 Code" in founder.selected
        assert "»restocking fee of 5%«" in founder.pane("#earlier")
        assert "»RESTOCKING_FEE = 15«" in founder.pane("#later")

        await founder.press("enter")
        await founder.sees("R-0003 executor: execute T-0001 step 3")
        await founder.press("2")
        assert "Deduct a restocking fee of 5%" in founder.screen
        await founder.press("C")
        await founder.sees("● executor, step 3")
        await founder.press("escape", "escape", "n", "p", "G")
        assert "Pinned: T-0001 step 1" in founder.pane("#earlier")


async def test_w_asks_for_a_path_where_nothing_is_selected_and_the_chain_folds(desk):
    async with cockpit(desk) as founder:
        await founder.press("1", "w")
        await founder.type("refunds.p")
        await founder.press("enter")
        await founder.sees("neither a file")
        await founder.press("y", "enter")
        await founder.sees("Why directions/site/work/refunds.py")
        assert "result Done, with" in founder.selected and "read_file policy.md" not in founder.screen
        await founder.press("h", "h", "h", "h")
        assert "▸ step ✓ 3. Code" in founder.selected
        await founder.press("z")
        assert "read_file policy.md" in founder.screen
        await founder.press("C")
        await founder.sees("Make a case from T-0001")


async def test_w_works_on_a_card_and_on_the_output_of_a_task_at_work_which_it_follows(morning):
    async with cockpit(morning.desk) as founder:
        await founder.press("w")
        await founder.sees("Why Q-")
        assert "approval … Q-" in founder.selected and "action … A-001" in founder.screen
        await founder.press("escape", "2", "j", "j", "j", "enter", "w")
        await founder.sees("Why T-0006")
        morning.judge(6, False, "It rounds [/]down.")
        await founder.sees("It rounds [/]down.")


@pytest.mark.parametrize(
    ("keys", "size"),
    [(["f", *"restocking fee of 5%", "enter"], (60, 20)), (["s", "k", "enter", "2"], (80, 24))],
    ids=["handoffs", "run"],
)
def test_screen(snap_compare, desk, keys, size):
    async def press(pilot):
        founder = Founder(pilot)
        await founder.settle()
        await founder.press("4", "w")
        await founder.sees("Why T-0001")
        await founder.press(*keys)
        # A commit's id depends on the time.
        pilot.app.screen.query("#summary").set(display=False)
        await founder.settle()

    assert snap_compare(Cockpit(desk), terminal_size=size, run_before=press)


def test_chain(snap_compare, morning):
    async def press(pilot):
        await Founder(pilot).settle()
        await Founder(pilot).press("w")
        await Founder(pilot).sees("Why Q-")

    assert snap_compare(Cockpit(morning.desk), terminal_size=(80, 24), run_before=press)
