"""Two scripted models, one inside a direction's perimeter. Each request to either is recorded."""

import json
from collections import defaultdict

import pytest

from holdco.models.script import ScriptProvider
from holdco.transcript import to_data
from tests.support.holding import SCRIPTED, accept, call, run, write
from tests.support.leads import assign, decide, filed, hand_in, leads, only_card, part, role
from tests.support.portfolio import LedHolding, card_of, gate, idea, opens, review, scouts

MARK = "zq7-inside-only"
LOCAL = {"local": SCRIPTED | {"name": "local"}}


@pytest.fixture
def sent(monkeypatch):
    requests, answer = defaultdict(list), ScriptProvider.call

    async def recorded(provider, request, on_text):
        whole = json.dumps([request.system, list(request.tools), [*map(to_data, request.messages)]])
        requests["local" if provider._model.name == "local" else "default"].append((request.occasion, whole))
        return await answer(provider, request, on_text)

    monkeypatch.setattr(ScriptProvider, "call", recorded)
    return requests


def told(requests):
    return [each for each in requests if MARK in each[1]]


def live_a_whole_life(holding, perimeter):
    """Everything that the direction's roles write, and that the founder writes about it, has the mark."""
    led = LedHolding(holding, models=LOCAL)
    led.does(opens("other", "I-002"))
    milestones = [{"title": f"Launch {MARK}", "outcome": MARK}]
    lessons = [{"scope": "direction", "text": MARK}]
    own = (
        run("execute", hand_in(finding=MARK, sources=[MARK], unknowns=[MARK]), task="Research *"),
        run("execute", hand_in(forecast=MARK, risks=[MARK], open_questions=[MARK]), role="reporter"),
        run("steer", decide(MARK, roadmap=milestones), brief="No roadmap is approved"),
        run("steer", decide(MARK, tasks=[filed(f"Build {MARK}", f"Launch {MARK}")]), brief="!Build"),
        run("steer", decide(MARK)),
        run("execute", write("a.md", MARK), call("submit_result", summary=MARK, remember=lessons)),
        run("verify", accept(MARK)),
        run("review", accept(MARK)),
    )
    script = [
        *(each | {"direction": "clinic"} for each in own),
        *scouts(idea("Knife sharpening")),
        run("answer", call("submit_answer", answer="All is well.")),
    ]

    def go(*turns):
        led.decides(*turns, also=script)

    holding.put("directions/clinic/roles/nurse.toml", {"duty": "execute", "instructions": MARK})
    holding.direction(
        "clinic",
        **dict.fromkeys(("title", "goal", "hypothesis"), MARK),
        **{"research": True, "lead": "lead", "opened_by": "portfolio-lead", "memory": [MARK]},
        **perimeter,
    )
    go()
    go(gate("clinic"))
    if led.stage("clinic") == "gate":
        holding.cli("direction", "gate", "clinic", "grounds", "--reason", MARK)
    go()
    for card in holding.cards():
        if card["kind"] == "roadmap":
            holding.cli("card", "approve", card["id"], "--note", MARK)
    first = holding.add(f"Treat {MARK}", to="clinic")
    holding.add("Follow up", "--after", first, to="other")
    holding.cli("note", "clinic", MARK)
    go(call("design_organisation", brief="Improve it.", direction="clinic"))
    holding.cli("direction", "review", "clinic", "--reason", MARK)
    go()
    go(call("search_memory", query="inside only"), review("clinic", "continue"))
    holding.cli("idea", "scout")
    holding.cli("ask", "holding", "How is the clinic?")
    holding.cli("direction", "close", "clinic", "--reason", MARK, "--yes")
    go(opens("next", "I-003"))
    assert led.stage("clinic") == "closed"


def test_no_word_of_a_direction_reaches_another_model_in_its_whole_life(holding, sent):
    live_a_whole_life(holding, {"models": ["local"]})
    assert not told(sent["default"])
    assert {each.direction for each, _ in sent["local"]} == {"clinic"}
    assert {each.duty for each, _ in told(sent["local"])} >= {"plan", "execute", "verify", "review", "steer"}
    outside = [(each.duty, whole) for each, whole in sent["default"] if each.direction == "holding"]
    assert {duty for duty, whole in outside if "clinic" in whole} >= {"govern", "answer", "execute"}
    assert any("its figures only" in whole and "tasks accepted" in whole for _, whole in outside)


def test_without_a_perimeter_the_same_life_is_told_to_the_holding(holding, sent):
    live_a_whole_life(holding, {})
    heard = {each.role for each, _ in told(sent["default"]) if each.direction == "holding"}
    assert heard >= {"portfolio-lead", "scout", "organiser"}


def test_a_reviewer_on_another_model_is_stopped_at_the_gate(holding, sent):
    holding.mandate(models=LOCAL)
    holding.direction(models=["local"])
    role(holding, "reviewer", "review", model="default")
    holding.add(MARK)
    holding.run()
    assert "would reach the model default, outside its perimeter" in only_card(holding)["title"]
    assert not sent["default"]
    role(holding, "reviewer", "review", model="local")
    holding.cli("card", "approve", only_card(holding)["id"])
    holding.run()
    assert holding.states() == ["done"] and not sent["default"]


def test_a_fallback_outside_the_perimeter_is_not_used(holding, sent):
    holding.mandate(models={"local": LOCAL["local"] | {"price": {"input": 900, "output": 900}}})
    holding.direction(
        models=["local"], budget={"usd": 0.01}, when_exhausted="fallback", fallback_model="default"
    )
    holding.add(MARK)
    holding.run()
    assert holding.states() == ["blocked"] and not sent["default"]


def test_a_temporary_role_stays_inside(holding, sent):
    holding.mandate(models=LOCAL)
    holding.direction(models=["local"], lead="lead", goal="Care")
    create = call(
        "create_role", name="aide", reason="Needed.", duty="execute", instructions="Help.", capabilities=[]
    )
    holding.script(*leads("Whole", create, assign(part("Piece", role="aide"))), run("steer", decide()))
    holding.add("Whole", "--route", "team")
    holding.run()
    assert any(each.role.startswith("aide") for each, _ in sent["local"]) and not sent["default"]


def test_the_founder_decides_at_the_gate_of_a_direction_whose_findings_the_lead_may_not_read(holding):
    led = LedHolding(holding, models=LOCAL)
    holding.direction("clinic", models=["local"], hypothesis="Patients book", research=True)
    led.does()
    assert "the founder decides at its gate" in led.refusals(gate("clinic"))[0]
    assert "People ask." in card_of(holding, "gate")["facts"]


@pytest.mark.parametrize(("models", "problem"), [(["locl"], "Did you mean local"), ([], "models")])
def test_a_list_that_names_no_known_model_is_refused(holding, models, problem):
    holding.mandate(models=LOCAL)
    holding.direction(models=models)
    assert problem in holding.cli("check", status=1)


def test_roles_are_told_the_language_and_a_direction_may_have_its_own(holding, sent):
    holding.mandate(top={"language": "ru"})
    holding.direction("shop", language="de")
    holding.add()
    holding.add(to="shop")
    holding.run()
    tags = {(each.direction, whole.partition("BCP 47 tag `")[2][:2]) for each, whole in sent["default"]}
    assert tags == {("site", "ru"), ("shop", "de")}


def test_check_names_a_role_and_a_fallback_outside_the_perimeter_and_the_ways_out(holding):
    holding.mandate(models=LOCAL, capabilities=["fetch_page(*)"])
    holding.direction(models=["local"], capabilities=["fetch_page(*)"])
    role(holding, "critic", "review", model="default")
    role(holding, "writer", fallback_model="default")
    said = holding.cli("check")
    assert "critic cannot work in site: its model, default, is outside" in said
    assert "The fallback of writer, default, is outside" in said and "writer cannot" not in said
    assert "does not bind what you have granted it: fetch_page" in said
