"""The founder's experiments, and what signals and the clock make of them."""

from contextlib import nullcontext

import pytest

from holdco.cockpit.forms.form import number_of
from tests.support.actions import World
from tests.support.holding import call, result, run, write
from tests.support.portfolio import card_of, kinds, outcomes
from tests.support.runtimes import Calendar, hosted


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch, "2030-03-04T12:00")


def fix(holding, *options, by="2030-03-10", at_least=100, status=0):
    terms = ("--metric", "readers", "--at-least", at_least, "--by", by)
    return holding.cli("experiment", "add", "site", *terms, *options, status=status)


def signal(holding, value, day=None):
    holding.cli("signal", "add", "site", "readers", value, *(["--date", day] if day else []))


def expand(holding, usd=5, status=0):
    return holding.cli("direction", "expand", "site", f"usd={usd}", status=status)


@pytest.mark.parametrize("has_runtime", [False, True])
def test_the_founder_expands_once_for_a_success_and_within_its_cap(holding, has_runtime):
    with hosted(holding) if has_runtime else nullcontext():
        assert "has had no experiment" in expand(holding, status=1)
        signal(holding, 500)
        fix(holding, "--expand", "usd=5", by="14d")
        assert "E-001 is running" in expand(holding, status=1)
        signal(holding, 100)
        signal(holding, 3)

        assert "may add: $5" in expand(holding, 6, status=1)
        expand(holding)
        assert "already paid" in expand(holding, 1, status=1)

        assert (holding.budget()["limit"], holding.budget("holding")["remaining"]) == (15, 85)
        assert holding.cards() == []


def test_only_a_budget_that_no_success_paid_for_is_marked_as_the_founders_override(holding):
    fix(holding, by="14d")
    signal(holding, 100)
    expand(holding)
    assert "override" not in holding.cli("log")

    holding.cli("budget", "set", "site", "usd=40")

    (marked,) = [each for each in holding.json("log") if "override" in each["sentence"]]
    assert (marked["actor"], marked["event"]) == ("founder", "budget_set")


def test_an_expansion_that_the_holding_cannot_cover_keeps_the_success(holding):
    fix(holding, by="14d")
    signal(holding, 100)

    assert "Only $90" in expand(holding, 91, status=1)
    expand(holding, 90)


@pytest.mark.parametrize(
    ("zone", "moment", "outcome"),
    [
        ("Asia/Tokyo", "2030-03-10T14:59:59", "met"),
        ("Asia/Tokyo", "2030-03-10T15:00:00", "unmeasured"),
        ("America/New_York", "2030-03-11T03:59:59", "met"),  # the clocks went forward that day
        ("America/New_York", "2030-03-11T04:00:00", "unmeasured"),
    ],
)
def test_its_date_ends_in_the_holdings_time_zone(holding, calendar, zone, moment, outcome):
    holding.mandate(top={"timezone": zone})
    fix(holding)
    calendar.go_to(moment)

    signal(holding, 100)

    assert outcomes(holding) == [outcome]


@pytest.mark.parametrize(
    ("values", "outcome", "advice"), [([], "unmeasured", "change"), ([0], "missed", "close")]
)
def test_no_data_is_unmeasured_and_a_zero_is_a_miss(holding, calendar, values, outcome, advice):
    fix(holding)
    assert kinds(holding) == ["manual"]
    for each in values:
        signal(holding, each)

    calendar.go_to("2030-03-11T00:00")

    assert (outcomes(holding), kinds(holding)) == ([outcome], ["review"])
    assert holding.json("direction", "show", "site")["recommendation"].startswith(advice)
    assert ("says nothing of demand" in card_of(holding, "review")["facts"]) == (not values)


def test_a_late_export_counts_for_the_days_that_it_measures(holding, calendar):
    fix(holding)
    calendar.go_to("2030-03-20T09:00")
    seen = []
    for value, day in [(900, "03"), (900, "11"), (40, "09"), (100, "10")]:
        signal(holding, value, f"2030-03-{day}")
        seen += outcomes(holding)

    assert seen == ["unmeasured", "unmeasured", "missed", "met"]
    assert "E-001 is met" in card_of(holding, "review")["title"]
    expand(holding)


def test_a_replaced_experiment_stays_on_record_and_a_miss_stays_a_miss(holding, calendar):
    fix(holding)
    fix(holding, at_least=50)
    signal(holding, 10)
    calendar.go_to("2030-03-12T09:00")

    fix(holding, by="7d")

    assert outcomes(holding) == ["withdrawn", "missed", "running"]
    assert kinds(holding) == ["manual"]


def test_a_window_may_open_at_the_first_publication(holding, calendar):
    World(holding).install()
    holding.script(run("execute", write("a.md"), call("publish", page="a.md"), result()))
    fix(holding, "--from-publication", "--source", "My analytics", "--method", "Post it", "--route", "direct")
    holding.run()
    signal(holding, 500)
    calendar.go_to("2030-03-06T09:00")

    holding.cli("card", "approve", card_of(holding, "action")["id"])
    holding.run()
    signal(holding, 500, "2030-03-05")

    assert outcomes(holding) == ["running"]
    signal(holding, 100)
    assert outcomes(holding) == ["met"]


def test_the_founder_can_open_the_window_by_hand_once(holding, calendar):
    fix(holding, "--from-publication")
    holding.cli("experiment", "begin", "site")
    holding.cli("experiment", "begin", "site", status=1)

    signal(holding, 100)

    assert outcomes(holding) == ["met"]


@pytest.mark.parametrize(
    "terms", [{"by": "2030-03-03"}, {"by": "soon"}, {"at_least": "nan"}, {"at_least": "inf"}]
)
def test_bad_terms_leave_the_running_experiment_alone(holding, calendar, terms):
    fix(holding)

    fix(holding, **terms, status=1)

    assert outcomes(holding) == ["running"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("12,5", 12.5), ("1 000", 1000), ("1,000", 1000), ("-0,125", -0.125), ("1e-05", 1e-5)],
)
def test_a_command_and_a_form_read_a_threshold_alike(holding, typed, meant):
    fixed = holding.json("experiment", "add", "site", "--metric", "m", "--at-least", typed, "--by", "3d")
    assert fixed["at_least"] == number_of({"At least": typed}, "At least") == meant
