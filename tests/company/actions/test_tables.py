"""Calls of one action count as one card, and each row stays bound to its own arguments."""

import pytest

from holdco.company import cards
from holdco.runtime.desk import Desk
from tests.support.actions import World
from tests.support.cards import add, add_in_turn, criteria, decide, held_back, shown
from tests.support.holding import FILES, call, result, run


@pytest.fixture
def world(holding):
    orders = (run("execute", call("publish", to=name, total=10), result(), task=f"{name}*") for name in "abc")
    holding.script(*orders)
    return World(holding).install(params={"to": "string", "total": "number"})


def sent(world):
    return sorted((each["arguments"]["to"], each["arguments"]["total"]) for each in world.effects)


def test_150_calls_of_one_action_show_one_card(holding, world):
    add(holding, *(f"a{number}" for number in range(150)))
    holding.run()
    assert shown(holding, "title") == ["publish: 150 calls"]
    assert holding.json("status")["open_cards"] == 1
    assert len(holding.json("card", "show", "Q-150")["rows"]) == 150
    holding.cli("card", "approve", "Q-150")
    assert (shown(holding), len(holding.events("card_approved"))) == ([], 150)


def test_a_row_that_arrives_after_the_founder_looked_is_not_approved(holding, world):
    add_in_turn(holding, "a", "b")
    (seen,) = shown(holding)
    add_in_turn(holding, "c")
    decide(holding, "approve", seen)
    assert (sent(world), shown(holding)) == ([("a", 10), ("b", 10)], ["Q-003"])
    assert "already been approved" in holding.cli("card", "approve", seen, status=1)


def test_older_rows_that_a_lead_hands_up_after_the_founder_looked_form_another_table(holding, world):
    add_in_turn(holding, *"abc")
    desk = Desk(holding.workspace)
    desk.act(lambda tx: tx.run("UPDATE cards SET place = 'with_lead' WHERE id < 3"))
    assert holding.json("card", "show", "Q-003")["rows"] == []
    desk.act(lambda tx: [cards.hand_to_founder(tx, cards.get(tx, each)) for each in (1, 2)])
    desk.close()
    decide(holding, "approve", "Q-003")
    assert (sent(world), shown(holding, "title")) == ([("c", 10)], ["publish: 2 calls"])


def test_rows_can_be_left_out_and_corrected(holding, world):
    add_in_turn(holding, *"abc")
    decide(
        holding, "approve", "Q-003", "--except", "Q-002", "--set", "Q-001.total=7.5", "--condition", "Log it"
    )
    assert (sent(world), shown(holding)) == ([("a", 7.5), ("c", 10)], ["Q-002"])
    assert "total=7.5" in holding.tool_results()[0][0]
    assert "total=7.5" in holding.cli("card", "show", "Q-001")
    assert [criteria(holding, f"T-000{number}") for number in "123"] == [["Log it"], [], ["Log it"]]
    decide(holding, "reject", "Q-002")
    assert (len(world.effects), holding.states()) == (2, ["done"] * 3)


def test_a_corrected_card_names_the_call_that_ran_and_keeps_the_one_asked_for(holding, world):
    add_in_turn(holding, "a")
    decide(holding, "approve", "Q-001", "--set", "total=7.5")
    card = holding.json("card", "show", "Q-001")
    assert sent(world) == [("a", 7.5)]
    assert "total=7.5" in card["title"] and "total=7.5" in card["question"]
    assert "total=10" in card["facts"]


def test_a_faulty_decision_on_a_table_changes_nothing(holding, world):
    add_in_turn(holding, *"abc")
    for words, status, cause in [
        (["--set", "Q-001.total=5", "--set", "Q-002.total=lots"], 1, "must be a number"),
        (["--set", "Q-001.totl=5"], 1, "no field totl"),
        (["--set", "Q-003.total=5"], 1, "not an action that this would approve"),
        (["--set", "total=5"], 2, "several rows"),
        (["--except", "Q-003"], 1, "not one of the rows"),
        (["--except", "Q-001", "--except", "Q-002"], 1, "Every row is left out"),
    ]:
        assert cause in holding.cli("card", "approve", "Q-002", *words, status=status)
    decide(holding, "approve", "Q-001")
    assert sent(world) == [("a", 10)]


def test_a_correction_cannot_reach_beyond_the_grant(holding, world):
    holding.direction(capabilities=[*FILES, "publish(a)"])
    add_in_turn(holding, "a")
    decide(holding, "approve", "Q-001", "--set", "to=b")
    assert (world.effects, holding.tool_results()[0][1]) == ([], True)


def test_each_direction_has_its_own_table_and_a_cancelled_row_leaves_it(holding, world):
    holding.direction("shop", capabilities=["publish"])
    add_in_turn(holding, "a", to="shop")
    add_in_turn(holding, "b", "c")
    holding.cli("task", "cancel", "T-0002")
    decide(holding, "approve", "Q-003")
    assert (sent(world), shown(holding)) == ([("c", 10)], ["Q-001"])


def test_a_task_says_when_its_card_would_decide_other_rows_too(holding, world):
    add_in_turn(holding, "a", "b")
    first, second = (task["waiting_on"] for task in holding.json("task", "list"))
    assert first.startswith("Waits for Q-001: ")
    assert second.startswith("Waits for Q-002, a row of a table: ")


def test_a_call_that_arrives_after_a_snooze_is_shown_and_its_id_covers_no_snoozed_row(holding, world):
    add_in_turn(holding, "a")
    holding.cli("card", "snooze", "Q-001")
    add_in_turn(holding, "b", "c")
    assert shown(holding, "title") == ["publish: 2 calls"]
    decide(holding, "approve", "Q-003")
    assert (sent(world), held_back(holding, "place")) == ([("b", 10), ("c", 10)], ["snoozed"])


def test_a_table_shows_its_sums(holding, world):
    add_in_turn(holding, *"abc")
    assert "total: 10 to 10, 30 in all" in holding.cli("card", "show", "Q-003")
    assert holding.json("card", "show", "Q-002")["summary"] == ["total: 10 to 10, 20 in all"]
