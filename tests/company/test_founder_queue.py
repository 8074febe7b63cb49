"""The queue stays short, and nothing that waits behind it is dropped."""

import subprocess
import sys

import pytest

from tests.support.cards import add, add_in_turn, asks, decide, held_back, shown
from tests.support.holding import FILES, call, reject, result, run
from tests.support.runtimes import Calendar


@pytest.fixture
def one_place(holding):
    holding.mandate(rules={"founder_open_cards": 1})
    holding.script(*map(asks, "ABCD"))
    return holding


def test_forty_questions_never_show_more_than_five_cards_and_all_get_done(holding):
    titles = [f"Task {number}" for number in range(40)]
    holding.script(*map(asks, titles))
    add(holding, *titles, "Unrelated")
    holding.run()
    assert holding.states() == ["blocked"] * 40 + ["done"]
    assert holding.json("status")["waiting_cards"] == 35
    assert "35 more waiting" in holding.cli("card", "list")
    for left in range(40, 0, -1):
        queue = shown(holding)
        assert len(queue) == min(5, left)
        holding.cli("card", "approve", queue[0])
    holding.run()
    assert (holding.states(), shown(holding)) == (["done"] * 41, [])


def test_a_free_place_goes_to_the_card_that_blocks_the_most_work(one_place):
    add_in_turn(one_place, *"ABCD")
    (next_one,) = add(one_place, "Next", options=["--after", "T-0003"])
    add(one_place, "Last", options=["--after", next_one])
    add(one_place, "Other", options=["--after", "T-0004"])
    for unwanted in add(one_place, "X", "Y", "Z", options=["--after", "T-0002"]):
        one_place.cli("task", "cancel", unwanted)
    assert held_back(one_place, "title") == ["C?", "D?", "B?"]
    assert one_place.json("card", "show", "Q-003")["blocks"] == ["T-0003", "T-0005", "T-0006"]
    one_place.cli("card", "approve", "Q-001")
    assert shown(one_place, "title") == ["C?"]


def test_a_card_that_no_task_waits_for_is_not_passed_by_newcomers(one_place, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    add(one_place, "A", options=["--deadline", "1h"])
    one_place.run()
    calendar.go_to("2030-01-01T02:00")
    add_in_turn(one_place, "B")
    assert held_back(one_place, "kind") == ["overdue", "question"]


def test_a_fault_bypasses_the_cap_and_a_question_that_claims_to_be_about_money_does_not(one_place):
    one_place.script(asks("A"), asks("B", **{"class": "budget"}), run("review", reject(), task="Bad"))
    add_in_turn(one_place, "A", "B", "Bad")
    assert (shown(one_place, "kind"), held_back(one_place)) == (["question", "stuck"], ["Q-002"])


def test_a_budget_card_bypasses_the_cap(one_place):
    add_in_turn(one_place, "A")
    one_place.direction("shop", budget={"tokens": 1}, capabilities=FILES)
    add_in_turn(one_place, "Dear", to="shop")
    assert shown(one_place, "kind") == ["question", "budget"]


def test_a_snoozed_card_frees_its_place_and_comes_back_in_its_turn(one_place, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    add_in_turn(one_place, "A", "B")
    assert "not a deadline" in one_place.cli("card", "snooze", "Q-001", "for ever", status=1)
    assert "until Tue 2030-01-01 04:00." in one_place.cli("card", "snooze", "Q-001", "4h")
    assert (shown(one_place), held_back(one_place, "place")) == (["Q-002"], ["snoozed"])
    assert "open, snoozed" in one_place.cli("card", "show", "Q-001")
    calendar.go_to("2030-01-01T04:00")
    assert (shown(one_place), held_back(one_place, "place")) == (["Q-002"], ["waiting"])
    one_place.cli("card", "approve", "Q-002")
    assert shown(one_place) == ["Q-001"]


@pytest.mark.parametrize("is_snoozed", [False, True])
def test_a_default_applies_to_a_card_that_was_never_shown(one_place, monkeypatch, is_snoozed):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    one_place.script(asks("A"), asks("B", recommendation="Red", deadline="1h"))
    add_in_turn(one_place, "A", "B")
    assert "at Tue 2030-01-01 01:00" in one_place.cli("card", "show", "Q-002")
    if is_snoozed:
        one_place.cli("card", "snooze", "Q-002")
    calendar.go_to("2030-01-01T01:00")
    one_place.run()
    assert one_place.states() == ["blocked", "done"]
    assert (len(one_place.events("card_defaulted")), one_place.events("card_approved")) == (1, [])
    assert [each["decided_by"] for each in one_place.json("decision", "list")] == ["default"]


def test_a_changed_cap_applies_at_once_and_a_withdrawn_card_frees_its_place(one_place):
    add_in_turn(one_place, *"ABC")
    one_place.mandate(rules={"founder_open_cards": 3})
    assert len(shown(one_place)) == 3
    one_place.mandate(rules={"founder_open_cards": 1})
    assert shown(one_place) == ["Q-001"]
    one_place.cli("task", "cancel", "T-0001")
    assert shown(one_place) == ["Q-002"]
    assert "already been withdrawn" in one_place.cli("card", "approve", "Q-001", status=1)


def test_manual_actions_have_their_own_cap_and_are_each_done_by_themselves(one_place):
    def pays(invoice):
        return run(
            "execute", call("ask_for_manual_action", action="Pay it", context=invoice), result(), task=invoice
        )

    one_place.script(asks("A"), *map(pays, "1234"))
    add(one_place, "A", *"1234")
    one_place.run()
    assert sorted(shown(one_place, "kind")) == ["manual"] * 3 + ["question"]
    done, refused, _ = (card for card in one_place.cards() if card["kind"] == "manual")
    one_place.cli("card", "approve", done["id"], "--note", "Receipt 7")
    decide(one_place, "reject", refused["id"])
    assert one_place.tool_results(done["task"])[0][0] == "The founder has done it. Receipt 7"
    assert one_place.tool_results(refused["task"])[0][0] == "The founder will not do it."
    assert (one_place.states().count("done"), held_back(one_place)) == (2, [])
    assert one_place.json("decision", "list") == []


def test_two_terminals_decide_a_card_once(one_place):
    add_in_turn(one_place, "A")
    words = [sys.executable, "-m", "holdco", "-w", str(one_place.root), "card", "approve", "Q-001", "--note"]
    terminals = {
        colour: subprocess.Popen(
            [*words, colour], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        for colour in ("Red", "Blue")
    }
    errors = {colour: terminal.communicate()[1] for colour, terminal in terminals.items()}
    (winner,) = (colour for colour, terminal in terminals.items() if terminal.returncode == 0)
    assert "already been approved" in "".join(errors.values())
    (decision,) = one_place.json("decision", "list")
    assert decision["statement"].endswith(winner)
    assert len(one_place.events("card_approved")) == 1


def test_a_workflows_manual_stage_is_a_manual_action_that_goes_with_its_task(holding):
    stage = {"name": "sign", "by": "founder", "manual": True, "instructions": "Sign the lease"}
    holding.put("workflows/lease.toml", {"stages": [stage]})
    for _ in range(2):
        holding.add("Lease", "--route", "lease")
        holding.run()
    assert shown(holding, "lane") == ["manual"] * 2
    holding.cli("task", "cancel", "T-0001")
    decide(holding, "approve", "Q-002")
    assert (holding.states(), shown(holding)) == (["cancelled", "done"], [])
