"""A direction's lead: its roadmap, its tasks, and what wakes it."""

import pytest

from tests.support.holding import call, result, run
from tests.support.leads import (
    assign,
    briefs,
    cast,
    decide,
    errors,
    filed,
    landed,
    leads,
    only_card,
    part,
    roadmap,
    role,
    settle,
    writes,
)
from tests.support.runtimes import PRICED, Calendar

ASKS = run("execute", call("ask_founder", question="Which?"), result(), task="Slow")


@pytest.fixture(autouse=True)
def calendar(monkeypatch):
    return Calendar(monkeypatch, "2026-03-02T00:30")


def led(holding, goal="Sell tea", **keys):
    holding.direction(goal=goal, lead="lead", **keys)


def approved(holding, *turns, then=(), **keys):
    """The lead drafts `Launch`, which is approved, and then takes these turns."""
    led(holding, **keys)
    holding.script(
        run("steer", roadmap("Launch"), task="T-0001"),
        run("steer", *turns or [decide()], task="T-0002"),
        *then,
        run("steer", decide()),
    )
    holding.run()
    settle(holding)


def wakes(holding):
    return [task["id"] for task in holding.json("task", "list") if task["route"] == "steer"]


def by_title(holding):
    return {task["title"]: task for task in holding.json("task", "list")}


def pass_days(holding, calendar, days):
    for day in range(days):
        calendar.go_to(f"2026-03-{3 + day:02}T00:30")
        holding.run()


@pytest.mark.parametrize("budget", [{"usd": 10}, {"usd": 10, "per": "day"}])
def test_given_only_a_goal_it_produces_accepted_work_and_then_costs_nothing_for_a_week(
    holding, calendar, budget
):
    holding.mandate(model=PRICED)
    then = (writes("Home page", "index.md"), run("steer", decide(reached=["Launch"])))
    approved(holding, decide(tasks=[filed("Home page")]), then=then, budget=budget)
    assert list(landed(holding)) == ["index.md"]
    assert len(holding.events("milestone_reached")) == 1
    calls = holding.events("call_reserved")
    pass_days(holding, calendar, 7)
    assert holding.events("call_reserved") == calls
    assert (holding.states(), holding.cards()) == (["done"] * 4, [])


def test_a_new_period_wakes_it_for_unfinished_work_but_its_own_spending_never_does(holding, calendar):
    holding.mandate(model=PRICED)
    approved(holding, decide(tasks=[filed("Home page")]), budget={"usd": 10, "per": "day"})
    assert len(wakes(holding)) == 3
    pass_days(holding, calendar, 4)
    assert len(wakes(holding)) == 4


def test_it_files_nothing_without_an_approved_roadmap_and_redrafts_from_the_founders_note(holding):
    led(holding)
    holding.script(run("steer", decide(tasks=[filed("Early")]), call("write_file"), roadmap("Launch")))
    holding.run()
    early, writing = errors(holding)
    assert "approved roadmap" in early and "no tool write_file" in writing
    settle(holding, "reject", "CHEAPER")
    assert "CHEAPER" in briefs(holding, "steer", "T-0002")[0]
    assert only_card(holding)["kind"] == "roadmap"
    assert len(holding.states()) == 2


@pytest.mark.parametrize("change", [{"goal": "Sell coffee"}, {"constraints": ["No ads"]}])
def test_a_new_goal_holds_its_waiting_tasks_until_a_new_roadmap_is_approved(holding, change):
    first = decide(tasks=[filed("Slow"), filed("Next", after=[1])])
    approved(holding, first, then=[ASKS, run("steer", roadmap("Other"), task="T-0005")])
    led(holding, **change)
    holding.cli("card", "approve", "Q-002")
    holding.run()
    assert "waits for a new roadmap" in by_title(holding)["Next"]["waiting_on"]
    settle(holding)
    assert by_title(holding)["Next"]["state"] == "cancelled"


def test_a_draft_for_an_old_goal_cannot_be_approved(holding):
    led(holding)
    holding.script(run("steer", roadmap("Launch")))
    holding.run()
    led(holding, "Sell coffee")
    holding.run()
    assert "withdrawn" in holding.cli("card", "approve", "Q-001", status=1)
    assert "Sell coffee" in only_card(holding)["facts"]


def test_it_reorders_and_drops_its_own_waiting_tasks_and_no_others(holding, calendar):
    first = decide(tasks=[filed("Slow", deadline="1h"), *(filed(each, after=[1]) for each in "ABC")])
    again = run(
        "steer", decide(cancel=["T-0007"]), decide(order=["T-0006"], cancel=["T-0005"]), task="T-0008"
    )
    approved(holding, first, then=[ASKS, again], rules={"wip_production": 1})
    holding.add("Mine", "--after", "T-0003")
    pass_days(holding, calendar, 1)
    assert "T-0007 is not" in errors(holding, "T-0008")[0]
    settle(holding)
    started = [each["task"] for each in holding.events("task_started")]
    assert started[4:7] == ["T-0007", "T-0006", "T-0004"]
    assert by_title(holding)["B"]["state"] == "cancelled"


def test_its_late_task_comes_to_it_and_it_can_drop_it(holding, calendar):
    drops = run("steer", decide(cancel=["T-0003"]), task="T-0004")
    approved(holding, decide(tasks=[filed("Slow", deadline="1h")]), then=[ASKS, drops])
    pass_days(holding, calendar, 2)
    assert (holding.states(), holding.cards()) == (["done", "done", "cancelled", "done"], [])


def test_the_founders_late_task_does_not_wake_it(holding, calendar):
    approved(holding, then=[ASKS])
    holding.add("Slow", "--deadline", "1h")
    holding.run()
    pass_days(holding, calendar, 1)
    assert len(wakes(holding)) == 2


@pytest.mark.parametrize(
    ("tasks", "told"),
    [
        ([filed(each) for each in "ABC"], "room for 2 more"),
        ([filed("Home page"), filed("home  PAGE!")], "has been filed before"),
        ([filed("A", "Lunch")], "Did you mean Launch"),
    ],
)
def test_it_cannot_overfill_repeat_itself_or_leave_the_roadmap(holding, tasks, told):
    approved(holding, decide(tasks=tasks), decide(), rules={"lead_backlog": 2})
    assert told in errors(holding, "T-0002")[0]
    assert holding.states() == ["done", "done"]


def test_it_cannot_file_a_finished_task_again(holding):
    again = decide(tasks=[filed("Home page")])
    approved(holding, again, then=[run("steer", again, decide())])
    assert "filed before, as T-0003" in errors(holding, "T-0004")[0]


def test_it_routes_a_task_to_a_teams_lead_and_is_woken_once_for_the_whole(holding):
    role(holding, "foreman", "lead")
    build = {"title": "Build", "brief": "A shop", "milestone": "Launch", "team": "works"}
    then = leads("Build", assign(part("One"), part("Two")))
    approved(holding, decide(tasks=[build]), then=then, teams={"works": {"lead": "foreman"}})
    assert cast(holding, "T-0003") == ["foreman:lead", "foreman:lead", "reviewer:review"]
    assert wakes(holding) == ["T-0001", "T-0002", "T-0006"]


def test_a_signal_wakes_it_up_to_its_daily_limit(holding, calendar):
    approved(holding, rules={"lead_wakes_per_day": 3})
    for readers in (10, 20, 30):
        holding.cli("signal", "add", "site", "readers", readers)
        holding.run()
    assert "readers: 10" in briefs(holding, "steer", "T-0003")[0]
    assert holding.states() == ["done", "done", "done", "blocked"]
    pass_days(holding, calendar, 1)
    assert "readers: 30" in briefs(holding, "steer", "T-0004")[0]


def test_a_lead_that_is_taken_away_makes_no_more_calls(holding, calendar):
    approved(holding, rules={"lead_wakes_per_day": 2})
    holding.cli("signal", "add", "site", "readers", 1)
    holding.run()
    holding.direction(goal="Sell tea")
    pass_days(holding, calendar, 1)
    assert cast(holding, "T-0003") == []


@pytest.mark.parametrize("release", ["time", "money"])
def test_its_tasks_are_paced_over_the_period_and_the_founders_are_not(holding, calendar, release):
    holding.mandate(model=PRICED | {"max_output_tokens": 100, "price": {"input": 0, "output": 1000}})
    budget = {"usd": 0.4, "per": "week"}
    approved(holding, decide(tasks=[filed("A"), filed("B", after=[1], kind="critical")]), budget=budget)
    holding.add("Mine", "--route", "direct")
    holding.run()
    assert by_title(holding)["Mine"]["state"] == "done"
    assert "Paced until" in by_title(holding)["B"]["waiting_on"]
    if release == "money":
        holding.cli("budget", "set", "site", "usd=10")
    else:
        calendar.go_to("2026-03-06T12:00")
    holding.run()
    assert by_title(holding)["B"]["state"] == "done"
