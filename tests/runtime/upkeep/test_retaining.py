"""What becomes of a closed direction's files and text."""

import asyncio
import sqlite3
import tarfile
import threading
from contextlib import closing

import pytest

from holdco.company import halting
from holdco.company.portfolio import retention
from holdco.refusal import Refusal
from holdco.runtime import in_use
from holdco.runtime.desk import Desk
from holdco.runtime.dispatcher import Runtime
from holdco.runtime.lock import RETAINING, try_lock, wait_for_lock
from holdco.runtime.upkeep import retaining
from holdco.runtime.upkeep.retainer import Retainer
from holdco.tools.worktree import Worktree
from tests.support.cards import asks
from tests.support.holding import accept, call, plan, run, write
from tests.support.overlapping import breaking_in
from tests.support.runtimes import Calendar, run_with

MARK = "zebrafinch"


def worked_and_closed(holding, **portfolio):
    holding.mandate(top={"portfolio": portfolio})
    holding.direction("shop")
    lesson = call("submit_result", summary=f"Wrote {MARK}", remember=[{"text": f"Mind the {MARK}"}])
    holding.script(
        asks(f"Ask {MARK}"),
        run("plan", plan(f"Draw {MARK}"), direction="site"),
        run("execute", write(f"{MARK}.md", MARK), lesson, direction="site"),
        run("review", accept(f"{MARK} is fine"), direction="site"),
    )
    holding.add(f"Write {MARK}", "--brief", "-", "--criterion", MARK)
    holding.add(f"Ask {MARK}", "--route", "direct")
    holding.add("The neighbour's task", to="shop")
    holding.run()
    holding.cli("card", "approve", "Q-001", "--note", f"Yes, {MARK}")
    holding.run()
    holding.script()
    holding.cli("direction", "close", "site", "--yes")


def places_with_mark(holding):
    files = (file for file in holding.root.rglob("*") if file.is_file())
    return [str(file.relative_to(holding.root)) for file in files if MARK.encode() in file.read_bytes()]


def test_by_default_everything_is_kept(holding):
    worked_and_closed(holding)
    holding.run()
    assert holding.work(f"{MARK}.md").exists()


def test_an_archive_holds_the_files_and_their_history(holding):
    worked_and_closed(holding, retention="archive")
    holding.run()

    with tarfile.open(holding.root / "archive/site.tar.gz") as packed:
        assert packed.extractfile(f"site/work/{MARK}.md").read() == MARK.encode()
        assert "site/history.git/HEAD" in packed.getnames()
    assert not holding.work().exists()
    assert MARK in holding.cli("task", "show", "T-0001")
    assert "already been archived" in holding.cli("archive", "site", status=1)


def closed_with_a_chore(holding):
    """Returns the archiving that a runtime has found due, and has yet to begin."""
    holding.mandate(top={"portfolio": {"retention": "archive"}})
    holding.put("directions/site/work/a.md", MARK)
    holding.cli("direction", "close", "site", "--yes")
    with Desk(holding.workspace) as desk:
        (chore,) = desk.act(retention.chores)
        return lambda: retaining.do_chore(holding.workspace, desk.store.clock, chore)


def test_a_command_and_the_runtime_that_archive_at_once_make_one_whole_archive(holding):
    with breaking_in(tarfile, "open", closed_with_a_chore(holding)) as chores:
        holding.cli("archive", "site")

    with tarfile.open(holding.root / "archive/site.tar.gz") as packed:
        assert "site/work/a.md" in packed.getnames()
    assert (chores[0].result(), holding.events("retention_failed")) == (True, [])


def test_an_archiving_under_way_leaves_nothing_behind_a_purge(holding):
    def purge():
        with Desk(holding.workspace) as desk:
            retaining.purge(desk.store, holding.workspace, "site")

    do_chore = closed_with_a_chore(holding)
    with breaking_in(retaining, "sync", purge) as purges:
        do_chore()

    purges[0].result()
    assert list((holding.root / "archive").iterdir()) == []


def test_a_backup_loses_no_file_to_an_archiving(holding, tmp_path):
    with breaking_in(tarfile, "open", closed_with_a_chore(holding)):
        holding.cli("backup", tmp_path / "backup.tar.gz")

    with tarfile.open(tmp_path / "backup.tar.gz") as packed:
        assert "directions/site/work/a.md" in packed.getnames()  # where its store says that it is


def test_archiving_waits_for_the_thread_of_a_task_that_the_closing_has_cut(holding, monkeypatch):
    holding.mandate(top={"portfolio": {"retention": "archive"}})
    holding.script(run("execute", write("a.md")))
    holding.add("Write", "--route", "direct")
    really_reset, really_look = Worktree.reset, Retainer.look
    has_looked, began_at_once = threading.Event(), []

    def reset(worktree, commit):
        with Desk(holding.workspace) as desk:
            desk.act(halting.close, "site")
        assert has_looked.wait(60)
        really_reset(worktree, commit)

    async def look(retainer, now, *arguments):
        await really_look(retainer, now, *arguments)
        if not (now.direction("site").capabilities or has_looked.is_set()):  # closing takes them away
            began_at_once.append(retainer.is_busy)
            has_looked.set()

    monkeypatch.setattr(Worktree, "reset", reset)
    monkeypatch.setattr(Retainer, "look", look)
    run_with(holding)

    assert began_at_once == [False]
    assert (holding.root / "archive/site.tar.gz").exists()
    assert not holding.workspace.repository("site").exists()


@pytest.mark.parametrize("chore", [retaining.archive, retaining.purge])
def test_a_command_too_leaves_the_files_to_that_thread_until_it_has_ended(chore, holding, monkeypatch):
    holding.script(run("execute", write("a.md")))
    holding.add("Write", "--route", "direct")
    really_reset, refusals = Worktree.reset, []

    def reset(worktree, commit):
        with Desk(holding.workspace) as desk, pytest.raises(Refusal) as refused:
            desk.act(halting.close, "site")
            chore(desk.store, holding.workspace, "site")
        refusals.append(refused.value.sentence)
        really_reset(worktree, commit)

    monkeypatch.setattr(in_use, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(Worktree, "reset", reset)
    run_with(holding)

    assert refusals == ["The runtime is still ending the work of site. Try again later."]
    with Desk(holding.workspace) as desk, try_lock(holding.workspace):
        chore(desk.store, holding.workspace, "site")
    assert not holding.workspace.repository("site").exists()


def test_no_command_waits_for_the_work_of_a_runtime_that_has_died(holding):
    holding.cli("direction", "close", "site", "--yes")
    in_use.InUse(holding.workspace).note({"site"})

    assert "archive/site.tar.gz" in holding.cli("archive", "site")


def test_a_shutdown_does_not_wait_for_the_backup_that_an_archiving_waits_for(holding, monkeypatch):
    closed_with_a_chore(holding)
    runtime = Runtime(holding.workspace)

    def ending_meanwhile(*arguments):
        runtime.end()
        return wait_for_lock(*arguments)

    monkeypatch.setattr(retaining, "wait_for_lock", ending_meanwhile)
    with try_lock(holding.workspace, RETAINING):
        asyncio.run(runtime.run())

    assert holding.work("a.md").exists()
    assert holding.events("retention_failed") == []


def test_a_purge_comes_after_its_period_and_leaves_no_text_anywhere(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2026-03-02T12:00")
    worked_and_closed(holding, retention="purge", purge_after_days=10)
    calendar.go_to("2026-03-12T11:00")
    holding.run()
    assert ".holdco/store.db" in places_with_mark(holding)
    budgets = holding.json("budget", "show")

    calendar.go_to("2026-03-12T13:00")
    holding.run()

    assert places_with_mark(holding) == []
    assert holding.json("budget", "show") == budgets
    assert holding.task("T-0003")["title"] == "The neighbour's task"
    assert "added T-0001: [purged]" in holding.cli("log", "--task", "T-0001")
    for words in (
        *(
            ("log", "verify"),
            ("check",),
            ("status",),
            ("digest",),
            ("portfolio",),
            ("direction", "show", "site"),
        ),
        *(("task", "show", "T-0001", "--runs"), ("card", "show", "Q-001"), ("decision", "list")),
    ):
        holding.cli(*words)


def test_a_purge_excuses_no_other_missing_text(holding):
    worked_and_closed(holding)
    holding.cli("purge", "site", "--yes")
    with closing(sqlite3.connect(holding.workspace.store)) as store, store:
        store.execute("DELETE FROM artifacts WHERE direction = 'shop'")
    assert "is missing" in holding.cli("log", "verify", status=1)


def test_a_purge_that_is_cut_short_is_finished_by_the_runtime(holding, monkeypatch):
    worked_and_closed(holding)
    with monkeypatch.context() as patched, pytest.raises(SystemError):
        patched.setattr(retaining, "erase", lambda paths: (_ for _ in ()).throw(SystemError))
        holding.cli("purge", "site", "--yes")
    assert holding.work().exists()

    holding.run()
    assert places_with_mark(holding) == []


def test_only_a_closed_direction_is_purged_and_only_when_confirmed(holding):
    worked_and_closed(holding)
    assert "is not closed" in holding.cli("purge", "shop", "--yes", status=1)
    assert "--yes" in holding.cli("purge", "site", status=1)
    assert holding.work(f"{MARK}.md").exists()
