"""The shapes that repositories come in. Each must give a branch with the change, and nothing else."""

import shutil
from contextlib import closing

import pytest

from holdco.company import settings
from holdco.runtime.checkups.software_checkup import software_notes
from holdco.store.database import Store
from holdco.tools.founders_git import FoundersGit
from holdco.tools.repository import Repository
from tests.support.cards import add
from tests.support.holding import call, result, run
from tests.support.leads import only_card, writes
from tests.support.repositories import Checkout, work_on

PRICES, BRANCH = "src/shop/prices.py", "holdco/T-0001-work"


def cloned(checkout, *options):
    checkout.commit("Second", {"README.md": "second\n"})
    checkout.commit("Third", {"README.md": "third\n"})
    checkout.git("config", "uploadpack.allowFilter", "true")
    copy = Checkout(checkout.folder.with_name("my copy"), None)
    copy.git("clone", *options, checkout.folder.as_uri(), ".")
    return copy


def shallow(checkout):
    return cloned(checkout, "--depth=1")


def partial(checkout):
    return cloned(checkout, "--filter=blob:none")


def partial_and_ahead(checkout):
    (copy := partial(checkout)).name_the_founder()
    copy.commit("Mine", {"mine.md": "mine"})
    return copy


def sparse(checkout):
    return cloned(checkout, "--sparse")


def linked(checkout):
    checkout.git("worktree", "add", "-b", "topic", folder := checkout.folder.with_name("linked"))
    return Checkout(folder, None)


def detached(checkout):
    checkout.git("switch", "--detach")
    checkout.git("branch", "-D", "main")
    return checkout


def on_master(checkout):
    checkout.git("branch", "-m", "master")
    return checkout


def with_its_remote_gone(checkout):
    shutil.rmtree(checkout.with_remote().folder)
    return checkout


def with_odd_files(checkout):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    checkout.write({"go.bat": "a\r\n", "run": "", "build/kept": "", "a.bin": pointer, "é x.pyc": ""})
    (checkout.folder / "run").chmod(0o755)
    (checkout.folder / "inside").symlink_to("src")
    (checkout.folder / "outside").symlink_to("../elsewhere")
    checkout.git("add", "--force", ".")
    checkout.commit("Odd", {".gitattributes": "* text=auto eol=crlf\n*.bin filter=lfs -text\n"})
    return checkout


def with_nested_submodules(checkout):
    inner, outer = (Checkout(checkout.folder.with_name(each), {"it": each}) for each in ("inner", "outer"))
    for parent, child in ((outer, inner), (checkout, outer)):
        parent.git("submodule", "add", f"../{child.folder.name}")
        parent.git("commit", "-m", "Add a submodule")
    return checkout


SHAPES = [
    shallow,
    partial,
    partial_and_ahead,
    sparse,
    linked,
    detached,
    on_master,
    with_its_remote_gone,
    with_odd_files,
]


@pytest.mark.parametrize("shape", [*SHAPES, with_nested_submodules])
def test_a_branch_holds_the_change_and_nothing_else(holding, checkout, shape):
    checkout = work_on(holding, shape(checkout), setup=["git rev-parse HEAD"], checks=[f"test -f {PRICES}"])
    before = checkout.fingerprint()
    holding.script(writes("*", "a.md"))
    add(holding, "Work")
    holding.run()

    assert holding.states() == ["done"], only_card(holding)["facts"]
    assert checkout.git("diff", "--name-only", "HEAD", BRANCH) == "a.md"
    assert checkout.fingerprint() == before


def test_submodules_that_were_never_initialised_are_fetched(holding, checkout):
    work_on(holding, with_nested_submodules(checkout).clone("fresh"))
    holding.script(run("execute", call("read_file", path="outer/inner/it"), result()))
    add(holding, "Work")
    holding.run()

    assert holding.tool_results()[0] == ("inner", False)


def test_a_submodule_is_found_once_the_founder_has_fetched_it(holding, checkout):

    library = Checkout(checkout.folder.with_name("library"), {"it": "one"})
    checkout.git("submodule", "add", library.folder)
    checkout.git("update-index", "--cacheinfo", f"160000,{library.commit('Two', {'it': 'two'})},library")
    checkout.git("commit", "-m", "Pin it")
    away = library.folder.rename(library.folder.with_name("away"))
    theirs = FoundersGit(Repository(holding.root / "ours.git"), checkout.folder)
    assert "is empty" in theirs.fetch_base(None).remarks[0]

    checkout.git("-C", "library", "fetch", away)
    assert theirs.fetch_base(None).remarks == []


def notes(holding):

    holding.cli("check")
    with closing(Store(holding.workspace.store, "founder")) as store:
        return "\n".join(software_notes(holding.workspace, store.write(settings.current), "site"))


def test_a_check_says_what_is_wrong_before_any_task(holding, checkout, tmp_path):
    assert notes(holding) == ""
    work_on(holding, checkout, base="trunk", sandbox={"toolchains": [str(tmp_path / "none"), "~"]})
    said = notes(holding)
    assert "has no branch trunk" in said and "does not exist" in said and "would show your home" in said

    work_on(holding, with_its_remote_gone(with_odd_files(checkout)), copy_in=[".env"])
    said = notes(holding)
    assert "which is missing" in said and "LFS" in said and "copy_in names .env" in said

    empty = work_on(holding, Checkout(tmp_path / "empty", None))
    assert "is not the top of a git repository" in notes(holding)
    empty.git("init")
    assert "has no commit yet" in notes(holding)


def test_a_branch_in_the_way_of_the_prefix_is_found_before_any_call(holding, checkout):
    checkout.git("branch", "holdco")
    add(holding, "Work")
    holding.run()

    assert "branch_prefix" in only_card(holding)["facts"] and "branch_prefix" in notes(holding)
    assert holding.events("call_settled") == []


def test_a_rewritten_file_keeps_its_line_endings_and_its_mode(holding, checkout):
    checkout.write({"go.bat": "one\r\ntwo\r\n"})
    (checkout.folder / "go.bat").chmod(0o755)
    checkout.commit("Add it", {"go.bat": "one\r\ntwo\r\n"})
    holding.script(writes("*", "go.bat", "one\ntwo\nthree\n"))
    add(holding, "Work")
    holding.run()

    assert checkout.git("diff", "--numstat", "--summary", "main", BRANCH) == "1\t0\tgo.bat"


def test_a_tracked_secret_is_neither_shown_nor_replaced_by_its_mask(holding, checkout, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "a-long-token")
    checkout.commit("Oops", {"app.ini": "token = a-long-token\nsize = 1\n"})
    work_on(holding, checkout, secrets={"TOKEN": {"env": "SHOP_TOKEN"}})
    turns = (
        call("read_file", path="app.ini"),
        call("git_blame", path="app.ini", lines=1),
        call("write_file", path="app.ini", content="token = [secret]\nsize = 2\n"),
        call("edit_file", path="app.ini", old="size = 1", new="size = 2"),
    )
    holding.script(run("execute", *turns, result()))
    add(holding, "Work")
    holding.run()

    assert "a-long-token" not in holding.cli("task", "show", "T-0001", "--runs", "--json")
    assert checkout.show(BRANCH, "app.ini") == "token = a-long-token\nsize = 2"


@pytest.mark.parametrize("is_made", [False, True])
def test_a_kill_during_landing_leaves_one_branch(holding, checkout, tmp_path, monkeypatch, is_made):
    git = f'{shutil.which("git")} "$@"'
    (wrapper := tmp_path / "bin/git").parent.mkdir()
    kill = f"{git if is_made else ':'}; kill -9 $PPID; exit"
    wrapper.write_text(f'#!/bin/sh\nif [ "$1 $2" = "update-ref -m" ]; then {kill}; fi\nexec {git}\n')
    wrapper.chmod(0o755)
    holding.script(writes("*", "a.md"))
    add(holding, "Work")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(wrapper.parent), prepend=":")
        with holding.running() as runtime:
            assert runtime.wait(30) == -9
    assert checkout.branches() == [BRANCH] * is_made
    holding.run()

    assert (holding.states(), checkout.branches()) == (["done"], [BRANCH])
    assert checkout.git("log", "--format=%s", f"main..{BRANCH}") == "Work"


@pytest.mark.parametrize(("base", "expected"), [("v1", "Begin"), ("origin/main", "Theirs"), ("main", "Mine")])
def test_the_base_may_be_a_tag_a_remotes_branch_or_a_local_one(holding, checkout, base, expected):
    checkout.git("tag", "-a", "v1", "-m", "One")
    colleague = checkout.with_remote().clone("colleague")
    colleague.commit("Theirs", {"theirs.md": ""})
    colleague.git("push")
    checkout.commit("Mine", {"mine.md": ""})
    work_on(holding, checkout, base=base)
    holding.script(writes("*", "a.md"))
    add(holding, "Work")
    holding.run()

    assert checkout.git("log", "-1", "--format=%s", f"{BRANCH}^") == expected
