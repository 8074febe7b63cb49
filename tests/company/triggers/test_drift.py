from datetime import UTC, datetime, timedelta

import pytest

from tests.support.holding import result, run

STEADY = [100, 104, 96, 100, 102, 98, 100]


@pytest.fixture
def watched(holding):
    holding.mandate(top={"timezone": "UTC"})
    watch = {"metric": "leads", "drift": 0.2, "task": {"title": "Explain", "route": "direct"}}
    holding.direction(triggers={"watch": watch})
    holding.script(run("execute", result()))
    return holding


def day(ago):
    return (datetime.now(UTC).date() - timedelta(days=ago)).isoformat()


def add(holding, value, ago=0, metric="leads"):
    holding.cli("signal", "add", "--date", day(ago), "--", "site", metric, value)


def record(holding, values, until=0, apart=1, watching=False):
    for number, value in enumerate(values, start=1):
        add(holding, value, until + (len(values) - number) * apart)
        if watching:
            holding.run()
    holding.run()


def moves(holding):
    return [each["title"].removeprefix("Explain: leads has ") for each in holding.json("task", "list")]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*STEADY, 81], []),
        ([*STEADY, 80], ["fallen to 80"]),
        ([1, 1, 1, 1.2], ["risen to 1.2"]),
        ([100, 100, 5], []),  # too few days for a trend
        ([100, 9000, 100, 101], []),  # one outlier does not move a median
        ([*[10] * 9, *STEADY, 100], []),  # nor does the distant past
        ([0, 0, 0, 0], []),
        ([0, 0, 0, 2], ["risen to 2"]),
        ([-50, -50, -50, -55], []),
        ([-50, -50, -50, -70], ["fallen to -70"]),
    ],
)
def test_the_newest_value_is_held_against_the_median_of_the_days_before(watched, values, expected):
    record(watched, values)
    assert moves(watched) == expected


def test_its_task_is_told_the_figures_of_a_weekly_metric(watched):
    record(watched, [100, 110, 90, 60], apart=7)
    told = f"fallen to 60 on {day(0)}, from a median of 100 over the 3 days measured before. That is -40%."
    assert told in watched.task()["brief"]
    first_run = watched.json("task", "show", "T-0001", "--runs")["runs"][0]
    assert "history.csv" in first_run["messages"][0][1]
    assert "leads goes 20% or more from its recent median" in watched.cli("trigger", "list")


def test_a_day_counts_once_by_its_last_value_and_other_metrics_not_at_all(watched):
    for ago in (3, 2, 1):
        for value in (10, 10, 100):
            add(watched, value, ago)
        add(watched, 10, ago, metric="sales")
    add(watched, 100)
    add(watched, 900, metric="sales")
    watched.run()
    assert moves(watched) == []


@pytest.mark.parametrize("order", [list, reversed])
def test_a_whole_history_fires_once_for_where_it_ends(watched, order):
    history = [*[100, 100, 300] * 18, *STEADY, 50, 50]
    for ago, value in order([*enumerate(reversed(history))]):
        add(watched, value, ago)
    watched.run()
    assert moves(watched) == ["fallen to 50"]


def test_the_past_fires_nothing_even_when_it_is_filled_in_row_by_row(watched):
    record(watched, [100, 100, 100, 10, 500], until=15, watching=True)
    add(watched, 100)
    watched.run()
    record(watched, [5], until=1)
    assert moves(watched) == []


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([70, 72, 68, 70, 70, 71], ["fallen to 70"]),
        ([70, 68, 30], ["fallen to 70", "fallen to 30"]),
        ([70, 100, 71], ["fallen to 70", "fallen to 71"]),
        ([70, 150], ["fallen to 70", "risen to 150"]),
    ],
)
def test_one_move_fires_once_until_it_comes_back_or_goes_as_far_again(watched, values, expected):
    record(watched, STEADY, until=len(values))
    record(watched, values, watching=True)
    assert sorted(moves(watched)) == sorted(expected)


def test_a_move_that_is_measured_again_on_the_same_day_fires_once(watched):
    record(watched, [*STEADY, 70])
    record(watched, [69])
    assert moves(watched) == ["fallen to 70"]


def test_it_is_skipped_while_its_last_task_is_open_and_the_next_value_makes_up_for_that(watched):
    watched.cli("budget", "set", "site", "calls=0")
    record(watched, [*STEADY, 70], until=2)
    record(watched, [20], until=1)
    assert moves(watched) == ["fallen to 70"] and len(watched.events("trigger_skipped")) == 1
    watched.cli("task", "cancel", "T-0001")
    record(watched, [21])
    assert sorted(moves(watched)) == ["fallen to 21", "fallen to 70"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"metric": "leads", "drift": 0}, "greater than 0"),
        ({"metric": "leads", "drift": 0.2, "below": 5}, "or drift instead"),
        ({"inbox": "in", "drift": 0.2}, "nothing else takes them"),
    ],
)
def test_a_bad_drift_is_refused(holding, keys, cause):
    holding.direction(triggers={"bad": keys | {"task": {"title": "X"}}})
    assert cause in holding.cli("check", status=1)
