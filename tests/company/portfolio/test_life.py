"""A direction's whole life, led by a scripted role and by the founder."""

from tests.support.holding import run
from tests.support.leads import briefs, only_card
from tests.support.portfolio import INQUIRIES, LED, LedHolding, gate, governs, idea, opens, review, scouts


def test_a_mandate_alone_leads_to_a_tested_and_expanded_direction(holding):
    (holding.root / "directions/site/direction.toml").unlink()
    holding.mandate(top=LED, goals=["Find a business"])
    holding.script(
        *scouts(idea("Repair guides")),
        governs(opens("guides"), task="T-0002"),
        governs(gate("guides"), task="T-0006"),
        governs(review("guides", "expand", usd=10)),
        *INQUIRIES,
    )
    holding.run()
    assert holding.json("direction", "show", "guides")["stage"] == "experiment"
    assert only_card(holding)["kind"] == "manual"

    holding.cli("signal", "add", "guides", "readers", 140)
    holding.run()

    assert holding.budget("guides")["limit"] == 15
    assert holding.cards() == []
    assert "Its roles forecast: Huge." in briefs(holding, "govern", "T-0008")[0]
    assert [
        each["sentence"].split()[0] for each in holding.json("direction", "show", "guides")["timeline"]
    ] == [*("gave", "began", "guides", "found", "fixed", "E-001", "called", "sent", "expanded", "decided")]


def test_the_founder_leads_the_same_life_by_cards_and_commands(holding):
    holding.script(*INQUIRIES)
    holding.cli("idea", "add", "Repair guides", "--hypothesis", "Tenants return")
    holding.cli("direction", "open", "guides", "usd=5", "--idea", "I-001", "--research")
    holding.run()
    assert only_card(holding)["kind"] == "gate"

    holding.cli("card", "approve", "Q-001", "--option", "grounds")
    terms = (
        "--metric",
        "readers",
        "--at-least",
        100,
        "--by",
        "14d",
        "--expand",
        "usd=4",
        "--source",
        "By hand",
    )
    holding.cli("experiment", "add", "guides", *terms)
    holding.cli("signal", "add", "guides", "readers", 100)
    holding.cli("card", "approve", only_card(holding)["id"], "--option", "expand")

    assert holding.budget("guides")["limit"] == 9
    assert holding.json("idea", "list")[0]["state"] == "opened"


def test_what_the_lead_leaves_undecided_goes_to_the_founder(holding):
    led = LedHolding(holding)
    led.decides(opens("guides"))

    card = only_card(holding)
    assert card["kind"] == "gate"
    assert "left this to you" in card["facts"]


def test_a_direction_with_a_lead_builds_nothing_before_the_gate(holding):
    holding.put("templates/led/direction.toml", {"lead": "lead", "first_tasks": [{"title": "Build"}]})
    LedHolding(holding).decides(opens("guides", template="led"), also=[run("steer")])

    titles = [each["title"] for each in holding.json("task", "list") if each["direction"] == "guides"]
    assert titles == ["Research demand", "Research competitors", "Research economics"]
