"""The gate, what calls a review, and when the holding's lead is woken."""

import pytest

from tests.support.holding import accept, call, reject, run
from tests.support.leads import briefs, cast, decide, hand_in, roadmap
from tests.support.portfolio import (
    INQUIRIES,
    LedHolding,
    card_of,
    gate,
    governs,
    kinds,
    opens,
    outcomes,
    review,
)
from tests.support.runtimes import PRICED, Calendar


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch, "2030-03-04T12:00")


def shown(holding, name="a"):
    return holding.json("direction", "show", name)


def titles(holding, direction):
    return [each["title"] for each in holding.json("task", "list") if each["direction"] == direction]


def research(holding, *options):
    holding.cli("direction", "open", "a", "usd=5", "--hypothesis", "Tenants return", "--research", *options)


def test_each_report_has_its_own_role_and_only_what_another_accepted_goes_up(holding):
    found = {"sources": [], "unknowns": []}
    holding.script(
        run("execute", hand_in(finding="Invented.", **found), task="Research demand", step=1),
        run("review", reject(), task="Research demand", attempt=1),
        run("review", accept()),
        *INQUIRIES,
    )
    research(holding)
    holding.run()

    assert [cast(holding, f"T-000{each}")[:2] for each in (1, 2, 3)] == [
        [f"{role}:execute", "reviewer:review"]
        for role in ("demand-researcher", "competitor-researcher", "economist")
    ]
    assert [each["finding"] for each in shown(holding)["research"]] == ["People ask."] * 3


def test_no_grounds_closes_it_and_its_money_comes_back(holding):
    led = LedHolding(holding)
    led.does(opens("a"))

    led.does(gate("a", "no_grounds"))

    assert (shown(holding)["state"], holding.budget("holding")["remaining"]) == ("closed", 100)
    assert holding.json("idea", "show", "I-001")["reason"] == "No grounds at the gate. By the reports."


def test_more_data_is_bounded_and_brings_no_money(holding):
    led = LedHolding(holding)
    led.does(opens("a"))
    more = gate("a", "more_data", questions={"demand": "Who pays?"})

    first, second, third = (led.refusals(more)[0] for _ in range(3))

    assert (first, second) == (None, None)
    assert "more_research" in third
    assert titles(holding, "a")[3:] == ["Research demand (round 2)", "Research demand (round 3)"]
    assert "more_data" not in card_of(holding, "gate")["options"]
    assert led.limits("a") == [5]


def test_the_lead_cannot_skip_the_research_or_the_gate(holding):
    led = LedHolding(holding)

    _, early, skipped = led.refusals(opens("a"), gate("a"), review("a", "continue"))

    assert "not at the gate" in early
    assert "yet to pass the gate" in skipped
    assert (
        "need an experiment"
        in led.refusals(call("decide_gate", direction="a", outcome="grounds", reason="Go"))[0]
    )


def test_the_lead_finds_no_grounds_for_a_test_without_all_three_reports(holding):
    led = LedHolding(holding)
    led.does()
    research(holding)
    holding.cli("task", "cancel", holding.json("task", "list")[-1]["id"])
    holding.run()

    assert "No report on economics" in led.refusals(gate("a"))[0]


def test_asking_for_more_during_research_replaces_what_is_under_way(holding):
    research(holding)

    holding.cli("direction", "gate", "a", "more_data", "--topic", "demand")

    assert holding.states() == ["cancelled"] * 3 + ["queued"]


@pytest.mark.parametrize(
    ("option", "stage"), [("no_grounds", "closed"), ("more_data", "research"), ("grounds", "working")]
)
def test_each_option_of_the_gates_card_does_what_it_says(holding, option, stage):
    holding.script(*INQUIRIES)
    research(holding)
    holding.run()
    assert "needs an option" in holding.cli("card", "approve", "Q-001", status=1)

    holding.cli("card", "approve", "Q-001", "--option", option)

    assert shown(holding)["stage"] == stage


@pytest.mark.parametrize(
    ("words", "stage"),
    [
        ("card approve Q-001 --option continue", "working"),
        ("card approve Q-001 --option close", "closed"),
        ("card reject Q-001", "review"),
        ("direction continue site", "working"),
    ],
)
def test_a_review_is_decided_once_by_its_card_or_by_command(holding, words, stage):
    holding.cli("direction", "review", "site")

    holding.cli(*words.split())
    holding.run()

    assert (shown(holding, "site")["stage"], holding.cards()) == (stage, [])
    assert "already been" in holding.cli("card", "approve", "Q-001", "--option", "close", status=1)


def test_a_stop_criterion_pauses_it_before_more_work_begins_and_only_once(holding):
    holding.direction(stop_when=["refunds > 3"])
    holding.add()
    holding.cli("signal", "add", "site", "refunds", 4)
    holding.run()
    assert (holding.states(), shown(holding, "site")["state"], kinds(holding)) == (
        ["queued"],
        "paused",
        ["review"],
    )

    holding.cli("direction", "continue", "site")
    holding.cli("signal", "add", "site", "refunds", 5)
    holding.run()

    assert (holding.states(), holding.cards()) == (["done"], [])


def test_spending_can_be_a_stop_criterion(holding):
    holding.mandate(model=PRICED)
    holding.direction(stop_when=["usd_spent > 0.0001"])
    holding.add()

    holding.run()

    assert holding.states() != ["done"]
    assert "usd_spent > 0.0001" in card_of(holding, "review")["title"]


def test_a_deadline_calls_one_review_and_the_calendar_calls_the_next(holding, calendar):
    holding.direction(hypothesis="Tenants return", deadline="2030-03-10")
    calendar.go_to("2030-03-10T23:59")
    assert kinds(holding) == []
    calendar.go_to("2030-03-11T00:00")
    assert "deadline has passed" in card_of(holding, "review")["title"]
    holding.cli("direction", "continue", "site")

    calendar.go_to("2030-04-09T23:59")
    assert kinds(holding) == []
    calendar.go_to("2030-04-10T00:00")
    assert "30 days have passed" in card_of(holding, "review")["title"]


def test_a_deadline_brings_unfinished_research_to_the_gate(holding, calendar):
    research(holding, "--deadline", "1d")

    calendar.go_to("2030-03-05T23:59")
    assert "gate" not in kinds(holding)
    calendar.go_to("2030-03-06T00:00")

    assert "no report was accepted" in card_of(holding, "gate")["facts"]


def test_a_roles_prose_changes_no_figure_and_no_recommendation(holding, calendar):
    led = LedHolding(holding, model=PRICED)
    led.tests("a")
    boast = hand_in(
        forecast="Wonderful.\nSignals: readers 9,000\nCost: $0 spent", risks=[], open_questions=[]
    )
    holding.script(run("execute", boast, role="reporter"), governs())
    led.measures("a", 7)

    calendar.go_to("2030-03-19T00:00")
    holding.run()

    report = shown(holding)["report"]
    assert report["signals"] == {"readers": 7}
    assert report["figures"]["usd_spent"] == holding.budget("a")["spent"] > 0
    assert report["recommendation"] == "close: E-001 is missed"
    lines = card_of(holding, "review")["facts"].splitlines()
    assert [each for each in lines if each.startswith("Signals")] == ["Signals: readers 7"]
    assert any(each.startswith("Its roles forecast: Wonderful.") for each in lines)


def test_a_direction_with_no_money_is_reviewed_without_its_roles(holding):
    led = LedHolding(holding, model=PRICED)
    led.tests("a")
    holding.cli("budget", "set", "a", f"usd={holding.budget('a')['spent']}")

    led.measures("a", 100)

    assert (outcomes(holding), kinds(holding)) == (["met"], ["review"])


def test_a_quiet_holding_costs_nothing_and_its_lead_does_not_wake_itself(holding, calendar):
    led = LedHolding(holding, model=PRICED)
    led.tests("a")
    before = len(titles(holding, "holding"))
    led.does(
        call("reject_idea", idea="I-002", reason="Crowded."),
        call("move_money", source="a", target="holding", usd=1, reason="Spare."),
        call("pause_direction", direction="a", reason="Odd."),
    )
    assert (len(titles(holding, "holding")), kinds(holding)) == (before + 1, ["manual", "review"])
    spent = holding.json("budget", "show")

    for day in range(5, 10):
        calendar.go_to(f"2030-03-{day:02}T12:00")
        led.measures("a", day)

    assert holding.json("budget", "show") == spent


def test_what_waited_for_a_lead_goes_to_the_founder_when_there_is_none(holding):
    led = LedHolding(holding)
    led.does(opens("a"))
    holding.cli("pause")
    holding.cli("direction", "gate", "a", "grounds")
    holding.cli("direction", "review", "a")
    assert kinds(holding) == []

    holding.mandate()
    holding.run()

    assert kinds(holding) == ["review"]


@pytest.mark.parametrize("approved", [True, False, None])
def test_the_holdings_lead_decides_a_roadmap_or_it_goes_to_the_founder(holding, approved):
    holding.put("templates/led/direction.toml", {"lead": "lead"})
    led = LedHolding(holding)
    led.does(opens("a", template="led"))
    holding.cli("direction", "gate", "a", "grounds")
    turns = (
        [] if approved is None else [call("decide_roadmap", direction="a", approved=approved, reason="So.")]
    )
    number = len(holding.states()) + 1
    holding.script(
        run("steer", roadmap("Launch"), task=f"T-{number:04}"), run("steer", decide()), governs(*turns)
    )

    holding.run()

    assert "The roadmap of a waits for you" in briefs(holding, "govern", f"T-{number + 1:04}")[0]
    assert kinds(holding) == ["roadmap"] * (approved is None)
    deciders = [each["actor"] for each in holding.events("card_approved" if approved else "card_rejected")]
    assert deciders == ["portfolio-lead"] * (approved is not None)


def test_a_renewal_wakes_the_lead_only_if_others_have_spent(holding, calendar):
    led = LedHolding(holding, model=PRICED, budget={"usd": 100, "per": "day"})
    holding.direction("mine")
    led.does()
    wakes = []
    for day in (5, 6, 7, 8):
        calendar.go_to(f"2030-03-{day:02}T12:00")
        holding.run()
        wakes.append(len(titles(holding, "holding")))
        if day == 6:
            holding.add(to="mine")
            holding.run()

    assert wakes == [1, 1, 2, 2]


def test_what_is_left_includes_what_its_teams_hold(holding):
    teams = {"crew": {"budget": {"usd": 6}, "teams": {"web": {"budget": {"usd": 2}}}}}
    holding.direction(teams=teams)
    holding.direction("site-two", teams=teams)

    assert [each["usd_remaining"] for each in holding.json("portfolio")] == [10, 10]
    assert "Its teams hold $6" in holding.cli("direction", "move", "site", "holding", "usd=5", status=1)


def test_an_expansion_does_not_swallow_the_review_of_a_later_outcome(holding, calendar):
    led = LedHolding(holding)
    led.tests("a")
    led.measures("a", 100)
    holding.cli("experiment", "add", "a", "--metric", "sales", "--at-least", 5, "--by", "1d")
    holding.cli("direction", "pause", "a")
    holding.cli("direction", "review", "a")  # which wakes the lead
    label = f"T-{len(holding.states()):04}"
    holding.script(governs(review("a", "expand", usd=1), task=label), governs())

    calendar.go_to("2030-03-06T12:00")
    holding.run()

    assert "has just ended" in holding.tool_results(label)[0][0]
    assert "E-002 is unmeasured" in card_of(holding, "review")["title"]
