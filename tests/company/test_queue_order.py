import sqlite3

import pytest

from holdco.company.intake import add_task
from holdco.names import task_number
from holdco.workspace.schema import TaskOrder
from tests.support.stepping import stepping

ONE_SLOT = {"wip_production": 1}


def rank(steps, label, value):
    steps.act(lambda tx: tx.update("tasks", task_number(label), {"rank": value}))


def with_render(holding, places=1, **rules):
    holding.mandate(top={"resources": {"render": places, "gpu": 1}}, rules=rules)


def test_tasks_start_by_kind_then_rank_then_age(holding):
    holding.mandate(rules=ONE_SLOT)
    polish = holding.add("Polish", "--kind", "polish")
    old, late, young, early = (holding.add() for _ in range(4))
    fix, critical = (holding.add("Mend", "--kind", kind) for kind in ("fix", "critical"))
    with stepping(holding) as steps:
        for label, value in ((late, 5), (early, -1), (polish, -9)):
            rank(steps, label, value)
        order = []
        while started := steps.look():
            order += started
            steps.finish(*started)
    assert order == [critical, fix, early, old, young, late, polish]


def test_a_resumed_task_goes_before_a_fix(holding):
    holding.mandate(rules=ONE_SLOT)
    polish = holding.add("Polish", "--kind", "polish")
    with stepping(holding) as steps:
        steps.look()
        holding.add("Mend", "--kind", "fix")
        steps.interrupt(polish)
        assert steps.look(driven=[polish]) == []  # its place is kept while the runtime lets go of it
        assert steps.look() == [polish]


def test_features_leave_the_fix_slot_free_and_one_critical_defect_exceeds_the_limit(holding):
    features = [holding.add() for _ in range(3)]
    with stepping(holding) as steps:
        assert steps.look() == features[:2]
        assert steps.why(features[2]) == "Waits for a slot in site (2 in use; the rest are kept for fixes)"
        fixes = [holding.add("Mend", "--kind", "fix") for _ in range(2)]
        assert steps.look() == fixes[:1]
        critical = [holding.add("Down", "--kind", "critical") for _ in range(2)]
        assert steps.look() == critical[:1]
        assert steps.why(critical[1]) == "Waits for a slot in site (4 in use)"


def test_a_cycle_of_dependencies_cannot_be_made(holding):
    first = holding.add()
    for missing in ("T-0002", "T-0003"):  # itself, and one that is yet to come
        assert "There is no task" in holding.cli("task", "add", "site", "X", "--after", missing, status=1)
    holding.add("Second", "--after", first)
    with stepping(holding) as steps, pytest.raises(sqlite3.IntegrityError):
        steps.act(lambda tx: tx.run("INSERT INTO dependencies VALUES (1, 2)"))


@pytest.mark.parametrize(("decision", "state"), [("approve", "done"), ("reject", "cancelled")])
def test_a_cancelled_dependency_raises_a_card(holding, decision, state):
    first = holding.add()
    second = holding.add("Second", "--after", first)
    assert holding.task(second)["waiting_on"] == f"Waits for {first}"
    holding.cli("task", "cancel", first)
    holding.run()
    (card,) = holding.cards()
    assert card["title"] == f"{second} comes after cancelled {first}"
    assert card["id"] in holding.task(second)["waiting_on"]
    holding.cli("card", decision, card["id"])
    holding.run()
    assert holding.task(second)["state"] == state


def test_a_resource_goes_to_the_highest_priority_of_any_direction_whatever_the_ranks(holding):
    with_render(holding)
    holding.direction("zoo")
    older = holding.add("Older", "--uses", "render", to="zoo")
    ranked = holding.add("Ranked", "--uses", "render")
    fix = holding.add("Fix", "--uses", "render", "--kind", "fix", to="zoo")
    with stepping(holding) as steps:
        rank(steps, ranked, -5)
        for expected in (fix, older):
            assert steps.look() == [expected]
            assert steps.why(ranked) == f"Waits for render, held by {expected}"
            steps.finish(expected)
        assert steps.look() == [ranked]


def test_a_task_that_waits_for_a_resource_leaves_its_slot_to_others(holding):
    with_render(holding, fix_slots=0)
    first = holding.add("First", "--uses", "render")
    holding.add("Both", "--uses", "render", "--uses", "gpu")
    others = [holding.add("Gpu", "--uses", "gpu"), holding.add("Plain", "--kind", "polish")]
    with stepping(holding) as steps:
        assert steps.look() == [first, *others]
        assert steps.why("T-0002") == f"Waits for gpu, held by {others[0]}, and for render, held by {first}"


def test_a_resource_is_given_up_with_the_slot(holding):
    with_render(holding)
    holding.direction("zoo")
    first, second = holding.add("A", "--uses", "render"), holding.add("B", "--uses", "render", to="zoo")
    with stepping(holding) as steps:
        steps.look()
        holding.cli("direction", "stop", "site")
        steps.interrupt(first)
        assert steps.look() == [second]
        holding.cli("direction", "resume", "site")
        assert steps.look() == []


def test_an_unknown_resource_is_refused_and_a_removed_one_is_explained(holding):
    assert "[resources] render = 1" in holding.cli("task", "add", "site", "X", "--uses", "render", status=1)
    with_render(holding)
    assert "Did you mean render?" in holding.cli("task", "add", "site", "X", "--uses", "rendr", status=1)
    task = holding.add("X", "--uses", "render")
    assert holding.task(task)["uses"] == ["render"]
    holding.mandate()
    holding.run()
    assert "render, which is no longer in [resources]" in holding.task(task)["waiting_on"]
    with_render(holding, places=0)
    assert "render, which is set to 0" in holding.task(task)["waiting_on"]
    with_render(holding)
    holding.run()
    assert holding.states() == ["done"]


def test_a_look_does_the_same_work_however_long_the_queue(holding):
    with_render(holding)
    holding.direction(teams={"idle": {}})
    holding.cli("direction", "pause", "site/idle")

    def add(tx, count):
        for _ in range(count):
            add_task(tx, "site", TaskOrder(title="Held", kind="fix", uses=["render"]))
            add_task(tx, "site/idle", TaskOrder(title="Paused", kind="critical"))
            add_task(tx, "site", TaskOrder(title="Plain"))

    def instructions_to_refill(steps, finished):
        steps.finish(finished)
        counted = []
        steps.desk.store.connection.set_progress_handler(lambda: counted.append(1), 1)
        (started,) = steps.look()
        steps.desk.store.connection.set_progress_handler(None, 1)
        return len(counted), started

    with stepping(holding) as steps:
        steps.act(add, 10)
        short, started = instructions_to_refill(steps, steps.look()[-1])
        steps.act(add, 1000)
        assert instructions_to_refill(steps, started)[0] < short * 1.2


def test_a_task_of_the_holding_itself_holds_up_no_direction(holding):
    holding.add(to="holding")
    task = holding.add()
    holding.run()
    assert holding.task(task)["state"] == "done"
