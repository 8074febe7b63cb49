import sqlite3

import pytest

from holdco.company.portfolio import experiments, retractions
from holdco.company.signals import signals
from holdco.refusal import Refusal
from holdco.views.metrics.report import figures, particulars
from holdco.views.metrics.scope import Scope
from tests.cockpit.ventures import LEAD, as_lead
from tests.support.holding import call, result, run
from tests.support.measured_history import EXECUTOR


def outcomes(stage):
    more, share = stage.desk.read(particulars), stage.desk.read(figures)["forecasts_true"]
    return {each.label: each.outcome(more.now) for each in more.forecasts}, share.value, share.n


def test_only_later_signals_in_its_window_judge_a_forecast_and_not_before_its_date(stage):
    stage.signal("readers", 500)
    stage.signal("readers", 40)  # a correction, on the same day
    stage.forecast(stage.start("Guide", route="direct"), "readers", 100)
    stage.at("05T09:00")
    stage.signal("readers", 900, "2031-03-03")  # of a day before it was made
    hit = stage.signal("readers", 100)
    assert outcomes(stage) == ({"F-001": "open"}, None, 0)

    stage.at("08T15:00")  # the end of 8 March in Tokyo
    stage.signal("readers", 900)
    assert outcomes(stage) == ({"F-001": "came true"}, 1, 1)
    stage.act(retractions.remove_signal, hit)
    assert outcomes(stage) == ({"F-001": "unmeasured"}, None, 0)
    stage.signal("readers", 99, "2031-03-08")  # a late export
    assert outcomes(stage) == ({"F-001": "did not"}, 0, 1)


def test_a_forecast_is_of_the_roles_own_metric_takes_a_risk_and_stays_fixed(stage):
    stage.signal("readers", 40)
    task = stage.start("Guide", route="direct")
    stage.forecast(task, "sales", 1)
    for claim, objection in (
        (("revenue", 5), "not one of your metrics"),
        (("readers", 40), "already so"),
        (("readers", 41, "3d", True), "already so"),
        (("churn", 0), "already so"),
        (("readers", float("inf")), "finite"),
        (("readers", 50, "2031-03-01"), "not a deadline"),
        (("sales", 2), "F-001 of sales stands"),
    ):
        with pytest.raises(Refusal, match=objection):
            stage.forecast(task, *claim)
    with pytest.raises(sqlite3.IntegrityError, match="cannot be edited"):
        stage.run(lambda tx: tx.run("UPDATE forecasts SET threshold = 0"))
    assert outcomes(stage) == ({"F-001": "open"}, None, 0)


def test_an_experiment_counts_for_the_role_that_fixed_it_but_not_the_founders_or_a_withdrawn_one(stage):
    as_lead(stage, experiments.fix, "site", experiments.Terms("readers", 10, "2d"))
    as_lead(stage, experiments.fix, "site", experiments.Terms("readers", 100, "2d"))  # replaces that
    stage.act(experiments.fix, "tools", experiments.Terms("users", 5, "2d"))
    stage.signal("readers", 50)
    stage.act(signals.add, "tools", "users", 6)
    stage.at("08T09:00")
    assert outcomes(stage) == ({"E-002": "did not"}, 0, 1)
    assert stage.desk.read(figures, Scope(role=LEAD))["forecasts_true"].n == 1


def test_a_shared_role_has_its_metrics_wherever_no_role_of_the_direction_replaces_it(stage):
    stage.holding.put("roles/executor.toml", EXECUTOR | {"metrics": ["users", "refunds"]})
    stage.signal("users", 1)
    for value in (5, 6):
        stage.act(signals.add, "tools", "users", value)
    own = stage.desk.read(particulars).own_metrics
    assert [(each.direction, each.metric, each.latest, len(each.days)) for each in own] == [
        (None, "refunds", None, 0),
        *(("site", name, None, 0) for name in ("churn", "readers", "sales")),
        ("tools", "users", 6, 1),
    ]


def test_a_role_makes_a_forecast_with_its_tool(holding):
    holding.put("roles/executor.toml", EXECUTOR)
    forecast = call("make_forecast", metric="readers", threshold=100, by="14d")
    holding.script(run("execute", forecast, forecast, result()))
    holding.add("Guide", "--route", "direct")
    holding.run()
    (made, is_error), (_, is_refused), *_ = holding.tool_results()
    assert (made.startswith("F-001 is fixed: readers at least 100 by "), is_error, is_refused) == (
        True,
        False,
        True,
    )
    (listed,) = holding.json("metrics")["forecasts"]
    assert (listed["role"], listed["at_least"], listed["outcome"]) == ("executor", 100, "open")
    assert len(holding.events("forecast_made")) == 1
