import csv
import io

import pytest
from openpyxl import load_workbook

from tests.support.holding import call, run

OUTPUTS = {"title": "string", "total": "number", "lines": "table"}
TEXTS = ["=1+1", " @SUM(A1)", "-2+3", "#N/A", "007", 'Ёж; "x",\n=y\x1b[2J']


@pytest.fixture
def done(holding):
    holding.put("workflows/bill.toml", {"stages": [{"name": "read", "outputs": OUTPUTS}]})
    lines = [{"item": text} for text in TEXTS]
    outputs = {"title": "=A1", "total": -12.5, "lines": lines}
    holding.script(run("execute", call("submit_result", summary="Read.", outputs=outputs), task="Bill"))
    holding.add("Bill", "--route", "bill")
    holding.add("Other", "--route", "direct")
    holding.cli("task", "cancel", holding.add("Bill", "--route", "bill"))
    holding.run()
    holding.add("Bill", "--route", "bill")
    return holding


def test_only_accepted_tasks_are_rows_and_json_keeps_each_value(done):
    bill, other = done.json("export")
    assert (bill["task"], bill["title"], bill["output:title"], bill["total"]) == (
        "T-0001",
        "Bill",
        "=A1",
        -12.5,
    )
    assert [line["item"] for line in bill["lines"]] == TEXTS
    assert (other["total"], other["summary"]) == (None, "Done.")
    assert [row["task"] for row in done.json("export", "site", "--route", "direct", "--since", "1d")] == [
        "T-0002"
    ]


def test_no_text_becomes_a_formula_in_csv(done):
    rows = list(csv.DictReader(io.StringIO(done.cli("export", "--route", "bill", "--rows", "lines"))))
    expected = ["'=1+1", "' @SUM(A1)", "'-2+3", "#N/A", "007", 'Ёж; "x",\n=y\\x1b[2J']
    assert [row["lines.item"] for row in rows] == expected
    assert {row["total"] for row in rows} == {"-12.5"}


def test_text_is_text_and_numbers_are_numbers_in_xlsx(done, tmp_path):
    done.cli("export", "--route", "bill", "--rows", "lines", "-o", tmp_path / "out.xlsx")
    columns = {column[0].value: column[1:] for column in load_workbook(tmp_path / "out.xlsx").active.columns}
    assert [(cell.value, cell.data_type) for cell in columns["lines.item"][:5]] == [
        (each, "s") for each in TEXTS[:5]
    ]
    assert columns["total"][0].value == -12.5


def test_a_mistake_is_named_and_no_file_is_replaced_unasked(done, tmp_path):
    (file := tmp_path / "out.csv").write_text("mine")
    assert "--force" in done.cli("export", "-o", file, status=1)
    assert "Did you mean bill" in done.cli("export", "--route", "bil", "-o", file, "--force", status=1)
    assert "Did you mean lines" in done.cli("export", "--rows", "line", status=1)
    assert "cannot be written" in done.cli("export", "-o", tmp_path / "no" / "out.csv", status=1)
    assert ".xlsx" in done.cli("export", "-o", tmp_path / "out.xls", status=2)
    assert file.read_text() == "mine"
    done.cli("export", "-o", file, "--force")
    assert file.read_bytes().startswith(b'\xef\xbb\xbf"task"')
