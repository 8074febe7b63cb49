"""A landed task's push can be run again, though its task is done."""

from holdco.company import recovery
from holdco.runtime.desk import Desk
from tests.support.cards import add
from tests.support.repositories import work_on


def test_a_push_that_was_pending_in_a_backup_runs_only_when_the_founder_says(holding, checkout, remote):
    work_on(holding, checkout, ship="push")
    add(holding, "Tax")
    holding.run()
    holding.cli("card", "approve", holding.cards()[0]["id"])
    with Desk(holding.workspace) as desk:
        desk.act(recovery.after_restore)
    holding.cli("resume")
    holding.run()
    assert remote.branches() == []
    (card,) = (each for each in holding.cards() if each["kind"] == "unknown_outcome")
    holding.cli("card", "approve", card["id"], "--option", "rerun")
    holding.run()
    assert remote.branches() == ["holdco/T-0001-tax"]
