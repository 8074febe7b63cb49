"""Grants in six dimensions, ceilings, and what happens when either runs out."""

import pytest

from tests.support.holding import SCRIPTED, call, result, run
from tests.support.runtimes import PRICED, Calendar, micros


@pytest.fixture(autouse=True)
def priced(holding):
    holding.mandate(model=PRICED)


def direct(holding, count=1, to="site"):
    for _ in range(count):
        holding.add("A task", "--route", "direct", to=to)


def titles(holding):
    return [card["title"] for card in holding.cards()]


@pytest.mark.parametrize("holder", ["site", "holding"])
@pytest.mark.parametrize(
    ("dimension", "small", "large"),
    [
        ("usd", 0.11, 5),
        ("tokens", 16_000, 10**6),
        ("calls", 3, 50),
        ("hours", 0, 1),
        ("agents", 0, 1),
        ("tasks", 2, 9),
    ],
)
def test_each_dimension_stops_work_behind_one_card_until_it_is_raised(
    holding, holder, dimension, small, large
):
    if holder == "holding":
        holding.mandate(model=PRICED, budget={"usd": 100} | {dimension: small})
    holding.direction(budget={dimension: small} if holder == "site" else {})
    direct(holding, 4)
    holding.run()

    assert set(holding.states()) != {"done"}
    assert holding.budget(holder, dimension)["remaining"] >= 0
    assert [(card["kind"], card["unit"]) for card in holding.cards()] == [("budget", holder)]
    waits = [task["waiting_on"] for task in holding.json("task", "list") if task["state"] != "done"]
    assert all(f"The {dimension} budget of {holder}" in wait for wait in waits)

    holding.cli("budget", "set", holder, f"{dimension}={large}")
    holding.run()
    assert (set(holding.states()), holding.cards()) == ({"done"}, [])
    assert holding.budget(dimension="calls")["spent"] == 8  # nothing was done twice


def test_delegation_takes_from_the_parents_remainder_at_any_depth(holding):
    holding.direction(teams={"a": {"budget": {"usd": 4}, "teams": {"b": {"budget": {"usd": 1}}, "c": {}}}})
    direct(holding, to="site/a/b")
    direct(holding, to="site/a/c")
    holding.run()

    usd = {unit["name"]: unit["usd"] for unit in holding.json("budget", "show")}
    assert list(usd) == ["holding", "site", "site/a", "site/a/b", "site/a/c"]
    assert (usd["site"]["spent"], usd["site"]["delegated"], usd["site"]["remaining"]) == (0, 4, 6)
    assert usd["site/a/b"]["spent"] > 0
    assert usd["site/a/c"]["limit"] is None
    assert micros(usd["site/a"]["delegated"]) == micros(1 + usd["site/a/c"]["spent"]) > 1_000_000
    assert "more than site has left" in holding.cli("budget", "set", "site/a", "usd=10.01", status=1)
    assert holding.budget("site/a")["limit"] == 4


def test_teams_are_no_deeper_than_the_limit(holding):
    holding.mandate(rules={"team_depth": 1})
    holding.direction(teams={"a": {"teams": {"b": {}}}})
    assert "deeper than rules.team_depth" in holding.cli("check", status=1)


def test_lowering_the_depth_limit_never_keeps_a_direction_from_closing(holding):
    holding.direction(teams={"a": {"teams": {"b": {}}}})
    holding.cli("check")
    holding.mandate(rules={"team_depth": 1})
    assert "deeper than rules.team_depth" in holding.cli("check", status=1)
    assert "$10.00 returned" in holding.cli("direction", "close", "site", "--yes")


def test_lowering_a_budget_below_what_is_committed_is_refused_with_the_figures(holding):
    refusal = holding.cli("budget", "set", "holding", "usd=9", "calls=5", status=1)
    assert "cannot be $9.00: $10.00 is committed ($0.00 spent, $0.00 reserved, $10.00 delegated)" in refusal
    assert holding.budget("holding", "calls")["limit"] is None


def test_approving_a_budget_card_adds_exactly_the_amount_shown(holding):
    holding.direction(budget={"usd": 0.1})
    direct(holding)
    holding.run()
    assert titles(holding) == ["Add $0.05 to site"]
    holding.cli("card", "approve", "Q-001")
    holding.run()
    assert (holding.budget()["limit"], holding.states()) == (0.15, ["done"])


def test_a_budget_card_says_when_the_mandate_would_rise_too(holding):
    holding.mandate(model=PRICED, budget={"usd": 0.1})
    holding.direction(budget={"usd": 0.1})
    direct(holding)
    holding.run()
    assert "holding also rises by $0.05" in holding.json("card", "show", "Q-001")["question"]
    holding.cli("card", "approve", "Q-001")
    assert holding.budget("holding")["limit"] == 0.15


def test_a_rejected_budget_card_is_not_raised_again(holding):
    holding.direction(budget={"usd": 0.01})
    direct(holding)
    holding.run()
    holding.cli("card", "reject", "Q-001")
    holding.direction(budget={"usd": 0.01}, title="An unrelated edit")
    holding.run()
    assert (holding.states(), holding.cards()) == (["blocked"], [])


def test_a_unit_that_stops_when_exhausted_raises_no_card(holding):
    holding.direction(budget={"usd": 0.01}, when_exhausted="stop")
    direct(holding)
    holding.run()
    assert holding.cards() == []
    assert "holdco budget set site" in holding.task()["waiting_on"]


@pytest.mark.parametrize(("usd", "state"), [(0.05, "done"), (0.001, "blocked")])
def test_a_unit_falls_back_to_its_cheaper_model_within_the_same_budget(holding, usd, state):
    holding.mandate(model=PRICED, models={"cheap": SCRIPTED | {"price": {"input": 0.2, "output": 1}}})
    holding.direction(budget={"usd": usd}, when_exhausted="fallback", fallback_model="cheap")
    direct(holding)
    holding.run()
    assert holding.states() == [state]
    assert {entry["model"] for entry in holding.events("model_fallback")} == {"cheap"}


@pytest.mark.parametrize(("share", "state"), [(0.25, "done"), (0.0001, "blocked")])
def test_a_team_takes_from_its_direction_up_to_the_mandates_threshold(holding, share, state):
    holding.mandate(model=PRICED, escalate_above=share)
    holding.direction(teams={"a": {"budget": {"usd": 0.01}, "when_exhausted": "request"}})
    direct(holding, to="site/a")
    holding.run()
    assert holding.states() == [state]
    assert holding.budget()["limit"] == 10
    assert holding.budget()["delegated"] == holding.budget("site/a")["limit"]
    assert len(holding.cards()) == (state == "blocked")


def test_a_request_never_leaves_its_direction(holding):
    holding.direction(budget={"usd": 0.05}, teams={"a": {"budget": {"usd": 0}, "when_exhausted": "request"}})
    direct(holding, to="site/a")
    holding.run()
    assert (holding.budget()["limit"], len(holding.cards())) == (0.05, 1)
    holding.direction(when_exhausted="request")
    assert "works only in a team" in holding.cli("check", status=1)


def test_a_call_that_fits_once_others_settle_waits_in_line_with_no_card(holding):
    holding.mandate(model=PRICED | {"pace_seconds": 0.02}, rules={"wip_production": 5})
    holding.direction(budget={"usd": 0.18})
    direct(holding, 4)
    holding.run()
    assert (set(holding.states()), holding.events("card_raised")) == ({"done"}, [])
    calls = [entry for entry in holding.json("log") if entry["event"].startswith("call_")]
    assert [entry["event"] for entry in calls] == ["call_reserved", "call_settled"] * 8
    assert len({entry["task"] for entry in calls[:8]}) == 4  # in turn


def test_the_agents_budget_limits_the_tasks_at_work_at_once(holding):
    holding.direction(budget={"agents": 1})
    direct(holding, 2)
    holding.run()
    moves = [
        entry["event"] for entry in holding.json("log") if entry["event"] in ("task_started", "task_done")
    ]
    assert moves == ["task_started", "task_done"] * 2


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_a_tasks_ceiling_is_a_card_for_that_task_and_moves_no_money(holding, decision):
    holding.direction(rules={"usd_per_task": 0.1})
    direct(holding)
    holding.run()
    assert titles(holding) == ["Let T-0001 spend $0.05 more"]
    holding.cli("card", decision, "Q-001")
    holding.run()
    assert holding.states() == ["done" if decision == "approve" else "blocked"]
    assert (holding.budget()["limit"], holding.cards()) == (10, [])

    holding.direction(rules={"usd_per_task": 1})
    holding.run()
    assert holding.states() == ["done"]


@pytest.mark.parametrize("whose", ["direction", "role"])
def test_a_daily_ceiling_holds_until_midnight_in_the_holdings_zone(holding, monkeypatch, whose):
    calendar = Calendar(monkeypatch, "2030-01-10T12:00")
    flat = SCRIPTED | {"price": {"input": 0, "output": 1000}, "max_output_tokens": 5}  # $0.005 a reply
    holding.mandate(model=flat, top={"timezone": "Asia/Tokyo"}, rules={"wip_production": 1})
    if whose == "role":
        holding.put("roles/w.toml", {"duty": "execute", "instructions": "Work.", "usd_per_day": 0.006})
    else:
        holding.direction(rules={"usd_per_day": 0.011})
    direct(holding, 2)
    calendar.go_to("2030-01-10T14:59")
    holding.run()
    assert holding.states() == ["done", "blocked"]
    assert "tomorrow" in holding.task("T-0002")["waiting_on"]

    calendar.go_to("2030-01-10T15:00")
    holding.run()
    assert holding.states() == ["done", "done"]


def test_a_budget_renews_without_carry_over(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-31T23:00")
    holding.mandate(budget={"calls": 10, "per": "month"}, rules={"wip_production": 1})
    holding.direction(budget={"calls": 4, "per": "month"})
    direct(holding, 5)
    holding.run()
    assert holding.states().count("done") == 2

    calendar.go_to("2030-05-01T00:00")
    assert holding.budget(dimension="calls")["remaining"] == 4
    assert holding.cards() == []
    holding.run()
    assert holding.states().count("done") == 4
    assert holding.budget("holding", "calls")["remaining"] == 6


def test_a_renewing_direction_never_draws_more_than_a_mandate_that_does_not_renew(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T12:00")
    holding.mandate(budget={"calls": 7})
    holding.direction(budget={"calls": 4, "per": "day"})
    direct(holding, 6)
    for day in range(1, 5):
        calendar.go_to(f"2030-01-0{day}T12:00")
        holding.run()
    assert len(holding.events("call_settled")) == 7


def test_closing_returns_what_is_left_and_cannot_be_undone_by_the_file(holding):
    holding.direction(teams={"a": {"budget": {"usd": 3}}})
    holding.script(run("execute", call("ask_founder", question="Which?"), result()))
    direct(holding, to="site/a")
    holding.run()
    spent = holding.budget("site/a")["spent"]
    assert "--yes" in holding.cli("direction", "close", "site", status=1)
    holding.cli("direction", "close", "site", "--yes")

    assert holding.budget()["limit"] == holding.budget("holding")["delegated"] == spent > 0
    assert (holding.states(), holding.cards()) == (["cancelled"], [])
    holding.direction(budget={"usd": 20})
    assert "closed" in holding.cli("task", "add", "site", "More", status=1)
    assert "closed" in holding.cli("direction", "resume", "site", status=1)
    assert holding.budget()["limit"] == spent
