import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from holdco.cli.main import holdco

MANUAL = (Path(__file__).parents[2] / "docs/assess.md").read_text(encoding="utf-8")
TABLE, PRINTED = re.findall(r"```\w*\n(.*?)```", MANUAL, re.DOTALL)[:2]
NEEDED = "name,steps,check_minutes,reversible"


@pytest.fixture
def assess(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *options, status=0):
        Path("jobs.csv").write_text(table, encoding="utf-8")
        outcome = CliRunner().invoke(holdco, ["assess", "jobs.csv", *options], catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return json.loads(outcome.stdout) if "--json" in options else outcome.output

    return run


def test_the_manuals_example_needs_no_workspace_and_gives_figures_worked_out_by_hand(assess):
    mail, ledger, strategy = rows = assess(TABLE, "--json")
    assert [round(row["unchecked_success"], 2) for row in rows] == [0.95, 0.36, 0.12]
    assert [row["verdict"] for row in rows] == ["agent", "assistant", "leave to people"]
    parts = {"manual": 200, "inference": 2, "checking": 25, "upkeep": 5, "escaped_errors": 32.075704}
    assert ledger["payback_parts"] == parts and ledger["payback"] == 135.924296
    assert mail["assumed"] == {"hourly_rate": 50, "escape_rate": 0.1}
    assert (strategy["payback"], strategy["payback_at_most"]) == (None, -25)
    assert assess(TABLE).startswith(PRINTED)


def test_jobs_rank_by_the_cost_of_checking_and_then_by_their_chance(assess):
    table = f"{NEEDED},hourly_rate\nlawyer,1,5,yes,600\nlong,9,10,yes,\nshort,2,10,yes,\nfree,30,0,yes,"
    assert [row["name"] for row in assess(table, "--json")] == ["free", "short", "long", "lawyer"]


def test_its_options_are_read_like_any_typed_number(assess):
    (row,) = assess(
        f"{NEEDED}\nmail,2,6,yes", "--json", "--step-reliability", "0,5", "--hourly-rate", "1 000"
    )
    assert (row["unchecked_success"], row["payback_parts"]["checking"]) == (0.25, 100)


@pytest.mark.parametrize(
    ("typed", "why", "status"), [("nan", "--escape-rate: 'nan' is not", 1), ("1,5", "not in the range", 2)]
)
def test_an_option_that_is_no_share_is_refused(holding, typed, why, status):
    assert why in holding.cli("assess", "-", "--escape-rate", typed, status=status)


def test_missing_figures_are_no_data_and_defaults_are_stated(assess):
    (row,) = assess(f"{NEEDED}\nmail,2,6,yes", "--json", "--step-reliability", "0.5", "--hourly-rate", "20")
    assert row["unchecked_success"] == 0.25 and row["payback"] is row["payback_at_most"] is None
    assert {name: part for name, part in row["payback_parts"].items() if part is not None} == {"checking": 2}
    printed = assess(f"{NEEDED}\nmail,2,6,yes")
    assert "manual no data" in printed and "Assumed step_reliability 0.95 for 1 job" in printed


@pytest.mark.parametrize(
    ("cells", "verdict", "reason"),
    [
        ("5,1,no,0.99,10,,", "agent", "only 5 steps"),
        ("6,1,no,1,10,,", "assistant", "cannot be undone"),
        ("2,1,no,0.9,10,,", "assistant", "81%"),
        ("20,1,yes,0.9,10,,", "agent", "check each step"),
        ("1,11,yes,1,10,,", "leave to people", "11 min against 10"),
        ("1,12,yes,1,,9,", "leave to people", "10.00 against 9.00"),
        ("1,6,yes,1,12,,5", "leave to people", "does not pay back"),
    ],
)
def test_the_verdict_gives_its_reason(assess, cells, verdict, reason):
    header = f"{NEEDED},step_reliability,manual_minutes,manual_cost,inference_cost"
    (row,) = assess(f"{header}\njob,{cells}", "--json")
    assert row["verdict"] == verdict and reason in row["reason"]


def test_a_table_is_read_as_people_write_it(assess):
    (row,) = assess("Name;Steps;Check minutes;Reversible;Step reliability\nПочта;20;1,5;да;95%", "--json")
    assert (row["name"], row["check_minutes"], row["reversible"]) == ("Почта", 1.5, True)
    assert row["unchecked_success"] == 0.358486


@pytest.mark.parametrize(
    ("cells", "column"),
    [
        ("0,1,yes,", "steps"),
        ("1,-1,yes,", "check_minutes"),
        ("1,1,maybe,", "reversible"),
        ("1,1,no,0", "hourly"),
    ],
)
def test_an_impossible_value_is_refused_by_its_cell(assess, cells, column):
    assert f"Row 2, column {column}" in assess(f"{NEEDED},hourly_rate\njob,{cells}", status=1)


def test_a_fenced_table_is_found_among_a_chats_sentences_and_a_total_is_no_job(assess):
    table = f"{NEEDED}\nmail,2,6,yes\nledger,9,30,no\n"
    pasted = f"Here are the jobs, as you asked:\n\n```csv\n{table}Total,11,36,\n```\n\nShall I add more?\n"
    assert assess(pasted, "--json") == assess(table, "--json")
    assert "Row 5, column steps" in assess(pasted.replace("mail,2", "mail,x"), status=1)
    (quoting,) = assess(f'{NEEDED}\n"a\n```\nname\n```",2,6,yes\n', "--json")
    assert quoting["steps"] == 2
