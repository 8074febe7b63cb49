"""Agreement with recommendations, at a workflow's stages, and at acceptance."""

import pytest

from tests.support.cards import add_in_turn, asks
from tests.support.holding import SCRIPTED
from tests.support.leads import role, settle
from tests.support.runtimes import Calendar

SIGN = {"name": "sign", "by": "founder", "instructions": "Good?", "return_to": "draft"}
COLOURS = {"options": ["Red", "Blue"], "recommendation": "Red"}


def records(holding):
    return {
        (each["role"], each["action"]): (each["record"]["agreed"], each["record"]["cases"])
        for each in holding.json("autonomy", "show")
    }


def start(holding, *stages):
    role(holding, "writer", on_request=True)
    holding.put("workflows/flow.toml", {"stages": list(stages)})
    holding.add("A task", "--route", "flow")
    holding.run()


def hand_in_for_acceptance(holding):
    holding.add("A task", "--route", "direct", "--accept")
    holding.run()


@pytest.mark.parametrize(
    ("fields", "decision", "record"),
    [
        (COLOURS, ["approve"], (1, 1)),
        (COLOURS, ["approve", "--option", "red", "--note", "Thanks"], (1, 1)),
        (COLOURS, ["approve", "--note", "red."], (1, 1)),
        (COLOURS, ["approve", "--option", "Blue"], (0, 1)),
        (COLOURS, ["approve", "--note", "Teal"], (0, 1)),
        (COLOURS, ["approve", "--condition", "Keep it dark"], (0, 1)),
        (COLOURS, ["reject"], (0, 1)),
        (COLOURS | {"recommendation": "The warm one"}, ["approve", "--option", "Red"], None),
        ({}, ["approve"], None),
    ],
)
def test_an_answer_agrees_when_it_is_the_recommendation(holding, fields, decision, record):
    holding.script(asks("A", **fields, **{"class": "publication"}))
    add_in_turn(holding, "A")
    holding.cli("card", *decision, "Q-001")
    assert records(holding) == ({("executor", "question:publication"): record} if record else {})


def test_a_merged_question_is_one_case_and_a_default_is_none(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    holding.script(asks("Same *", "Which?", **COLOURS), asks("Timed", deadline="1h", **COLOURS))
    add_in_turn(holding, "Same A", "Same B", "Timed")
    holding.cli("card", "approve", "Q-001")
    calendar.go_to("2030-01-01T02:00")
    holding.run()
    assert len(holding.events("card_defaulted")) == len(holding.events("card_joined")) == 1
    assert [*records(holding).values()] == [(1, 1)]


def test_the_copies_of_a_stage_that_names_no_role_count_for_the_role_that_made_them(holding):
    start(holding, {"name": "draft", "parallel": 2}, SIGN)
    settle(holding)
    assert records(holding) == {("executor", "stage:flow:sign"): (1, 1)}


@pytest.mark.parametrize("copies", [1, 2])
def test_a_stage_counts_for_the_role_whose_work_it_confirms(holding, copies):
    start(holding, {"name": "plan"}, {"name": "draft", "role": "writer", "parallel": copies}, SIGN)
    settle(holding, "reject", "Again")
    settle(holding)
    assert records(holding) == {("writer", "stage:flow:sign"): (1, 2)}


@pytest.mark.parametrize(
    "stage", [SIGN | {"manual": True}, {"name": "send", "action": "mail", "by_hand": "Send it"}]
)
def test_work_done_by_hand_is_no_evidence(holding, stage):
    start(holding, {"name": "draft"}, stage)
    settle(holding)
    assert (holding.states(), records(holding)) == (["done"], {})


def test_an_acceptance_counts_by_route_and_never_earns_a_promotion(holding):
    holding.mandate(rules={"promotion_agreement": 0.5, "promotion_cases": 1, "promotion_days": 0})
    for _ in range(5):
        hand_in_for_acceptance(holding)
        settle(holding)
    assert (records(holding), holding.cards()) == ({("executor", "acceptance:direct"): (5, 5)}, [])
    assert "5/5, bound 57%; earns no promotion" in holding.cli("autonomy", "show")
    refusal = holding.cli("autonomy", "set", "site", "executor", "acceptance:direct", "act", status=1)
    assert "always comes to you" in refusal


@pytest.mark.parametrize(
    "change",
    [
        lambda holding: role(holding, "executor"),
        lambda holding: holding.mandate(model=SCRIPTED | {"name": "new"}),
    ],
    ids=["instructions", "model"],
)
def test_a_change_of_the_role_restarts_the_record_and_its_earlier_work_does_not_count(holding, change):
    hand_in_for_acceptance(holding)
    settle(holding)
    hand_in_for_acceptance(holding)
    change(holding)
    settle(holding)
    assert (records(holding), len(holding.events("record_restarted"))) == ({}, 1)
    hand_in_for_acceptance(holding)
    role(holding, "bystander", on_request=True)
    settle(holding)
    assert records(holding) == {("executor", "acceptance:direct"): (1, 1)}
