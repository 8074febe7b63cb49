"""Closing a direction: its calls, its money, its grants and its last report."""

import json
import signal
import sys

import pytest

from tests.support.actions import World
from tests.support.holding import FILES, call, eventually, result, run, write
from tests.support.messages_server import cooperative, hang, held
from tests.support.portfolio import INQUIRIES, card_of, killed_before
from tests.support.runtimes import Calendar, hosted, micros, model_on


def shown(holding):
    return holding.json("direction", "show", "site")


def doomed(server):
    return sum("Doomed" in json.dumps(each) for each in server.requests)


def assert_exact_remainder(holding):
    site, whole = holding.budget(), holding.budget("holding")
    assert (site["reserved"], site["remaining"]) == (0, 0)
    spent = micros(shown(holding)["report"]["figures"]["usd_spent"])
    assert micros(site["limit"]) == spent > 0
    assert micros(shown(holding)["report"]["usd_returned"]) == micros(10) - spent
    assert micros(whole["remaining"]) == micros(100 - 7) - spent
    assert len(holding.events("unit_closed")) == 2  # it and its team


@pytest.fixture
def busy(holding, server):
    """Two tasks of `site`, one of them in a team, whose second calls never end; and one of its neighbour."""
    holding.mandate(model=model_on(server))
    holding.direction(teams={"crew": {"budget": {"usd": 3}, "capabilities": FILES}})
    holding.direction("shop", budget={"usd": 7})

    def respond(body):
        if "Doomed" not in json.dumps(body):
            return held(cooperative(body))
        return hang() if len(body["messages"]) > 1 else cooperative(body)

    server.respond = respond
    for title, unit in [("Doomed", "site"), ("Doomed too", "site/crew"), ("Spared", "shop")]:
        holding.add(title, "--route", "direct", to=unit)
    return lambda: doomed(server) == 4 and server.in_flight == 3


def test_closing_with_calls_in_flight_spares_the_neighbour_and_returns_the_exact_remainder(
    holding, server, busy
):
    with hosted(holding):
        eventually(busy)
        assert holding.budget()["reserved"] > 0

        holding.cli("direction", "close", "site", "--yes")

        assert_exact_remainder(holding)
        assert holding.budget("shop")["reserved"] > 0
        server.release()
        eventually(lambda: holding.states() == ["cancelled", "cancelled", "done"])
    assert doomed(server) == 4


def test_a_runtime_killed_while_it_closes_leaves_the_closing_to_the_next_command(
    holding, server, busy, monkeypatch
):
    monkeypatch.setattr("holdco.cli.directions.SETTLING_SECONDS", 0)
    with holding.running() as process:
        eventually(busy)
        process.send_signal(signal.SIGSTOP)
        assert "is closing" in holding.cli("direction", "close", "site", "--yes")
        assert holding.budget("holding")["remaining"] == 83

    assert_exact_remainder(holding)
    server.release()
    holding.run()
    assert (holding.states(), doomed(server)) == (["cancelled", "cancelled", "done"], 4)
    holding.cli("log", "verify")


@pytest.mark.parametrize(
    ("moment", "state", "free"),
    [
        ("holdco.company.portfolio.closings:finish", "active", 90),
        ("holdco.company.edits:replace_file", "closed", 100),
    ],
)
def test_a_command_killed_while_it_closes_leaves_all_of_it_or_none(holding, moment, state, free):
    holding.add()

    killed_before(moment, holding, "direction", "close", "site", "--yes")

    assert (shown(holding)["state"], holding.budget("holding")["remaining"]) == (state, free)
    assert holding.states() == ["queued" if state == "active" else "cancelled"]
    holding.cli("check")


def test_the_closing_report_has_costs_reasons_untested_questions_and_what_still_stands(holding):
    World(holding).install()
    holding.direction(capabilities=[*FILES, "publish"], hypothesis="Tenants return", research=True)
    publishes = [
        run("execute", write(page), call("publish", page=page), result(), task=page)
        for page in ("a.md", "b.md")
    ]
    holding.script(*INQUIRIES, *publishes)
    holding.run()
    holding.cli("experiment", "add", "site", "--metric", "readers", "--at-least", 9, "--by", "9d")
    holding.add("a.md", "--route", "direct")
    holding.run()
    holding.cli("card", "approve", card_of(holding, "action")["id"])
    holding.add("b.md", "--route", "direct")
    holding.run()

    holding.cli("direction", "close", "site", "--yes", "--reason", "Nobody came")

    report = shown(holding)["report"]
    assert (report["why"], report["usd_returned"], holding.cards()) == ("Nobody came", 10, [])
    assert report["open_questions"][0] == "Who pays"
    assert report["open_questions"][1].startswith("E-001 was never measured")
    (standing,) = report["standing_actions"]
    assert "a.md" in standing


def test_closing_revokes_grants_and_secrets_and_stops_triggers_and_designs(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-03-04T12:00")
    fetched = holding.root.parent / "fetched"
    fetch = [sys.executable, "-c", f"open({str(fetched)!r}, 'w'); print('a-long-dummy-token')"]
    holding.direction(
        secrets={"SITE_TOKEN": {"command": fetch}},
        teams={"crew": {"capabilities": FILES}},
        triggers={"tick": {"schedule": "0 7 * * *", "task": {"title": "Tick"}}},
    )
    holding.cli("direction", "design", "Better", "--for", "site")
    holding.cli("direction", "close", "site", "--yes")
    fetched.unlink()
    calendar.go_to("2030-03-05T07:00")

    holding.cli("idea", "add", "Another idea")
    holding.run()

    assert not fetched.exists()
    assert "SITE_TOKEN" not in (holding.root / "directions/site/direction.toml").read_text()
    assert [each["capabilities"] for each in holding.json("direction", "list", "--teams")] == [[], []]
    assert holding.states() == ["cancelled"]
