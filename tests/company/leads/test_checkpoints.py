"""No work waits for ever behind a checkpoint that has no card."""

import pytest

from tests.company.test_pilots import found, steers, task
from tests.support.cards import add, asks, decide, shown
from tests.support.holding import call, run
from tests.support.runtimes import Calendar

ROADMAP = [{"title": "One", "outcome": "x", "checkpoint": True}, {"title": "Two", "outcome": "y"}]
BOTH = [task("Draft", "One"), task("Launch", "Two")]


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch, "2030-01-01T09:00")


@pytest.fixture
def led(holding, calendar):
    holding.direction(lead="lead", goal="Readers")
    steers(holding, roadmap=ROADMAP)
    holding.run()
    return holding


def files(holding, tasks, *others):
    """The lead files these once its roadmap is approved. After that it decides nothing."""
    holding.script(
        run("steer", call("submit_decisions", summary="So.", tasks=tasks), task="T-0002"),
        run("steer", call("submit_decisions", summary="Nothing.")),
        *others,
    )
    decide(holding, "approve", "Q-001")


def advice(holding):
    return holding.json("card", "show", shown(holding)[-1])["advice"]


def test_a_silent_lead_has_its_turn_and_then_the_card_is_raised(led):
    files(led, BOTH)
    assert (shown(led, "kind"), len(led.events("direction_steered"))) == (["checkpoint"], 3)
    assert found(led, "Launch")["waiting_on"] == "Waits for Q-002: Checkpoint: One"
    assert advice(led)["ground"] == "its lead has not reported it"
    decide(led, "approve", "Q-002")
    assert found(led, "Launch")["state"] == "done"


def test_the_card_is_raised_though_the_lead_has_filed_nothing_behind_it(led):
    files(led, BOTH[:1])
    assert shown(led, "kind") == ["checkpoint"]


def test_with_nothing_filed_at_all_there_is_no_card(led):
    files(led, [])
    assert shown(led) == []


def test_there_is_no_card_while_its_work_is_unfinished(led):
    files(led, BOTH, asks("Draft"))
    assert shown(led, "kind") == ["question"]


def test_work_behind_a_checkpoint_with_no_task_gets_a_card_that_advises_against(led):
    files(led, BOTH[1:])
    assert (shown(led, "kind"), advice(led)["verdict"]) == (["checkpoint"], "reject")


def test_a_task_for_the_checkpoint_that_comes_after_one_behind_it_is_no_deadlock(led):
    files(led, [task("Launch", "Two"), task("Draft", "One") | {"after": [1]}])
    assert (shown(led, "kind"), found(led, "Draft")["state"]) == (["checkpoint"], "blocked")


def test_a_lead_whose_turn_is_cancelled_holds_nothing_up(led):
    led.direction(lead="lead", goal="Readers", rules={"lead_wakes_per_day": 2})
    files(led, BOTH)
    assert shown(led) == []
    led.cli("task", "cancel", "T-0005")
    led.run()
    assert shown(led, "kind") == ["checkpoint"]


def test_a_lead_whose_turn_is_stuck_is_waited_for_a_day(led, calendar):
    led.script(
        run("steer", call("submit_decisions", summary="So.", tasks=BOTH), task="T-0002"),
        run("steer", call("submit_decisions", summary="So.", reached=["No such milestone"])),
    )
    decide(led, "approve", "Q-001")
    assert shown(led, "kind") == ["stuck"]
    calendar.go_to("2030-01-02T09:00")
    led.run()
    assert shown(led, "kind") == ["stuck", "checkpoint"]


def test_a_rejected_checkpoint_that_the_lead_ignores_comes_back_after_a_day(led, calendar):
    files(led, BOTH)
    calendar.go_to("2030-01-05T09:00")
    decide(led, "reject", "Q-002")
    calendar.go_to("2030-01-06T08:59")
    led.run()
    assert shown(led) == []
    calendar.go_to("2030-01-06T09:00")
    led.run()
    assert shown(led, "kind") == ["checkpoint"]


def test_the_founder_can_declare_it_and_is_told_of_unfinished_work(led):
    files(led, BOTH, asks("Draft"))
    assert "holdco card approve Q-003" in led.cli("roadmap", "site", "--reached", "One")
    assert led.json("roadmap", "site", "--reached", "1") == {"card": "Q-003"}
    assert advice(led)["ground"] == "it has 1 unfinished task"
    decide(led, "approve", "Q-003")
    assert found(led, "Launch")["state"] == "done"
    marks = [(each["checkpoint"], each["accepted"]) for each in led.json("roadmap", "site")["milestones"]]
    assert marks == [(True, True), (False, False)]
    for named, cause in [("One", "already accepted"), ("2", "not a checkpoint"), ("3", "no milestone '3'")]:
        assert cause in led.cli("roadmap", "site", "--reached", named, status=1)


def test_a_draft_marks_its_checkpoints_and_none_can_be_declared_yet(led):
    assert [each["checkpoint"] for each in led.json("roadmap", "site")["draft"]] == [True, False]
    assert "no approved roadmap" in led.cli("roadmap", "site", "--reached", "One", status=1)


def test_an_item_that_arrives_after_its_pack_was_snoozed_is_shown(holding):
    for title in "AB":
        add(holding, title, options=["--accept"])
        holding.run()
        (card,) = shown(holding)
        holding.cli("card", "snooze", card)
    assert card == "Q-002"
