import asyncio
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from holdco.amounts import Dimension
from holdco.company import units
from holdco.company.budgets.ledger import Book
from holdco.company.intake import add_task
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.store.database import Store
from holdco.store.statements import BadDeferredRow
from holdco.store.writer import Writer
from holdco.workspace.schema import TaskOrder
from tests.support.holding import result, run, write


@pytest.mark.parametrize("command", ["status", "run --until-idle", "task add site Title", "log verify"])
def test_a_store_from_a_newer_version_is_refused_untouched(holding, command):
    holding.add()
    with closing(sqlite3.connect(holding.workspace.store)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = holding.workspace.store.read_bytes()
    assert "newer holdco" in holding.cli(*command.split(), status=1)
    assert holding.workspace.store.read_bytes() == before


def test_a_damaged_store_is_reported_and_left_alone(holding):
    store = holding.put(".holdco/store.db", "not a database " * 100)
    assert "holdco restore" in holding.cli("status", status=1)
    assert store.read_text() == "not a database " * 100


@pytest.mark.parametrize("lost", ["folder", "file"])
def test_a_workspace_that_has_lost_its_store_starts_paused_and_keeps_its_work(holding, lost):
    holding.script(run("execute", write("a.md"), result(), task="a"), run("execute", write("b.md"), result()))
    holding.add("a")
    holding.run()
    if lost == "folder":
        shutil.rmtree(holding.workspace.state)
    else:
        holding.workspace.store.unlink()
    holding.add("b")
    assert "its store is gone" in holding.run()
    assert holding.states() == ["queued"]

    holding.cli("resume")
    holding.run()
    assert sorted(path.name for path in holding.work().iterdir()) == ["a.md", "b.md"]


def test_many_first_commands_at_once_share_one_store(holding):
    def add(number):
        with Desk(holding.workspace) as desk:
            return desk.act(add_task, "site", TaskOrder(title=f"Task {number}"))

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(add, range(8))) == list(range(1, 9))
    assert len(holding.events("unit_opened")) == 2
    holding.cli("log", "verify")


async def test_a_refused_rule_leaves_no_trace_and_spares_its_group(holding):
    def pause_then_refuse(tx):
        units.pause(tx)
        raise Refusal("no", "No.")

    holding.cli("check")
    store, statements = Store(holding.workspace.store, "founder"), []
    store.connection.set_trace_callback(statements.append)
    writer = Writer(store, lambda: None)
    order = TaskOrder(title="A task")
    waiting = [writer.write(add_task, "site", order), writer.write(pause_then_refuse)]
    waiting.append(writer.write(add_task, "site", order))
    writer.start()
    first, refused, second = await asyncio.gather(*waiting, return_exceptions=True)
    writer.close()

    assert (first, type(refused), second) == (1, Refusal, 2)
    assert statements.count("COMMIT") == 1
    assert (holding.json("status")["state"], holding.events("unit_paused")) == ("active", [])
    holding.cli("log", "verify")


@pytest.mark.parametrize("change", [{"spent": -1}, {"spent": 2**70}])
def test_a_deferred_write_that_cannot_be_made_fails_its_own_rule_and_no_other(holding, change):
    holding.add()

    def spend(tx, spent):
        book = Book(tx)
        book.change("site", Dimension.TOKENS, spent=spent)
        book.save()

    def read(tx):
        return tx.value("SELECT spent FROM budgets WHERE unit = 'site' AND dimension = 'tokens'")

    with closing(Store(holding.workspace.store, "founder")) as store:
        rules = [partial(spend, **change), read, partial(spend, spent=5)]
        failed, *others = store.commit(rules).outcomes
        assert isinstance(failed, BadDeferredRow)
        assert (others, store.write(read)) == ([0, None], 5)
