"""Scripted rehearsals: the replies are fixed, and the files, budgets, cards and retirements are real."""

import pytest

from tests.support.holding import call, reject, result, run, write
from tests.support.leads import (
    assign,
    cast,
    decide,
    errors,
    filed,
    finish,
    landed,
    leads,
    part,
    roadmap,
    settle,
    writes,
)
from tests.support.new_workspaces import initialised, with_publishing

FILES = {"creative": "creative/story.md", "technical": "technical/game.py", "production": "release/README.md"}


def specialist(path):
    scope = ["read_file(**)", f"write_file({path})"]
    return call("create_role", name="maker", reason="A craft", capabilities=scope, instructions="Make.")


@pytest.mark.parametrize("workspace", [initialised, with_publishing])
def test_from_a_goal_to_a_release_through_three_teams_and_qa(tmp_path, workspace):
    holding = workspace(tmp_path / "acme")
    tasks = [filed(team, team=team, route="team", after=[at] * bool(at)) for at, team in enumerate(FILES)]
    mending = write("technical/stray.py"), write(FILES["creative"], "The end.\n")
    script = [
        run("steer", roadmap("Launch"), task="T-0001"),
        run("steer", decide(tasks=tasks), task="T-0002"),
        run("steer", decide(reached=["Launch"])),
        run("review", reject("It has no ending."), role="qa", task="creative", attempt=1),
        run("lead", assign(part("Ending")), task="creative", step=2, attempt=1),
        run("execute", *mending, result(), task="Ending"),
    ]
    for team, path in FILES.items():
        script += [*leads(team, specialist(path), assign(part(path, role="maker"))), writes(path, path, team)]
    holding.script(*script)
    holding.cli("direction", "open", "games", "--template", "studio", "--goal", "A text game", "usd=5")
    assert holding.json("check")["notes"] == []
    holding.run()
    settle(holding)

    work = landed(holding, "games")
    assert work.keys() == {"brief.md", *FILES.values()} and work[FILES["creative"]] == "The end.\n"
    assert set(holding.states()) == {"done"} and not holding.cards()
    assert cast(holding, "T-0003") == [*["creative-lead:lead"] * 2, "reviewer:review", "qa:review"] * 2
    assert cast(holding, "T-0006") == ["maker+3:execute", "creative-lead:review"]
    assert "outside your grant" in errors(holding, "T-0007")[0]
    assert len(holding.events("temporary_created")) == len(holding.events("temporary_retired")) == 3
    assert not [each for each in holding.json("role", "list", "games") if each["temporary"]]
    assert all(holding.budget(f"games/{team}")["spent"] > 0 for team in FILES)
    assert holding.json("roadmap", "games")["milestones"][0]["reached"]


@pytest.mark.parametrize("usd", [0, 0.000007, 0.33, 5, 90])
def test_its_teams_fit_any_budget_and_renew_with_it(holding, usd):
    holding.cli("direction", "open", "games", "--template", "studio", f"usd={usd:f}", "agents=1", "per=month")
    limits = [holding.budget(f"games/{team}")["limit"] for team in FILES]
    assert limits == pytest.approx([usd * 0.25, usd * 0.3, usd * 0.2], abs=1e-6)
    assert {each["per"] for each in holding.json("budget", "show") if "games" in each["name"]} == {"month"}


def test_a_team_whose_share_cannot_cover_one_call_draws_on_the_reserve(tmp_path):
    holding = initialised(tmp_path / "acme")
    holding.script(run("steer", decide()), run("lead", finish()))
    holding.cli("direction", "open", "games", "--template", "studio", "usd=2")
    holding.cli("budget", "set", "games/production", "usd=0.01")
    holding.add("A release", "--route", "team", to="games/production")
    holding.run()
    assert set(holding.states()) == {"done"} and not holding.cards()
    assert holding.budget("games/production")["limit"] > 0.1 and holding.budget("games")["limit"] == 2
