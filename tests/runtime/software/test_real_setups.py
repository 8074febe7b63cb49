"""What real projects' setups do, and what becomes of a direction that is cut short in one."""

import socket
import tarfile

import pytest

from tests.support.cards import add
from tests.support.holding import Holding, call, eventually, result, run, write
from tests.support.leads import briefs, only_card, settle, writes
from tests.support.repositories import Checkout, work_on

PRICES, BRANCH = "src/shop/prices.py", "holdco/T-0001-work"


def output_of(holding, command):
    holding.script(run("execute", call("run_command", command=command), result()))
    (label,) = add(holding, "Work")
    holding.run()
    assert not holding.cards(), only_card(holding)["facts"]
    return holding.tool_results(label)[0][0].removeprefix("Exit status 0.\n")


def installed_from(path):
    """The record that pip leaves of an install that is not editable."""
    folder = ".venv/lib/python3/site-packages/shop-1.dist-info"
    kind = "archive_info" if path.endswith(".whl") else "dir_info"
    record = f'{{"{kind}": {{}}, "url": "file://%s{path}"}}'
    return [f"mkdir -p {folder} && printf '{record}' $PWD > {folder}/direct_url.json"]


def test_the_setup_can_take_a_version_from_git_and_roles_get_no_git(holding, checkout):
    checkout.git("tag", "v1.2.0")
    colleague = checkout.with_remote().clone("colleague")
    colleague.commit("Newer", {"newer.md": "newer"})
    colleague.git("push")
    work_on(holding, checkout, setup=["git describe --tags --dirty > version"])

    assert output_of(holding, "test ! -e .git && cat version") == "v1.2.0"


def test_what_the_setup_builds_is_never_tested_in_place_of_a_roles_code(holding, checkout):
    work_on(holding, checkout, setup=[f"mkdir build && cp {PRICES} build/"])

    assert output_of(holding, "test ! -e build && mkdir build && echo afresh") == "afresh"


@pytest.mark.parametrize("path", ["", "/dist/shop-1-py3-none-any.whl"])
def test_a_project_installed_as_a_copy_is_refused(holding, checkout, path):
    work_on(holding, checkout, setup=installed_from(path))
    add(holding, "Work")
    holding.run()

    assert "installs a copy of shop-1" in only_card(holding)["facts"]


def test_a_submodule_may_be_installed_as_a_copy_and_a_new_pin_is_set_up_again(holding, checkout, tmp_path):
    library = Checkout(tmp_path / "library", {"it": "one"})
    checkout.git("submodule", "add", library.folder)
    checkout.git("commit", "-m", "Add the library")
    work_on(holding, checkout, setup=[*installed_from("/library"), "cp library/it .venv/"])
    assert output_of(holding, "cat .venv/it") == "one"

    library.commit("Two", {"it": "two"})
    checkout.git("submodule", "update", "--remote")
    checkout.git("commit", "-am", "Pin it")
    assert output_of(holding, "cat .venv/it") == "two"


def test_a_failing_setup_runs_once_for_all_tasks_and_again_when_asked(holding, checkout):
    work_on(holding, checkout, setup=["false"])
    add(holding, "One", "Two", "Three")
    holding.run()
    assert len(holding.events("setup_begun")) == 1

    holding.cli("card", "approve", only_card(holding)["id"])
    holding.run()
    assert len(holding.events("setup_begun")) == 2


def test_the_setup_trusts_this_machines_authorities(holding, checkout, tmp_path, monkeypatch):
    (bundle := tmp_path / "proxy.pem").write_text("the proxy's")
    monkeypatch.setenv("PIP_CERT", str(bundle))
    work_on(holding, checkout, setup=['cp "$PIP_CERT" seen'])

    assert output_of(holding, 'test -z "$PIP_CERT" && cat seen') == "the proxy's"


def test_programs_that_the_setup_puts_in_its_home_are_found(holding, checkout):
    tool = "mkdir -p ~/.local/bin ~/.cache/ms-playwright ~/.cache/pip && cp /bin/ls ~/.local/bin/tool"
    work_on(holding, checkout, setup=[tool])

    assert output_of(holding, "touch ~/.cache/new && tool ~/.cache").split() == ["ms-playwright", "new"]


def test_a_workspaces_links_lead_to_the_tasks_own_code(holding, checkout):
    link = "mkdir node_modules && ln -s ../src/shop node_modules/shop && echo changed >> README.md"
    work_on(holding, checkout, setup=[link])

    said = output_of(holding, f"echo new > {PRICES}; touch node_modules/.cache/a; cat node_modules/shop/p*")
    assert said == "new"
    assert checkout.git("diff", "--name-only", "main", BRANCH) == PRICES


def test_the_reviewer_is_told_that_a_changed_lock_file_was_not_installed(holding, checkout):
    work_on(holding, checkout, setup=["true"])
    holding.script(writes("*", "requirements.txt", "six\n"))
    add(holding, "Work")
    holding.run()

    assert "the base's dependencies: the change to requirements.txt" in briefs(holding, "review")[0]
    assert len(holding.events("setup_begun")) == 1


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_setup_that_is_cut_short_is_run_again_from_nothing(holding, checkout, ending):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        wait = f"cat < /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        work_on(holding, checkout, setup=[f"mkdir tools && {{ {wait}; echo whole > tools/it; }}"])
        add(holding, "First")
        with holding.running() as runtime, server.accept()[0] as setup:
            runtime.kill() if ending == "kill" else holding.cli("stop")
            setup.settimeout(30)
            assert setup.recv(1) == b""
    if ending == "stop":
        holding.cli("resume")

    assert output_of(holding, "cat tools/it") == "whole"


@pytest.mark.parametrize("is_revised", [False, True])
def test_a_stop_does_not_wait_for_a_silent_remote(holding, checkout, is_revised):
    checkout.with_remote()
    holding.script(writes("*", "one.md", step=1), writes("*", "two.md", step=2))
    add(holding, "Work")
    if is_revised:  # the base is fetched again once the founder has moved the branch
        holding.run()
        checkout.git("switch", BRANCH)
        checkout.commit("Mine", {"mine.md": "mine"})
        checkout.git("switch", "main")
        holding.cli("task", "revise", "T-0001", "More")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        checkout.git("remote", "set-url", "origin", f"git://127.0.0.1:{server.getsockname()[1]}/shop")
        with holding.running(), server.accept()[0] as fetch:
            holding.cli("stop")
            fetch.settimeout(20)
            eventually(lambda: fetch.recv(4096) == b"")
    assert holding.cards() == []

    holding.cli("resume")
    holding.run()
    assert holding.states() == ["done"]


def test_a_restored_workspace_sets_up_again_and_goes_on_with_its_branch(holding, checkout, tmp_path):
    work_on(holding, checkout, setup=["mkdir tools && touch tools/it"], checks=["test -f tools/it"])
    holding.script(writes("*", "one.md", step=1), writes("*", "two.md", step=2))
    add(holding, "Work")
    holding.run()
    holding.cli("backup", file := tmp_path / "backup.tar.gz")
    holding.cli("restore", file, tmp_path / "restored")
    restored = Holding(tmp_path / "restored")
    restored.cli("resume")
    restored.cli("task", "revise", "T-0001", "More")
    restored.run()

    assert checkout.git("diff", "--name-only", "main", BRANCH).split() == ["one.md", "two.md"]


def test_a_backup_leaves_out_the_secret_of_a_closed_direction(holding, tmp_path):
    holding.put("token.txt", "a-long-token")
    holding.direction(secrets={"TOKEN": {"file": "token.txt"}})
    holding.cli("direction", "close", "site", "--yes")
    holding.run()
    assert "token.txt" not in (holding.root / "directions/site/direction.toml").read_text()
    holding.cli("backup", file := tmp_path / "backup.tar.gz")

    with tarfile.open(file) as archive:
        assert "holding.toml" in archive.getnames() and "token.txt" not in archive.getnames()


def test_a_named_cache_can_be_written_inside_what_the_setup_made(holding, checkout):
    work_on(holding, checkout, setup=["mkdir -p .venv/lib"], sandbox={"caches": [".venv/lib/compiled/"]})

    said = output_of(holding, "touch .venv/lib/compiled/a && ! touch .venv/lib/b")
    assert "lib/b': Read-only" in said


def test_what_only_an_earlier_setup_made_never_lands(holding, checkout):
    work_on(holding, checkout, setup=["echo made > old.txt"])
    command, question = call("run_command", command="ls"), call("ask_founder", question="Go on?")
    holding.script(run("execute", command, question, command, write("a.md"), result()))
    add(holding, "Work")
    holding.run()
    work_on(holding, checkout, setup=["echo made > new.txt"])
    settle(holding, note="Yes")

    assert checkout.git("diff", "--name-only", "main", BRANCH) == "a.md"


def test_a_role_that_turns_the_tests_off_is_stopped_by_canon(holding, checkout):
    checkout.commit("Add the tests", {"test.sh": "test ! -e a.md\n"})
    work_on(holding, checkout, checks=["sh test.sh"], canon=["test.sh"])
    holding.script(run("execute", write("a.md"), write("test.sh", "true\n"), result()))
    add(holding, "Work")
    holding.run()

    assert only_card(holding)["kind"] == "canon" and checkout.branches() == []
