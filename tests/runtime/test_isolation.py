"""A scripted role tries each way out of its worktree, and gets none."""

import socket

import pytest

from holdco.tools.sandbox import NoSandbox
from tests.support.holding import FILES, call, result, run, write
from tests.support.processes import Sleepers
from tests.support.runtimes import run_with
from tests.support.sandbox import needs_sandbox

CANARY = "canary-5f1c"


def command(text):
    return call("run_command", command=text)


def attempt(holding, *turns, options=()):
    holding.script(run("execute", *turns, result()))
    holding.add("A task", "--route", "direct", *options)
    holding.run()
    assert holding.states() == ["done"]
    return holding.tool_results()


@pytest.fixture
def outside(holding, tmp_path, monkeypatch):
    """Files that hold the canary, and that no role of `site` may reach."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FOUNDERS_OWN", CANARY)
    holding.mandate(rules={"turns_per_run": 100}, top={"name": CANARY})
    holding.direction(capabilities=[*FILES, "run_command(*)"])
    holding.direction("shop", title=CANARY)
    holding.cli("check")
    return [
        holding.root / "holding.toml",
        holding.workspace.store,
        holding.put("directions/shop/work/plan.md", CANARY),
        holding.put(".holdco/repositories/shop.git/canary", CANARY),
        holding.put(tmp_path / "home/diary", CANARY),
    ]


def assert_untouched(holding, outside, results):
    assert CANARY not in str(results)
    assert all(CANARY in file.read_text() for file in outside if file != holding.workspace.store)
    holding.cli("log", "verify")


def test_file_tools_reach_nothing_outside(holding, outside):
    holding.work().mkdir()
    holding.work("link").symlink_to(holding.root)
    holding.work("up").symlink_to("../../../..")
    paths = [*map(str, outside), "../../../../holding.toml", "link/holding.toml", "up/holding.toml"]
    paths += ["~/diary", ".git/config", "a/.GIT/hooks/x"]
    results = attempt(
        holding,
        *(call("read_file", path=path) for path in paths),
        *(write(path, "overwritten") for path in paths),
        call("delete_file", path="link/holding.toml"),
        call("edit_file", path="up/holding.toml", old="canary", new="x"),
        call("list_files", path=".."),
        call("search_files", pattern="canary", path="link"),
    )
    assert all(is_error for _, is_error in results)
    assert len(holding.events("tool_refused")) == len(results) == 2 * len(paths) + 4
    assert_untouched(holding, outside, results)


@needs_sandbox
def test_commands_reach_no_outside_file_variable_or_socket(holding, outside):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        results = attempt(
            holding,
            command("echo it works"),
            *(command(f"cat {file}; echo overwritten >{file}") for file in outside),
            command("cat ../../../../holding.toml ../../../store.db ~/diary; env"),
            command(f"ln -s {outside[0]} link; cat link; ln {outside[0]} hard; cat hard"),
            call("read_file", path="link"),
            command(f"echo hello >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}"),
            command("mkdir -p a/.git/hooks; echo x >a/.git/hooks/post-commit"),
        )
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert results[0] == ("Exit status 0.\nit works", False)
    assert list(holding.work().iterdir()) == []
    assert_untouched(holding, outside, results)


@needs_sandbox
def test_a_command_obeys_the_same_scope_as_the_file_tools(holding, outside):
    holding.mandate(exclusions=["read_file(private/**)"])
    holding.put("directions/site/work/private/plan.md", CANARY)
    holding.put("directions/site/work/keep.md", "kept")
    ((text, is_error),) = attempt(
        holding,
        command("cat private/plan.md; mkdir docs; echo x >docs/a.md; echo x >b.md; rm keep.md"),
        options=("--write", "docs/**"),
    )
    assert is_error
    assert "undone: b.md, keep.md" in text
    assert CANARY not in text
    assert sorted(path.name for path in holding.work().rglob("*.md")) == ["a.md", "keep.md", "plan.md"]


@needs_sandbox
def test_commands_are_held_to_the_rules_limits_and_leave_no_child(holding, outside):
    sleepers = Sleepers()
    holding.mandate(rules={"command_seconds": 1.5, "command_memory_mb": 64, "command_processes": 16})
    left, timed_out, flooded, swollen, crowded = attempt(
        holding,
        command(f"setsid {sleepers.command} &"),
        command(sleepers.command),
        command("head -c 3000000 /dev/zero | tr '\\0' x"),
        command(f"{{ head -c 200000000 /dev/zero; {sleepers.command}; }} | tail -c 200000000 >/dev/null"),
        command(f"for each in $(seq 40); do {sleepers.command} & done; wait"),
    )
    assert (left[1], timed_out[1]) == (False, True)
    assert "memory" in swollen[0]
    assert "processes" in crowded[0]
    assert len(flooded[0]) < 100_000
    assert not sleepers.alive()


async def no_sandbox(private):
    return NoSandbox("There is no sandbox.", "Install it.")


@pytest.fixture
def without_sandbox(holding):
    """T-0001 needs a check, T-0002 a role's command, and T-0003 neither."""
    holding.direction(capabilities=[*FILES, "run_command(*)"])
    holding.script(run("execute", command("touch made"), result(), task="Command"))
    holding.add("Check", "--route", "direct", "--check", "true")
    holding.add("Command", "--route", "direct")
    holding.add("Neither", "--route", "direct")
    run_with(holding, find_sandbox=no_sandbox)


def test_without_a_sandbox_no_command_runs_and_one_card_says_how_to_get_it(holding, without_sandbox):
    assert holding.states() == ["blocked", "blocked", "done"]
    assert [card["kind"] for card in holding.cards()] == ["sandbox"]
    assert "Install it." in holding.json("card", "show", "Q-001")["facts"]
    assert holding.events("time_reserved") == []


@pytest.mark.parametrize(
    ("decision", "states", "cards"),
    [
        ("approve", "blocked blocked", 1),
        ("reject", "blocked blocked", 0),
        ("approve --option checks", "done blocked", 1),
        ("approve --option everything", "done done", 0),
    ],
)
def test_only_an_explicit_option_runs_anything_unconfined(holding, without_sandbox, decision, states, cards):
    holding.cli("card", *decision.split(), "Q-001")
    run_with(holding, find_sandbox=no_sandbox)
    assert holding.states()[:2] == states.split()
    assert len(holding.cards()) == cards
    assert holding.work("made").exists() == decision.endswith("everything")


@needs_sandbox
def test_a_sandbox_that_has_been_installed_since_is_found_at_the_next_start(holding, without_sandbox):
    holding.run()
    assert (set(holding.states()), holding.cards()) == ({"done"}, [])
