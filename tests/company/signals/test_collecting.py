import pytest

from holdco.company import units
from holdco.company.portfolio import evidence, experiments
from holdco.company.portfolio.experiments import Terms
from holdco.company.signals import collecting, signals
from holdco.company.signals.collecting import Reading
from tests.support.stepping import moment, stepping


def declare(holding, **keys):
    table = {"metric": "readers", "directions": ["*"], "command": ["true"]} | keys
    holding.mandate(top={"timezone": "UTC", "collectors": {"stats": table}})


def collect(steps, reading, at=None):
    """What became of the reading, for each collection that was due."""
    steps.look(at)
    return [steps.act(collecting.finish, each, reading)[0] for each in steps.orders.collections.start]


def next_run(steps):
    steps.look()
    return steps.orders.collections.next_at


def test_it_runs_at_once_then_on_schedule_and_makes_up_missed_runs_by_one(holding):
    declare(holding, schedule="0 6 * * *")
    with stepping(holding) as steps:
        assert collect(steps, Reading(1)) == ["recorded"]
        assert next_run(steps) == steps.orders.look_again_at == moment("2026-03-03T06:00Z")
        assert steps.orders.is_idle
        assert collect(steps, Reading(1), "2026-03-09T07:00Z") == ["recorded"]
        assert next_run(steps) == moment("2026-03-10T06:00Z")


def test_an_unchanged_value_is_recorded_again_only_for_a_new_experiment(holding):
    declare(holding)
    with stepping(holding) as steps:
        collect(steps, Reading(5))
        assert collect(steps, Reading(5), "2026-03-02T13:00Z") == ["unchanged"]
        steps.act(experiments.fix, "site", Terms("readers", 10, "3d"))
        assert collect(steps, Reading(5), "2026-03-02T14:00Z") == ["recorded"]
        assert collect(steps, Reading(5), "2026-03-02T15:00Z") == ["unchanged"]
        assert steps.act(evidence.running, "site").best == 5


def test_a_last_value_is_fetched_before_a_deadline_with_room_for_a_retry(holding):
    declare(holding, every="7d")
    with stepping(holding) as steps:
        collect(steps, Reading(5))
        steps.act(experiments.fix, "site", Terms("readers", 10, "24h"))
        assert next_run(steps) == moment("2026-03-03T11:58:30Z")
        assert collect(steps, Reading(problem="Down."), "2026-03-03T11:58:30Z") == ["failed"]
        assert collect(steps, Reading(9)) == []
        assert collect(steps, Reading(9), "2026-03-03T11:59Z") == ["recorded"]
        assert next_run(steps) == moment("2026-03-10T11:59Z")
        assert steps.act(evidence.running, "site").best == 9


def test_failures_back_off_and_each_problem_is_journalled_once(holding):
    declare(holding)
    waits = []
    with stepping(holding) as steps:
        for problem in [*(f"HTTP 500: request {number}" for number in range(8)), "HTTP 401: no"]:
            collect(steps, Reading(problem=problem))
            waits.append((next_run(steps) - steps.now) // 1000)
            steps.now = next_run(steps)
    assert waits == [30, 60, 120, 240, 480, 960, 1920, 3600, 3600]
    told = [each["text"] for each in holding.events("collector_failed")]
    assert told == ["HTTP 500: request 0", "HTTP 401: no"]


@pytest.mark.parametrize("unit", ["holding", "site"])
def test_a_value_that_comes_after_a_pause_is_dropped_and_fetched_again_on_resuming(holding, unit):
    declare(holding)
    with stepping(holding) as steps:
        steps.look()
        (errand,) = steps.orders.collections.start
        steps.act(units.pause, unit)
        assert steps.act(collecting.finish, errand, Reading(1))[0] == "skipped"
        assert collect(steps, Reading(1)) == []
        assert steps.act(signals.latest, "site") == {}
        steps.act(units.activate, unit)
        assert collect(steps, Reading(2)) == ["recorded"]


def test_an_edit_or_a_new_direction_makes_it_due(holding):
    declare(holding)
    with stepping(holding) as steps:
        collect(steps, Reading(1))
        holding.direction("shop")
        assert collect(steps, Reading(1)) == ["recorded"]
        declare(holding, command=["echo"])
        assert collect(steps, Reading(1)) == ["unchanged", "unchanged"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"url": "https://stats.invalid/", "command": ["true"]}, "exactly one of command and url"),
        ({"command": ["true"], "every": "10"}, "is not a duration"),
        ({"command": ["true"], "every": "1h", "schedule": "0 6 * * *"}, "not both"),
        ({"command": ["true"], "value": "n"}, "only for a collector with a url"),
        ({"url": "https://stats.invalid/"}, "value is missing"),
        ({"url": "stats.invalid", "value": "n"}, "begins with https://"),
        ({"url": "https://stats.invalid/{site}", "value": "n"}, "{site} is not"),
        ({"url": "http://stats.invalid/", "value": "n", "secrets": {"K": {"env": "K"}}}, "unencrypted"),
        ({"url": "https://{direction}.invalid/", "value": "n", "secrets": {"K": {"env": "K"}}}, "in full"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(holding, keys, cause):
    holding.mandate(top={"collectors": {"stats": {"metric": "readers", "directions": ["*"]} | keys}})
    assert cause in holding.cli("check", status=1)
