"""Authority only narrows, is checked on every call, and comes from the founder alone."""

import threading

import pytest

from tests.support import messages_server as api
from tests.support.holding import FILES, call, eventually, result, run, write
from tests.support.runtimes import hosted, model_on

PATHS = ["a.md", "docs/a.md", "docs/api/a.md"]


def written(holding, *options, to="site"):
    holding.script(run("execute", *map(write, PATHS), result()))
    holding.add("A task", "--route", "direct", *options, to=to)
    holding.run()
    landed = [path for path in PATHS if holding.work(path).exists()]
    refusals = [text for text, is_error in holding.tool_results() if is_error]
    assert len(refusals) == len(holding.events("tool_refused")) == len(PATHS) - len(landed)
    return landed


def test_a_team_holds_only_what_every_level_above_it_does(holding):
    holding.mandate(capabilities=["write_file(docs/**)"])
    holding.direction(
        capabilities=["write_file(**/api/*)", "write_file(a.md)"], teams={"a": {"capabilities": FILES}}
    )
    assert written(holding, to="site/a") == ["docs/api/a.md"]


def test_a_role_holds_only_its_own_list(holding):
    holding.put(
        "roles/w.toml", {"duty": "execute", "instructions": "Go", "capabilities": ["write_file(*.md)"]}
    )
    assert written(holding) == ["a.md"]


def test_omitted_capabilities_mean_none(holding):
    holding.put("directions/site/direction.toml", "")
    assert written(holding) == []


def test_an_exclusion_beats_any_grant(holding):
    holding.mandate(exclusions=["write_file(DOCS/api/**)"])
    holding.direction(capabilities=[*FILES, "write_file(docs/api/a.md)"])
    assert written(holding) == ["a.md", "docs/a.md"]


def test_a_task_writes_only_in_its_scope_and_never_what_it_protects(holding):
    assert written(holding, "--write", "docs/", "--protect", "docs/api") == ["docs/a.md"]


def test_a_run_is_offered_its_permitted_tools_and_one_submit(holding, server):
    holding.mandate(model=model_on(server), actions={"publish": {"command": ["true"]}})
    holding.direction(capabilities=["read_file(**)"])
    holding.add()
    holding.run()
    reading = ["list_files", "search_files", "read_file"]
    assert [api.offered(body) for body in server.requests] == [
        [*reading, "ask_founder", "submit_plan"],
        [*reading, "ask_founder", "ask_for_manual_action", "request_authority", "submit_result"],
        [*reading, "submit_verdict"],
        [*reading, "submit_verdict"],
    ]


def test_a_revocation_reaches_a_descendants_run_in_flight(holding, server):
    revoked = threading.Event()
    server.respond = api.in_turn(
        api.tool("write_file", path="before.md", content="x"),
        api.held(api.tool("write_file", path="after.md", content="x"), until=revoked),
    )
    holding.mandate(model=model_on(server))
    holding.direction(teams={"a": {"capabilities": FILES}})
    holding.add("A task", "--route", "direct", to="site/a")
    with hosted(holding):
        eventually(lambda: len(server.requests) == 2)
        holding.mandate(model=model_on(server), capabilities=["read_file(**)"])
        holding.cli("check")
        revoked.set()
        eventually(lambda: holding.states() == ["done"])
    assert [is_error for _, is_error in holding.tool_results()] == [False, True]
    assert list(holding.work().iterdir()) == []


def request(holding, capability="write_file(docs/**)", to="site"):
    asking = call("request_authority", capability=capability, reason="The guide belongs there")
    holding.script(run("execute", asking, write("docs/a.md"), write("a.md"), result()))
    holding.add("A task", "--route", "direct", to=to)
    holding.run()


def test_a_request_climbs_to_the_first_unit_that_holds_it_and_grants_no_more(holding):
    holding.direction(teams={"a": {"teams": {"b": {}}}})
    request(holding, to="site/a/b")
    card = holding.json("card", "show", "Q-001")
    assert "The guide belongs there" in card["facts"]
    assert "first unit that holds it is site." in card["facts"]
    holding.cli("card", "approve", "Q-001")
    holding.run()
    assert [path for path in PATHS if holding.work(path).exists()] == ["docs/a.md"]
    assert (holding.root / "directions/site/direction.toml").read_text().count("write_file(docs/**)") == 2
    holding.cli("check")


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_a_request_beyond_the_mandate_is_a_card_that_amends_it(holding, decision):
    holding.mandate(capabilities=[])
    holding.put("roles/w.toml", {"duty": "execute", "instructions": "Go", "capabilities": []})
    request(holding)
    assert holding.cards()[0]["title"] == "Amend the mandate with write_file(docs/**)"
    holding.cli("card", decision, "Q-001")
    holding.run()
    granted = decision == "approve"
    assert holding.states() == ["done"]
    assert holding.work("docs/a.md").exists() == granted
    assert ("write_file(docs/**)" in (holding.root / "holding.toml").read_text()) == granted


@pytest.mark.parametrize("capability", ["write_file(docs/a.md)", "write_file(../**)", "sudo", "((("])
def test_what_is_excluded_or_meaningless_cannot_be_requested(holding, capability):
    holding.mandate(exclusions=["write_file(docs/**)"])
    request(holding, capability)
    assert holding.tool_results()[0][1]
    assert holding.events("card_raised") == []
