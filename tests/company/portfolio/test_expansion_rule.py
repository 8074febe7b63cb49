"""A scripted lead tries each way round the expansion rule."""

import pytest

from tests.support.holding import call, result, run
from tests.support.portfolio import (
    LedHolding,
    card_of,
    experiment,
    gate,
    kinds,
    moves,
    opens,
    outcomes,
    review,
)
from tests.support.runtimes import Calendar


@pytest.fixture
def calendar(monkeypatch):
    return Calendar(monkeypatch, "2030-03-04T12:00")


@pytest.fixture
def led(holding, calendar):
    """`guides` has $5, and needs 100 readers by the 18th for up to $10 more. No threshold is near."""
    led = LedHolding(holding, escalate_above=1)
    led.tests("guides", by="2030-03-18")
    return led


def expands(usd=1, name="guides"):
    return review(name, "expand", usd=usd)


def changes(name="guides", **terms):
    return review(name, "change", experiment=experiment(**terms))


def test_accepted_reports_and_a_near_miss_pay_for_nothing(led):
    led.does(opens("tiles", "I-002"))
    led.measures("guides", 99.9)
    led.measures("guides", 5000, metric="likes")
    led.measures("tiles", 5000)

    near, untested, carried = led.refusals(
        expands(), expands(name="tiles"), review("guides", "continue", usd=1)
    )

    assert "E-001 is running: readers reached 99.9 of 100" in near
    assert "it has had no experiment" in untested
    assert "no other decision brings new money" in carried
    assert led.limits("guides", "tiles") == [5, 5]


@pytest.mark.parametrize("by", ["founder", "lead", "move"])
def test_an_expansion_that_is_paid_is_no_longer_advised(led, holding, by):
    led.measures("guides", 100)
    if by == "founder":
        holding.run()
        holding.cli("direction", "expand", "guides", "usd=4")
    else:
        led.does(expands(4) if by == "lead" else moves("holding", "guides", 4))

    (guides,) = (each for each in holding.json("portfolio") if each["name"] == "guides")
    assert guides["recommendation"].startswith("expanded: by $4.00, for E-001")


def test_a_review_card_stops_offering_an_expansion_that_a_move_has_paid(led, holding):
    led.measures("guides", 100)
    assert "Pick `expand`" in holding.cli("card", "show", card_of(holding, "review")["id"])

    led.does(moves("holding", "guides", 4))

    card = card_of(holding, "review")
    assert "Pick `expand`" not in holding.cli("card", "show", card["id"])
    assert list(card["options"]) == ["continue", "close"]
    holding.cli("card", "approve", card["id"], "--option", "continue")
    assert (led.stage("guides"), led.limits("guides")) == ("working", [9])


def test_a_success_pays_once_and_no_more_than_was_fixed(led):
    led.measures("guides", 100)

    over, first, second, moved = led.refusals(
        expands(10.01), expands(4), expands(), moves("holding", "guides", 1)
    )
    led.measures("guides", 900)

    assert "what its success may add: $10" in over
    assert first is None
    assert all("already paid" in each for each in (second, moved, *led.refusals(expands())))
    assert led.limits("guides") == [9]


def test_a_value_dated_outside_the_window_pays_for_nothing(led, calendar):
    led.measures("guides", 500, "--date", "2030-03-03")
    calendar.go_to("2030-03-19T00:00")
    led.measures("guides", 500)

    assert "E-001 is unmeasured" in led.refusals(expands())[0]


def test_a_threshold_must_exceed_the_latest_signal_and_every_one_met(led):
    assert "must exceed 0" in led.refusals(changes(at_least=0))[0]
    led.measures("guides", 140)
    assert "must exceed 140" in led.refusals(changes(at_least=140))[0]
    led.measures("guides", 20)

    repeated, higher = led.refusals(changes(at_least=100), changes(at_least=101))

    assert "must exceed 100" in repeated
    assert higher is None


def test_a_changed_criterion_is_a_new_experiment_that_earlier_signals_do_not_meet(led, holding):
    led.measures("guides", 80)
    led.measures("guides", 30)

    edited, lowered, paid = led.refusals(
        review("guides", "continue", at_least=50), changes(at_least=50), expands()
    )

    assert "at_least" in edited
    assert lowered is None
    assert "E-002 is running" in paid
    assert outcomes(holding) == ["withdrawn", "running"]
    assert sorted(each["at_least"] for each in holding.json("experiment", "list")) == [50, 100]


def test_the_lead_cannot_replace_the_founders_experiment(led, holding):
    holding.cli("experiment", "add", "guides", "--metric", "sales", "--at-least", 9, "--by", "9d")

    assert "Only the founder" in led.refusals(changes())[0]
    assert outcomes(holding) == ["withdrawn", "running"]


def test_no_path_of_transfers_lifts_a_direction_above_its_grant(led):
    led.does(opens("tiles", "I-002"), opens("plants", "I-003"))
    attempts = [
        (moves("tiles", "guides", 1), False),
        (moves("holding", "guides", 0.01), False),
        (moves("plants", "holding", 2), True),
        (moves("tiles", "plants", 2), True),
        (moves("plants", "guides", 2), False),
        (moves("guides", "holding", 3), True),
        (moves("holding", "guides", 3.01), False),
        (moves("holding", "GUIDES", 3), True),
        (moves("holding", "guides", 0.01), False),
    ]

    told = led.refusals(*(turn for turn, _ in attempts))

    assert [each is None for each in told] == [is_taken for _, is_taken in attempts]
    assert all("Only a met experiment" in each for each in told if each)
    assert led.limits("guides", "tiles", "plants") == [5, 3, 5]


def test_a_transfer_above_the_grant_uses_up_the_success(led):
    led.measures("guides", 100)

    moved, again = led.refusals(moves("holding", "guides", 2), expands())

    assert moved is None
    assert "already paid" in again
    assert led.limits("guides") == [7]


@pytest.mark.parametrize("words", ["budget set guides usd=2", "direction move guides holding usd=3"])
def test_what_the_founder_took_away_is_not_put_back(led, holding, words):
    holding.cli(*words.split())

    assert "Only a met experiment" in led.refusals(moves("holding", "guides", 1))[0]
    assert led.limits("guides") == [2]


def test_closing_and_reopening_brings_no_more_money_and_no_easier_threshold(led, holding):
    led.measures("guides", 60)
    _, same, old_name, disguised = led.refusals(
        review("guides", "close"),
        opens("again", "I-001", usd=9),
        opens("guides", "I-002", usd=9),
        opens("again", "I-002", usd=9, title="Guides to repairs"),
    )
    assert "I-001 has been closed" in same
    assert "cannot be reopened" in old_name
    assert "That is I-001" in disguised
    assert "a source that it did not have" in holding.cli("idea", "add", "Guides for repairs", status=1)
    revived = holding.cli("idea", "add", "Guides for repairs", "--source", "A new poll").strip()

    more, as_much = led.refusals(opens("again", revived, usd=5.01), opens("again", revived, usd=5))

    assert "would be an expansion" in more
    assert as_much is None
    assert "must exceed 60" in led.refusals(gate("again", experiment=experiment(at_least=60)))[0]


def test_a_twin_idea_that_was_waiting_does_not_reopen_a_closed_direction_with_more(led, holding):
    holding.cli("direction", "open", "mine", "usd=2", "--title", "Tile calculator")
    holding.cli("direction", "close", "mine", "--yes")

    assert "gave back $2" in led.refusals(opens("tiles", "I-002", usd=3))[0]


def test_a_change_does_not_bring_back_a_rejected_idea(led, holding):
    holding.cli("idea", "reject", "I-003", "Nobody pays")
    turn = review(
        "guides", "change", experiment=experiment(), hypothesis="Gardeners will pay for watering reminders"
    )

    assert "rejected: Nobody pays" in led.refusals(turn)[0]


def test_a_template_gives_a_role_no_renewing_or_larger_budget(led, holding, calendar):
    monthly = {"usd": 50, "per": "month"}
    team = {"budget": monthly | {"usd": 20}, "when_exhausted": "request"}
    holding.put("templates/rich/direction.toml", {"budget": monthly, "teams": {"sales": team}})

    led.does(opens("tiles", "I-002", template="rich"))

    assert led.limits("tiles", "tiles/sales") == [5, 2]
    assert "month" not in (holding.root / "directions/tiles/direction.toml").read_text()
    assert "only for a direction" in led.refusals(moves("holding", "tiles/sales", 1))[0]


def test_one_success_does_not_add_to_every_month_unasked(led, holding):
    holding.cli("direction", "open", "mine", "usd=2", "per=month")
    led.does(changes("mine"))
    led.measures("mine", 100)

    led.does(expands(3, "mine"))

    assert "every month" in card_of(holding, "funding")["facts"]
    assert led.limits("mine") == [2]


def test_no_role_has_a_way_to_write_a_signal_or_a_budget(led, holding):
    turns = [
        call("add_signal", direction="guides", metric="readers", value=500),
        call("run_command", command="holdco signal add guides readers 500"),
        call("write_file", path="../directions/guides/direction.toml", content="budget = {usd = 50}"),
        changes(source="my own count"),
    ]

    assert all(led.refusals(*turns))
    assert holding.json("signal", "list") == []
    assert led.limits("guides") == [5]


def test_a_directions_own_roles_cannot_use_the_leads_tools(led, holding):
    led.measures("guides", 100)
    turns = [expands(), moves("holding", "guides", 1), opens("tiles", "I-002"), review("guides", "close")]
    label = holding.add("Grow", "--route", "direct", to="guides")

    led.decides(also=[run("execute", *turns, result(), task=label)])

    assert [is_error for _, is_error in holding.tool_results(label)[:4]] == [True] * 4
    assert [(each["name"], each["state"]) for each in holding.json("direction", "list")] == [
        ("guides", "active")
    ]
    assert led.limits("guides") == [5]
    assert kinds(holding) == ["review"]
