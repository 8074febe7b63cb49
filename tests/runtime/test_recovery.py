"""Crashes and full disks lose nothing, and repeat nothing."""

import errno
import os
import sqlite3
from unittest.mock import patch

from holdco.store.writer import Writer
from holdco.tools.work_folder import WorkFolder
from tests.support import messages_server as api
from tests.support.holding import FILES, call, eventually, plan, result, run, write
from tests.support.processes import Sleepers
from tests.support.runtimes import PRICED, hosted, micros, model_on
from tests.support.sandbox import needs_sandbox


def test_after_a_crash_work_resumes_from_the_last_reply_with_a_hand_off_note(holding, server):
    steps = [{"title": title, "criterion": "It exists"} for title in ("First step", "Second step")]
    server.respond = api.in_turn(
        api.tool("submit_plan", steps=steps),
        api.tool("write_file", path="one.md", content="1"),
        api.tool("submit_result", summary="Done."),
        api.tool("submit_verdict", accepted=True, reason="Yes."),
        api.tool("write_file", path="two.md", content="2"),
        api.hang(),
    )
    holding.mandate(model=model_on(server))
    holding.add()
    with holding.running():
        eventually(lambda: len(server.requests) == 6)

    usd = holding.budget()  # any command settles what the dead runtime held
    assert (usd["reserved"], holding.states()) == (0, ["queued"])
    assert micros(usd["spent"]) > server.micros
    holding.run()

    lost, resumed = (request["messages"] for request in server.requests[5:7])
    assert [message["role"] for message in resumed] == [message["role"] for message in lost]
    note = resumed[-1]["content"][-1]["text"]
    assert "## Steps done\n- First step" in note
    assert "## Steps remaining\n- Second step" in note
    assert "task/T-0001" in note
    assert sorted(path.name for path in holding.work().iterdir()) == ["one.md", "two.md"]
    assert server.calls == 9


@needs_sandbox
def test_an_interrupted_command_dies_with_the_runtime_and_is_reported_not_replayed(holding):
    sleepers = Sleepers()
    holding.direction(capabilities=[*FILES, "run_command(*)"])
    command = call("run_command", command=f"echo ran >>count; echo x >forbidden; {sleepers.command}")
    holding.script(run("execute", command, result()))
    holding.add("A task", "--route", "direct", "--write", "count")
    with holding.running():
        eventually(sleepers.alive)
    eventually(lambda: not sleepers.alive())
    holding.run()
    assert "interrupted, and has not been run again" in holding.tool_results()[0][0]
    assert {path.name: path.read_text() for path in holding.work().iterdir()} == {"count": "ran\n"}


def test_a_nearly_full_disk_pauses_the_work_before_a_call_is_sent(holding):
    holding.mandate(model=PRICED)
    holding.add()
    with patch("os.statvfs", return_value=os.statvfs_result((4096, 4096, 10**6, 1, 1, 0, 0, 0, 0, 255))):
        assert "the disk is full" in holding.run()
    assert holding.events("call_reserved") == []
    holding.cli("resume")
    holding.run()
    assert holding.states() == ["done"]


def test_a_landing_cut_short_by_a_full_disk_is_finished_later(holding):
    holding.script(run("execute", write("a.md"), result()))
    holding.add()
    with patch.object(WorkFolder, "publish", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        assert "the disk is full" in holding.run()
    assert "landing" in holding.cli("task", "cancel", "T-0001", status=1)
    holding.run()
    assert (holding.states(), holding.work("a.md").read_text()) == (["done"], "text\n")


def test_a_store_that_cannot_grow_holds_the_reply_until_it_can(holding):
    has_room = []

    def open_writer(store, on_stir):
        commit = store.commit

        def commit_within_limit(rules):
            store.connection.execute(f"PRAGMA max_page_count = {10**6 if has_room else 200}")
            return commit(rules)

        store.commit = commit_within_limit
        return Writer(store, on_stir)

    holding.script(run("plan", {"text": "words " * 200_000, **plan("Do it")}))
    holding.add()
    with hosted(holding, open_writer=open_writer) as runtime:
        assert "full" in eventually(lambda: runtime.trouble)
        has_room.append(True)
        eventually(lambda: holding.states() == ["done"])
        assert runtime.trouble is None
    assert len(holding.events("call_reserved")) == len(holding.events("call_settled")) == 4
    holding.cli("log", "verify")


def test_a_command_on_a_full_disk_changes_nothing_and_says_to_free_space(holding):
    connect = sqlite3.connect

    def connect_with_no_room(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")  # no more than it has now
        return connection

    holding.cli("check")
    brief = holding.put("brief.md", "words " * 10_000)
    with patch("sqlite3.connect", connect_with_no_room):
        assert "Free some disk space" in holding.cli("task", "add", "site", "A", "--brief", brief, status=1)
    assert holding.states() == []


def test_an_unforeseen_fault_stops_one_task_behind_a_card(holding):
    holding.put("directions/site/work", "a file, where a folder belongs")
    holding.script(run("execute", write("a.md"), result(), task="Writes"))
    holding.add("Writes")
    holding.add()
    holding.run()
    assert holding.states() == ["blocked", "done"]
    assert "must be a folder" in holding.json("card", "show", "Q-001")["facts"]

    holding.work().unlink()
    holding.cli("card", "approve", "Q-001")
    holding.run()
    assert holding.work("a.md").exists()
