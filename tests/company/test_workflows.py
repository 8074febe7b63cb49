"""Fixed workflows, and the panel that is one."""

import pytest

from tests.support.holding import accept, call, reject, result, run, write
from tests.support.leads import (
    assign,
    briefs,
    cast,
    errors,
    hand_in,
    landed,
    leads,
    only_card,
    part,
    role,
    runs_of,
    settle,
    writes,
)
from tests.support.sandbox import needs_sandbox

TASKS = [{"title": "Call Ann", "brief": "About tea"}]
CONFIRMED = (
    {"name": "extract", "outputs": {"todo": "tasks"}},
    {"name": "confirm", "by": "founder", "instructions": "File these?", "files_tasks": "todo"},
)
PANEL = (
    run("execute", hand_in(critique="CRITIQUE"), role="critic"),
    run("execute", hand_in(answer="ANSWER"), role="synthesist"),
)


def start(holding, *stages, **keys):
    holding.put("workflows/flow.toml", {"stages": list(stages)} | keys)
    holding.add("A task", "--route", "flow")
    holding.run()


def titles(holding):
    return [task["title"] for task in holding.json("task", "list")]


def test_a_stage_has_its_own_role_and_sees_only_the_inputs_that_it_names(holding):
    role(holding, "scout", on_request=True)
    role(holding, "strict", "verify", on_request=True)
    holding.script(run("execute", hand_in("SUMMARY", a="SEEN", b="UNSEEN"), step=1))
    start(
        holding,
        {"name": "find", "role": "scout", "outputs": {"a": "string", "b": "string"}},
        {"name": "use", "inputs": ["a"], "instructions": "HOW", "criterion": "Right", "verifier": "strict"},
    )
    assert cast(holding) == ["scout:execute", "executor:execute", "strict:verify", "reviewer:review"]
    for told in (briefs(holding, "execute")[1], briefs(holding, "verify")[0]):
        assert "SEEN" in told and "HOW" in told
        assert "UNSEEN" not in told and "SUMMARY" not in told


def test_a_return_to_an_earlier_stage_is_bounded(holding):
    holding.script(run("execute", call("submit_result", summary="No.", send_back="UNSOURCED"), step=2))
    start(holding, {"name": "draft"}, {"name": "facts", "return_to": "draft", "most_returns": 1})
    assert [each["step"] for each in runs_of(holding)] == [1, 2, 1, 2]
    assert "send_back" in briefs(holding, "execute")[1]
    assert "UNSOURCED" in briefs(holding, "execute")[2]
    assert "sent back from `facts` 2 times" in only_card(holding)["title"]


@needs_sandbox
def test_a_stage_by_code_calls_no_model_returns_bad_work_and_keeps_to_the_protection(holding):
    holding.script(writes("*", "wrong.md", attempt=1), writes("*", "a.md"))
    build = {"name": "build", "by": "code", "command": "cp a.md a.html && touch law"}
    holding.put("workflows/flow.toml", {"stages": [{"name": "draft"}, build]})
    holding.add("A task", "--route", "flow", "--protect", "law")
    holding.run()
    assert cast(holding) == ["executor:execute", "executor:execute", "reviewer:review"]
    assert sorted(landed(holding)) == ["a.html", "a.md"]


def test_a_stage_by_the_founder_returns_work_with_a_note_that_its_verifier_sees_too(holding):
    sign = {"name": "sign", "by": "founder", "instructions": "Good?", "return_to": "draft", "most_returns": 0}
    start(holding, {"name": "draft", "criterion": "It is formal"}, sign)
    settle(holding, "reject", "BE-CASUAL")
    assert "BE-CASUAL" in briefs(holding, "execute")[1]
    assert "BE-CASUAL" in briefs(holding, "verify")[1]
    assert only_card(holding)["question"] == "Good?"
    settle(holding)
    assert holding.states() == ["done"]


@pytest.mark.parametrize(("verdict", "added"), [("approve", ["Call Ann"]), ("reject", [])])
def test_tasks_are_filed_only_once_the_founder_has_confirmed_them(holding, verdict, added):
    holding.script(run("execute", hand_in(todo=TASKS), task="A task"))
    start(holding, *CONFIRMED)
    assert "Call Ann" in only_card(holding)["files"][0]["text"]
    assert titles(holding) == ["A task"]
    settle(holding, verdict)
    assert titles(holding)[1:] == added


def test_a_title_that_could_not_be_filed_is_refused_while_its_author_can_mend_it(holding):
    blank = hand_in(todo=[{"title": "\x1f", "brief": "x"}])
    holding.script(run("execute", blank, hand_in(todo=TASKS), task="A task"))
    start(holding, *CONFIRMED)
    settle(holding)
    assert holding.states() == ["done", "done"]


def test_a_parts_confirmed_tasks_wait_for_the_whole(holding):
    holding.put("workflows/flow.toml", {"stages": list(CONFIRMED)})
    holding.script(
        *leads("Whole", assign(part("Minutes", route="flow"))),
        run("execute", hand_in(todo=TASKS), task="Minutes"),
    )
    holding.add("Whole", "--route", "team", "--accept")
    holding.run()
    settle(holding)
    assert titles(holding) == ["Whole", "Minutes"]
    settle(holding)
    assert titles(holding) == ["Whole", "Minutes", "Call Ann"]


def test_rework_must_pass_the_workflows_last_checks_again(holding):
    holding.script(
        writes("*", "a.md", "sound\n", step=1),
        writes("*", "a.md", "TODO\n", attempt=1),
        writes("*", "a.md", "mended\n"),
        run("review", reject(), attempt=1),
    )
    start(holding, {"name": "draft"}, {"name": "lint", "by": "code", "checks": ["@lacks a.md TODO"]})
    assert landed(holding) == {"a.md": "mended\n"}


def test_rework_is_shown_to_the_founder_again_and_only_the_last_confirmed_tasks_are_filed(holding):
    holding.script(
        run("execute", hand_in(todo=TASKS), task="A task", step=1),
        run("execute", hand_in(todo=[{"title": "Call Bob", "brief": "Not Ann"}]), task="A task"),
        run("review", reject(), task="A task", attempt=1),
    )
    start(holding, *CONFIRMED)
    settle(holding)
    assert "Call Bob" in only_card(holding)["files"][0]["text"]
    settle(holding)
    assert titles(holding) == ["A task", "Call Bob"]


@pytest.mark.parametrize(
    ("stages", "told"),
    [
        ([], "at least 1"),
        ([{"name": "a"}, {"name": "a"}], "two stages are named a"),
        ([{"name": "a", "return_to": "a"}], "names no earlier stage"),
        ([{"name": "a", "inputs": ["x"]}], "no stage before a has the output"),
        ([{"name": "a", "by": "code"}], "needs a command or checks"),
        ([{"name": "a", "command": "true"}], 'only for a stage with by = "code"'),
        ([{"name": "a", "outputs": {"x": "text"}}], "cannot be 'text'"),
        ([{"name": "a", "checks": ["@exits a"]}], "Did you mean @exists"),
        (
            [{"name": "a", "outputs": {"page": "file"}, "checks": ["@exists output:pgae"]}],
            "Did you mean page",
        ),
        ([{"name": "a", "most_returns": 1}], "needs a return_to"),
    ],
)
def test_a_bad_workflow_is_explained_and_takes_no_task(holding, stages, told):
    holding.put("workflows/flow.toml", {"stages": stages})
    assert told in holding.cli("check", status=1)
    assert told in holding.cli("task", "add", "site", "A task", "--route", "flow", status=1)


def test_a_workflow_whose_role_is_missing_takes_no_task(holding):
    holding.put("workflows/flow.toml", {"stages": [{"name": "a", "role": "nobody"}]})
    assert "no role nobody" in holding.cli("check")
    assert "no role nobody" in holding.cli("task", "add", "site", "A task", "--route", "flow", status=1)


@pytest.mark.parametrize("unit", ["site", "holding"])
def test_a_panels_researchers_work_apart_and_only_read(holding, unit):
    found = [
        run("execute", write("a.md"), hand_in(findings=f"FINDING-{n}"), task=f"Research ({n} of 3)*")
        for n in (1, 2, 3)
    ]
    holding.script(*found, *PANEL)
    holding.add("Which tea?", "--route", "panel", to=unit)
    holding.run()
    assert cast(holding) == ["critic:execute", "synthesist:execute", "reviewer:review"]
    for label in ("T-0002", "T-0003", "T-0004"):
        (told,) = briefs(holding, "execute", label)
        assert "FINDING" not in told and "write_file" not in told
        assert len(errors(holding, label)) == 1
    assert holding.task()["outputs"] == {
        "findings": ["FINDING-1", "FINDING-2", "FINDING-3"],
        "critique": "CRITIQUE",
        "answer": "ANSWER",
    }


@pytest.mark.parametrize(("failing", "state", "parts"), [("[1]", "done", 3), ("[12]", "blocked", 6)])
def test_a_panel_needs_two_accepted_views_and_gives_up_in_the_end(holding, failing, state, parts):
    holding.direction(rules={"rework_rounds": 0, "attempts_per_step": 2})
    holding.script(
        run("review", reject(), task=f"Research ({failing} of*"),
        run("execute", hand_in(findings="FINDING"), role="researcher"),
        *PANEL,
    )
    holding.add("Which tea?", "--route", "panel")
    holding.run()
    assert (holding.task()["state"], len(holding.task()["parts"])) == (state, parts)


def test_parts_that_were_undone_teach_nothing(holding):
    def learns(text, **keys):
        return run("execute", call("submit_result", summary="Done.", remember=[{"text": text}]), **keys)

    holding.script(
        learns("UNDONE", task="T-000[23]"),
        learns("KEPT", task="T-000[45]"),
        run("execute", call("submit_result", summary="No.", send_back="Wrong."), step=2, attempt=1),
        run("execute", result()),
        run("review", accept()),
    )
    start(holding, {"name": "look", "parallel": 2}, {"name": "judge", "return_to": "look"})
    assert [each["text"] for each in holding.json("memory", "list")] == ["KEPT"]
