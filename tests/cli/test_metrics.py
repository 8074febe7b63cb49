import csv

from holdco.views.metrics.figures import FIGURES
from tests.support.measured_history import Measured


def test_an_empty_workspace_has_no_data_in_every_form(holding):
    total = holding.json("metrics", "--by", "week")["total"]
    assert {(each["value"], each["n"]) for each in total.values()} == {(None, 0)}
    assert holding.cli("metrics").count("no data (n=0)") == len(FIGURES)
    assert {row["value"] for row in csv.DictReader(holding.cli("metrics", "--csv").splitlines())} == {""}


def test_text_json_and_csv_agree_and_no_cell_is_a_formula(tmp_path):
    stage = Measured(tmp_path / "acme")
    with stage.desk:
        stage.history()
        stage.holding.put("roles/odd.toml", {"duty": "execute", "instructions": "x", "metrics": ["=1+1"]})
    holding = stage.holding
    groups = holding.json("metrics", "--by", "kind", "--direction", "tools")["groups"]
    assert {each["name"]: each["figures"]["cost"]["value"] for each in groups} == {
        "feature": 0.25,
        "fix": 1.2,
    }
    text = holding.cli("metrics", "--by", "direction", "--figure", "cost").splitlines()
    assert text[-4].split() == ["tools", "$1.45", "8", "$0.00", "$0.75", "$0.10", "$0.00", "$0.60"]
    assert "simulated" in text[-1]
    assert "T-0001  2     executor  $0.60  $0.70" in holding.cli("metrics", "--role", "executor")

    rows = [*csv.reader(holding.cli("metrics", "--by", "week", "--csv").splitlines())]
    assert rows[0] == ["week", "figure", "part", "value", "unit", "n"]
    assert ["2031-03-03", "cost", "rework", "1.4", "usd", "17"] in rows
    assert ["2031-03-03", "rejection_trend", "", "", "share per week", "4"] in rows
    assert ["(all)", "own_metric", "odd =1+1", "", "signal", "0"] in rows
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@"))]


def test_a_mistyped_name_is_refused_and_not_taken_for_no_data(holding):
    assert "site" in holding.cli("metrics", "--direction", "sit", status=1)
    assert "no role 'nobody'" in holding.cli("metrics", "--role", "nobody", status=1)
    assert "autonomy" in holding.cli("metrics", "--figure", "autonmy", status=1)
    assert "earlier" in holding.cli("metrics", "--since", "1d", "--until", "2d", status=1)
    assert [each["name"] for each in holding.json("metrics", "--definitions")] == [
        each.name for each in FIGURES
    ]
