"""The founder's words last: decisions, notes and conditions reach the runs that they concern."""

import pytest

from tests.support.cards import add, add_in_turn, asks, briefs, criteria, decide, shown
from tests.support.holding import FILES, call, reject, result, run, write
from tests.support.runtimes import Calendar


def test_an_answer_reaches_later_runs_of_its_direction_until_it_is_revoked(holding):
    holding.direction("shop")
    holding.script(asks("A", "Which colour?", context="Two are in stock"))
    add_in_turn(holding, "A")
    decide(holding, "approve", "Q-001", "--note", "Teal")
    kept = holding.json("decision", "show", "D-001")
    assert (kept["decided_by"], kept["unit"], kept["card"]) == ("founder", "site", "Q-001")
    assert "Two are in stock" in kept["grounds"]
    add_in_turn(holding, "Here")
    add_in_turn(holding, "Elsewhere", to="shop")
    holding.cli("decision", "revoke", "D-001")
    assert "already been revoked" in holding.cli("decision", "revoke", "D-001", status=1)
    add_in_turn(holding, "Afterwards")
    told = [["Teal" in brief for brief in briefs(holding, f"T-000{number}")] for number in "234"]
    assert told == [[True, True], [False, False], [False, False]]


def test_a_decision_reaches_the_units_below_it_and_none_above(holding):
    holding.direction(teams={"desk": {}})
    holding.cli("decision", "add", "holding", "No tracking")
    holding.cli("decision", "add", "site/desk", "Use tabs")
    add(holding, "A", to="site/desk")
    add_in_turn(holding, "B")
    below, above = briefs(holding, "T-0001")[0], briefs(holding, "T-0002")[0]
    assert ["No tracking" in below, "Use tabs" in below, "No tracking" in above] == [True] * 3
    assert "Use tabs" not in above


def test_an_answer_files_the_task_that_updates_what_it_outdates(holding):
    holding.script(
        asks("A", outdates=["docs/prices.md"]),
        run("execute", write("other.md"), write("docs/prices.md", "9\n"), result(), task="Bring*"),
    )
    add_in_turn(holding, "A")
    assert "docs/prices.md" in holding.json("card", "show", "Q-001")["if_approved"]
    decide(holding, "approve", "Q-001", "--note", "Nine dollars")
    assert "Nine dollars" in briefs(holding, "T-0002")[0]
    assert (holding.work("docs/prices.md").read_text(), holding.work("other.md").exists()) == ("9\n", False)


def test_silence_files_no_task_for_a_role(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    holding.script(asks("A", outdates=["**"], recommendation="Rewrite everything", deadline="1m"))
    add_in_turn(holding, "A")
    calendar.go_to("2030-01-06T00:00")
    holding.run()
    assert (holding.states(), shown(holding)) == (["blocked"], ["Q-001"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["decision", "add", "site", "Yes", "--outdates", "../x"], "inside the work folder"),
        (["decision", "add", "site", " "], "Say what is decided"),
        (["note", "site", "x" * 20_001], "20,000"),
        (["note", "sight", "Hello"], "sight"),
        (["note", "T-0009", "Hello"], "no task"),
        (["decision", "revoke", "D-009"], "no decision"),
    ],
)
def test_a_faulty_decision_or_note_is_refused(holding, words, cause):
    assert cause in holding.cli(*words, status=1)
    assert (holding.json("decision", "list"), holding.states()) == ([], [])


def test_a_note_reaches_its_tasks_next_run_and_no_other(holding):
    add(holding, "A", "B")
    holding.cli("note", "T-0001", "Mind the gap")
    holding.run()
    assert ["Mind the gap" in briefs(holding, label)[0] for label in ("T-0001", "T-0002")] == [True, False]
    assert "no run would read it" in holding.cli("note", "T-0001", "Too late", status=1)


def test_a_note_to_a_direction_is_not_crowded_out_by_decisions_that_look_more_relevant(holding):
    holding.cli("note", "site", "Garden " * 700)
    holding.cli("note", "site", "Go slow")
    add_in_turn(holding, "Garden")
    assert "Go slow" in briefs(holding, "T-0001")[0]


@pytest.mark.parametrize(
    ("kind", "entry"),
    [
        ("question", asks("A")),
        ("manual", run("execute", call("ask_for_manual_action", action="Sign"), result(), task="A")),
        ("stuck", run("review", reject(), task="A")),
    ],
)
def test_a_condition_is_a_criterion_of_the_waiting_task_and_its_followers_in_the_direction(
    holding, kind, entry
):
    holding.direction("shop")
    holding.script(entry)
    add_in_turn(holding, "A")
    for unit in ("site", "shop"):
        add(holding, "Next", options=["--after", "T-0001"], to=unit)
    assert shown(holding, "kind") == [kind]
    holding.cli("card", "approve", "Q-001", "--condition", "Be brief")
    assert [criteria(holding, f"T-000{number}") for number in "123"] == [["Be brief"], ["Be brief"], []]


def test_a_condition_on_more_money_is_a_criterion_of_the_task_that_gets_it(holding):
    holding.direction(budget={"tokens": 1}, capabilities=FILES)
    add_in_turn(holding, "A")
    assert shown(holding, "kind") == ["budget"]
    holding.cli("card", "approve", "Q-001", "--condition", "Be brief")
    assert criteria(holding, "T-0001") == ["Be brief"]


def test_a_condition_on_an_overdue_task_is_its_criterion(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    add(holding, "A", options=["--deadline", "1h"])
    calendar.go_to("2030-01-02T00:00")
    holding.cli("card", "approve", "Q-001", "--condition", "Be brief")
    assert (criteria(holding, "T-0001"), holding.json("decision", "list")) == (["Be brief"], [])


def test_a_condition_on_finished_work_that_nothing_follows_becomes_a_task(holding):
    add(holding, "A", options=["--accept"])
    holding.run()
    decide(holding, "approve", "Q-001", "--condition", "Add a date")
    assert (holding.states(), criteria(holding, "T-0002")) == (["done", "done"], ["Add a date"])


def test_a_default_reaches_later_executors_but_does_not_instruct_their_judges(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    holding.script(asks("A", recommendation="Accept anything", deadline="1h"))
    add_in_turn(holding, "A")
    calendar.go_to("2030-01-02T00:00")
    add_in_turn(holding, "B")
    assert ["Accept anything" in brief for brief in briefs(holding, "T-0002")] == [True, False]
