import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support.holding import call, result, run

BODY = """UPDATE artifacts SET body = CAST(json_set(CAST(body AS TEXT), {}) AS BLOB)
WHERE hash IN (SELECT body FROM cards)"""
FAR = 9_000_000_000_000

# T-0001 waits for Q-001, T-0002 comes after it, and T-0003 is queued.
PLANTED = {
    f"UPDATE cards SET class = 'canon', default_at = {FAR}": "Q-001 is canon, and only a reversible card",
    f"UPDATE cards SET default_at = {FAR}": "Q-001 has a deadline, but no recommendation",
    BODY.format("'$.question', ' '"): "Q-001 has no question",
    BODY.format("'$.needs_option', 1"): "Q-001 needs an option",
    "UPDATE cards SET body = 'gone'": "Q-001 has lost its text",
    "UPDATE cards SET topic = 'other'": "Q-001 is open, but nothing waits for it",
    "UPDATE cards SET place = 'snoozed'": "Q-001 is snoozed with no end",
    "UPDATE cards SET place = 'waiting'": "Q-001 is held back, although",
    "UPDATE holding SET card_caps = '{\"decision\": 0}'": "shows 1 decision cards, over its cap of 0",
    "UPDATE cards SET state = 'approved'": "T-0001 is blocked, and nothing will wake it",
    "DELETE FROM dependencies": "T-0002 is blocked, and nothing",
    "UPDATE tasks SET wait = NULL WHERE id = 2": "T-0002 is blocked, and nothing",
    "UPDATE tasks SET wait = 'children' WHERE id = 2": "T-0002 is blocked, and nothing",
    "UPDATE tasks SET wait = 'model:default' WHERE id = 2": "T-0002 is blocked, and nothing",
    "UPDATE tasks SET finished_at = 1 WHERE id = 3; UPDATE tasks SET parent = 3 WHERE id = 2": (
        "T-0002 is blocked, but the task that it is part of has ended"
    ),
    "UPDATE tasks SET state = 'done' WHERE id = 3": "T-0003 is done, which disagrees",
    "DELETE FROM lanes": "T-0003 is queued, but dispatch",
    "UPDATE tasks SET state = 'active' WHERE id = 3": "T-0003 holds a slot, but no runtime",
    "INSERT INTO reservations VALUES (1, 3, 'site', 'x', NULL, NULL, NULL, NULL, 5, 0, 0, 0, '[]')": (
        "T-0003 holds a reservation, but no runtime"
    ),
    "UPDATE budgets SET spent = cap + 1 WHERE unit = 'site' AND cap": "usd budget of site is overcommitted",
    "UPDATE budgets SET delegated = 1 WHERE unit = 'holding' AND cap": "holding has delegated in usd",
    "UPDATE budgets SET reserved = 1 WHERE unit = 'site' AND cap": "site has reserved in usd",
    "UPDATE budgets SET reserved = 1 WHERE dimension = 'agents'": "site has reserved in agents",
    "DELETE FROM task_counts WHERE state = 'blocked'": "site is counted as having 0 blocked tasks, and has 2",
}


@pytest.fixture
def busy(holding):
    holding.script(run("execute", call("ask_founder", question="Which colour?"), result()))
    holding.add("One", "--route", "direct")
    holding.add("Two", "--after", "T-0001")
    holding.run()
    holding.add("Three")
    assert holding.json("check")["ok"]
    return holding


@pytest.mark.parametrize("fault", PLANTED, ids=PLANTED.values())
def test_a_planted_fault_is_named(busy, fault):
    with closing(sqlite3.connect(busy.workspace.store)) as store:
        store.executescript(f"PRAGMA ignore_check_constraints = ON; {fault}")
    assert PLANTED[fault] in busy.cli("check", status=1)


def test_the_remedy_for_a_stranded_slot_works(busy):
    with closing(sqlite3.connect(busy.workspace.store)) as store:
        store.executescript(
            "UPDATE tasks SET state = 'active' WHERE id = 3;"
            "UPDATE budgets SET reserved = 1 WHERE unit = 'site' AND dimension = 'agents';"
            "UPDATE budgets SET delegated = 1 WHERE unit = 'holding' AND dimension = 'agents'"
        )
    assert "holdco run --until-idle" in busy.cli("check", status=1)
    busy.run()
    assert busy.json("check")["ok"]


def test_check_says_when_notifications_need_apprise_and_it_is_missing(holding, monkeypatch):
    holding.mandate(top={"notify": {"urls": {"phone": {"env": "PHONE_URL"}}}})
    assert "Apprise" not in holding.cli("check")
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert "pip install apprise" in holding.cli("check")
    holding.mandate(top={"notify": {"bell": True}})
    assert "Apprise" not in holding.cli("check")
