import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from holdco.tools.folder_scan import erase
from holdco.tools.repository import Repository
from holdco.tools.worktree import Snapshot, Worktree
from tests.support.folders import Executable, Link, commit_of, everything, fill, in_commit, on_disk

BASE = {
    ".gitignore": b"cache/\n*.log\n",
    "docs/a.md": b"a\n",
    "legal/terms": b"terms\n",
    "legal/founders-link": Link("/etc"),
    "run": Executable(b"run\n"),
}
DEEP = "for i in 1 2 3; do mkdir -p up/$P; mv deep up/$P/; mv up deep; done"
DAMAGE = [
    "echo x >> legal/terms; echo x > legal/new; rm run",
    "chmod +x legal/terms; chmod -x run",
    "echo x > legal/new; chmod 000 legal/terms legal/new legal .",
    "rm -r legal; ln -s ../../outside legal",
    "rm -r legal; echo x > legal",
    "rm run; mkdir run; echo x > run/a.log",
    "rm legal/terms; mkfifo legal/terms legal/.gitignore .gitattributes",
    "git init -q legal; echo 'gitdir: /nowhere' > .git; chmod 000 legal/.git",
    "mv legal moved",
    "rm -r legal; mkdir legal; ln run legal/terms",
    "echo '*' > .gitignore; echo x > legal/terms; echo x > legal/new",
    "echo new > legal/.gitignore; echo x > legal/new",
]


def only_docs(path):
    return path.startswith("docs/")


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository.git")


@pytest.fixture
def base(repository):
    return commit_of(repository, BASE)


@pytest.fixture
def worktree(repository, base, tmp_path):
    worktree = Worktree(repository, tmp_path / "task")
    worktree.ensure(base)
    return worktree


def shell(worktree, script):
    subprocess.run(["sh", "-ec", script], cwd=worktree.root, env={"PATH": os.environ["PATH"]}, check=True)


def test_a_checkout_holds_the_files_and_no_metadata(worktree):
    assert on_disk(worktree.root) == BASE


def test_resuming_keeps_unfinished_work(worktree, repository, base):
    fill(worktree.root, {"docs/a.md": b"half done"})
    Worktree(repository, worktree.folder).ensure(base)
    assert on_disk(worktree.root) == BASE | {"docs/a.md": b"half done"}


def test_an_interrupted_checkout_is_finished_despite_its_lock(repository, base, tmp_path):
    fill(
        tmp_path / "cut", {"files/docs/a.md": b"", "index.lock": b"", "index": b"torn", "seen": b"\xff\0 12"}
    )
    worktree = Worktree(repository, tmp_path / "cut")
    worktree.ensure(base)
    assert on_disk(worktree.root) == BASE


@pytest.mark.parametrize(
    "damage", [*DAMAGE, "mkdir -p cache/a empty; touch cache/a/b c.log; chmod 000 cache/a"]
)
def test_reset_leaves_exactly_the_commit(damage, worktree, base, tmp_path):
    outside = fill(tmp_path / "outside", {"terms": b"mine"})
    shell(worktree, damage)
    worktree.reset(base)
    assert on_disk(worktree.root) == BASE
    assert on_disk(outside) == {"terms": b"mine"}


def test_reset_moves_to_another_commit(worktree, repository, base):
    other = {"docs": b"now a file", "run/inner": b"1", "legal/terms": Executable(b"terms\n")}
    worktree.reset(commit_of(repository, other, base))
    assert on_disk(worktree.root) == other


def test_a_root_swapped_for_a_link_is_not_followed(worktree, base, tmp_path):
    outside = fill(tmp_path / "outside", {"mine": b"1"})
    shell(worktree, "cd ..; rm -r files; ln -s ../outside files")
    worktree.reset(base)
    assert (on_disk(worktree.root), on_disk(outside)) == (BASE, {"mine": b"1"})


@pytest.mark.parametrize("damage", DAMAGE)
def test_confine_undoes_what_is_out_of_scope_and_keeps_the_rest(damage, worktree, base, tmp_path):
    outside = fill(tmp_path / "outside", {"terms": b"mine"})
    shell(worktree, f"echo mine > docs/b.md; {damage}")
    undone = worktree.confine(base, only_docs)
    assert undone and not any(map(only_docs, undone))
    assert on_disk(worktree.root) == BASE | {"docs/b.md": b"mine\n"}
    assert on_disk(outside) == {"terms": b"mine"}
    assert worktree.confine(base, only_docs) == []


def test_confine_names_what_it_undid_and_not_what_was_merely_touched(worktree, base):
    shell(worktree, "touch .gitignore; rm run; echo x > legal/terms; mkdir new; echo x > new/a")
    assert worktree.confine(base, only_docs) == ["legal/terms", "new/a", "run"]


def test_an_edit_that_restores_the_size_and_time_is_still_seen(worktree, base):
    for _ in range(20):
        worktree.confine(base, only_docs)
        terms = worktree.root / "legal/terms"
        before = terms.stat()
        terms.write_bytes(b"TERMS\n")
        os.utime(terms, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert worktree.confine(base, only_docs) == ["legal/terms"]


@pytest.mark.parametrize(
    "name", [".git", "a/b/.GIT", "cache/.Git", ".git. ", "GIT~1", ".g\u200cit", "a\\.git"]
)
def test_git_metadata_is_removed_in_every_spelling(name, worktree, base):
    fill(worktree.root, {f"{name}/config": b"", ".github/a": b"", "a.git": b""})
    assert worktree.confine(base, everything) == [name]
    assert not (worktree.root / name).exists()


@pytest.mark.parametrize(
    "target",
    ["/etc/passwd", "../..", "../../files/run", "../legal/founders-link/x", "../.git", "x/../..", "link"],
)
def test_a_link_that_could_lead_outside_is_undone(target, worktree, base):
    fill(worktree.root, {"docs/link": Link(target), "docs/fine": Link("../run")})
    assert worktree.confine(base, everything) == ["docs/link"]
    assert on_disk(worktree.root) == BASE | {"docs/fine": Link("../run")}


def test_a_link_that_git_could_not_check_out_is_undone(worktree, base):
    fill(worktree.root, {".gitmodules": Link("run")})
    assert worktree.snapshot(base, "Step", everything) == Snapshot(base, (".gitmodules",), ())


def test_folders_deeper_than_any_path_can_name_are_removed(worktree, base):
    shell(worktree, f"P={'d/' * 900}; mkdir deep; {DEEP}")
    assert len(worktree.snapshot(base, "Step", everything).undone) == 1
    assert on_disk(worktree.root) == BASE


def test_ignored_files_last_until_the_snapshot(worktree, repository, base):
    caches = {"cache/python": Link("/usr/bin/env"), "docs/a.log": b"1", "own/.gitignore": b"*", "own/a": b"1"}
    fill(worktree.root, caches | {"docs/b.md": b"b"})
    (worktree.root / "docs/empty").mkdir()
    assert worktree.confine(base, only_docs) == []
    assert on_disk(worktree.root).items() >= caches.items()
    snapshot = worktree.snapshot(base, "Step", only_docs)
    assert snapshot.ignored == ("cache/", "docs/a.log", "own/")
    assert on_disk(worktree.root) == in_commit(repository, snapshot.commit) == BASE | {"docs/b.md": b"b"}


def test_the_list_of_ignored_files_is_bounded(worktree, base):
    fill(worktree.root, {f"{number}.log": b"" for number in range(60)})
    snapshot = worktree.snapshot(base, "Step", everything)
    assert (snapshot.commit, len(snapshot.ignored), snapshot.ignored[-1]) == (base, 51, "... and 10 more")


def test_a_snapshot_commits_every_kind_of_change(worktree, repository, base):
    shell(worktree, "rm -r docs run; echo 1 > docs; mkdir run; echo 2 > run/a; chmod +x legal/terms")
    step = worktree.snapshot(base, "Rearrange", everything).commit
    assert in_commit(repository, step) == on_disk(worktree.root)
    assert repository.diff(base, step, everything).paths == (
        "docs",
        "docs/a.md",
        "legal/terms",
        "run",
        "run/a",
    )
    assert repository.log(base, step) == [f"{step[:7]} Rearrange"]
    assert worktree.snapshot(step, "Nothing", everything) == Snapshot(step, (), ())


def test_a_snapshot_that_was_never_recorded_can_be_taken_again(worktree, repository, base):
    fill(worktree.root, {"docs/a.md": b"new"})
    worktree.confine(worktree.snapshot(base, "Step", everything).commit, everything)
    assert repository.read(worktree.snapshot(base, "Step", everything).commit, "docs/a.md") == b"new"


def test_odd_names_and_attributes_change_no_byte(worktree, repository, base, tmp_path):
    attributes = b"* text eol=crlf ident filter=x working-tree-encoding=UTF-16"
    names = ['a "b"\\', "line\nfeed", ":(glob)*", ":!x", "-rf", "é ü", " "]
    files = {".gitattributes": attributes} | dict.fromkeys(names, b"$Id$\none\r\n")
    fill(worktree.root, files)
    other = Worktree(repository, tmp_path / "other")
    other.ensure(worktree.snapshot(base, "Step", everything).commit)
    assert on_disk(other.root) == BASE | files


def test_a_huge_file_is_undone(worktree, base):
    fill(worktree.root, {"film": b"", "docs/.gitignore": b""})
    for name in ("film", "run", "docs/.gitignore"):
        os.truncate(worktree.root / name, 10**11)
    assert worktree.snapshot(base, "Step", everything) == Snapshot(
        base, ("docs/.gitignore", "film", "run"), ()
    )
    assert on_disk(worktree.root) == BASE


def test_tasks_work_side_by_side_in_one_repository(repository, base, tmp_path):
    def work(number):
        worktree, commit = Worktree(repository, tmp_path / str(number)), base
        worktree.ensure(base)
        for step in range(3):
            fill(worktree.root, {f"{number}-{step}": b"the same"})
            commit = worktree.snapshot(commit, "Step", everything).commit
        return in_commit(repository, commit).keys() - BASE.keys()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(6))) == [{f"{n}-{step}" for step in range(3)} for n in range(6)]
    repository.git().run("fsck", "--strict")


def test_erasing_a_worktree_leaves_nothing_and_can_be_repeated(worktree):
    shell(worktree, "chmod 000 legal .")
    erase([worktree.folder])
    erase([worktree.folder])
    assert not worktree.folder.exists()


@pytest.mark.parametrize(
    ("script", "within"),
    [
        ("true", []),
        ("echo x > docs/a.md; echo x > docs/b.log", ["docs"]),
        ("echo x > docs/a.md", ["DOCS"]),  # as a role may spell it where the file system ignores case
        ("mkdir -p docs/new/cache; echo x > docs/new/b.md; echo x > docs/new/cache/c", ["docs/new/cache"]),
        ("rm -r docs; echo x > docs", ["docs", ""]),
        ("rm run; mkdir run; echo x > run/now", ["run"]),
        ("echo x > legal/terms", ["legal"]),
    ],
)
def test_a_snapshot_within_the_changed_folders_is_that_of_the_whole(
    worktree, repository, base, script, within
):
    outcomes = []
    for folders in (None, within):
        worktree.reset(base)
        shell(worktree, script)
        taken = worktree.snapshot(base, "Step", lambda path: not path.startswith("legal/"), folders)
        assert on_disk(worktree.root) == in_commit(repository, taken.commit)
        outcomes.append((repository.tree(taken.commit), taken.undone, taken.ignored))
    assert outcomes[0] == outcomes[1]


def test_a_snapshot_within_some_folders_looks_into_no_other(worktree, base):
    shell(worktree, "echo x > legal/terms")
    assert worktree.snapshot(base, "Step", everything, within=["docs"]).commit == base
