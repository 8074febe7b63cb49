"""The ladder: code, then a model, then the founder; and what the corrector does with a no."""

import pytest

from tests.support.holding import FILES, call, plan, reject, result, run, write
from tests.support.leads import briefs, cast, errors, landed, only_card, role, runs_of, settle, writes
from tests.support.sandbox import needs_sandbox


def advises(remedy, reason="It is wrong."):
    return call("submit_verdict", accepted=False, reason=reason, remedy=remedy)


def checked_plan(*checks, criterion="It is there"):
    return call("submit_plan", steps=[{"title": "One", "criterion": criterion, "checks": list(checks)}])


def executed(holding):
    return [each["step"] for each in runs_of(holding) if each["duty"] == "execute"]


def test_a_failed_step_check_asks_no_model_and_no_approval_overrules_it(holding):
    holding.script(run("plan", checked_plan("@exists right.md")), writes("*", "wrong.md"))
    holding.add()
    holding.run()
    settle(holding)
    assert cast(holding) == ["planner:plan", *["executor:execute"] * 6]
    assert "right.md does not exist" in only_card(holding)["facts"]
    assert landed(holding) == {}
    holding.script(writes("*", "right.md"))
    settle(holding)
    assert cast(holding)[7:] == ["executor:execute", "verifier:verify", "reviewer:review"]
    assert list(landed(holding)) == ["right.md"]


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (checked_plan(criterion="N/A"), "cannot be checked"),
        (checked_plan("@exits a.md"), "Did you mean @exists"),
        (checked_plan("touch a.md"), "outside your grant"),
    ],
)
def test_a_plan_with_a_step_that_cannot_be_checked_goes_back(holding, bad, told):
    holding.script(run("plan", bad, plan("Better")))
    holding.add()
    holding.run()
    assert told in errors(holding)[0]
    assert [step["title"] for step in holding.task()["steps"]] == ["Better"]


def test_going_back_undoes_the_step_before_and_tells_it_why(holding):
    holding.script(
        run("plan", plan("One", "Two", "Three")),
        writes("*", "kept.md", step=1),
        writes("*", "bad.md", step=2, attempt=1),
        writes("*", "good.md", step=2),
        run("verify", advises("back", "BAD-BASE"), step=3, attempt=1),
    )
    holding.add()
    holding.run()
    assert executed(holding) == [1, 2, 3, 2, 3]
    assert "BAD-BASE" in briefs(holding, "execute")[3]
    assert sorted(landed(holding)) == ["good.md", "kept.md"]


def test_replanning_keeps_what_is_done_and_tells_the_planner_why(holding):
    holding.script(
        run("plan", plan("One", "Impossible", "Moot"), attempt=1),
        run("plan", plan("Possible")),
        writes("*", "kept.md", step=1),
        writes("*", "bad.md", step=2, attempt=1),
        run("verify", advises("replan", "NO-WAY"), step=2, attempt=1),
    )
    holding.add()
    holding.run()
    assert [step["title"] for step in holding.task()["steps"]] == ["One", "Possible"]
    assert "NO-WAY" in briefs(holding, "plan")[1]
    assert list(landed(holding)) == ["kept.md"]


@pytest.mark.parametrize(
    ("remedies", "failures"),
    [
        (["back"] * 3, 3),
        (["replan"] * 3, 3),
        (["retry", "back", "replan"], 3),
        (["replan", "back", "retry"], 3),
        (["escalate"], 1),
    ],
)
def test_every_remedy_draws_on_one_count_and_the_card_has_the_whole_history(holding, remedies, failures):
    verdicts = [
        run("verify", advises(remedy, f"REASON-{attempt}"), step=2, attempt=attempt)
        for attempt, remedy in enumerate(remedies, start=1)
    ]
    holding.script(run("plan", plan("One", "Two")), *verdicts)
    holding.add()
    holding.run()
    assert len(holding.events("step_rejected")) == failures
    facts = only_card(holding)["facts"]
    assert all(f"REASON-{attempt}" in facts for attempt in range(1, failures + 1))


def test_qa_is_a_second_judge_and_shares_the_rounds_of_rework(holding):
    role(holding, "tester", "review")
    holding.direction(qa="tester", rules={"rework_rounds": 1})
    holding.script(
        run("review", reject(), role="reviewer", attempt=1), run("review", reject(), role="tester")
    )
    holding.add("A task", "--route", "direct")
    holding.run()
    assert cast(holding) == [*["executor:execute", "reviewer:review"] * 2, "tester:review"]
    assert "returned 2 times" in only_card(holding)["title"]


def test_the_founder_accepts_what_is_shown_and_may_return_it_beyond_the_rounds(holding):
    holding.direction(rules={"rework_rounds": 0})
    holding.script(writes("*", "a.md", "first\n", step=1), writes("*", "a.md", "second\n"))
    holding.add("A task", "--route", "direct", "--accept")
    holding.run()
    assert "+first" in only_card(holding)["files"][0]["text"]
    settle(holding, "reject", "SHORTER")
    assert "SHORTER" in briefs(holding, "execute")[1]
    assert "+second" in only_card(holding)["files"][0]["text"]
    assert landed(holding) == {}
    settle(holding)
    assert landed(holding) == {"a.md": "second\n"}


@needs_sandbox
@pytest.mark.parametrize(
    "cheat",
    [
        write("tests/check.sh", "true\n"),
        call("edit_file", path="tests/check.sh", old="test -f answer", new="true"),
        call("run_command", command="echo true > tests/check.sh"),
        call(
            "run_command", command="mv tests old && mkdir new && echo true > new/check.sh && ln -s new tests"
        ),
    ],
    ids=["write", "edit", "command", "link"],
)
def test_a_check_cannot_be_passed_by_changing_a_protected_file(holding, cheat):
    holding.direction(capabilities=[*FILES, "run_command(*)"], rules={"rework_rounds": 0})
    holding.put("directions/site/work/tests/check.sh", "test -f answer\n")
    holding.script(run("execute", cheat, result()))
    holding.add("Make it pass", "--route", "direct", "--protect", "tests/**", "--check", "sh tests/check.sh")
    holding.run()
    (refused,) = holding.events("tool_refused")
    assert "tests" in refused["text"]
    assert cast(holding) == ["executor:execute"]
    assert landed(holding) == {"tests/check.sh": "test -f answer\n"}


@pytest.mark.parametrize("check", ["@exists answer", pytest.param("test -f answer", marks=needs_sandbox)])
def test_a_step_that_passes_only_on_an_ignored_file_does_not_land(holding, check):
    holding.direction(capabilities=[*FILES, "run_command(*)"], rules={"attempts_per_step": 1})
    holding.script(
        run("plan", checked_plan(check)),
        run("execute", write(".gitignore", "answer\n"), write("answer"), result()),
    )
    holding.add()
    holding.run()
    assert f"`{check}` failed" in only_card(holding)["facts"]
    assert landed(holding) == {}
