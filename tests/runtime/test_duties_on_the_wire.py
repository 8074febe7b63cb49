"""Leads, panels and workflows against the strict loopback Messages API."""

import threading

from tests.support.holding import FILES, eventually
from tests.support.leads import filed, landed, part, role, settle
from tests.support.messages_server import cooperative, held, offered, thinking, tool
from tests.support.runtimes import Calendar, hosted, micros, model_on

EVERY_TYPE = {
    "string": "Text",
    "number": 1.5,
    "boolean": True,
    "file": "a.md",
    "list": ["a"],
    "table": [{"a": [1]}],
    "tasks": [{"title": "A", "brief": "B"}],
}


def brief_of(body):
    return body["messages"][0]["content"][0]["text"]


def obliging(body):
    """Hands off whatever outputs its tool asks for."""
    outputs = body["tools"][-1]["input_schema"].get("$defs", {}).get("Outputs")
    if not outputs:
        return cooperative(body)
    values = {name: EVERY_TYPE.get(name, "Text") for name in outputs["required"]}
    writing = [tool("write_file", path="a.md", content="a\n")] if "file" in values else []
    return [*writing, tool("submit_result", summary="Done.", outputs=values)]


def organisation(body):
    brief, tools = brief_of(body), offered(body)
    if "submit_decisions" in tools:
        decisions = {}
        if "No roadmap is approved" in brief:
            decisions = {"roadmap": [{"title": "Launch", "outcome": "A site"}]}
        elif "Your roadmap, or a checkpoint, has been decided on" in brief:
            routes = {"panel": {}, "flow": {}, "team": {"team": "works"}}
            decisions = {"tasks": [filed(name, route=name, **keys) for name, keys in routes.items()]}
        return tool("submit_decisions", summary="Decided.", **decisions)
    if "submit_assignments" not in tools:
        return obliging(body)
    if "What you have given out" in brief:
        return tool("submit_assignments", summary="Delivered.")
    if len(body["messages"]) == 1:
        terms = {"reason": "Art", "capabilities": FILES}
        return [
            thinking("Who could do it?"),
            tool("create_role", name="artist", instructions="Draw.", **terms),
            tool("create_team", name="art", goal="Art", usd=1, **terms),
        ]
    logo = part("Logo", role="artist", team="art", route="planned")
    return tool("submit_assignments", summary="Split.", assignments=[logo])


def test_the_requests_of_every_duty_are_valid_and_every_cent_is_booked(holding, server):
    server.respond = organisation
    holding.mandate(model=model_on(server), models={"second": model_on(server, max_output_tokens=1234)})
    holding.put("skills/tone/SKILL.md", "---\ndescription: ABOUT-TONE\n---\nTHE-BODY")
    role(holding, "chief", "lead", skills=["tone"], decides=["THE-ORDER"])
    role(holding, "doubter", "verify", model="second")
    stages = [{"name": "a"}, {"name": "b", "outputs": {each: each for each in EVERY_TYPE}, "return_to": "a"}]
    holding.put("workflows/flow.toml", {"stages": stages})
    holding.direction(goal="Tea", lead="chief", teams={"works": {"lead": "lead", "capabilities": FILES}})
    holding.run()
    settle(holding)

    assert set(holding.states()) == {"done"}
    assert holding.task("T-0004")["outputs"] == EVERY_TYPE
    closings = {f"submit_{each}" for each in ("plan", "result", "verdict", "assignments", "decisions")}
    assert {offered(body)[-1] for body in server.requests} == closings
    assert sum(micros(each["usd"]) for each in holding.events("call_settled")) == server.micros
    chief = str(server.requests[0])
    assert "ABOUT-TONE" in chief and "THE-ORDER" in chief and "THE-BODY" not in chief
    (verifying,) = [body for body in server.requests if body["max_tokens"] == 1234]
    assert offered(verifying) == ["list_files", "search_files", "read_file", "submit_verdict"]


def test_a_panels_researchers_are_at_work_at_once(holding, server):
    server.respond = lambda body: held(obliging(body))
    holding.mandate(model=model_on(server), rules={"fix_slots": 0})
    holding.add("Which tea?", "--route", "panel")
    with hosted(holding):
        eventually(lambda: server.in_flight == 3)
        assert holding.states() == ["blocked", "active", "active", "active"]
        server.release()
        eventually(lambda: set(holding.states()) == {"done"})


def test_a_lead_that_opens_the_files_late_keeps_what_a_part_has_landed(holding, server, monkeypatch):
    calendar, part_may_go = Calendar(monkeypatch, "2026-03-02T12:00"), threading.Event()

    def respond(body):
        if "submit_assignments" not in offered(body):
            return held(cooperative(body), part_may_go)
        if "What you have given out" not in brief_of(body):
            return tool("submit_assignments", summary="Split.", assignments=[part("Slow", deadline="1h")])
        if len(body["messages"]) == 1:
            part_may_go.set()
            return held(tool("read_file", path="T-0002.md"))
        return tool("submit_assignments", summary="Delivered.")

    server.respond = respond
    holding.mandate(model=model_on(server))
    holding.add("Whole", "--route", "team")
    with hosted(holding, clock=lambda: calendar.now):
        eventually(lambda: len(server.requests) == 2)
        calendar.go_to("2026-03-02T14:00")
        eventually(lambda: holding.states()[1] == "done")
        server.release()
        eventually(lambda: holding.states()[0] == "done")
    assert "The work for T-0002" in holding.tool_results()[0][0]
    assert list(landed(holding)) == ["T-0002.md"]
