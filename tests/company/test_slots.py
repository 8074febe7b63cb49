from tests.support.holding import call, result, run


def started(holding):
    return [int(entry["task"][2:]) for entry in holding.events("task_started")]


def started_together(holding):
    events = [entry["event"] for entry in holding.json("log")]
    return events[: events.index("call_reserved")].count("task_started")


def test_fixes_go_before_features_and_polish_goes_last(holding):
    holding.mandate(rules={"wip_production": 1})
    for kind in ("polish", "feature", "fix", "critical"):
        holding.add("A task", "--kind", kind)
    holding.run()
    assert started(holding) == [4, 3, 2, 1]


def test_features_leave_a_slot_for_fixes(holding):
    for _ in range(4):
        holding.add()
    holding.run()
    assert started_together(holding) == 2


def test_a_parked_task_frees_its_slot_and_takes_the_next_when_it_resumes(holding):
    holding.mandate(rules={"wip_production": 1})
    holding.script(run("execute", call("ask_founder", question="Which?"), result(), task="Asks"))
    holding.add("Asks")
    holding.add()
    holding.run()
    assert holding.states() == ["blocked", "done"]

    holding.add("Newer", "--kind", "fix")
    holding.cli("card", "approve", "Q-001")
    holding.run()
    assert [entry["task"] for entry in holding.events("task_done")] == ["T-0002", "T-0001", "T-0003"]


def test_a_task_waits_for_those_that_it_comes_after(holding):
    holding.add("Later", "--kind", "critical", "--after", holding.add())
    assert holding.task("T-0002")["waiting_on"] == "Waits for T-0001"
    holding.run()
    assert holding.events("task_done")[0]["seq"] < holding.events("task_started")[1]["seq"]


def test_the_founder_decides_what_follows_a_cancelled_task(holding):
    first = holding.add()
    holding.add("Goes ahead", "--after", first)
    holding.add("Is dropped", "--after", first)
    holding.cli("task", "cancel", first)
    holding.cli("card", "approve", "Q-001")
    holding.cli("card", "reject", "Q-002")
    holding.run()
    assert holding.states() == ["cancelled", "done", "cancelled"]
