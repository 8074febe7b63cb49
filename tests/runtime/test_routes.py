"""Plan, execute, verify, correct, review."""

import pytest

from holdco.text import as_data
from tests.support.holding import accept, call, plan, reject, result, run, write


def duties(holding, label="T-0001"):
    return [each["duty"] for each in holding.json("task", "show", label, "--runs")["runs"]]


def briefs(holding, duty):
    runs = holding.json("task", "show", "T-0001", "--runs")["runs"]
    return [each["messages"][0][1] for each in runs if each["duty"] == duty]


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        ("planned", ["plan", "execute", "verify", "execute", "verify", "review"]),
        ("direct", ["execute", "review"]),
    ],
)
def test_a_route_runs_its_stages_in_order(holding, route, expected):
    holding.script(run("plan", plan("One", "Two")))
    holding.add("A task", "--route", route)
    holding.run()
    assert duties(holding) == expected
    assert holding.states() == ["done"]


def test_each_duty_is_shown_what_it_needs_and_no_more(holding):
    holding.direction(goal="UNIT-GOAL")
    holding.script(
        run("plan", {"text": "PLANNER-MUSING", **plan("FIRST", "SECOND")}),
        run("execute", {"text": "EXECUTOR-MUSING", **write("a.md", "ONE\n")}, result("CLAIM-1"), step=1),
        run("execute", write("b.md", "TWO\n"), result("CLAIM-2")),
        run("verify", accept("VERIFIER-REASON")),
    )
    brief, notes = holding.put("brief.md", "THE-GOAL"), holding.put("notes.txt", "ATTACHED")
    options = ("--criterion", "WHOLE-CRITERION", "--protect", "legal/**", "--write", "*.md")
    holding.add("A task", "--brief", brief, "--attach", notes, *options)
    holding.run()

    def check(text, shown, hidden):
        assert [word for word in shown.split() if word not in text] == []
        assert [word for word in hidden.split() if word in text] == []

    first, second = briefs(holding, "execute")
    check(briefs(holding, "plan")[0], "THE-GOAL UNIT-GOAL WHOLE-CRITERION ATTACHED legal/**", "")
    check(first, "THE-GOAL FIRST ATTACHED legal/** *.md", "SECOND MUSING")
    check(second, "SECOND CLAIM-1", "MUSING VERIFIER-REASON")
    check(briefs(holding, "verify")[0], "FIRST +ONE CLAIM-1", "MUSING SECOND")
    check(briefs(holding, "verify")[1], "SECOND +TWO", "MUSING +ONE VERIFIER-REASON")
    check(briefs(holding, "review")[0], "THE-GOAL WHOLE-CRITERION +ONE +TWO", "MUSING VERIFIER-REASON")


def test_no_duty_can_use_the_tools_of_another(holding):
    holding.script(
        run("plan", write("planner.md"), plan("One")),
        run("execute", plan("Another plan"), accept(), write("a.md"), result()),
        run("verify", write("verifier.md"), accept()),
        run("review", call("delete_file", path="a.md"), accept()),
    )
    holding.add()
    holding.run()
    assert len(holding.events("tool_refused")) == 5
    assert [step["title"] for step in holding.task()["steps"]] == ["One"]
    assert [path.name for path in holding.work().iterdir()] == ["a.md"]


def test_a_rejected_attempt_is_undone_and_retried_with_the_reason(holding):
    holding.script(
        run("execute", write("wrong.md"), result(), attempt=1),
        run("execute", write("right.md"), result()),
        run("verify", reject("Use right.md"), attempt=1),
    )
    holding.add()
    holding.run()
    assert "Use right.md" in briefs(holding, "execute")[1]
    assert [path.name for path in holding.work().iterdir()] == ["right.md"]


@pytest.mark.parametrize("attempts", [1, 3])
def test_a_step_that_always_fails_makes_exactly_its_attempts_and_one_card(holding, attempts):
    holding.mandate(rules={"attempts_per_step": attempts})
    holding.script(run("verify", reject()))
    holding.add()
    holding.run()
    holding.run()
    assert duties(holding).count("execute") == attempts
    assert [(card["kind"], card["task"]) for card in holding.cards()] == [("stuck", "T-0001")]

    holding.cli("card", "approve", "Q-001", "--note", "Try it in blue")
    holding.run()
    assert duties(holding).count("execute") == 2 * attempts
    assert "Try it in blue" in briefs(holding, "execute")[-1]

    holding.cli("card", "reject", "Q-002")
    assert holding.states() == ["cancelled"]


def test_a_rejected_review_adds_one_corrective_step(holding):
    holding.script(
        run("execute", write("a.md"), result(), step=1),
        run("execute", write("b.md"), result(), step=2),
        run("review", reject("b.md is missing"), attempt=1),
    )
    holding.add("A task", "--route", "direct")
    holding.run()
    assert duties(holding) == ["execute", "review", "execute", "review"]
    assert "b.md is missing" in briefs(holding, "execute")[1]
    assert sorted(path.name for path in holding.work().iterdir()) == ["a.md", "b.md"]


def test_rework_is_bounded_and_unaccepted_work_never_lands(holding):
    holding.mandate(rules={"rework_rounds": 2})
    holding.script(run("execute", write("a.md"), result()), run("review", reject()))
    holding.add("A task", "--route", "direct")
    holding.run()
    assert duties(holding).count("review") == 3
    assert [card["kind"] for card in holding.cards()] == ["stuck"]
    assert not holding.work("a.md").exists()


def test_a_plan_with_too_many_steps_is_sent_back(holding):
    holding.mandate(rules={"steps_per_task": 2})
    holding.script(run("plan", plan("a", "b", "c"), plan("a", "b")))
    holding.add()
    holding.run()
    assert holding.tool_results() == [("The plan may have at most 2 steps, not 3.", True)]
    assert len(holding.task()["steps"]) == 2


@pytest.mark.parametrize("accepted", ["false", "yes", 1])
def test_a_verdict_that_is_not_a_boolean_accepts_nothing(holding, accepted):
    holding.script(run("review", *[call("submit_verdict", accepted=accepted, reason="Hm")] * 3))
    holding.add("A task", "--route", "direct")
    holding.run()
    assert holding.states() == ["blocked"]


@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        ([call("list_files")] * 9, "kept repeating"),
        ([write(f"{number}.md") for number in range(9)], "all 5 of its turns"),
        ([{"text": "Nearly there."}] * 9, "called no tool"),
        ([], "turn 1 is needed"),
    ],
)
def test_a_run_that_goes_nowhere_is_ended_and_says_why(holding, turns, reason):
    holding.mandate(rules={"turns_per_run": 5, "attempts_per_step": 1})
    holding.script(run("execute", *turns))
    holding.add("A task", "--route", "direct")
    holding.run()
    assert reason in holding.json("card", "show", "Q-001")["facts"]


def test_a_role_that_changes_duty_does_not_judge_its_own_work(holding):
    holding.put("roles/ada.toml", {"duty": "execute", "instructions": "Work."})
    holding.script(
        run("execute", result(), step=1),
        run("execute", call("ask_founder", question="Go on?"), result(), step=2),
        run("review", reject(), attempt=1),
    )
    holding.add("A task", "--route", "direct")
    holding.run()
    holding.put("roles/ada.toml", {"duty": "review", "instructions": "Judge."})
    holding.cli("card", "approve", "Q-001")
    holding.run()
    runs = holding.json("task", "show", "T-0001", "--runs")["runs"]
    assert [each["role"] for each in runs if each["duty"] == "review"] == ["reviewer", "reviewer"]
    assert holding.states() == ["done"]


def test_a_long_attachment_is_read_in_pages(holding):
    holding.script(run("execute", call("read_attachment", name="long.txt", start=40_000), result()))
    holding.add("A task", "--route", "direct", "--attach", holding.put("long.txt", "word " * 8000 + "END"))
    holding.run()
    assert "END" not in briefs(holding, "execute")[0]
    assert holding.tool_results() == [(as_data("long.txt", "END") + "\n[The end.]", False)]
