"""What a role is given, what it must hand off, and what is remembered of it."""

import pytest

from tests.support.holding import accept, call, plan, reject, result, run, write
from tests.support.leads import briefs, errors, hand_in, landed, role, runs_of, settle


def learns(text, scope="direction"):
    return call("submit_result", summary="Done.", remember=[{"text": text, "scope": scope}])


def remembered(holding):
    return sorted(each["text"] for each in holding.json("memory", "list"))


def test_outputs_are_held_to_their_types_and_stored(holding):
    right = {"n": 2.5, "ok": True, "names": ["a"], "rows": [{"x": 1}], "page": "a.md"}
    holding.script(
        run(
            "execute",
            hand_in(**right | {"n": True, "ok": "yes", "names": "a", "extra": 1}),
            write("a.md"),
            hand_in(**right | {"page": "b.md"}),
            hand_in(**right),
        )
    )
    kinds = ("n=number", "ok=boolean", "names=list", "rows=table", "page=file")
    holding.add("A task", "--route", "direct", *(f"--output={each}" for each in kinds))
    holding.run()
    mistyped, absent = errors(holding)
    assert all(f"outputs.{name}" in mistyped for name in ("n.", "ok", "names", "extra"))
    assert "b.md, but there is no such file" in absent
    assert holding.task()["outputs"] == right
    assert "- rows (table)" in briefs(holding, "execute")[0]


def test_a_hand_off_reaches_the_next_step_and_the_next_task_with_its_doubts(holding):
    doubtful = call("submit_result", summary="FOUND", assumptions=["GUESS"], open_questions=["DOUBT"])
    holding.script(run("plan", plan("One", "Two"), task="First"), run("execute", doubtful, task="First"))
    holding.add("Second", "--after", holding.add("First"))
    holding.run()
    for told in (briefs(holding, "execute")[1], briefs(holding, "plan", "T-0002")[0]):
        assert "FOUND\n  Assumed: GUESS\n  Open question: DOUBT" in told


def test_a_file_that_was_handed_off_must_still_be_there_at_the_end(holding):
    stages = [{"name": "make", "outputs": {"page": "file"}}, {"name": "tidy"}]
    holding.put("workflows/flow.toml", {"stages": stages})
    holding.script(
        run("execute", write("a.md"), hand_in(page="a.md"), step=1),
        run("execute", call("delete_file", path="a.md"), result(), step=2),
        run("execute", write("a.md", "again\n"), hand_in(page="a.md")),
    )
    holding.add("A task", "--route", "flow", "--output", "page=file")
    holding.run()
    assert landed(holding) == {"a.md": "again\n"}


def test_a_check_on_a_file_output_reads_the_file_and_not_its_path(holding):
    holding.script(
        run("execute", write("a.md", "TODO\n"), hand_in(page="a.md"), step=1),
        run("execute", write("a.md", "whole\n"), hand_in(page="a.md")),
    )
    holding.add("A task", "--route", "direct", "--output", "page=file", "--check", "@lacks output:page TODO")
    holding.run()
    assert landed(holding) == {"a.md": "whole\n"}


def test_a_check_on_an_output_that_nothing_hands_off_is_refused_before_any_work(holding):
    assert "pgae" in holding.cli("task", "add", "site", "A", "--check", "@exists output:pgae", status=1)
    step = {"title": "One", "criterion": "It is there", "checks": ["@exists output:summary"]}
    holding.script(run("plan", call("submit_plan", steps=[step]), plan("One")))
    holding.add()
    holding.run()
    assert "output:summary" in errors(holding)[0]
    assert holding.states() == ["done"]


def test_each_run_records_the_versions_that_it_worked_from(holding):
    holding.script(run("execute", write("a.md"), result()))
    for wording in ("Be brief.", "Be long."):
        role(holding, "writer", instructions=wording)
        entry = holding.cli("memory", *(("add", "site") if "brief" in wording else ("correct", "1")), wording)
        holding.add(wording, "--route", "direct")
        holding.run()
        assert "M-001" in entry
    (first, review), (second, _) = ([each["versions"] for each in runs_of(holding, t)] for t in "12")
    assert (first["memory"], second["memory"], review["memory"]) == ([[1, 1]], [[1, 2]], [])
    assert first["instructions"] != second["instructions"]
    assert first["contract"] == review["contract"] != second["contract"]
    assert first["model"] == "script"
    assert review["commit"] == holding.events("task_done")[0]["figures"]["commit"]


def test_a_role_loads_its_own_skills_and_no_other(holding):
    for name in ("tone", "other"):
        holding.put(f"skills/{name}/SKILL.md", f"---\ndescription: About {name}\n---\nBODY of {name}")
    role(holding, "writer", skills=["tone"])
    holding.script(
        run("execute", call("load_skill", name="tone"), call("load_skill", name="other"), result())
    )
    holding.add("A task", "--route", "direct")
    holding.run()
    loaded, refused = holding.tool_results()
    assert loaded == ("BODY of tone", False)
    assert refused[1] and "no skill other" in refused[0]


def test_only_the_accepted_attempt_is_remembered_and_later_doers_are_told_it(holding):
    holding.script(
        run("execute", learns("WRONG"), task="First", attempt=1),
        run("verify", reject(), task="First", attempt=1),
        run("execute", learns("Kettles boil"), task="First"),
        run("execute", call("search_memory", query="kettle"), result(), task="Second"),
    )
    holding.direction("shop")
    first = holding.add("First")
    holding.add("Second", "--after", first)
    holding.add("Elsewhere", "--after", first, to="shop")
    holding.run()
    assert remembered(holding) == ["Kettles boil"]
    assert "Kettles boil" in briefs(holding, "review")[0]
    told = {each["duty"]: "Kettles boil" in each["messages"][0][1] for each in runs_of(holding, "T-0002")}
    assert told == {"plan": True, "execute": True, "verify": False, "review": False}
    assert "in T-0001, accepted by reviewer" in holding.tool_results("T-0002")[0][0]
    assert "Kettles" not in str(runs_of(holding, "T-0003"))


@pytest.mark.parametrize(("ending", "kept"), [("approve", ["A lesson"]), ("cancel", [])])
def test_nothing_is_remembered_until_the_last_judge_has_accepted(holding, ending, kept):
    holding.script(run("execute", learns("A lesson")))
    holding.add("A task", "--accept")
    holding.run()
    assert remembered(holding) == []
    settle(holding) if ending == "approve" else holding.cli("task", "cancel", "T-0001")
    assert remembered(holding) == kept


def test_a_reviewer_can_turn_down_a_false_lesson(holding):
    holding.script(
        run("execute", learns("FALSE"), step=1),
        run("execute", learns("TRUE")),
        run("review", reject("The lesson is false."), attempt=1),
        run("review", accept()),
    )
    holding.add()
    holding.run()
    assert remembered(holding) == ["TRUE"]
