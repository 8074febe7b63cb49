import sqlite3
from contextlib import closing

import pytest


def tamper(holding, script):
    with closing(sqlite3.connect(holding.workspace.store)) as connection:
        connection.executescript(script)


@pytest.fixture
def head(holding):
    holding.add()
    holding.cli("pause")
    holding.cli("resume")
    return holding.json("log", "verify")


@pytest.mark.parametrize(
    "change",
    [
        *(f"{column} = 'x'" for column in ("event", "actor", "unit", "model", "figures", "text", "hash")),
        *(f"{column} = 7" for column in ("at", "task", "cost")),
        "seq = 1000",
        "actor = CAST(x'ff' AS TEXT)",
        "at = 9e18",
        "figures = '[]'",
    ],
)
def test_a_changed_entry_is_named_and_the_log_can_still_be_read(holding, head, change):
    tamper(holding, f"UPDATE journal SET {change} WHERE seq = 3")
    assert "Entry 3 " in holding.cli("log", "verify", status=1)
    assert "added T-0001" in holding.cli("log", "--task", "T-0001")


@pytest.mark.parametrize("change", ["event = 'x'", "figures = 'x'", "figures = NULL", "figures = '[]'"])
def test_an_entry_that_makes_no_sense_is_shown_as_such(holding, head, change):
    tamper(holding, f"UPDATE journal SET {change} WHERE event = 'budget_set'")
    assert "holdco log verify" in holding.cli("log")
    assert len(holding.json("log")) == head["entries"]


@pytest.mark.parametrize("which", ["first", "middle", "last"])
def test_a_deleted_entry_is_named_even_after_more_are_added(holding, head, which):
    seq = {"first": 1, "middle": 4, "last": head["entries"]}[which]
    tamper(holding, f"DELETE FROM journal WHERE seq = {seq}")
    assert f"Entry {seq} is missing" in holding.cli("log", "verify", status=1)
    holding.add()
    assert f"Entry {seq} is missing" in holding.cli("log", "verify", status=1)


def test_changed_text_is_found(holding, head):
    seq = holding.events("task_added")[0]["seq"]
    tamper(holding, "UPDATE artifacts SET body = x'41' WHERE body = CAST('A task' AS BLOB)")
    assert f"entry {seq} has been changed" in holding.cli("log", "verify", status=1)


def test_a_tail_that_was_cut_off_with_its_head_shows_against_an_earlier_head(holding, head):
    holding.add()
    holding.cli("log", "verify", "--against", head["head"])
    tamper(
        holding,
        f"DELETE FROM journal WHERE seq >= {head['entries']};"
        "UPDATE holding SET (head_seq, head_hash) = (SELECT max(seq), hash FROM journal)",
    )
    holding.cli("log", "verify")
    assert "is missing" in holding.cli("log", "verify", "--against", head["head"], status=1)
    holding.add()
    assert "rewritten" in holding.cli("log", "verify", "--against", head["head"], status=1)


def test_the_chain_holds_no_free_text(holding):
    holding.add("Confidential title")
    holding.run()
    with closing(sqlite3.connect(holding.workspace.store)) as connection:
        rows = str(connection.execute("SELECT * FROM journal").fetchall())
    assert not any(text in rows for text in ("Confidential", "Do it", "It is right"))
