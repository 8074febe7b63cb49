import pytest

from holdco.company import working_hours
from tests.support.stepping import moment, stepping

WEEKDAYS = ["mon", "tue", "wed", "thu", "fri"]


def keep(holding, hours="09:00-18:00", days=WEEKDAYS):
    rules = {"working_hours": hours, "working_days": days}
    holding.mandate(top={"timezone": "Europe/Berlin"}, rules={k: v for k, v in rules.items() if v})


@pytest.mark.parametrize(
    ("hours", "days", "closed_at", "opens_at"),
    [
        ("9:00 - 18:00", None, "2026-03-02T18:00+01", "2026-03-03T09:00+01"),
        ("09:00-18:00", WEEKDAYS, "2026-03-06T19:00+01", "2026-03-09T09:00+01"),
        (None, WEEKDAYS, "2026-03-07T00:00+01", "2026-03-09T00:00+01"),
        ("22:00-06:00", ["fri"], "2026-03-06T03:00+01", "2026-03-06T22:00+01"),
        ("22:00-06:00", ["fri"], "2026-03-07T06:00+01", "2026-03-13T22:00+01"),
        # The clocks go forward at 02:00 on 29 March, and back at 03:00 on 25 October.
        ("09:00-18:00", None, "2026-03-28T20:00+01", "2026-03-29T09:00+02"),
        ("02:30-03:15", None, "2026-03-29T01:00+01", "2026-03-29T03:00+02"),
        ("02:10-02:40", ["sun"], "2026-03-22T04:00+01", "2026-04-05T02:10+02"),
        ("02:10-02:40", None, "2026-10-25T02:20+01", "2026-10-26T02:10+01"),
    ],
)
def test_nothing_starts_until_the_hours_begin_and_the_runtime_sleeps_until_then(
    holding, hours, days, closed_at, opens_at
):
    keep(holding, hours, days)
    task = holding.add()
    with stepping(holding, closed_at) as steps:
        assert steps.look() == []
        assert (steps.orders.is_idle, steps.orders.look_again_at) == (True, moment(opens_at))
        assert f"{opens_at[:16].replace('T', ' ')}, or for `holdco night-shift site`" in steps.why(task)
        steps.now = moment(opens_at) - 1
        assert steps.look() == []
        assert steps.look(opens_at) == [task]


def test_an_overnight_range_runs_into_the_next_day(holding):
    keep(holding, "22:00-06:00", ["fri"])
    task = holding.add()
    with stepping(holding, "2026-03-07T05:59+01") as steps:
        assert steps.look() == [task]


def test_a_task_at_work_goes_on_after_hours_but_does_not_resume(holding):
    keep(holding)
    task = holding.add("Down", "--kind", "critical")
    with stepping(holding) as steps:
        steps.look()
        steps.look("2026-03-02T20:00+01", driven=[task])
        assert (steps.orders.cut, holding.states()) == ([], ["active"])
        steps.interrupt(task)
        assert steps.look() == []


def test_a_direction_may_keep_its_own_hours(holding):
    keep(holding)
    holding.direction("owl", rules={"working_hours": "00:00-24:00"})
    holding.add()
    task = holding.add(to="owl")
    with stepping(holding, "2026-03-02T23:00+01") as steps:
        assert steps.look() == [task]


@pytest.mark.parametrize("asked_at", ["2026-03-02T17:00+01", "2026-03-02T23:00+01"])
def test_a_night_shift_lifts_one_directions_hours_for_one_night(holding, asked_at):
    keep(holding)
    holding.direction("shop")
    with stepping(holding, asked_at) as steps:
        assert steps.act(working_hours.begin_night_shift, "site") == {"site": moment("2026-03-03T09:00+01")}
        task, _ = holding.add(), holding.add(to="shop")
        assert steps.look("2026-03-03T02:00+01") == [task]
        holding.add()
        assert steps.look("2026-03-03T18:00+01") == []


def test_the_night_shift_command_covers_every_direction_and_can_be_taken_back(holding):
    assert "No direction has working hours" in holding.cli("night-shift", status=1)
    keep(holding, "03:00-03:01", ["sun"])
    holding.direction("shop", teams={"web": {}})
    assert "Name shop" in holding.cli("night-shift", "shop/web", status=1)
    holding.add(), holding.add(to="shop")
    lifted = [line.partition(" works on until")[0] for line in holding.cli("night-shift").splitlines()]
    assert lifted[:3] == ["holding", "shop", "site"]
    holding.run()
    assert holding.states() == ["done", "done"]
    assert holding.cli("night-shift", "shop", "--off") == "shop keeps its working hours again.\n"
    ended = holding.cli("night-shift", "--off").splitlines()
    assert ended == [f"{unit} keeps its working hours again." for unit in ("holding", "site")]
    assert holding.cli("night-shift", "--off") == "No night shift is on.\n"
    assert len(holding.events("night_shift_begun")) == len(holding.events("night_shift_ended")) == 3


@pytest.mark.parametrize("hours", ["9-5", "09:00-25:00", "24:00-06:00", "9:00-09:00"])
def test_hours_that_are_no_range_are_refused(holding, hours):
    keep(holding, hours)
    assert f"rules.working_hours: '{hours}'" in holding.cli("check", status=1)
