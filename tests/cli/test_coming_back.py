import pytest

from tests.support.holding import call, result, run
from tests.support.runtimes import Calendar


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch, "2031-03-04T09:00")


@pytest.fixture
def asked(holding, calendar):
    """Three cards."""
    holding.script(
        *(run("execute", call("ask_founder", question=f"{name}?"), result(), task=name) for name in "ABC")
    )
    for name in "ABC":
        holding.add(name, "--route", "direct")
    holding.run()
    return holding


def seconds(holding):
    return [card["founder_seconds"] for card in holding.json("card", "list", "--all")]


def test_reading_the_digest_is_a_visit_only_when_the_founder_says_so(holding, calendar):
    holding.add("Guide \x1b[2J")
    holding.run()
    assert "Shipped\n  T-0001 site: Guide" in (printed := holding.cli("digest"))
    assert "\x1b" not in printed
    calendar.go_to("2031-03-05T09:00")
    assert holding.json("digest", "--seen")["shipped"]["count"] == 1
    assert holding.json("digest")["shipped"] == {"count": 0, "items": []}
    counts = [
        holding.json("digest", "--since", since)["shipped"]["count"]
        for since in ("2d", "23h", "2031-03-04", "2031-03-04T10:00")
    ]
    assert counts == [1, 0, 1, 0]


@pytest.mark.parametrize("since", ["", "soon", "12", "2999-01-01", "-3h", "9999999999d"])
def test_a_since_that_is_not_in_the_past_is_refused(holding, since):
    assert "is not a time in the past" in holding.cli("digest", f"--since={since}", status=1)


def test_time_runs_from_show_to_the_decision_up_to_a_cap_and_unmeasured_is_not_zero(asked, calendar):
    assert "none measured, of 10 min" in asked.cli("status")
    asked.cli("card", "show", "Q-001")
    calendar.go_to("2031-03-04T09:00:40")
    asked.cli("card", "approve", "Q-001", "--note", "Yes")
    asked.cli("card", "show", "Q-002")
    asked.json("card", "show", "Q-003")
    calendar.go_to("2031-03-04T15:00")
    asked.cli("card", "reject", "Q-002")
    asked.cli("card", "reject", "Q-003")
    assert seconds(asked) == [40, 300, None]
    assert "5.7 of 10 min; 1 decision not measured" in asked.cli("status")
    asked.mandate(rules={"founder_minutes_per_day": 5})
    assert "5.7 of 5 min, over the allowance" in asked.cli("digest")
    calendar.go_to("2031-03-05T00:00")
    assert asked.json("status")["founder_time"] == {
        "seconds_today": None,
        "allowance_minutes": 5,
        "unmeasured_decisions": 0,
    }


def test_no_minute_counts_for_two_cards(asked, calendar):
    asked.cli("card", "show", "Q-001")
    asked.cli("card", "show", "Q-002")
    calendar.go_to("2031-03-04T09:01")
    asked.cli("card", "reject", "Q-001")
    calendar.go_to("2031-03-04T09:01:10")
    asked.cli("card", "snooze", "Q-002")
    assert seconds(asked) == [60, 10, None]
