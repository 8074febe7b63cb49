"""A team that the founder has taken out of its file comes back only by their own edit."""

import pytest


@pytest.fixture
def removed(holding):
    holding.direction(teams={"desk": {"budget": {"usd": 4}, "teams": {"crew": {"budget": {"usd": 1}}}}})
    holding.cli("status")
    holding.direction()
    return holding


def states(holding):
    return {unit["name"]: unit["state"] for unit in holding.json("direction", "list", "--teams")}


def test_closing_a_team_inside_it_returns_the_money_and_does_not_revive_it(removed):
    removed.cli("direction", "close", "site/desk/crew", "--yes")
    assert states(removed) == {"site": "active", "site/desk": "paused", "site/desk/crew": "closed"}
    assert (removed.budget("site/desk")["limit"], removed.budget("site/desk")["remaining"]) == (4, 4)
    assert "desk" not in (removed.root / "directions/site/direction.toml").read_text()


def test_its_budget_cannot_be_set(removed):
    assert "Put it back, or close it" in removed.cli("budget", "set", "site/desk", "calls=5", status=1)
    assert (states(removed)["site/desk"], removed.budget("site/desk")["limit"]) == ("paused", 4)
