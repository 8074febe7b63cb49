"""The same question within one direction is one card, and one answer serves all."""

import pytest

from tests.support.cards import add, add_in_turn, asks, criteria, decide, shown
from tests.support.runtimes import Calendar

TIMED = {"recommendation": "Red", "deadline": "1h"}


def test_twenty_tasks_that_ask_the_same_question_show_one_card(holding):
    holding.script(asks("Task 1*", "which  COLOUR"), asks("*", "Which colour?"))
    labels = add(holding, *(f"Task {number}" for number in range(20)))
    holding.run()
    assert shown(holding) == ["Q-001"]
    assert holding.json("card", "show", "Q-001")["blocks"] == labels
    decide(holding, "approve", "Q-001", "--note", "Teal")
    assert holding.states() == ["done"] * 20
    assert {holding.tool_results(label)[0][0] for label in labels} == {"The founder answered: Teal"}


def test_an_answer_stays_within_its_direction(holding):
    holding.direction("shop")
    holding.script(asks("A"))
    add_in_turn(holding, "A")
    add_in_turn(holding, "A", to="shop")
    decide(holding, "approve", "Q-001")
    assert (holding.states(), shown(holding)) == (["done", "blocked"], ["Q-002"])


def test_the_card_lasts_until_the_last_who_asked_is_cancelled(holding):
    holding.script(asks("A"))
    add_in_turn(holding, "A", "A")
    holding.cli("task", "cancel", "T-0001")
    assert holding.json("card", "show", "Q-001")["blocks"] == ["T-0002"]
    holding.cli("task", "cancel", "T-0002")
    assert shown(holding) == []
    add_in_turn(holding, "A")
    assert shown(holding) == ["Q-002"]


@pytest.mark.parametrize(
    ("first", "second", "card_class"),
    [
        (TIMED, {"class": "irreversible"}, "irreversible"),
        ({"class": "irreversible"}, TIMED, "irreversible"),
        ({"class": "publication"}, {"class": "canon"}, "canon"),
        (TIMED, {}, "reversible"),
        (TIMED, TIMED | {"recommendation": "Blue"}, "reversible"),
    ],
)
def test_a_merged_card_takes_the_strictest_terms(holding, first, second, card_class):
    holding.script(asks("A", "Colour?", **first), asks("B", "Colour?", **second))
    add_in_turn(holding, "A", "B")
    (card,) = holding.cards()
    assert (card["class"], card["default_at"]) == (card_class, None)


def test_an_answered_question_is_not_asked_again_until_its_decision_is_revoked(holding):
    holding.script(asks("A"))
    add_in_turn(holding, "A")
    decide(holding, "approve", "Q-001", "--note", "Teal", "--condition", "No gradients")
    add_in_turn(holding, "A")
    assert holding.states() == ["done", "done"]
    assert "Teal" in holding.tool_results("T-0002")[0][0]
    assert criteria(holding, "T-0001") == criteria(holding, "T-0002") == ["No gradients"]
    (decision,) = holding.json("decision", "list")
    assert "No gradients" in decision["statement"]
    holding.cli("decision", "revoke", decision["id"])
    add_in_turn(holding, "A")
    assert shown(holding) == ["Q-002"]


def test_a_default_answers_nobody_who_wanted_the_founder_and_gives_way_to_their_answer(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    holding.script(asks("A", "Colour?", **TIMED), asks("B", "Colour?"))
    add_in_turn(holding, "A")
    calendar.go_to("2030-01-02T00:00")
    add_in_turn(holding, "B")
    holding.cli("card", "approve", "Q-002", "--note", "Teal")
    assert [each["decided_by"] for each in holding.json("decision", "list")] == ["founder"]
