from datetime import date

import pytest
from openpyxl import Workbook

from holdco.company.signals.signal_imports import MOST_VALUES

HEADER = "direction,metric,value,date\n"
CLEAN = HEADER + "site,readers,1250.5,2024-03-04\nsite,readers,12000,2024-03-14\n"
RECORDED = [("readers", "2024-03-04", 1250.5), ("readers", "2024-03-14", 12000)]
RUSSIAN = (
    "Отчёт о посещаемости сайта за март\r\nНаправление;Показатель;Значение;Дата\r\n"
    "site;readers;1 250,5;04.03.2024\r\nsite;readers;12 000;14 марта 2024 г.\r\nИтого;;13 250,5;\r\n"
)


def load(holding, content, *options, name="export.csv", status=0):
    file = holding.root.parent / name
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return holding.cli("signal", "import", file, *options, status=status)


def recorded(holding):
    return sorted((each["metric"], each["date"], each["value"]) for each in holding.json("signal", "list"))


def workbook(holding, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["C3"].number_format = "0.0%"
    book.save(file := holding.root.parent / "book.xlsx")
    return file


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        RUSSIAN.encode("cp1251"),
        "# Report\n# By day\n\n" + CLEAN + "\n,,,\n,,13250.5,,Grand total\nExported on 2024-03-15\n",
        " Date , VALUE ,Metric,Direction,Note\n"
        '3/4/24,"$1,250.50", Readers. ,SITE,a\n3/14/24,"$12,000",readers,site',
        HEADER + 'site,readers,1.2505E+03,20240304\nsite,readers,12000,"Thu, March 14th, 2024 11:30 PM"',
        HEADER + "site,readers,1250.5%,2024-03-04T23:00:00+02:00\nsite,readers,12000%,45365",
        '[{"direction": "site", "metric": "readers", "value": 1250.5, "date": "2024-03-04"},'
        '{"direction": "site", "metric": "readers", "value": 12000, "date": "2024-03-14"}]',
    ],
    ids=range(9),
)
def test_a_file_as_people_save_it_gives_what_the_clean_one_does(holding, content):
    load(holding, content)
    assert recorded(holding) == RECORDED
    assert holding.json("signal", "list")[0]["source"] == "export.csv"


def test_an_overlap_counts_once_and_an_old_export_does_not_undo_a_correction(holding):
    assert "2 signals would be added" in load(holding, CLEAN, "--dry-run")
    assert recorded(holding) == []
    load(holding, CLEAN)
    assert "2 already recorded" in load(holding, CLEAN, name="copy.csv")
    assert "Added 1 signal (1 correction)" in load(holding, CLEAN.replace("12000", "11000"))
    assert "corrected since" in load(holding, CLEAN)
    assert [each["value"] for each in holding.json("signal", "list")] == [1250.5, 12000, 11000]


@pytest.mark.parametrize(
    ("options", "metrics"),
    [
        ([], {"visitors": 12, "bounce_rate": 45}),
        (["--metric", "visitors"], {"visitors": 12}),
        (["--column", "visitors", "--metric", "readers"], {"readers": 12}),
        (["--column", "VISITORS=readers", "--column", "Bounce rate (%)"], {"readers": 12, "bounce_rate": 45}),
    ],
)
def test_a_wide_export_gives_a_metric_for_each_chosen_column(holding, options, metrics):
    content = "Date,Visitors,Bounce rate (%),Remarks\n2024-03-04,12,45,checked\n2024-03-05,,n/a\nTotal,12,45"
    load(holding, content, "--direction", "site", *options)
    assert {metric: value for metric, _, value in recorded(holding)} == metrics


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('site,sales,"1,234",2024-03-01', "Row 3, column value ('1,234') is ambiguous"),
        ("site,sales,1,03/04/2024", "2024-03-04 or 2024-04-03, or give --date-order"),
        ("site,sales,1,03/04", "Row 3, column date ('03/04') is not a date"),
        ("site,sales,1.2k,2024-03-01", "is abbreviated"),
        ("site,sales,1,234,2024-03-01", "Row 3, column 5: '2024-03-01' is under no heading"),
        ("site,sales,1,", "is not a date"),
        ("site,sales", "too few cells"),
        ("site,sales,1,2999-01-01", "Row 3: 2999-01-01 has not come yet"),
        ("site,sales,1e999,2024-01-01", "Row 3: A signal's value must be a finite number"),
        ("sit,sales,1,2024-03-01", "Did you mean site?"),
        ("site,readers,6,2024-03-14", "but 5 in row 2"),
    ],
)
def test_one_bad_row_imports_nothing(holding, row, cause):
    assert cause in load(holding, f"{HEADER}site,readers,5,2024-03-14\n{row}\n", status=1)
    assert recorded(holding) == []


def test_options_settle_what_is_ambiguous_in_a_file_or_typed(holding):
    load(holding, HEADER + 'site,a,"1,234",03/04/2024', "--decimal", "comma", "--date-order", "dmy")
    typed = ("signal", "add", "site", "b", "1,234", "--date", "03/04/2024")
    assert "--decimal" in holding.cli(*typed, status=1)
    holding.cli(*typed, "--decimal", "point", "--date-order", "mdy")
    assert recorded(holding) == [("a", "2024-04-03", 1.234), ("b", "2024-03-04", 1234)]


def test_a_guessed_encoding_is_told_and_can_be_overruled(holding):
    content = (HEADER + "site,читатели,5,2024-03-01").encode("cp1251")
    assert "Read as Windows-1251" in load(holding, content + b",surplus", status=1)
    assert "èòàòåëè" in load(holding, content, "--dry-run", "--encoding", "windows-1252")
    assert "unknown encoding" in load(holding, content, "--encoding", "russian", status=1)
    load(holding, content, "--encoding", "windows-1251")
    assert recorded(holding) == [("читатели", "2024-03-01", 5)]


def test_rows_of_a_closed_direction_are_left_out(holding):
    holding.direction("shop")
    holding.cli("direction", "close", "shop", "--yes")
    assert "1 for a closed direction" in load(holding, CLEAN + "shop,readers,1,2024-03-01")
    assert recorded(holding) == RECORDED


def test_a_history_fires_a_trigger_only_for_the_present(holding):
    holding.direction(triggers={"up": {"metric": "Readers", "above": 10, "task": {"title": "Look"}}})
    rows = "".join(f"2024-03-0{day},{value}\n" for day, value in enumerate([20, 1, 30, 1, 40], start=1))
    load(holding, "date,READERS\n" + rows, "--direction", "site")
    holding.run()
    assert [task["title"] for task in holding.json("task", "list")] == ["Look: Readers is 40"]


def test_a_workbook_gives_its_numbers_and_dates_exactly(holding):
    rows = [["Report"], ["Date", "Ratio", "Bounce"], [date(2024, 3, 4), 1.234, 0.455]]
    file = workbook(holding, Notes=[["Read me"]], March=rows, April=rows[:2])
    command = ("signal", "import", file, "--direction", "site")
    assert "--sheet: March, April" in holding.cli(*command, status=1)
    holding.cli(*command, "--sheet", "march")
    assert recorded(holding) == [("bounce", "2024-03-04", 45.5), ("ratio", "2024-03-04", 1.234)]


def test_tasks_come_from_a_workbook_too(holding):
    holding.cli("task", "import", workbook(holding, Tasks=[["Plan"], ["Direction", "Title"], ["site", 2024]]))
    assert [task["title"] for task in holding.json("task", "list")] == ["2024"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x" * 10_000_001, "larger than the limit"),
        (HEADER + "a\n" * (MOST_VALUES + 50), "limit of 60,000 rows"),
        (HEADER, "has no values"),
        (",,\n", "cannot be read as a table"),
        ("date,visitors\n2024-03-01,1", "Give --direction"),
        (b"PK\x03\x04", "cannot be read as an XLSX workbook"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_used_is_refused_with_its_cause(holding, content, cause):
    assert cause in load(holding, content, status=1)
