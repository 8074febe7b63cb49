import subprocess

import pytest

from holdco.company import tasks
from holdco.runtime.desk import Desk
from holdco.runtime.upkeep import backups
from holdco.tools.repository import Repository
from holdco.tools.worktree import Worktree
from tests.support.actions import World
from tests.support.cards import add_in_turn
from tests.support.holding import Holding, call, eventually, result, run, write
from tests.support.overlapping import breaking_in
from tests.support.runtimes import PRICED, hosted


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup.tar.gz"


def restored(holding, backup):
    folder = holding.root.with_name("restored")
    folder.mkdir()
    copy = Holding(folder)
    copy.cli("restore", backup)
    return copy


def test_a_backup_made_while_running_comes_back_paused_and_finishes_its_work(holding, backup):
    holding.mandate(model=PRICED, models={"slow": PRICED | {"pace_seconds": 3600}})
    holding.put("roles/w.toml", {"duty": "execute", "instructions": "Go", "model": "slow"})
    asking = call("ask_founder", question="Go on?")
    holding.script(
        run("execute", write("a.md"), result(), task="Lands"),
        run("execute", write("b.md"), asking, result(), task="Waits"),
    )
    for title, role in (("Lands", "executor"), ("Waits", "executor"), ("In flight", "w")):
        holding.add(title, "--role", role)
    with hosted(holding):
        eventually(lambda: holding.states() == ["done", "blocked", "active"] and holding.task("3")["steps"])
        eventually(lambda: holding.budget()["reserved"])
        holding.cli("backup", backup)
        before, head = holding.budget(), holding.json("log", "verify")["head"]

    copy = restored(holding, backup)
    copy.cli("log", "verify", "--against", head)
    copy.run()
    assert (copy.json("status")["state"], copy.states()) == ("paused", ["done", "blocked", "queued"])
    assert copy.budget()["spent"] == pytest.approx(before["spent"] + before["reserved"])

    copy.mandate(model=PRICED, models={"slow": PRICED})
    copy.cli("card", "approve", "Q-001")
    copy.cli("resume")
    copy.run()
    assert set(copy.states()) == {"done"}
    assert sorted(path.name for path in copy.work().iterdir()) == ["a.md", "b.md"]


@pytest.mark.parametrize("approved", [False, True])
def test_an_action_that_was_pending_comes_back_as_an_unknown_outcome(holding, backup, approved):
    world = World(holding).install()
    holding.script(run("execute", write("a.md"), call("publish", page="a.md"), result()))
    holding.add()
    holding.run()
    if approved:
        holding.cli("card", "approve", "Q-001")
    holding.cli("backup", backup)

    copy = restored(holding, backup)
    assert "since the backup: answer Q-003." in copy.cli("resume")
    copy.run()
    assert [card["kind"] for card in copy.cards()] == ["unknown_outcome", "question"]
    assert "Q-002" in copy.task()["waiting_on"]
    assert world.effects == []


def test_pending_calls_come_back_as_one_table_whose_rows_can_be_answered_differently(holding, backup):
    world = World(holding).install(params={"to": "string"})
    holding.script(*(run("execute", call("publish", to=name), result(), task=name) for name in "abc"))
    add_in_turn(holding, *"abc")
    holding.cli("backup", backup)

    copy = restored(holding, backup)
    table, _ = copy.cards()
    assert (table["id"], table["title"]) == ("Q-006", "Did they happen? publish: 3 calls")
    assert "needs an option" in copy.cli("card", "approve", "Q-006", status=1)
    copy.cli("card", "approve", "Q-006", "--option", "happened", "--except", "Q-005")
    copy.cli("card", "approve", "Q-005", "--option", "rerun")
    copy.cli("resume")
    copy.run()
    assert ([each["arguments"] for each in world.effects], copy.states()) == ([{"to": "b"}], ["done"] * 3)


def test_what_was_spent_since_the_backup_is_asked_for_and_booked(holding, backup):
    holding.cli("backup", backup)
    copy = restored(holding, backup)
    assert "Answer like" in copy.cli("card", "approve", "Q-001", "--note", "a few dollars", status=1)
    copy.cli("card", "approve", "Q-001", "--note", "site = $12.50")
    assert (copy.budget()["spent"], copy.budget("holding")["remaining"]) == (12.5, 87.5)


def test_nothing_is_overwritten_and_nothing_half_restored(holding, backup, tmp_path):
    assert "not a backup" in holding.cli("backup", holding.root / "holding.toml", status=1)
    holding.cli("backup", backup)
    holding.cli("backup", backup)
    assert "not empty" in holding.cli("restore", backup, status=1)

    backup.write_bytes(backup.read_bytes()[:-20])
    assert "damaged" in holding.cli("restore", backup, tmp_path / "new", status=1)
    assert list((tmp_path / "new").iterdir()) == []


def waiting_with_files(holding):
    """Returns the worktree of a task that has changed nothing yet, and its commit."""
    for name in ("a.md", "b.md"):
        holding.put(f"directions/site/work/{name}", name)
    asking = call("ask_founder", question="Go on?")
    holding.script(run("execute", call("read_file", path="a.md"), asking, write("c.md"), result()))
    holding.add("Write", "--route", "direct")
    holding.run()
    with Desk(holding.workspace) as desk:
        base = desk.act(tasks.get, 1).base
    return Worktree(
        Repository(holding.workspace.repository("site")), holding.workspace.worktrees / "T-0001"
    ), base


def files_after_restoring(holding, backup):
    copy = restored(holding, backup)
    copy.cli("card", "approve", "Q-001")
    copy.cli("resume")
    copy.run()
    return sorted(path.name for path in copy.work().iterdir())


def test_a_worktree_that_is_reset_during_a_backup_loses_no_file(holding, backup):
    worktree, base = waiting_with_files(holding)
    other = worktree.repository.commit(base, "Another step", {"a.md", "b.md"}, [])

    def is_in_its_files(archive, path, *_):
        return path.parent == worktree.root

    with breaking_in(backups, "_add", lambda: worktree.reset(other), when=is_in_its_files):
        holding.cli("backup", backup)

    assert files_after_restoring(holding, backup) == ["a.md", "b.md", "c.md"]


@pytest.mark.parametrize("is_driven", [True, False])
def test_a_worktree_stops_counting_as_whole_before_it_is_erased(holding, monkeypatch, is_driven):
    worktree, _ = waiting_with_files(holding)
    holding.cli(*(("card", "approve", "Q-001") if is_driven else ("task", "cancel", "T-0001")))
    really_run, marked = subprocess.run, []

    def note_marker(words, **options):
        if words[0] == "rm" and worktree.folder in words:  # it takes the files in any order
            marked.append((worktree.folder / "complete").exists())
        return really_run(words, **options)

    monkeypatch.setattr(subprocess, "run", note_marker)
    holding.run()
    assert marked == [False]
