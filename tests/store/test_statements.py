import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import holdco
from holdco.store.database import MIGRATIONS
from holdco.store.statements import Statements

PUT = "INSERT OR REPLACE INTO pots VALUES (?, ?)"
SUM = "SELECT total(amount) FROM pots WHERE id >= ?"

keys, amounts = st.integers(0, 2), st.integers(0, 9)
moves = st.recursive(
    st.tuples(st.sampled_from(["defer", "one", "all", "add", "delete", "read"]), keys, amounts),
    lambda inner: st.tuples(st.sampled_from(["keep", "undo"]), st.lists(inner, max_size=4)),
    max_leaves=8,
)
endings = st.sampled_from(["commit", "fail", "another writes", "it writes directly"])


class Undone(Exception):
    pass


def play(statements, move, pots):
    """Returns what the table should hold afterwards."""
    match move:
        case ("keep" | "undo" as ending, inner):
            with suppress(Undone), statements.savepoint():
                after = pots
                for each in inner:
                    after = play(statements, each, after)
                if ending == "undo":
                    raise Undone
                return after
        case ("defer", key, amount):
            statements.defer("pots", PUT, key, (key, amount))
            return pots | {key: amount}
        case ("one", key, amount):
            statements.execute_on_row("pots", key, "UPDATE pots SET amount = ? WHERE id = ?", (amount, key))
            return {each: amount if each == key else held for each, held in pots.items()}
        case ("all", _, amount):
            statements.execute_each("update or ignore pots SET amount = amount + ?", [(amount,)])
            return {each: held + amount for each, held in pots.items()}
        case ("add", key, amount):
            statements.execute("INSERT OR IGNORE INTO pots VALUES (?, ?)", (key, amount))
            return {key: amount} | pots
        case ("delete", key, _):
            statements.execute("DELETE FROM pots WHERE id = ?", (key,))
            return {each: held for each, held in pots.items() if each != key}
        case ("read", key, _):
            check(statements, key, pots)
    return pots


def check(statements, key, pots):
    assert statements.answer(SUM, (key,)) == ((sum(held for each, held in pots.items() if each >= key),),)
    row = statements.kept("pots").get(key)
    if row := row or statements.execute("SELECT * FROM pots WHERE id = ?", (key,)).fetchone():
        statements.kept("pots")[key] = row
    assert row == ((key, pots[key]) if key in pots else None)


@given(st.lists(st.tuples(st.lists(moves, max_size=6), endings), max_size=5))
def test_what_is_kept_in_memory_never_differs_from_the_table(tmp_path_factory, transactions):
    file = tmp_path_factory.mktemp("pots") / "store.db"
    with (
        closing(sqlite3.connect(file, isolation_level=None)) as own,
        closing(sqlite3.connect(file, isolation_level=None)) as another,
    ):
        another.execute("PRAGMA synchronous = OFF")
        own.executescript("PRAGMA synchronous = OFF; CREATE TABLE pots (id INTEGER PRIMARY KEY, amount)")
        statements, pots = Statements(own), {}
        for played, ending in transactions:
            with suppress(Undone), statements.transaction():
                after = pots
                check(statements, 0, pots)
                for move in played:
                    after = play(statements, move, after)
                if ending == "fail":
                    raise Undone
                pots = after
            assert dict(another.execute("SELECT * FROM pots")) == pots
            if writer := {"another writes": another, "it writes directly": own}.get(ending):
                pots = pots | {0: pots.get(0, 0) + 100}
                writer.execute(PUT, (0, pots[0]))


def test_no_trigger_view_or_cascade_stands_between_a_rule_and_a_table_that_is_kept_in_memory():
    source = "\n".join(file.read_text() for file in Path(holdco.__file__).parent.rglob("*.py"))
    deferred = set(re.findall(r'\.defer\(\s*"(\w+)"', source))
    kept = deferred | set(re.findall(r'(?:\.kept|tx\.get)\(\s*"(\w+)"', source))
    steady = {"holding", "units", "triggers", "tenures", "model_troubles", "memories", "decisions"}
    steady |= {"versions", "version_files"}
    assert kept >= {"budgets", "tallies", "tasks", "runs", "artifacts"}
    with closing(sqlite3.connect(":memory:")) as store:
        for migration in MIGRATIONS:
            store.executescript(migration.read_text())
        for kind, name, sql in store.execute("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL"):
            if kind in ("trigger", "view"):
                assert not deferred & set(re.findall(r"\w+", sql)), name
                written = re.findall(r"(?:UPDATE|INTO|DELETE FROM) (\w+)", sql)
                assert not (kept | steady) & set(written), name
            assert name not in kept | steady or not re.search(r"ON (DELETE|UPDATE)", sql), name
