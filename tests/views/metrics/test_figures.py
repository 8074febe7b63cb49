"""Every expected value is worked out from the story in tests/support/measured_history.py."""

from pathlib import Path

import pytest
from pytest import approx

from holdco.amounts import Dimension
from holdco.company import attention, cards, corrector, follow_ups, halting, measures, revising, slots
from holdco.company.budgets import probes, reservations
from holdco.company.events import Event
from holdco.company.portfolio import retention
from holdco.runtime.upkeep.counting import count_a_batch
from holdco.views.metrics import deriving
from holdco.views.metrics.figures import FIGURES, OWN_METRICS, Unit
from holdco.views.metrics.report import figures, particulars, report
from holdco.views.metrics.scope import By, Scope
from tests.cockpit.stage import PRICED
from tests.support.stepping import moment

NONE = (None, 0)
SPLIT = {
    "planning": 0.10 + 0.10,
    "execution": (0.40 + 0.20) + (0.10 + 0.40) + 0.30 + (0.20 + 0.10 + 0.15) + 0.25,
    "checking": (0.05 + 0.30 + 0.15) + 0.10 + (0.10 + 0.10) + 3 * 0.05,
    "coordination": (0.20 + 0.10) + 0.20 + 0.05,
    "rework": (0.20 + 0.30 + 0.20 + 0.10) + (0.30 + 0.10 + 0.10 + 0.10),
}
# Each is (value, n).
TOTAL = {
    "accepted": (3, 5),  # T-1, T-2 and T-3, of those, T-5 and T-6
    "autonomy": (2 / 4, 4),  # T-1 and T-3; T-2 needed an answer, and T-5 never got there
    "founder_minutes": (3 / 3, 3),
    "decisions_timed": (1 / 2, 2),
    "escalations": (2, 5),
    "cycle_median": (30 * 60, 3),  # of 10, 30 and 60 minutes
    "cycle_p90": (60 * 60, 3),
    "passed_check": (3 / 4, 4),  # T-1, T-3 and T-4, but not T-2
    "steps_rejected": ((2 + 1) / (4 + 3), 7),
    "rejection_trend": (1 / 3 - 2 / 4, 7),  # a line through two weeks passes through both
    "returns": (2 / 4, 4),
    "rework_rounds": (2 / 4, 4),
    "repeat_defects": ((1 + 1) / (3 + 2), 5),  # the second rejection in T-1, and the second return of T-2
    "cost_per_accepted": (5.20 / 3, 3),
    "cost": (2.00 + 1.20 + 0.80 + 0.70 + 0.25 + 0.20 + 0.05, 10 + 7 + 5 + 7 + 1 + 1 + 1),
    "dear_checks": (1 / 7, 2 + 1 + 1 + 3),  # T-1 step 2: check .70, work .60
    "forecasts_true": (1 / 2, 2),
}
GROUPS = {
    By.DIRECTION: {
        "holding": {"accepted": NONE, "escalations": NONE, "cost": (0.05, 1), "cost_per_accepted": NONE},
        "site": {
            "autonomy": (2 / 3, 3),
            "founder_minutes": (None, 2),  # its one decision was not timed
            "cycle_median": ((10 + 60) / 2 * 60, 2),
            "passed_check": (3 / 3, 3),
            "cost_per_accepted": ((2.00 + 0.80 + 0.70 + 0.20) / 2, 2),
            "forecasts_true": (1 / 2, 2),
        },
        "tools": {
            "autonomy": (0 / 1, 1),
            "founder_minutes": (3 / 1, 1),
            "steps_rejected": NONE,
            "returns": (2 / 1, 1),
            "cost": (1.20 + 0.25, 8),
            "forecasts_true": NONE,
        },
    },
    By.KIND: {
        "feature": {"accepted": (2, 4), "cost": (2.00 + 0.80 + 0.70 + 0.25, 23), "returns": (0 / 3, 3)},
        "fix": {"accepted": (1, 1), "cost": (1.20, 7), "repeat_defects": (1 / 2, 2)},
        "leading": {"accepted": NONE, "cost": (0.20, 1)},
        "no task": {"cost": (0.05, 1)},
    },
    By.WEEK: {
        "2031-03-03": {
            "accepted": (2, 2),
            "steps_rejected": (2 / 4, 4),
            "rejection_trend": (None, 4),
            "cost": (2.00 + 1.20, 17),
            "forecasts_true": (1 / 2, 2),
        },
        "2031-03-10": {
            "accepted": (1, 3),
            "steps_rejected": (1 / 3, 3),
            "cycle_p90": (10 * 60, 1),
            "cost": (0.80 + 0.70 + 0.25 + 0.20 + 0.05, 15),
        },
    },
    By.ROLE: {
        "executor": {
            "cost": (1.00 + 0.90 + 0.30 + 0.45 + 0.25, 4 + 4 + 1 + 3 + 1),
            "steps_rejected": (3 / 7, 7),
            "passed_check": (2 / 3, 3),  # T-1 and T-4, but not T-2
            "escalations": (2, 5),
            "forecasts_true": (1 / 2, 2),
        },
        "founder": {"cost": (0.05, 1)},
        "lead": {"cost": (0.20 + 0.10 + 0.10 + 0.20, 4), "passed_check": (1 / 1, 1), "accepted": (1, 1)},
        "planner": {"cost": (0.10 + 0.10, 2), "autonomy": (1 / 2, 2), "cost_per_accepted": (0.20 / 1, 1)},
        "reviewer": {"cost": (0.15 + 3 * 0.10 + 0.10, 5), "passed_check": NONE},
        "verifier": {"cost": (0.05 + 0.30 + 0.30 + 0.10 + 3 * 0.05, 7), "steps_rejected": NONE},
    },
}


def agree(readings, expected):
    found = {name: (readings[name].value, readings[name].n) for name in expected}
    assert found == {name: approx(each) for name, each in expected.items()}


def count(stage):
    while count_a_batch(stage.desk, 2**62):
        pass


def has_the_worked_values(stage):
    for by, groups in GROUPS.items():
        found = stage.desk.read(report, by)
        agree(found.total, TOTAL)
        assert [*found.groups] == [*groups]
        for name, expected in groups.items():
            agree(found.groups[name], expected)
            assert stage.desk.read(figures, Scope().within(by, name)) == found.groups[name]
        assert sum(each["cost"].value for each in found.groups.values()) == approx(5.20)
    assert found.total.keys() == TOTAL.keys()
    assert found.total["cost"].parts == approx(SPLIT)
    assert found.total["cost_per_accepted"].parts == approx({name: usd / 3 for name, usd in SPLIT.items()})
    assert found.total["escalations"].parts == {"question": 1, "stuck": 1}


def test_every_figure_equals_its_worked_value_whether_counted_afresh_or_kept(stage):
    has_the_worked_values(stage.history())
    count(stage)
    has_the_worked_values(stage)

    booked = stage.run(lambda tx: tx.value("SELECT sum(spent) FROM budgets WHERE dimension = 'usd'"))
    assert booked == round(sum(SPLIT.values()) * 1_000_000) == 5_200_000
    more = stage.desk.read(particulars)
    assert [(each.task, each.step, each.work, each.check) for each in more.dear_steps] == [
        (1, 2, 3 * 200_000, 300_000 + 300_000 + 100_000)
    ]
    assert [
        (each.role, each.metric, each.latest, each.change, len(each.days)) for each in more.own_metrics
    ] == [
        ("executor", "churn", 7, 7 - 9, 2),
        ("executor", "readers", 130, 130 - 40, 2),
        ("executor", "sales", None, None, 0),
    ]
    # T-0004 stands for its whole, T-0003.
    agree(stage.desk.read(figures, Scope(tasks=[2, 4])), {"accepted": (2, 2), "cost": (1.20 + 0.80, 12)})
    agree(stage.desk.read(figures, Scope(tasks=[])), {"accepted": NONE, "cost": NONE})
    sunday = Scope(since=moment("2031-03-09T14:30Z"), until=moment("2031-03-09T15:10Z"))
    agree(stage.desk.read(figures, sunday), {"accepted": (1, 1), "cost": (1.20, 7)})


def test_counting_in_small_batches_as_work_goes_on_and_then_purging_changes_no_figure(stage, monkeypatch):
    monkeypatch.setattr(deriving, "BATCH_ENTRIES", 7)
    overtaken = []

    def between():
        overtaken.append(stage.desk.read(deriving.next_batch))
        count(stage)

    stage.history(between)
    stage.run(measures.keep, overtaken[0])
    has_the_worked_values(stage)

    stage.act(halting.close, "site")
    stage.act(retention.purge_text, "site")
    has_the_worked_values(stage)
    stage.run(lambda tx: tx.run("UPDATE measured SET seq = 0, zone = ''"))
    count(stage)
    has_the_worked_values(stage)


def test_weeks_follow_the_holdings_zone_and_one_with_no_work_has_no_data(stage):
    count(stage.history())
    stage.holding.mandate(model=PRICED, top={"timezone": "UTC"})
    stage.at("25T09:00")
    stage.ship("Later")
    stage.execute(task := stage.planned("Rejected", 1))
    stage.verdict(task, 0.05, False)
    for _ in ("afresh", "kept"):
        weeks = stage.desk.read(report, By.WEEK).groups
        assert {name: each["accepted"].value for name, each in weeks.items()} == {
            **{"2031-03-03": 3, "2031-03-10": 0},  # T-0003 has moved to the first
            **{"2031-03-17": None, "2031-03-24": 1},
        }
        assert {each.value for each in weeks["2031-03-17"].values()} == {None}
        # Attempts: 4 in week 0, 3 in week 1 and 1 in week 3, of which 2, 1 and 1 were rejected.
        slope = (8 * (1 + 3) - (3 + 3) * 4) / (8 * (3 + 9) - (3 + 3) ** 2)
        agree(stage.desk.read(figures), {"rejection_trend": (slope, 8)})
        count(stage)


def test_going_back_replanning_failed_runs_and_reopening_are_rework(stage):
    task = stage.planned("Guide", 2)  # planning .10
    stage.act(follow_ups.send_note, task, "Keep it short.")
    stage.execute(task, 0.20)  # execution
    stage.verdict(task, 0.01)  # checking
    stage.execute(task, 0.30)  # execution
    stage.verdict(task, 0.02, False, corrector.Remedy.BACK)  # checking
    stage.execute(task, 0.40)
    stage.verdict(task, 0.03)
    stage.execute(task, 0.50)
    stage.verdict(task, 0.04, False, corrector.Remedy.REPLAN)
    stage.plan(task, "Another way")  # .12
    stage.execute(task, 0.60)
    stage.verdict(task, 0.05)
    stage.verdict(task, 0.06)  # checking
    stage.at("04T09:20")
    stage.land(task)
    stage.at("06T09:00")
    stage.act(revising.revise, task, "Add a picture.")
    stage.run(revising.note_caught_up, task, None, None)
    stage.run(slots.fill, ())
    stage.execute(task, 0.70)
    stage.verdict(task, 0.07)
    stage.verdict(task, 0.08)
    other = stage.start("Fix", route="direct")
    stage.reply(other, usd=0.11)  # execution
    stage.run(corrector.fail_run, other, "It submitted nothing.")
    stage.reply(other, usd=0.09)

    found = stage.desk.read(figures)
    assert found["cost"].parts == approx(
        {"planning": 0.10, "execution": 0.20 + 0.30 + 0.11, "checking": 0.01 + 0.02 + 0.06, "coordination": 0}
        | {"rework": 0.40 + 0.03 + 0.50 + 0.04 + 0.12 + 0.60 + 0.05 + 0.70 + 0.07 + 0.08 + 0.09}
    )
    expected = {"autonomy": (0 / 1, 1), "returns": (0 / 1, 1), "rework_rounds": (1 / 1, 1)}
    agree(found, expected | {"steps_rejected": (2 / 6, 6), "repeat_defects": (1 / 2, 2)})


def test_what_an_evaluation_costs_is_a_kind_of_its_own(stage):
    stage.ship("Guide", usd=0.4)  # and .12 for its review
    used = dict.fromkeys(reservations.METERED, 1) | {Dimension.USD: 70_000}
    held = stage.act(probes.begin, "default", "script", used)
    stage.run(lambda tx: reservations.settle(tx, held, used, Event.CALL_SETTLED, evaluation=1))
    kinds = stage.desk.read(report, By.KIND).groups
    assert {kind: each["cost"].value for kind, each in kinds.items()} == {"evaluation": 0.07, "feature": 0.52}


def test_an_item_of_the_weekly_review_takes_your_time_but_is_no_escalation(stage):
    stage.ship("Guide")
    body = cards.Body("", "", "", "")
    card = stage.run(cards.raise_card, cards.Kind.WEEKLY, "checkpoint", "site", "week", "An item", body)
    stage.act(attention.add_time, {card.id: 2 * 60_000})
    agree(stage.desk.read(figures), {"escalations": (0, 1), "founder_minutes": (2 / 1, 1)})


def test_the_ninetieth_percentile_is_the_ninth_of_ten(stage):
    for minutes in (3, 9, 1, 10, 5, 7, 2, 8, 4, 6):
        task, began = stage.start("Fix", route="direct"), stage.now
        stage.execute(task)
        stage.judge(task)
        stage.now = began + minutes * 60_000
        stage.land(task)
    expected = {"cycle_p90": (9 * 60, 10), "cycle_median": ((5 + 6) / 2 * 60, 10)}
    agree(stage.desk.read(figures), expected | {"founder_minutes": (0, 10), "escalations": (0, 10)})


@pytest.mark.parametrize(("share", "shown"), [(0, "0%"), (0.001, "<1%"), (0.999, ">99%"), (None, "no data")])
def test_a_share_is_never_rounded_to_none_or_all(share, shown):
    assert Unit.SHARE.show(share) == shown


def test_the_docs_give_each_figure_the_definition_that_is_shown():
    page = (Path(__file__).parents[3] / "docs/metrics.md").read_text()
    assert [line for line in page.splitlines() if line.startswith("| `")] == [
        f"| `{each.name}` | {each.definition} | {each.sample} |" for each in FIGURES
    ]
    assert OWN_METRICS in " ".join(page.split())
