import os
import pty
import subprocess
import sys
import tomllib

import pytest

from tests.support.holding import Holding

LOCAL = ["--provider", "openai", "--base-url", "http://127.0.0.1:8080/v1", "--model", "small"]


def settings(root, path="holding.toml"):
    return tomllib.loads((root / path).read_text())


def test_options_give_a_commented_workspace_that_finishes_a_task(tmp_path, server):
    fresh, goal = Holding(tmp_path), 'Чинить "велосипеды" \\ fast'
    reach = ["--base-url", server.url, "--key-env", "ANTHROPIC_API_KEY"]
    said = fresh.cli("init", "--goal", goal, "--budget", "$7,50", *reach)
    assert "holdco doctor" in said
    assert settings(tmp_path)["mandate"]["goals"] == [goal]
    assert "# all that it may ever spend" in (tmp_path / "holding.toml").read_text()
    assert [unit["usd"]["limit"] for unit in fresh.json("budget", "show")] == [7.5, 3.75]
    fresh.add(to="main")
    fresh.run()
    assert fresh.task("T-0001")["state"] == "done"


def test_a_terminal_is_asked_for_what_is_missing_and_again_after_a_mistake(tmp_path):
    ours, theirs = pty.openpty()
    answers = ["Mend bikes", "lots", "8", "openai", "localhost", "http://127.0.0.1:8080/v1", "", "", "", ""]
    os.write(ours, "\n".join(answers).encode() + b"\n")
    command = [sys.executable, "-m", "holdco", "init", tmp_path, "--model", "small"]
    subprocess.run(command, stdin=theirs, stdout=theirs, timeout=60, check=True)
    os.close(ours), os.close(theirs)
    written = settings(tmp_path)
    assert written["mandate"]["budget"] == {"usd": 8}
    assert written["models"]["default"] == {
        "provider": "openai",
        "name": "small",
        "base_url": "http://127.0.0.1:8080/v1",
        "price": {"input": 0, "output": 0},
    }


def test_a_template_becomes_the_first_direction(tmp_path):
    fresh = Holding(tmp_path)
    assert "the action publish" in fresh.cli("init", "--template", "content-site", "--goal", "Guides")
    direction = settings(tmp_path, "directions/main/direction.toml")
    assert (direction["goal"], direction["lead"], direction["budget"]) == ("Guides", "editor", {"usd": 10})
    fresh.cli("check")


def test_a_template_with_an_inbox_says_where_files_go_and_which_action_it_added(tmp_path):
    said = Holding(tmp_path).cli("init", "--template", "document-intake")
    assert "directions/main/inbox/" in said and "post_entry" in said and "task add" not in said


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (LOCAL, "--price is needed"),
        (["--model", "no-such-model"], "--price is needed"),
        (["--provider", "openai"], "--base-url is needed"),
        ([*LOCAL, "--price", "2"], "such as 2/10"),
        (["--provider", "script", "--model", "small"], "--model is for a real model"),
        (["--budget", "-3"], "not an amount"),
        (["--template", "studo"], "Did you mean studio?"),
        (["--base-url", "http://me:hunter2@127.0.0.1"], "no password"),
        (["--key-env", "sk_hunter2"], "not the key"),
    ],
)
def test_a_bad_option_is_explained_and_nothing_is_written(tmp_path, options, said):
    error = Holding(tmp_path).cli("init", *options, status=2)
    assert said in error and "hunter2" not in error
    assert not list(tmp_path.iterdir())


def test_a_script_that_is_already_there_is_kept(tmp_path):
    fresh = Holding(tmp_path)
    own = fresh.put("rehearsal.toml", "# Mine\n")
    fresh.cli("init", "--provider", "script")
    assert (settings(tmp_path)["models"]["default"]["path"], own.read_text()) == (own.name, "# Mine\n")


@pytest.mark.parametrize("provider", ["anthropic", "script"])
def test_a_template_that_cannot_be_opened_leaves_no_workspace(tmp_path, provider):
    fresh = Holding(tmp_path)
    fresh.put("templates/mine/direction.toml", {"goal": "Sell", "lead": "nobody"})
    assert "nobody" in fresh.cli("init", "--provider", provider, "--template", "mine", status=1)
    assert [each.name for each in tmp_path.iterdir()] == ["templates"]
