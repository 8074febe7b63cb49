"""A task's start, a branch's offer and the founder's commands all read the checkout, at any moment."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from holdco.tools.founders_git import FoundersGit
from holdco.tools.repository import Repository
from tests.support.repositories import Checkout


def at_once(work):
    with ThreadPoolExecutor(8) as threads:
        return {each.result() for each in [threads.submit(work) for _ in range(8)]}


def test_many_take_one_branch_and_fetch_one_base_at_once(tmp_path):
    checkout, ours = Checkout(tmp_path / "shop"), Repository(tmp_path / "site.git")
    checkout.with_remote()
    for number in range(3):
        tip = checkout.commit("More", {"more.md": str(number)})
        checkout.git("push")
        assert at_once(lambda: FoundersGit(ours, checkout.folder).take_branch("main")) == {tip}
        assert at_once(lambda: tuple(FoundersGit(ours, checkout.folder).fetch_base("main").remarks)) == {()}


def test_many_set_what_is_ignored_at_once(tmp_path):
    ours = Repository(tmp_path / "site.git")
    for number in range(30):
        at_once(lambda number=number: ours.exclude([f"build-{number}/"]))
    assert (ours.git_dir / "info/exclude").read_text() == "build-29/"


def test_a_fetch_is_called_off_while_it_waits_for_another(tmp_path):
    checkout, ours = Checkout(tmp_path / "shop"), Repository(tmp_path / "site.git")
    theirs = FoundersGit(ours, checkout.folder)
    theirs.called_off.set()
    with ThreadPoolExecutor(1) as threads, ours.git().writing("refs/upstream", "shallow"):
        waiting = threads.submit(theirs.take_branch, "main")
        with pytest.raises(InterruptedError):
            waiting.result(10)
