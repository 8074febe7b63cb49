import threading

import pytest

from holdco.cockpit.app import Cockpit
from holdco.cockpit.metrics import screen
from holdco.cockpit.metrics.charts import Bars, Columns, Point
from holdco.cockpit.widgets.paragraphs import made
from tests.cockpit.founder import Founder, cockpit
from tests.support.measured_history import Measured


@pytest.fixture
def measured(tmp_path):
    stage = Measured(tmp_path / "acme")
    with stage.desk:
        yield stage.history()


def drawn(block, width):
    return [made(each).plain.rstrip() for each in block.lines(width)]


def test_charts_tell_no_data_from_zero_without_colour():
    values = {"2031-03-03": 4, "2031-03-10": 0, "2031-03-17": None, "2031-03-24": 1}
    points = tuple(Point(day, value, str(value).lower(), "n=1") for day, value in values.items())
    assert drawn(Columns(points, str, 2), 26) == [
        "4┤ █████",
        " │ █████             ▄▄▄▄▄",
        "0└─────────────·····──────",
        "   03-03 03-10 03-17 03-24",
        "     4     0    none   1",
        "    n=1   n=1   n=1   n=1",
    ]
    assert drawn(Bars(points), 28) == [
        "2031-03-03 ████████    4 n=1",
        "2031-03-10             0 n=1",
        "2031-03-17          none n=1",
        "2031-03-24 ██          1 n=1",
    ]


async def test_the_founder_compares_narrows_and_sees_new_work_come_in(measured):
    async with cockpit(measured.desk) as founder:
        await founder.press("m")
        await founder.sees("$5.20")
        await founder.press("3", "G", "k", "k", "k")
        await founder.sees("By purpose")
        await founder.press("pagedown")
        await founder.sees("By kind")
        await founder.press("l")
        await founder.sees("kind: feature")
        assert "$3.75" in founder.pane("#figures")
        measured.ship("One more", usd=0.13)  # and .12 for its review
        await founder.sees("$4.00")
        await founder.press("escape")
        await founder.sees("Founder queue")


async def test_keys_work_while_it_counts_and_an_empty_holding_says_what_to_do(stage, monkeypatch):
    may_count, count = threading.Event(), screen.count_a_batch
    monkeypatch.setattr(screen, "count_a_batch", lambda *given: may_count.wait(20) and count(*given))
    async with cockpit(stage.desk) as founder:
        try:
            await founder.press("m", "j", "2", "l")
            await founder.sees("Counting…")
            assert "Autonomy" in founder.selected
            await founder.press("q")
            await founder.sees("Founder queue")
        finally:
            may_count.set()
        await founder.press("m")
        await founder.sees("No data yet")


@pytest.mark.parametrize(
    ("size", "keys"),
    [((80, 24), "j"), ((60, 20), "Gkkk"), ((120, 36), "G")],
    ids=["80x24", "60x20", "120x36"],
)
def test_metrics(snap_compare, measured, size, keys):
    async def press(pilot):
        founder = Founder(pilot)
        await founder.settle()
        await founder.press("m")
        await founder.sees("The whole holding")
        await founder.press(*keys)

    assert snap_compare(Cockpit(measured.desk), terminal_size=size, run_before=press)
