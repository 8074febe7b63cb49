import pytest

from holdco.company.signals import signals
from holdco.names import RUNTIME
from holdco.refusal import Refusal
from tests.support.stepping import stepping


def test_a_signal_is_listed_and_journalled_with_its_time_and_source(holding):
    holding.mandate(top={"timezone": "UTC"})
    holding.cli("signal", "add", "site", "margin", "-1.5", "--date", "2024-02-29", "--source", "the books")
    (signal,) = holding.json("signal", "list")
    (entry,) = holding.events("signal_added")
    assert signal == {
        "id": entry["seq"],
        "direction": "site",
        "metric": "margin",
        "value": -1.5,
        "date": "2024-02-29",
        "added_at": entry["at"],
        "source": "the books",
        "measured_at": "2024-02-29T23:59:59.999+00:00",
    }
    assert entry["sentence"] == "measured margin at -1.5 on 2024-02-29"
    assert holding.json("signal", "list", "--metric", "readers") == []
    assert "the books" in holding.cli("signal", "list", "--direction", "site")


def test_the_latest_value_is_that_of_the_latest_day_in_its_own_direction(holding):
    holding.mandate(top={"timezone": "Pacific/Auckland"})
    holding.direction("shop")
    with stepping(holding, "2026-03-02T12:00Z") as steps:
        steps.act(signals.add, "site", "readers", 10)
        corrected = steps.act(signals.add, "site", "readers", 12)
        steps.act(signals.add, "site", "readers", 99, "2026-03-02")
        steps.act(signals.add, "site", "sales", 0)
        steps.act(signals.add, "shop", "readers", 500)
        assert steps.act(signals.get, corrected).date == "2026-03-03"
        assert steps.act(signals.latest, "site", None) == {"readers": 12, "sales": 0}
        assert steps.act(signals.latest, "site", ["sales", "unmeasured"]) == {"sales": 0}
        assert steps.act(signals.latest, "site", []) == {}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["site", "readers", "nan"], "is not a number"),
        (["site", "readers", "1e999"], "finite"),
        (["site", "two words", "1"], "cannot name a metric"),
        (["site", "readers", "1", "--date", "2026-02-30"], "is not a date"),
        (["site", "readers", "1", "--date", "2999-01-01"], "has not come yet"),
        (["holding", "readers", "1"], "only for a direction"),
        (["sit", "readers", "1"], "Did you mean site?"),
    ],
)
def test_a_bad_signal_is_refused_with_its_cause(holding, words, cause):
    assert cause in holding.cli("signal", "add", *words, status=1)
    assert holding.json("signal", "list") == []


def test_nothing_that_a_role_does_can_add_a_signal(holding):
    with stepping(holding) as steps:
        steps.desk.store.actor = RUNTIME
        with pytest.raises(Refusal, match="Only the founder"):
            steps.act(signals.add, "site", "readers", 1)
