import itertools
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdco.refusal import Refusal
from holdco.tools.repository import Repository
from holdco.tools.work_folder import WorkFolder
from tests.support.folders import Executable, Link, commit_of, fill, in_commit, on_disk

OLD = {
    "edit": b"1",
    "gone/deep/a": b"1",
    "to-folder": b"1",
    "to-file/a": b"1",
    "run": b"1",
    "l": Link("edit"),
}
NEW = {
    "edit": b"2",
    "new/a": b"2",
    "to-folder/a": b"2",
    "to-file": b"2",
    "run": Executable(b"1"),
    "l/a": b"2",
}


def no_secret(_):
    return False


def work_in(place):
    return WorkFolder(Repository(place / "repository.git"), place / "direction/work")


@pytest.fixture
def work(tmp_path):
    return work_in(tmp_path)


def started(work, files):
    fill(work.folder, files)
    return work.capture(None, no_secret)


def test_the_first_capture_makes_the_folder_and_an_empty_commit(work):
    head = work.capture(None, no_secret)
    assert on_disk(work.folder) == in_commit(work.repository, head) == {}
    assert work.capture(head, no_secret) == head


def test_the_founders_edits_are_committed_on_top_of_head(work):
    head = started(work, OLD)
    shutil.rmtree(work.folder)
    fill(work.folder, NEW)
    edited = work.capture(head, no_secret)
    assert in_commit(work.repository, edited) == NEW
    assert len(work.repository.log(head, edited)) == 1
    assert work.capture(edited, no_secret) == edited


def test_head_is_the_truth_when_an_earlier_capture_was_never_recorded(work):
    head = started(work, {"a": b"1"})
    fill(work.folder, {"a": b"2"})
    forgotten = work.capture(head, no_secret)
    work.repository.set_branch("main", work.capture(forgotten, no_secret))
    assert in_commit(work.repository, work.capture(head, no_secret)) == {"a": b"2"}


def test_ignored_special_and_huge_files_are_left_out_and_left_alone(work):
    fill(
        work.folder,
        {".gitignore": b"*.log\ncache/\n", "a.log": b"1", "d/cache/a": b"1", "d/b": b"1", "film": b""},
    )
    os.truncate(work.folder / "film", 100_000_001)
    os.mkfifo(work.folder / "pipe")
    assert set(in_commit(work.repository, work.capture(None, no_secret))) == {".gitignore", "d/b"}
    assert all((work.folder / name).exists() for name in ("a.log", "d/cache/a", "film", "pipe"))


def test_a_tracked_file_is_followed_even_inside_an_ignored_folder(work):
    head = started(work, {"build/a": b"1"})
    fill(work.folder, {".gitignore": b"build/", "build/a": b"2", "build/b": b"1"})
    assert in_commit(work.repository, work.capture(head, no_secret)) == {
        ".gitignore": b"build/",
        "build/a": b"2",
    }


def test_a_secret_never_reaches_the_object_store(work):
    head = started(work, {"settings": b"plain"})
    fill(work.folder, {"settings": b"key=hunter2", ".env": b"hunter2", "link": Link("hunter2")})
    assert work.capture(head, lambda content: b"hunter2" in content) == head
    fill(work.folder, {"notes": b"fine"})
    edited = work.capture(head, lambda content: b"hunter2" in content)
    assert in_commit(work.repository, edited) == {"settings": b"plain", "notes": b"fine"}
    stored = work.repository.git().run("cat-file", "--batch", "--batch-all-objects")
    assert b"fine" in stored and b"hunter2" not in stored


def test_what_cannot_be_read_is_not_taken_for_deleted(work):
    head = started(work, {"closed/a": b"1", "b": b"1"})
    (work.folder / "closed").chmod(0)
    (work.folder / "b").chmod(0)
    try:
        assert work.capture(head, no_secret) == head
    finally:
        (work.folder / "closed").chmod(0o755)


def test_the_founders_own_repositories_are_untouched_and_their_files_are_ordinary(work):
    fill(work.folder, {"a": b"1", "app/main.py": b"1", "module/.git": b"gitdir: /nowhere", "module/b": b"1"})
    for folder in (work.folder, work.folder / "app"):
        subprocess.run(["git", "init", "-q"], cwd=folder, env={"PATH": os.environ["PATH"]}, check=True)
    before = on_disk(work.folder)
    head = work.capture(None, no_secret)
    assert set(in_commit(work.repository, head)) == {"a", "app/main.py", "module/b"}
    assert work.publish(head, commit_of(work.repository, {"a": b"2", "app/main.py": b"2"}, head)) == []
    del before["module/b"]
    assert on_disk(work.folder) == before | {"a": b"2", "app/main.py": b"2"}


def test_a_lost_folder_is_put_back_but_an_emptied_one_is_an_edit(work):
    head = started(work, OLD)
    shutil.rmtree(work.folder)
    assert work.capture(head, no_secret) == head
    assert on_disk(work.folder) == OLD
    shutil.rmtree(work.folder)
    work.folder.mkdir()
    assert in_commit(work.repository, work.capture(head, no_secret)) == {}


def test_a_file_in_place_of_the_folder_is_refused(work):
    fill(work.folder.parent, {"work": b"mine"})
    with pytest.raises(Refusal, match="must be a folder"):
        work.capture(None, no_secret)


def test_publishing_makes_every_kind_of_change_and_moves_main(work):
    old = started(work, OLD)
    (work.folder / "edit").chmod(0o600)
    new = commit_of(work.repository, NEW, old)
    assert work.publish(old, new) == []
    assert on_disk(work.folder) == in_commit(work.repository, "main") == NEW
    assert (work.folder / "edit").stat().st_mode & 0o777 == 0o600
    assert work.capture(new, no_secret) == new


def test_publishing_keeps_whatever_is_the_founders(work):
    old = started(work, OLD)
    mine = {
        "edit": b"mine",
        "gone/deep/a": b"mine",
        "new/a": b"mine",
        "to-file/b": b"mine",
        "to-folder": b"mine",
    }
    fill(work.folder, mine)
    kept = work.publish(old, commit_of(work.repository, NEW, old))
    assert kept == ["edit", "gone/deep/a", "new/a", "to-file", "to-folder", "to-folder/a"]
    assert on_disk(work.folder) == mine | {"run": Executable(b"1"), "l/a": b"2"}


def test_publishing_never_goes_through_a_link(work, tmp_path):
    outside = fill(tmp_path / "outside", {"a": b"1", "b": b"1"})
    old = started(work, {"d/a": b"1", "d/b": b"1", "f": b"1"})
    shutil.rmtree(work.folder)
    fill(work.folder, {"d": Link(str(outside)), "f": Link(str(outside / "a"))})
    new = commit_of(work.repository, {"d/a": b"2", "d/sub/c": b"2", "f": b"2"}, old)
    assert work.publish(old, new) == ["d/a", "d/sub/c", "f"]
    assert on_disk(outside) == {"a": b"1", "b": b"1"}


class Killed(BaseException):
    pass


@pytest.mark.parametrize("lost", [False, True], ids=["in place", "folder lost"])
def test_publishing_can_be_cut_at_any_point_and_repeated(lost, tmp_path, monkeypatch):
    for allowed in itertools.count():
        work = work_in(tmp_path / str(allowed))
        old = started(work, OLD)
        new = commit_of(work.repository, NEW, old)
        if lost:
            shutil.rmtree(work.folder)
        calls = itertools.count()

        def dying(real, calls=calls, allowed=allowed):
            def call(*arguments, **options):
                if next(calls) >= allowed:  # from then on, so that no clean-up runs either
                    raise Killed
                return real(*arguments, **options)

            return call

        with monkeypatch.context() as patch:
            for name in ("unlink", "rmdir", "mkdir", "replace", "rename"):
                patch.setattr(Path, name, dying(getattr(Path, name)))
            try:
                work.publish(old, new)
                break
            except Killed:
                pass
        assert work.publish(old, new) == []
        assert on_disk(work.folder.parent) == {f"work/{name}": value for name, value in NEW.items()}
    assert allowed > 20


_values = st.sampled_from([b"1", b"2", Executable(b"1"), Link("a"), Link("../b")])
_paths = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map("/".join)
_trees = st.dictionaries(_paths, _values, max_size=5).map(
    lambda files: {a: value for a, value in files.items() if not any(b.startswith(a + "/") for b in files)}
)


@settings(max_examples=60)
@given(before=_trees, after=_trees)
def test_any_tree_can_be_published_over_any_other_twice(before, after, tmp_path_factory):
    work = work_in(tmp_path_factory.mktemp("any"))
    old = started(work, before)
    new = commit_of(work.repository, after, old)
    for _ in range(2):
        assert work.publish(old, new) == []
        assert on_disk(work.folder) == after
