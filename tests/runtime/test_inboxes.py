import asyncio
import errno
import os
import signal
import subprocess
import sys

import pytest

from holdco.company.triggers.arrivals import ask_for_look
from holdco.decoding import LARGEST_ATTACHMENT_BYTES
from holdco.runtime import inboxes
from holdco.runtime.desk import Desk
from holdco.runtime.dispatcher import Runtime
from holdco.runtime.lock import try_lock
from holdco.runtime.services import Ports
from tests.support.holding import call, eventually, result, run

MINUTES = {"inbox": "inbox", "task": {"title": "Minutes", "route": "direct"}}

# A runtime that kills itself just before a rule commits, or just after a commit that makes a query true.
DYING = """
import asyncio, os, pathlib, signal, sys
from holdco.company.triggers import arrivals
from holdco.runtime.dispatcher import Runtime
from holdco.runtime.services import Ports
from holdco.store.database import Store
from holdco.workspace.layout import Workspace

root, point = sys.argv[1:]
die = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
commit = Store.commit

def commit_then_die(store, rules):
    committed = commit(store, rules)
    return die() if store.connection.execute(point).fetchone() else committed

if point.startswith("SELECT"):
    Store.commit = commit_then_die
else:
    rule = getattr(arrivals, point)
    setattr(arrivals, point, lambda *arguments: die(rule(*arguments)))
workspace = Workspace(pathlib.Path(root))
asyncio.run(Runtime(workspace, Ports(inbox_quiet_seconds=0.01)).run(until_idle=True))
"""


@pytest.fixture
def inbox(holding):
    holding.direction(triggers={"minutes": MINUTES})
    folder = holding.root / "directions/site/inbox"
    folder.mkdir()
    return folder


def settle(holding):
    """`run --until-idle`, with a shorter wait for files to be whole."""
    holding.cli("status")
    with try_lock(holding.workspace):
        ports = Ports(inbox_quiet_seconds=0.01, watches_files=False)
        asyncio.run(Runtime(holding.workspace, ports).run(until_idle=True))


def keep_tasks_open(holding):
    holding.script(run("execute", call("ask_founder", question="Go on?"), result()))


def titles(holding):
    return [task["title"] for task in holding.json("task", "list")]


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def test_run_until_idle_takes_in_a_file_attaches_its_text_and_moves_it_to_done(holding, inbox):
    text = "Решили выпустить новую версию в пятницу.\n"
    (inbox / "планёрка.txt").write_text(text, encoding="utf-16")
    holding.script(run("execute", call("read_attachment", name="планёрка.txt"), result()))
    holding.run()
    assert (titles(holding), holding.states()) == (["Minutes: планёрка.txt"], ["done"])
    assert text.strip() in holding.tool_results()[0][0]
    assert list(files(inbox)) == ["done/планёрка.txt"]
    assert holding.events("inbox_moved")[0]["sentence"] == "moved inbox/планёрка.txt to done/планёрка.txt"


def test_a_live_runtime_makes_the_folder_and_a_second_run_waits_for_it_to_take_a_file_in(holding):
    with holding.running():
        eventually(lambda: holding.json("status")["runtime_pid"])
        holding.direction(triggers={"minutes": MINUTES})
        inbox = holding.root / "directions/site/inbox"
        eventually(inbox.is_dir)
        holding.run()
        (inbox / "a.txt").write_text("one")
        holding.run()
        assert files(inbox) == {"done/a.txt": b"one"}


@pytest.mark.parametrize("is_new", [False, True], ids=["an old inbox", "a new inbox"])
def test_a_runtime_is_not_idle_over_a_file_that_came_just_after_its_sweep(
    holding, inbox, monkeypatch, is_new
):
    sweep, asked = inboxes.Inboxes.sweep, []

    async def sweep_and_be_overtaken(self):
        await sweep(self)
        if not asked:
            holding.direction(triggers={"minutes": MINUTES})
            (inbox / "a.txt").write_text("one")
            with Desk(holding.workspace) as desk:
                asked.append(desk.act(ask_for_look))  # as a second `run --until-idle` does

    if is_new:
        holding.direction()
    monkeypatch.setattr(inboxes.Inboxes, "sweep", sweep_and_be_overtaken)
    settle(holding)
    assert files(inbox) == {"done/a.txt": b"one"}


def test_a_file_stays_while_its_task_is_open_and_goes_to_failed_if_that_is_cancelled(holding, inbox):
    keep_tasks_open(holding)
    (inbox / "a.txt").write_text("one")
    settle(holding)
    (inbox / "a.txt").touch()
    settle(holding)
    (inbox / "a.txt").rename(inbox / "b.txt")
    settle(holding)
    assert (titles(holding), files(inbox)) == (["Minutes: a.txt"], {"b.txt": b"one"})
    holding.cli("task", "cancel", "T-0001")
    settle(holding)
    assert (holding.states(), files(inbox)) == (["cancelled"], {"failed/b.txt": b"one"})


def test_a_file_that_is_replaced_is_a_new_file_and_does_not_leave_with_the_old_task(holding, inbox):
    keep_tasks_open(holding)
    for text in ("one", "two"):
        (inbox / "a.txt").write_text(text)
        settle(holding)
    holding.cli("task", "cancel", "T-0001")
    settle(holding)
    assert (holding.states(), files(inbox)) == (["cancelled", "blocked"], {"a.txt": b"two"})


@pytest.mark.parametrize(
    ("name", "second"), [("a.txt", "a (2).txt"), ("я" * 127, "я" * 125 + " (2)")], ids=["short", "longest"]
)
def test_the_same_file_again_makes_another_task_and_overwrites_nothing(holding, inbox, name, second):
    for _ in range(2):
        (inbox / name).write_text("same")
        settle(holding)
    assert holding.states() == ["done", "done"]
    assert files(inbox) == {f"done/{name}": b"same", f"done/{second}": b"same"}


def test_many_files_make_one_task_each_oldest_first(holding, inbox, monkeypatch):
    monkeypatch.setattr(inboxes, "MOST_AT_ONCE", 3)
    for age in range(10):
        (inbox / f"{age}.txt").write_text("same")
        os.utime(inbox / f"{age}.txt", (0, 1000 - age))
    settle(holding)
    assert titles(holding) == [f"Minutes: {age}.txt" for age in reversed(range(10))]
    assert len(files(inbox / "done")) == 10


def test_partial_downloads_hidden_files_and_links_are_left_alone(holding, inbox):
    for name in ("a.crdownload", "b.txt", "b.txt.PART", ".hidden", "~$word.docx", "c.txt~", "sub/d.txt"):
        holding.put(f"directions/site/inbox/{name}", "text")
    (inbox / "empty.txt").touch()
    (inbox / "link.txt").symlink_to(holding.root / "holding.toml")
    os.mkfifo(inbox / "pipe")
    before = sorted(inbox.rglob("*"))
    settle(holding)
    assert (titles(holding), sorted(inbox.rglob("*"))) == ([], before)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says whether a file is open for writing")
def test_a_file_that_is_still_open_for_writing_waits_however_quiet_it_is(holding, inbox):
    with (inbox / "a.txt").open("w") as file:
        print("first half", file=file, flush=True)
        settle(holding)
        assert titles(holding) == []
        print("second half", file=file)
    settle(holding)
    assert (holding.states(), list(files(inbox))) == (["done"], ["done/a.txt"])


def test_a_binary_oversized_or_unreadable_file_goes_to_failed_with_its_reason(holding, inbox, monkeypatch):
    (inbox / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4)
    (inbox / "vast.txt").write_bytes(b"a" * (LARGEST_ATTACHMENT_BYTES + 1))
    (inbox / "locked.txt").write_text("text")
    really_open = os.open

    def open_unless_locked(path, *rest, **more):  # a file's mode does not stop root
        if str(path).endswith("locked.txt"):
            raise OSError(errno.EACCES, "Permission denied")
        return really_open(path, *rest, **more)

    monkeypatch.setattr(os, "open", open_unless_locked)
    settle(holding)
    assert titles(holding) == []
    assert sorted(files(inbox)) == ["failed/locked.txt", "failed/picture.png", "failed/vast.txt"]
    assert sorted(entry["text"] for entry in holding.events("inbox_refused")) == [
        "inbox/locked.txt cannot be read: Permission denied",
        "inbox/picture.png is damaged or incomplete, and cannot be read",
        "inbox/vast.txt is larger than the limit of 5,000,000 bytes for text",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_files_name_stays_text(holding, inbox):
    name = os.fsdecode(b"\xff{x}\n\x1b[2J.txt")
    (inbox / name).write_text("text")
    settle(holding)
    assert titles(holding) == ["Minutes: \ufffd{x} \\x1b[2J.txt"]
    assert list(files(inbox)) == [f"done/{name}"]


def test_a_paused_direction_takes_nothing_in(holding, inbox):
    (inbox / "a.txt").write_text("one")
    holding.cli("direction", "pause", "site")
    settle(holding)
    assert titles(holding) == []
    holding.cli("direction", "resume", "site")
    settle(holding)
    assert holding.states() == ["done"]


def test_an_inbox_that_is_a_link_is_not_followed(holding, inbox):
    holding.put("directions/site/work/by-a-role.txt", "text")
    inbox.rmdir()
    inbox.symlink_to(holding.work())
    settle(holding)
    assert titles(holding) == []
    assert holding.json("trigger", "list")[0]["held_by"] == "inbox is a link. Make it a folder."


def test_a_file_that_cannot_be_moved_is_reported_and_makes_no_second_task(holding, inbox):
    (inbox / "a.txt").write_text("one")
    (inbox / "done").symlink_to(holding.root)
    settle(holding)
    settle(holding)
    assert [entry["text"] for entry in holding.events("trigger_failed")] == [
        "inbox/done is a link. Make it a folder."
    ]
    (inbox / "done").unlink()
    settle(holding)
    assert (holding.states(), files(inbox)) == (["done"], {"done/a.txt": b"one"})
    assert holding.json("trigger", "list")[0]["held_by"] is None


def kill_at(holding, point):
    holding.cli("status")
    dying = subprocess.run([sys.executable, "-c", DYING, holding.root, point], timeout=60)
    assert dying.returncode == -signal.SIGKILL


@pytest.mark.parametrize(
    "point",
    [
        "take_in",
        "SELECT 1 FROM arrivals",
        "SELECT 1 FROM tasks WHERE state = 'done'",
        "SELECT 1 FROM arrivals WHERE destination IS NOT NULL",
        "forget",
    ],
)
def test_a_file_makes_exactly_one_task_wherever_the_runtime_is_killed(holding, inbox, point):
    (inbox / "a.txt").write_text("one")
    kill_at(holding, point)
    settle(holding)
    assert (holding.states(), files(inbox)) == (["done"], {"done/a.txt": b"one"})
    assert len(holding.events("inbox_moved")) == 1


def test_a_file_dropped_again_after_a_crash_in_mid_move_is_a_new_file(holding, inbox):
    (inbox / "a.txt").write_text("one")
    kill_at(holding, "forget")
    (inbox / "a.txt").write_text("one")
    settle(holding)
    assert (holding.states(), sorted(files(inbox))) == (["done", "done"], ["done/a (2).txt", "done/a.txt"])
