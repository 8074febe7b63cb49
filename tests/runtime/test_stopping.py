"""The founder reaches into one run: to stop it, to let it go on, or to tell it something."""

import json

from tests.support import messages_server as api
from tests.support.holding import call, eventually, reject, run
from tests.support.runtimes import hosted, model_on


def test_a_stopped_task_keeps_its_steps_and_waits_while_its_direction_goes_on(holding, server):
    def respond(body):
        asked = json.dumps(body)
        reply = api.cooperative(body)
        return api.held(reply) if "Slow" in asked and '"submit_verdict"' in asked else reply

    server.respond = respond
    holding.mandate(model=model_on(server))
    holding.add("Slow", "--route", "direct")
    with hosted(holding):
        eventually(
            lambda: holding.states() == ["review"] and '"submit_verdict"' in json.dumps(server.requests)
        )
        holding.cli("task", "stop", "T-0001")
        eventually(lambda: not server.in_flight and holding.events("call_failed"))
        holding.add("Other")
        eventually(lambda: holding.states() == ["blocked", "done"])
        assert "holdco task resume T-0001" in holding.task()["waiting_on"]
        assert "already stopped" in holding.cli("task", "stop", "T-0001", status=1)
        server.release()
        holding.cli("task", "resume", "T-0001", "--note", "Mind the grout")
        eventually(lambda: holding.states() == ["done", "done"])
    runs = holding.json("task", "show", "T-0001", "--runs")["runs"]
    assert [each["role"] for each in runs] == ["executor", "reviewer"]
    assert json.dumps(server.requests[-1]).count("Mind the grout") == 1


def test_only_a_task_at_work_stops_and_only_a_stopped_one_resumes(holding):
    holding.script(run("execute", call("ask_founder", question="Go on?")))
    holding.add()
    assert "is queued, so there is no run" in holding.cli("task", "stop", "T-0001", status=1)
    holding.run()
    assert "has not been stopped" in holding.cli("task", "resume", "T-0001", status=1)
    assert holding.states() == ["blocked"]


def test_notes_reach_the_run_at_its_next_turn_and_only_once(holding, server):
    def respond(body):
        turn = sum(each["role"] == "assistant" for each in body["messages"])
        if '"submit_result"' not in json.dumps(body["tools"]) or turn == 2:
            return api.cooperative(body)
        reply = api.tool("write_file", path=f"{turn}.md", content="text")
        return reply if turn else api.held(reply)

    server.respond = respond
    holding.mandate(model=model_on(server))
    holding.add("A task", "--route", "direct")
    with hosted(holding):
        eventually(lambda: server.in_flight)
        holding.cli("note", "T-0001", "Use metres")
        holding.cli("note", "T-0001", "And litres")
        server.release()
        eventually(lambda: holding.states() == ["done"])
    asked = [json.dumps(each) for each in server.requests]
    assert [(each.count("Use metres"), each.count("And litres")) for each in asked] == [(0, 0), *[(1, 1)] * 3]
    assert len(holding.json("task", "show", "T-0001", "--runs")["runs"]) == 2


def test_a_stuck_card_tells_the_last_rejections_and_counts_the_rest(holding):
    holding.mandate(rules={"attempts_per_step": 7})
    holding.script(run("verify", reject()))
    holding.add()
    holding.run()
    assert holding.cards()[0]["title"] == "T-0001 failed 7 times at step 1"
    shown = holding.cli("card", "show", "Q-001")
    assert shown.count("It is wrong.") == 5 and "2 earlier rejections" in shown and "attempt 7" in shown


def test_one_failure_reads_as_once(holding):
    holding.mandate(rules={"attempts_per_step": 1})
    holding.script(run("verify", reject()))
    holding.add()
    holding.run()
    assert holding.cards()[0]["title"] == "T-0001 failed once at step 1"
