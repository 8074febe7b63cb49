import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from holdco.tools.git import GitError
from holdco.tools.repository import Repository
from tests.support.folders import Executable, Link, commit_of, everything, fill, in_commit


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "state/repository.git")


def merged(repository, base, ours, theirs):
    start = commit_of(repository, base)
    head = commit_of(repository, ours, start)
    return head, repository.merge(head, commit_of(repository, theirs, start), "Land")


def diff_of(repository, before, after, may_see=everything):
    old = commit_of(repository, before)
    return repository.diff(old, commit_of(repository, after, old), may_see)


def test_a_half_made_repository_is_made_again(repository, tmp_path):
    fill(tmp_path / "state/repository.git.new", {"HEAD": b"", "config.lock": b""})
    assert repository.read(commit_of(repository, {"a": b"1"}), "a") == b"1"
    assert [path.name for path in (tmp_path / "state").iterdir()] == ["repository.git"]


def test_many_threads_may_be_the_first_to_use_it(repository):
    def work(number):
        own = Repository(repository.git_dir)
        commit = commit_of(own, {"a": b"%d" % number})
        own.set_branch("main", commit)
        return own.read(commit, "a")

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [b"%d" % number for number in range(8)]


@pytest.mark.parametrize("name", ["main", "task/T-0001"])
def test_locks_left_by_a_crash_do_not_hold_a_branch(name, repository):
    commit = commit_of(repository, {"a": b"1"})
    fill(repository.git_dir, {f"refs/heads/{name}.lock": b"", "HEAD.lock": b"", "packed-refs.lock": b""})
    repository.set_branch(name, commit)
    assert repository.read(name, "a") == b"1"


@pytest.mark.parametrize("name", ["../../config", "", "a b", "a//b"])
def test_a_branch_needs_a_plain_name(name, repository):
    with pytest.raises(GitError, match="not a branch name"):
        repository.set_branch(name, commit_of(repository, {}))


def test_read_gives_regular_files_only(repository):
    files = {"d/a": b"\0\xff", "run": Executable(b"x"), "link": Link("d/a"), ":(top)*": b"odd", "empty": b""}
    commit = commit_of(repository, files)
    assert [repository.read(commit, path) for path in files] == [b"\0\xff", b"x", None, b"odd", b""]
    for path in ["d", "d/", "", ".", "*", "d/*", "../a", "/d/a", "missing", "a\0"]:
        assert repository.read(commit, path) is None


def test_log_lists_subjects_oldest_first(repository):
    base = commit_of(repository, {})
    one = commit_of(repository, {"a": b"1"}, base, "First\n\ndone\nreset refs/heads/main")
    two = commit_of(repository, {"a": b"2"}, one, "Second \0\x1b[2J")
    assert repository.log(base, two) == [f"{one[:7]} First", f"{two[:7]} Second \\x00\\x1b[2J"]


def test_a_merge_holds_both_sides_and_has_both_parents(repository):
    head, merge = merged(repository, {"a": b"1\n2\n3\n"}, {"a": b"x\n2\n3\n"}, {"a": b"1\n2\ny\n", "b": b""})
    assert merge.conflicts == ()
    assert in_commit(repository, merge.commit) == {"a": b"x\n2\ny\n", "b": b""}
    parents = repository.git().run("rev-parse", f"{merge.commit}^@").decode().split()
    assert len(parents) == 2 and parents[0] == head


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("attributes", [b"", b"* merge=union", b"* binary", b"* conflict-marker-size=2"])
def test_a_conflict_leaves_markers_until_it_is_mended(attributes, ending, repository):
    sides = [{".gitattributes": attributes, "a b": word + ending} for word in (b"base", b"ours", b"theirs")]
    head, merge = merged(repository, *sides)
    assert merge.conflicts == ("a b",)
    assert repository.conflict_markers(head, merge.commit) == ["a b"]
    half = repository.read(merge.commit, "a b").split(b"\n", 1)[1]
    assert repository.conflict_markers(head, commit_of(repository, {"a b": half}, merge.commit)) == ["a b"]
    assert repository.conflict_markers(head, commit_of(repository, {"a b": b"both"}, merge.commit)) == []


def test_a_file_that_a_merge_moved_aside_counts_as_a_marker(repository):
    head, merge = merged(repository, {}, {"a": b"file"}, {"a/b": b"inner"})
    assert repository.conflict_markers(head, merge.commit) == list(merge.conflicts) == [f"a~{head}"]


def test_markers_in_a_guide_to_git_are_not_conflicts(repository):
    base = commit_of(repository, {})
    guide = b"<<<<<<< HEAD\na\n=======\nb\n>>>>>>> " + b"1a" * 20 + b"\n"
    assert repository.conflict_markers(base, commit_of(repository, {"guide.md": guide}, base)) == []


def test_a_merge_does_not_move_a_new_file_after_a_renamed_folder(repository):
    _, merge = merged(repository, {"docs/a": b"1"}, {"legal/a": b"1"}, {"docs/a": b"1", "docs/b": b"2"})
    assert (merge.conflicts, set(in_commit(repository, merge.commit))) == ((), {"legal/a", "docs/b"})


def test_a_diff_opens_with_a_summary_and_attributes_cannot_hide_it(repository):
    before = {".gitattributes": b"* -diff", "a": b"1\n", "gone": b"x\n"}
    diff = diff_of(repository, before, {".gitattributes": b"* -diff", "a": b"2\n3\n", "logo": b"\0"})
    assert diff.text.startswith(
        "3 files changed, +2 -2\nchanged a +2 -1\ndeleted gone +0 -1\nadded logo binary"
    )
    assert "\n-1\n+2\n+3\n" in diff.text
    assert (diff.paths, diff.added, diff.removed) == (("a", "gone", "logo"), 2, 2)


def test_no_change_is_an_empty_diff(repository):
    assert diff_of(repository, {"a": b"1"}, {"a": b"1"}).paths == ()


def test_a_diff_shows_nothing_of_a_hidden_file_whatever_its_neighbours_do(repository):
    names = ["a", "b\ndiff --git a/c b/c", "c", "d\t\udcff", "e", "f", "g"]
    before = {"a": b"1\n", "a-hidden": b"SECRET\n", "c": b"mode\n", "e": b"folder\n"}
    after = dict.fromkeys([names[1], names[3]], b"diff --git a/x b/x\n")
    after |= {"a": Link("c"), "c": Executable(b"mode\n"), "e/inner": b"", "g": b"SHOWN\n"}
    after |= {"f": b"x" * 65_535 + b"diff --git a/y b/y\n"}
    after |= {name + "-hidden": b"SECRET 2\n" for name in names}
    diff = diff_of(repository, before, after, lambda path: not path.endswith("-hidden"))
    assert b"SECRET" not in diff.text.encode()
    assert "+SHOWN" in diff.text
    assert "added g-hidden +1 -0 (content hidden" in diff.text


def test_big_files_share_the_room_and_a_small_one_is_whole(repository):
    diff = diff_of(repository, {}, {"a": b"aaa\n" * 100_000, "b": b"bbb\n" * 30_000, "z": b"the end\n"})
    assert 55_000 < len(diff.text) <= 60_000
    assert abs(diff.text.count("+aaa") - diff.text.count("+bbb")) < 30
    assert diff.text.endswith("+the end\n")
    cuts = [int(count.replace(",", "")) for count in re.findall(r"cut: ([\d,]+) more lines", diff.text)]
    assert sum(cuts) + diff.text.count("+aaa\n") + diff.text.count("+bbb\n") == pytest.approx(130_000, abs=2)


def test_a_diff_of_thousands_of_files_is_bounded_and_says_what_it_left_out(repository):
    diff = diff_of(repository, {}, {f"folder/file-{number}": b"line\n" * 200 for number in range(2000)})
    assert len(diff.text) <= 60_000
    assert (len(diff.paths), diff.added) == (2000, 400_000)
    assert "more files]" in diff.text and "last 1,900 files is left out" in diff.text
