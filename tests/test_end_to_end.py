"""The whole product against a strict Messages API that keeps a bill of its own."""

import json
import re

from holdco.workspace.starters import copy_sample
from tests.support import messages_server as api
from tests.support.holding import Holding, eventually
from tests.support.portfolio import gate, idea, opens
from tests.support.runtimes import hosted, micros, model_on

HOLDING = """\
name = "Acme"

[mandate]
goals = ["Reach 1,000 weekly readers"]
budget = { usd = 100 }       # also tokens, calls, hours, agents, tasks; per = "month" renews it
capabilities = ["read_file(**)", "write_file(**)", "run_command(*)", "publish"]
exclusions = ["write_file(legal/**)"]   # optional: never granted
escalate_above = 0.25

[rules]
wip_production = 3
fix_slots = 1
rework_rounds = 3
attempts_per_step = 3
steps_per_task = 20
usd_per_task = 5
usd_per_day = 25
concurrent_calls = 16
founder_open_cards = 5
founder_open_actions = 3
founder_open_packs = 1

[models.default]
provider = "anthropic"
name = "claude-sonnet-5-6"
api_key_env = "ANTHROPIC_API_KEY"
base_url = "URL"
max_output_tokens = 8000
price = { input = 2, output = 10 }

[actions.publish]
description = "Put a page on the live site"
params = { page = "file" }
command = ["./bin/publish"]
class = "publication"
secrets = ["SITE_TOKEN"]
"""
DIRECTION = """\
title = "Repair blog"
goal = "Publish guides that people return to"
budget = { usd = 10 }
capabilities = ["read_file(**)", "write_file(**)", "publish"]

[secrets]
SITE_TOKEN = { env = "REPAIR_BLOG_TOKEN" }
"""


def test_two_files_are_a_whole_workspace_and_the_ledger_equals_the_bill(tmp_path, server):
    holding = Holding(tmp_path)
    holding.put("holding.toml", HOLDING.replace("URL", server.url))
    holding.put("directions/site/direction.toml", DIRECTION)

    assert holding.cli("task", "add", "site", "Write a guide") == "T-0001\n"
    task = holding.task()
    assert (task["state"], task["kind"], task["route"]) == ("queued", "feature", "planned")
    holding.run()

    assert holding.states() == ["done"]
    assert [path.name for path in holding.work().iterdir()] == ["T-0001.md"]
    assert holding.work("T-0001.md").read_text() == "The work for T-0001.\n"
    usd = holding.budget()
    assert (micros(usd["spent"]), usd["reserved"]) == (server.micros, 0)
    assert micros(usd["remaining"]) == 10_000_000 - server.micros
    assert holding.budget(dimension="tokens")["spent"] == server.tokens
    assert holding.budget(dimension="calls")["spent"] == server.calls == 5
    assert holding.budget("holding") == {
        **{"limit": 100, "spent": 0, "reserved": 0},
        **{"delegated": 10, "remaining": 90},
    }
    assert any(usage["cache_read_input_tokens"] for usage in server.usages)
    assert sum(micros(entry["usd"] or 0) for entry in holding.json("log")) == server.micros
    holding.cli("log", "verify")


def test_an_entry_says_who_acted_for_what_with_which_model_and_who_checked(holding, server):
    holding.mandate(model=model_on(server))
    holding.direction(goal="Guides")
    holding.add()
    holding.run()

    entry = holding.events("call_settled")[0]
    assert (entry["actor"], entry["grant"], entry["task"]) == ("planner", "site", "T-0001")
    assert entry["model"] == api.MODEL
    assert entry["usd"] > 0
    assert len(entry["goal"]) == len(entry["inputs"]) == 64
    assert holding.events("step_accepted")[0]["checker"] == "verifier"
    assert holding.events("task_done")[0]["checker"] == "reviewer"


def test_thirty_tasks_on_a_small_budget_finish_a_few_and_the_rest_say_why(holding, server):
    holding.mandate(model=model_on(server, max_output_tokens=500))
    holding.direction(budget={"usd": 0.09})
    for number in range(30):
        holding.add(f"Guide {number}")
    holding.run()

    assert micros(holding.budget()["spent"]) == server.micros <= 90_000
    tasks = holding.json("task", "list")
    waiting = [task for task in tasks if task["state"] != "done"]
    assert 3 <= 30 - len(waiting) < 15
    assert sum(task["usd"] > 0 for task in waiting) <= 2
    assert all("budget of site" in task["waiting_on"] for task in waiting)
    assert [card["kind"] for card in holding.cards()] == ["budget"]


def leading(body):
    """A model with a story of its own: one idea, which it opens and then lets through the gate."""
    brief, closing = json.dumps(body["messages"][0]), body["tools"][-1]
    if closing["name"] == "submit_summary":
        if len(body["messages"]) > 1:
            return api.tool("submit_summary", summary="Decided.")
        decided = gate("sums") if "sums (active): gate" in brief else opens("sums", template="calculators")
        return api.tool(decided["tool"], **decided["input"])
    if wanted := closing["input_schema"].get("$defs", {}).get("Outputs"):
        known = {"leads": ["A lead"], "ideas": [idea("Tile calculator")], "finding": "People ask."}
        outputs = {name: known.get(name, []) for name in wanted["properties"]}
        return api.tool("submit_result", summary="Done.", outputs=outputs)
    return api.cooperative(body)


def test_the_sample_runs_on_another_model_after_changing_only_the_default(tmp_path, server):
    server.respond = leading
    sample = Holding(copy_sample(tmp_path / "sample", paced=True).root)
    file = sample.root / "holding.toml"
    table = re.compile(r"(?m)^(\[models\.default\]\n)(?:\w.*\n)+")
    file.write_text(table.sub(lambda found: found[1] + server.settings, file.read_text()))
    sample.run()

    status = sample.json("status")
    assert not status["scripted"]
    assert [(each["name"], each["stage"]) for each in sample.json("portfolio")] == [
        ("letters", "working"),
        ("sums", "experiment"),
    ]
    assert set(sample.states()) == {"done"}
    assert micros(status["usd"]["spent"]) == server.micros


def test_an_idle_runtime_makes_no_call_and_no_entry_and_a_slot_pulls_the_next_task(holding, server):
    holding.mandate(model=model_on(server))
    with hosted(holding):
        holding.run()
        assert not server.requests
        holding.add()
        eventually(lambda: holding.states() == ["done"])
        head = holding.json("log", "verify")
        holding.run()
        assert holding.json("log", "verify") == head
    assert server.calls == 5


def test_calls_in_flight_stay_within_the_limit(holding, server):
    server.respond = lambda body: api.slow(api.cooperative(body), 0.02)
    holding.mandate(model=model_on(server), rules={"concurrent_calls": 2, "wip_production": 8})
    holding.direction(capabilities=[])
    for _ in range(6):
        holding.add("Answer", "--route", "direct")
    holding.run()
    assert set(holding.states()) == {"done"}
    assert server.most_in_flight == 2
