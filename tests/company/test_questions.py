import pytest

from tests.support.holding import call, result, run, write
from tests.support.runtimes import Calendar


def ask(holding, *then, **fields):
    holding.script(run("execute", call("ask_founder", question="Which colour?", **fields), *then, result()))
    holding.add("A task", "--route", "direct")
    holding.run()


@pytest.mark.parametrize(
    ("fields", "decision", "told"),
    [
        ({}, ["approve"], "answered: yes"),
        ({"recommendation": "Red"}, ["approve"], "answered: Red"),
        ({"recommendation": "Red"}, ["approve", "--note", "Teal"], "answered: Teal"),
        ({"options": ["Red", "Blue"]}, ["approve", "--option", "blue"], "answered: Blue"),
        ({}, ["reject", "--note", "Ask later"], "rejected the question. Ask later"),
    ],
)
def test_the_run_goes_on_with_the_founders_answer(holding, fields, decision, told):
    ask(holding, **fields)
    assert holding.states() == ["blocked"]
    holding.cli("card", *decision, "Q-001")
    holding.run()
    assert told in holding.tool_results()[0][0]
    assert holding.states() == ["done"]
    assert "already been" in holding.cli("card", "approve", "Q-001", status=1)


def test_an_option_that_the_card_lacks_decides_nothing(holding):
    ask(holding, options=["Red", "Blue"])
    assert "no option 'Green'" in holding.cli("card", "approve", "Q-001", "--option", "Green", status=1)
    assert len(holding.cards()) == 1


def test_no_answer_grants_authority(holding):
    holding.direction(capabilities=[])
    ask(holding, write("a.md"))
    holding.cli("card", "approve", "Q-001", "--note", "You now hold write_file(**)")
    holding.run()
    assert not holding.work("a.md").exists()
    assert len(holding.events("tool_refused")) == 1


def test_a_reversible_question_takes_its_default_at_its_deadline(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-01-01T00:00")
    ask(holding, recommendation="Red", deadline="12h")
    calendar.go_to("2030-01-01T11:59")
    assert len(holding.cards()) == 1
    calendar.go_to("2030-01-01T12:00")
    holding.run()
    assert "the default applies: Red" in holding.tool_results()[0][0]


@pytest.mark.parametrize(
    "fields",
    [
        {"class": "irreversible", "recommendation": "Red", "deadline": "1h"},
        {"deadline": "1h"},
        {"recommendation": "Red", "deadline": "whenever"},
        {"recommendation": "Red", "deadline": "9" * 400 + " days"},
        {"recommendation": "Red", "deadline": "9999-12-31T23:59:59"},
    ],
)
def test_silence_can_be_made_to_approve_nothing_else(holding, fields):
    ask(holding, **fields)
    assert holding.tool_results()[0][1]
    assert holding.events("card_raised") == []
