import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from holdco.company.events import Event, record
from holdco.runtime.desk import Desk
from holdco.runtime.upkeep.indexer import Indexer
from holdco.store.database import Store
from holdco.views.search import export, index, matches
from tests.support.holding import call, eventually, result, run

MARK = "zq7passport"


def day(number, hour=12):
    return int(datetime(2020, 3, number, hour, tzinfo=UTC).timestamp() * 1000)


def note(holding, *entries):
    with closing(Store(holding.workspace.store, "runtime")) as store:
        for at, event, unit, fields in entries:
            store.clock = lambda at=at: at
            store.write(lambda tx, event=event, unit=unit, fields=fields: record(tx, event, unit, **fields))
        return store.connection.execute("SELECT max(seq) FROM journal").fetchone()[0]


def fill(holding, count):
    with Desk(holding.workspace) as desk:
        desk.act(lambda tx: [record(tx, Event.INBOX_MOVED, "holding", text=f"n{n}") for n in range(count)])


def found(holding, query, *options):
    return [entry["seq"] for entry in holding.json("log", "-s", query, *options)]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(index, "BATCH", 4)
    monkeypatch.setattr(matches, "LONGEST_TAIL", 8)
    monkeypatch.setattr(export, "AT_ONCE", 5)


@pytest.mark.parametrize("is_indexed", [False, True])
def test_words_and_fields_find_the_same_with_and_without_the_index(holding, request, is_indexed):
    holding.mandate(top={"timezone": "UTC"})
    holding.add("Fence guide")
    call_of = {"task": 1, "model": "Big-1.5", "figures": {"tokens": 7, "usd": 9}}
    rejection = {"actor": "verifier", "task": 1, "run": 40, "figures": {"step": 3}}
    last = note(
        holding,
        (day(1), Event.STEP_REJECTED, "site", rejection | {"text": "Two PRICES have no source. Café"}),
        (day(2), Event.CARD_RAISED, "site/web", {"card": 3, "text": "Ещё ЦЕНЫ: 这个价格太高了"}),
        (day(4), Event.CALL_SETTLED, "site", call_of | {"cost": 500_000}),
        (day(3), Event.CALL_SETTLED, "sites", call_of | {"cost": 499_999}),  # the clock was set back
        (day(5), Event.CALL_RESERVED, "site", call_of),
        (day(6), Event.CARD_SNOOZED, "site", {"card": 4, "text": "unsaid_words"}),
    )
    if is_indexed:
        request.getfixturevalue("small_batches")
        fill(holding, 12)
    expected = {
        **dict.fromkeys(["price", '"no source"', "source NO", "cafe", "rejected fence", "run:40"], "a"),
        **dict.fromkeys(["role:Verifier", "event:*rejected", '"T-0001 step 3"', "until:2020-03-01"], "a"),
        **dict.fromkeys(["цен", "еще", "价格", "card:Q-003", "direction:site/web"], "b"),
        **dict.fromkeys(['"source no"', '"price"', "rice", "格价", '"cafe fence"', "role:nobody"], ""),
        **dict.fromkeys(["price OR цен", "https://x.example/a*", "cost:2..1", "model:big", "_routine"], ""),
        "model:big-1.5": "cde",
        "cost:0.50": "c",
        "cost:<0.5": "d",
        "cost:0.4..0.5 direction:site": "c",
        "since:2020-03-02 until:2020-03-03": "bd",
        "card:3,4": "bf",
        "task:1 answered": "cd",
        "unsaid": "f",
    }
    letters = dict(zip(range(last - 5, last + 1), "abcdef", strict=True))
    assert {query: "".join(map(letters.get, found(holding, query))) for query in expected} == expected
    assert index.file_of(holding.workspace.store).exists() == is_indexed
    assert found(holding, "", "--role", "verifier", "--direction", "site") == [last - 5]
    assert holding.cli("log", "-s", "reserved") == "No entry matches.\n"
    assert "reserved" in holding.cli("log", "--event", "call_reserved")


def test_a_query_that_cannot_be_read_is_refused_with_its_cause(holding):
    causes = {"rol:x": "role:", "event:task_don": "task_done", "since:soon": "12h", "cost:x": "amount"}
    causes |= {"run:x": "run", "card:": "needs a value", "?!": "no letter", "task:9": "T-0009"}
    for query, cause in causes.items():
        assert cause in holding.cli("log", "-s", query, status=1)


def test_a_trials_call_is_found_by_its_evaluation(holding):
    holding.cli("status")
    note(holding, (day(1), Event.CALL_SETTLED, "site", {"figures": {"tokens": 7, "evaluation": 2}}))
    assert "answered for EV-002" in holding.cli("log", "-s", "EV-002")


def test_pages_skip_and_repeat_nothing(holding, small_batches):
    fill(holding, 23)
    every = [entry["seq"] for entry in holding.json("log")]
    assert every == list(range(1, len(every) + 1))
    for count in (1, 5, 6, 10, 23, 99):
        assert found(holding, "moved", "-n", count) == every[-23:][-count:]


def test_an_export_passes_the_manuals_check_until_it_is_changed(holding, small_batches):
    holding.add("Цены \x1b[31m 价格")
    holding.run()
    manual = (Path(__file__).parents[2] / "docs/journal.md").read_text(encoding="utf-8")
    command = [sys.executable, "-S", "-c", re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]]

    def check(lines):
        return subprocess.run(command, input=lines, capture_output=True, text=True).stdout.strip()

    exported = holding.cli("log", "--jsonl")
    entries = [json.loads(line) for line in exported.splitlines()]
    assert entries == holding.json("log")
    assert [each["previous"] for each in entries] == ["", *(each["hash"] for each in entries[:-1])]
    assert check(exported) == holding.json("log", "verify")["head"]
    assert not check(exported.replace("founder", "someone")) and not check(exported.replace("[31m", "[32m"))


@pytest.mark.parametrize("purge", ["direction", "personal", "cut short"])
def test_purged_text_leaves_the_index(holding, small_batches, monkeypatch, purge):
    holding.direction(personal_data=["people/**"])
    holding.put("directions/site/work/people/list.csv", "A\n")
    reading = call("read_personal_data", path="people/list.csv", purpose="To address the letter")
    holding.script(run("execute", reading, result(f"Saw {MARK}")))
    holding.add(f"Renew {MARK}", "--route", "direct")
    holding.run()
    fill(holding, 9)

    def holders():
        return [
            file for file in holding.workspace.state.glob("search*") if MARK.encode() in file.read_bytes()
        ]

    assert found(holding, MARK) and holders()
    if purge == "direction":
        holding.cli("direction", "close", "site", "--yes")
        holding.cli("purge", "site", "--yes")
    else:
        if purge == "cut short":
            monkeypatch.setattr(index, "forget", lambda store: None)
        holding.cli("personal", "purge", "site", "--yes")
    assert bool(holders()) == (purge == "cut short")
    assert found(holding, "n8") and not found(holding, MARK) and not holders()


def test_an_index_that_is_damaged_or_of_another_history_is_made_again(holding, small_batches, tmp_path):
    holding.cli("status")
    store, file = holding.workspace.store, index.file_of(holding.workspace.store)
    shutil.copy(store, tmp_path / "earlier")
    fill(holding, 20)
    (seq,) = found(holding, "n3")
    file.write_bytes(b"not a database" * 100)
    assert found(holding, "n3") == [seq]
    with closing(sqlite3.connect(file)) as damaged, damaged:
        damaged.execute("DELETE FROM entries_data WHERE id > 10")
    assert found(holding, "n3") == [seq]

    shutil.copy(tmp_path / "earlier", store)
    holding.add("Another history")
    fill(holding, 30)
    assert [entry["text"] for entry in holding.json("log", "-s", "n3")] == ["n3"]


def test_the_runtimes_indexer_takes_in_each_whole_batch(holding):
    fill(holding, index.BATCH)
    indexer = Indexer(store := holding.workspace.store)

    def reached():
        with index.opened(store) as (_, opened):
            return index.indexed(opened)

    with closing(indexer), closing(index.connect(store)) as journal:
        indexer.look(journal)
        eventually(lambda: reached() == index.BATCH)
    assert len(found(holding, "moved", "-n", 100)) == 100
