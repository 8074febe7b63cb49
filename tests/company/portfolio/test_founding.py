"""The lead opens a direction: through the real SDK, and across a crash."""

import pytest

from tests.support.messages_server import cooperative, offered, tool
from tests.support.portfolio import INQUIRIES, LedHolding, card_of, governs, killed_before, kinds, opens
from tests.support.runtimes import micros, model_on


def test_a_lead_on_the_messages_api_opens_a_direction_and_every_dollar_is_accounted_for(holding, server):
    def respond(body):
        if "open_direction" in offered(body):
            if len(server.requests) == 1:
                return tool("open_direction", **opens("a", memory=["Tenants dislike jargon"])["input"])
            return tool("submit_summary", summary="Decided.")
        if "submit_result" in offered(body):
            return tool(
                "submit_result", summary="Done.", outputs={"finding": "Yes.", "sources": [], "unknowns": []}
            )
        return cooperative(body)

    server.respond = respond
    LedHolding(holding, model=model_on(server))

    holding.run()

    assert kinds(holding) == ["gate"]
    assert "Tenants dislike jargon" in holding.cli("log")
    whole, own = holding.budget("holding"), holding.budget("a")
    assert micros(whole["spent"]) + micros(own["spent"]) == server.micros
    assert micros(whole["remaining"]) + micros(own["remaining"]) + server.micros == micros(100)


@pytest.mark.parametrize(
    "moment", ["holdco.company.opening:_move_into_place", "holdco.company.gate:finish_tool"]
)
def test_an_opening_that_a_crash_cuts_happens_once_and_counts_toward_the_threshold(holding, moment):
    led = LedHolding(holding)
    holding.script(governs(opens("a", usd=20), task="T-0001"), governs(), *INQUIRIES)
    killed_before(moment, holding, "run", "--until-idle")

    holding.run()
    led.does(opens("b", "I-002", 6))

    (opened,) = holding.json("portfolio")
    assert (opened["opened_by"], opened["usd_limit"], opened["stage"]) == ("portfolio-lead", 20, "gate")
    assert "on top of $20" in card_of(holding, "opening")["facts"]


def test_an_approval_that_a_crash_cuts_cannot_open_it_twice(holding):
    LedHolding(holding).does(opens("a", usd=30))

    killed_before("holdco.company.portfolio.thresholds:acknowledge", holding, "card", "approve", "Q-001")

    assert (holding.budget("holding")["delegated"], holding.cards()) == (30, [])
