"""What the lead must ask the founder, and what each of those cards does."""

import pytest

from tests.support.holding import FILES, call
from tests.support.portfolio import LedHolding, card_of, experiment, gate, kinds, moves, opens, review


def names(holding):
    return [each["name"] for each in holding.json("direction", "list") if each["state"] != "closed"]


def decide(holding, kind, verdict="approve", *options, status=0):
    return holding.cli("card", verdict, card_of(holding, kind)["id"], *options, status=status)


def pauses(name):
    return call("pause_direction", direction=name, reason="It drifts.")


def state(holding, name):
    return holding.json("direction", "show", name)["state"]


def test_small_openings_add_up_to_the_threshold(holding):
    led = LedHolding(holding)

    led.does(opens("a", "I-001", 10), opens("b", "I-002", 15), opens("c", "I-003", 0.01))

    assert names(holding) == ["a", "b"]
    assert "on top of $25" in card_of(holding, "opening")["facts"]
    assert "is with the founder" in led.refusals(opens("d", "I-003", 0.01))[0]


def test_parking_money_in_the_holding_does_not_get_under_the_threshold(holding):
    led = LedHolding(holding)

    led.does(
        opens("a", "I-001", 20), moves("a", "holding", 15), opens("b", "I-002", 20), moves("holding", "a", 15)
    )

    assert led.limits("a", "b") == [5, 20]
    assert "on top of $25" in card_of(holding, "funding")["facts"]


def test_money_that_was_already_counted_moves_with_no_card(holding):
    led = LedHolding(holding)
    led.does(opens("a", "I-001", 20), moves("a", "holding", 15), opens("b", "I-002", 20))

    led.does(moves("b", "a", 15))

    assert led.limits("a", "b") == [20, 5]


def test_what_the_founder_takes_back_no_longer_counts(holding):
    led = LedHolding(holding)
    led.does(opens("a", "I-001", 25))
    holding.cli("budget", "set", "a", "usd=5")

    led.does(opens("b", "I-002", 20), opens("c", "I-003", 1))

    assert names(holding) == ["a", "b"]


def test_one_live_direction_too_many_is_a_card_even_if_the_others_are_paused(holding):
    led = LedHolding(holding, live_directions=1)

    led.does(opens("a"), pauses("a"), opens("b", "I-002"))

    assert names(holding) == ["a"]
    assert "live_directions is 1" in card_of(holding, "opening")["facts"]


def test_a_new_kind_of_action_is_a_card_and_an_excluded_one_is_refused(holding):
    led = LedHolding(holding, capabilities=FILES, exclusions=["write_file(legal/**)"])

    new, excluded = led.refusals(
        opens("a", capabilities=["run_command(*)"]),
        opens("b", "I-002", capabilities=["write_file(legal/**)"]),
    )

    assert (new, names(holding)) == (None, [])
    assert "exclu" in excluded
    decide(holding, "opening")
    assert holding.json("direction", "list")[0]["capabilities"] == ["run_command(*)"]


def test_a_template_brings_nothing_that_the_mandate_lacks(holding):
    holding.put(
        "templates/wide/direction.toml", {"capabilities": [*FILES, "run_command(*)"], "opened_by": "founder"}
    )
    LedHolding(holding, capabilities=FILES).does(opens("a", template="wide"))

    assert holding.json("direction", "list")[0]["capabilities"] == FILES
    assert holding.json("direction", "show", "a")["opened_by"] == "portfolio-lead"


def test_an_approved_opening_opens_as_shown_and_starts_the_count_again(holding):
    led = LedHolding(holding)
    led.does(opens("a", usd=20), opens("b", "I-002", 30))

    decide(holding, "opening")
    led.does(opens("c", "I-003", 25))

    assert led.limits("a", "b", "c") == [20, 30, 25]


def test_a_rejected_opening_is_not_asked_again_in_smaller_form(holding):
    led = LedHolding(holding)
    led.does(opens("a", usd=30))

    decide(holding, "opening", "reject", "--note", "Not our trade")

    assert "rejected: Not our trade" in led.refusals(opens("a", usd=1))[0]


def test_a_stale_opening_opens_nothing(holding):
    LedHolding(holding).does(opens("a", usd=30))
    holding.cli("direction", "open", "mine", "usd=90")

    assert "Nothing was opened" in decide(holding, "opening", status=1)
    assert not (holding.root / "directions/a").exists()
    holding.cli("idea", "reject", "I-001", "No money")
    assert kinds(holding) == []


@pytest.fixture
def asking(holding):
    """The lead has asked to add $30 to the $5 of `a`, whose experiment is met."""
    led = LedHolding(holding)
    led.does(opens("a", stop_when=["refunds > 3"]))
    led.does(gate("a", experiment=experiment(expand_usd=30)))
    led.measures("a", 100)
    led.does(review("a", "expand", usd=30))
    return led


@pytest.mark.parametrize(("verdict", "limit", "stage"), [("approve", 35, "working"), ("reject", 5, "review")])
def test_an_expansion_above_the_threshold_waits_for_the_founder(asking, holding, verdict, limit, stage):
    assert "is with the founder" in asking.refusals(review("a", "expand", usd=1))[0]

    decide(holding, "funding", verdict)
    holding.run()

    assert (asking.limits("a"), asking.stage("a")) == ([limit], stage)
    assert kinds(holding) == ["review"] * (verdict == "reject")


def test_a_funding_card_goes_when_its_success_has_been_spent(asking, holding):
    holding.cli("direction", "expand", "a", "usd=2")

    assert (kinds(holding), asking.limits("a")) == ([], [7])


def test_an_old_funding_card_does_not_lift_a_later_stop(asking, holding):
    asking.measures("a", 9, metric="refunds")

    decide(holding, "funding")
    holding.run()

    assert (asking.limits("a"), state(holding, "a"), kinds(holding)) == ([35], "paused", ["review"])


def test_a_request_for_a_directions_money_goes_when_that_closes(holding):
    led = LedHolding(holding)
    holding.cli("direction", "open", "mine", "usd=5")
    led.does(opens("a"), moves("a", "holding", 2), moves("mine", "a", 2))
    assert "You opened mine" in card_of(holding, "funding")["facts"]

    holding.cli("direction", "close", "mine", "--yes")

    assert "funding" not in kinds(holding)


@pytest.mark.parametrize(("verdict", "after"), [("approve", "closed"), ("reject", "active")])
def test_only_the_founder_closes_what_they_opened(holding, verdict, after):
    led = LedHolding(holding)
    holding.cli("direction", "open", "mine", "usd=5", "--idea", "I-001", "--research")
    led.does()
    led.does(gate("mine", "no_grounds"))
    assert (state(holding, "mine"), holding.events("gate_decided")) == ("active", [])

    decide(holding, "closing", verdict)

    assert state(holding, "mine") == after


def test_a_closing_card_goes_when_the_founder_closes_by_command(holding):
    led = LedHolding(holding)
    holding.cli("direction", "open", "mine", "usd=5")
    led.does(review("mine", "close"))
    assert kinds(holding) == ["closing"]

    holding.cli("direction", "close", "mine", "--yes")

    assert kinds(holding) == []


@pytest.mark.parametrize("order", ["founder first", "lead first"])
def test_the_lead_cannot_lift_the_founders_pause(holding, order):
    led = LedHolding(holding)
    led.tests("a")
    if order == "lead first":
        led.does(pauses("a"))
    holding.cli("direction", "pause", "a")

    led.does(pauses("a"), review("a", "continue"))

    assert state(holding, "a") == "paused"


def test_the_lead_lifts_its_own_pause_and_its_own_stop_criterion(holding):
    led = LedHolding(holding)
    led.does(opens("a", stop_when=["refunds > 3"]))
    led.does(gate("a"), pauses("a"), review("a", "continue"))
    assert state(holding, "a") == "active"
    led.measures("a", 9, metric="refunds")
    assert state(holding, "a") == "paused"

    led.does(review("a", "continue"))

    assert state(holding, "a") == "active"


@pytest.mark.parametrize(
    "how", ["opened by the founder", "paused meanwhile", "added to the lead's direction"]
)
def test_the_lead_cannot_waive_the_founders_stop_criterion(holding, how):
    led = LedHolding(holding)
    if how == "added to the lead's direction":
        led.tests("a")
        file = holding.root / "directions/a/direction.toml"
        file.write_text(file.read_text().replace("usd_spent > 900", "refunds > 3"))
    else:
        led.does()
        holding.cli("direction", "open", "a", "usd=5", "--stop-when", "refunds > 3")
    if how == "paused meanwhile":
        holding.cli("direction", "pause", "a")
    led.measures("a", 9, metric="refunds")

    told = led.refusals(review("a", "continue"), review("a", "change", experiment=experiment()))

    assert all("stop criterion of the founder's" in each for each in told)
    assert state(holding, "a") == "paused"
    assert "refunds > 3" in card_of(holding, "review")["title"]


def test_the_lead_does_not_overrule_a_gate_that_the_founder_keeps(holding):
    led = LedHolding(holding)
    led.does(opens("a"))
    decide(holding, "gate", "reject")

    assert all(
        "The founder keeps a" in each for each in led.refusals(gate("a"), pauses("a"), review("a", "close"))
    )
    holding.cli("direction", "gate", "a", "grounds")
    assert led.stage("a") == "working"
