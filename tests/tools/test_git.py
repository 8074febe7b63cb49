import errno
import os
from pathlib import Path

import pytest

from holdco.refusal import Refusal
from holdco.tools.git import GitError, require_git
from holdco.tools.repository import Repository
from holdco.tools.worktree import Worktree
from tests.support.folders import Executable, commit_of, everything, fill, in_commit, on_disk


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return fill(tmp_path / "home", {})


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository.git")


def only_git_is(version, tmp_path, monkeypatch):
    script = f"#!/bin/sh\necho 'git version {version}'\n".encode()
    monkeypatch.setenv("PATH", str(fill(tmp_path / "bin", {"git": Executable(script)})))


def test_a_missing_git_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Refusal, match=r"Install git 2\.38"):
        require_git()


@pytest.mark.parametrize("version", ["2.37.9", "2.4.0", "1.99.0"])
def test_an_old_git_is_refused(version, tmp_path, monkeypatch):
    only_git_is(version, tmp_path, monkeypatch)
    with pytest.raises(Refusal) as refused:
        require_git()
    assert refused.value.code == "git_too_old"


@pytest.mark.parametrize("version", ["2.38.0", "2.39.3 (Apple Git-146)", "2.100.1", "3.0.0"])
def test_a_recent_git_is_accepted(version, tmp_path, monkeypatch):
    only_git_is(version, tmp_path, monkeypatch)
    assert require_git() is None


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("[user]\nname = Zoë Example\nemail = zoe@example.com\n", "Zoë Example <zoe@example.com>"),
        ('[user]\nname = "a <b>\\nc"\n', "a b c <holdco@localhost>"),
        ("", "holdco <holdco@localhost>"),
        ("[broken", "holdco <holdco@localhost>"),
    ],
)
def test_commits_and_merges_carry_the_founders_identity(settings, expected, home, repository):
    fill(home, {".gitconfig": settings.encode()})
    base = commit_of(repository, {})
    merge = repository.merge(base, commit_of(repository, {"a": b"1"}, base), "Land")
    people = repository.git().run("log", "--format=%an <%ae>%n%cn <%ce>", merge.commit)
    assert people.decode().splitlines() == [expected] * 6


def test_the_founders_settings_hooks_and_variables_have_no_effect(home, repository, tmp_path, monkeypatch):
    hook = Executable(f"#!/bin/sh\ntouch {tmp_path}/hook-ran\n".encode())
    settings = f"[core]\nautocrlf = true\nhooksPath = {home}/hooks\n[diff]\nnoprefix = true\n"
    fill(home, {".gitconfig": settings.encode(), ".config/git/ignore": b"*.txt\n"})
    fill(home, {"hooks/reference-transaction": hook})
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'core.autocrlf=true'")
    base = commit_of(repository, {"old.md": b"a\n"})
    fill(repository.git_dir, {"hooks/reference-transaction": hook})
    worktree = Worktree(repository, tmp_path / "task")
    worktree.ensure(base)
    fill(worktree.root, {"new.txt": b"b\r\n"})
    step = worktree.snapshot(base, "Step", everything).commit
    repository.set_branch("main", step)
    assert on_disk(worktree.root) == in_commit(repository, step) == {"old.md": b"a\n", "new.txt": b"b\r\n"}
    assert {path.name for path in tmp_path.iterdir()} == {"home", "repository.git", "task"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_an_os_error(repository):
    with pytest.raises(OSError) as failed:
        repository.git().run("archive", "--output=/dev/full", commit_of(repository, {"a": b"1"}))
    assert failed.value.errno == errno.ENOSPC


def test_a_failure_in_mid_conversation_gives_gits_own_reason(repository):
    with pytest.raises(GitError, match="1" * 40):
        repository.commit("1" * 40, "Step", [], [("big", "100644", os.urandom(1_000_000))])
