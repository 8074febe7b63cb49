"""What a task under way keeps of the version that it began with, and what reaches it at once."""

import tomllib

import pytest

from holdco.company import runs, tasks
from holdco.company.autonomy import track_records
from holdco.company.autonomy.levels import Post
from holdco.company.versions import keeping
from holdco.runtime.desk import Desk
from tests.support.holding import FILES, call, result, run, write
from tests.support.messages_server import cooperative, in_turn, status, tool

ASKS = call("ask_founder", question="Go on?")


def begun(holding, *options):
    holding.add("Begun", "--route", "direct", *options)
    holding.run()


def go_on(holding):
    holding.cli("card", "approve", holding.cards()[0]["id"], "--note", "Yes")
    holding.run()


def kept(holding):
    holding.cli("check")
    with Desk(holding.workspace) as desk:
        return desk.act(lambda tx: keeping.settings_of(tx, tasks.get(tx, 1)))


def on_the_server(holding, server, first):
    model = tomllib.loads(server.settings) | {"name": "earlier"}
    holding.mandate(model=model)
    server.respond = in_turn(first)
    return model


@pytest.mark.parametrize(("direction", "called"), [({}, "earlier"), ({"models": ["default"]}, "later")])
def test_it_keeps_its_models_name_except_inside_a_perimeter(holding, server, direction, called):
    holding.direction(**direction)
    model = on_the_server(holding, server, tool("ask_founder", question="Go on?"))
    begun(holding)
    holding.mandate(model=model | {"name": "later", "timeout_seconds": 77})
    assert kept(holding).holding.models["default"].timeout_seconds == 77
    holding.add("Later", "--route", "direct")
    go_on(holding)
    by_task = {("Begun" in str(body["messages"][0]), body["model"]) for body in server.requests[1:]}
    assert by_task == {(True, called), (False, "later")}
    assert holding.states() == ["done", "done"]


def test_a_new_address_reaches_it_with_its_name(holding, server):
    model = on_the_server(holding, server, tool("ask_founder", question="Go on?"))
    begun(holding)
    holding.mandate(model=model | {"name": "later", "base_url": f"{server.url}/v2"})
    assert kept(holding).holding.models["default"].name == "later"


def test_a_kept_model_that_fails_is_given_up_and_pauses_nothing(holding, server):
    model = on_the_server(holding, server, tool("ask_founder", question="Go on?"))
    begun(holding)
    holding.mandate(model=model | {"name": "later"})
    server.respond = lambda body: status(404) if body["model"] == "earlier" else cooperative(body)
    go_on(holding)
    assert [body["model"] for body in server.requests].count("earlier") == 2
    assert (holding.states(), holding.cards()) == (["done"], [])


def test_a_mended_name_reaches_the_task_that_waits_for_it(holding, server):
    model = on_the_server(holding, server, status(404))
    begun(holding)
    holding.mandate(model=model | {"name": "later"})
    holding.run()
    assert [body["model"] for body in server.requests].count("earlier") == 1
    assert holding.states() == ["done"]


def test_a_wider_grant_reaches_it_only_as_far_as_it_asks(holding):
    holding.direction(capabilities=["read_file(**)"])
    asks = call("request_authority", capability="write_file(a.md)", reason="To write it.")
    holding.script(run("execute", ASKS, write("a.md"), asks, write("a.md"), write("b.md"), ASKS))
    begun(holding)
    holding.direction(capabilities=FILES)
    go_on(holding)
    refused = ["outside your grant" in text for text, _ in holding.tool_results()[1:5]]
    assert refused == [True, False, False, True]
    holding.direction(capabilities=["read_file(**)"])
    assert not kept(holding).authority("site", "executor").may_write("a.md")


def test_a_lifted_exclusion_and_a_looser_rule_wait_and_a_tighter_rule_and_money_do_not(holding):
    holding.mandate(exclusions=["write_file(a.md)"], rules={"turns_per_run": 9})
    holding.script(run("execute", ASKS, result()))
    begun(holding)
    holding.mandate(rules={"turns_per_run": 99, "command_seconds": 5})
    holding.direction(rules={"attempts_per_step": 8, "usd_per_task": 7})
    rules = (settings := kept(holding)).rules("site")
    assert (rules.turns_per_run, rules.attempts_per_step) == (9, 3)
    assert (rules.command_seconds, rules.usd_per_task) == (5, 7)
    assert [settings.authority("site").may_write(each) for each in ("a.md", "b.md")] == [False, True]


def test_it_is_held_to_a_check_that_was_taken_away_until_its_stuck_card_is_approved(holding):
    holding.work().mkdir()
    holding.work("a.md").write_text("good\n")
    holding.direction(checks=["@matches a.md good"], rules={"rework_rounds": 0})
    holding.script(run("execute", ASKS, write("a.md", "bad\n"), result(), step=1))
    begun(holding)
    holding.direction(rules={"rework_rounds": 5})
    go_on(holding)
    assert [card["kind"] for card in holding.cards()] == ["stuck"]
    go_on(holding)
    assert holding.work("a.md").read_text() == "bad\n"


def test_a_check_that_was_mended_on_the_base_is_not_kept(holding):
    holding.work().mkdir()
    holding.work("a.md").write_text("good\n")
    holding.direction(checks=["@matches a.md goood"])
    holding.script(run("execute", write("b.md"), result()))
    begun(holding)
    assert [card["kind"] for card in holding.cards()] == ["base"]
    holding.direction(checks=["@matches a.md good"])
    holding.run()
    assert holding.states() == ["done"]


def test_a_run_of_the_kept_role_counts_nothing_towards_the_new_ones_track_record(holding):
    path = "directions/site/roles/writer.toml"
    holding.put(path, {"duty": "execute", "instructions": "Old."})
    holding.script(
        run("plan", ASKS, call("submit_plan", steps=[{"title": "Do", "criterion": "It is there"}]))
    )
    holding.add("Begun")
    holding.run()
    holding.put(path, {"duty": "execute", "instructions": "New."})
    holding.add("Later", "--route", "direct")
    go_on(holding)

    def counted(tx):
        made = tx.column("SELECT id FROM runs WHERE role = 'writer' ORDER BY task")
        post = Post("site", "writer", "publish")
        return [(runs.get(tx, each).task, track_records.is_unchanged_since(tx, post, each)) for each in made]

    with Desk(holding.workspace) as desk:
        assert desk.act(counted) == [(1, False), (2, True)]
