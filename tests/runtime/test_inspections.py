"""Checks and landing: what is checked is what lands, and the founder's own edits are kept."""

import pytest

from tests.support.holding import FILES, call, result, run, write
from tests.support.sandbox import needs_sandbox

ASK = call("ask_founder", question="Go on?")
LINES = "one\n\n\n\n\ntwo\n"


def direct(holding, *options, title="A task"):
    return holding.add(title, "--route", "direct", *options)


def returns(holding):
    return [entry["text"] for entry in holding.events("task_returned")]


def edit_while_it_works(holding, path, content, *options):
    direct(holding, *options)
    holding.run()
    holding.put(f"directions/site/work/{path}", content)
    holding.cli("card", "approve", "Q-001")
    holding.run()


@needs_sandbox
def test_a_failed_check_sends_the_task_back_with_its_output_and_needs_no_capability(holding):
    holding.script(
        run("execute", write("a.md", "wrong\n"), result(), step=1),
        run("execute", write("a.md", "right\n"), result()),
    )
    direct(holding, "--check", "cat a.md; touch litter; grep -q right a.md")
    holding.run()
    (reason,) = returns(holding)
    assert "Exit status 1.\nwrong" in reason
    assert len(holding.events("checks_passed")) == 1
    assert {path.name: path.read_text() for path in holding.work().iterdir()} == {"a.md": "right\n"}


@needs_sandbox
@pytest.mark.parametrize("check", ["false", "no-such-program", "sleep 60", "kill -9 $$"])
def test_a_check_that_does_not_exit_zero_is_never_a_pass(holding, check):
    holding.mandate(rules={"rework_rounds": 0, "command_seconds": 0.3})
    direct(holding, "--check", "true", "--check", check)
    holding.run()
    assert holding.states() == ["blocked"]
    assert not holding.events("task_accepted")


@needs_sandbox
def test_a_check_cannot_pass_on_an_ignored_file_that_would_not_land(holding):
    holding.mandate(rules={"rework_rounds": 0})
    holding.direction(capabilities=[*FILES, "run_command(*)"])
    holding.script(run("execute", write(".gitignore", "x\n"), call("run_command", command=">x"), result()))
    direct(holding, "--check", "test -e x")
    holding.run()
    assert holding.states() == ["blocked"]
    assert "ignored by git: x" in holding.task()["steps"][0]["summary"]


@needs_sandbox
def test_checks_run_again_when_the_base_has_moved(holding):
    holding.script(
        run("execute", write("a.md"), ASK, result(), step=1),
        run("execute", call("delete_file", path="bad"), result()),
    )
    edit_while_it_works(holding, "bad", "x", "--check", "test ! -e bad")
    (reason,) = returns(holding)
    assert "Newer work has been merged in" in reason
    assert [path.name for path in holding.work().iterdir()] == ["a.md"]


def test_the_founders_edit_is_merged_with_the_tasks(holding):
    holding.put("directions/site/work/a.md", LINES)
    holding.script(run("execute", write("a.md", LINES.replace("one", "ONE")), ASK, result()))
    edit_while_it_works(holding, "a.md", LINES.replace("two", "TWO"))
    assert holding.work("a.md").read_text() == LINES.upper()


def test_a_conflict_goes_back_to_the_executor_and_its_markers_never_land(holding):
    holding.put("directions/site/work/a.md", "old\n")
    holding.script(
        run("execute", write("a.md", "task\n"), ASK, result(), step=1),
        run("execute", call("read_file", path="a.md"), result(), step=2),
        run("execute", write("a.md", "both\n"), result()),
    )
    edit_while_it_works(holding, "a.md", "founder\n")
    conflict, markers = returns(holding)
    assert "same places in a.md" in conflict
    assert "markers remain in a.md" in markers
    assert any("<<<<<<<" in text and "founder" in text for text, _ in holding.tool_results())
    assert holding.work("a.md").read_text() == "both\n"


def test_parallel_tasks_all_land_and_leave_no_worktree(holding):
    holding.mandate(rules={"wip_production": 5})
    holding.script(*(run("execute", write(f"{name}.md"), result(), task=name) for name in "abcd"))
    for name in "abcd":
        direct(holding, title=name)
    holding.run()
    assert sorted(path.stem for path in holding.work().iterdir()) == list("abcd")
    assert not list(holding.workspace.worktrees.iterdir())


def test_the_founders_ignored_files_are_neither_shown_nor_replaced(holding):
    holding.put("directions/site/work/.gitignore", "private.txt\n")
    holding.put("directions/site/work/private.txt", "mine\n")
    holding.script(
        run(
            "execute",
            call("read_file", path="private.txt"),
            write(".gitignore", "\n"),
            write("private.txt", "theirs\n"),
            result(),
        )
    )
    direct(holding)
    holding.run()
    assert holding.tool_results()[0][1]
    assert holding.work("private.txt").read_text() == "mine\n"
    assert "your own version was kept of private.txt" in holding.events("task_done")[0]["text"]


def test_a_file_that_the_founder_has_deleted_stays_deleted(holding):
    holding.script(
        run("execute", write("a.md"), result(), task="a"), run("execute", write("b.md"), result(), task="b")
    )
    direct(holding, title="a")
    holding.run()
    holding.work("a.md").unlink()
    direct(holding, title="b")
    holding.run()
    assert [path.name for path in holding.work().iterdir()] == ["b.md"]
