"""A budget card may wait while the money above it goes elsewhere."""

import pytest

from tests.support.holding import SCRIPTED


@pytest.fixture
def short(holding):
    """`site` has no money, and a card offers it some of the holding's free dollar."""
    holding.mandate(model=SCRIPTED | {"price": {"input": 2, "output": 10}}, budget={"usd": 1})
    holding.direction(budget={"usd": 0})
    holding.add()
    holding.run()
    assert [card["kind"] for card in holding.cards()] == ["budget"]
    return holding


def test_approval_adds_what_is_still_free_and_raises_no_budget_that_was_not_shown(short):
    short.direction("shop", budget={"usd": 0.99})
    short.cli("card", "approve", "Q-001")
    assert (short.budget()["limit"], short.budget("holding")["limit"]) == (0.01, 1)
    short.run()
    short.cli("card", "approve", "Q-002")
    assert short.budget("holding")["limit"] > 1


def test_every_waiting_task_names_the_card_that_replaced_the_first(short):
    short.direction(budget={"usd": 0}, teams={"desk": {}})
    short.direction("shop", budget={})
    short.run()
    short.mandate(model=SCRIPTED | {"price": {"input": 2, "output": 10}}, budget={"usd": 0.12})
    short.run()
    first = short.cards()
    short.add(to="shop")
    short.run()
    short.add(to="site/desk")
    short.run()
    (card,) = (card for card in short.cards() if card["unit"] == "site")
    assert card not in first
    assert [short.task(label)["waiting_on"][-5:] for label in ("T-0001", "T-0003")] == [card["id"]] * 2
