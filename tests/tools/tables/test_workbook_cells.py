"""What a workbook says of a cell apart from its value: its currency, its merging and its formula."""

import io
from datetime import date
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from holdco.refusal import Refusal
from holdco.runtime.imports.importing import read_drafts
from holdco.runtime.imports.jobs import read_jobs
from holdco.runtime.imports.measurements import Choices, read_file
from holdco.runtime.imports.orders import order_of
from holdco.tools.tables.cells import Hints

DAY, NEXT_DAY = date(2030, 3, 4), date(2030, 3, 5)


def book(*rows, merged=(), **formats):
    sheet = (made := Workbook()).active
    for row in rows:
        sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    for cell, form in formats.items():
        sheet[cell].number_format = form
    made.save(saved := io.BytesIO())
    return saved.getvalue()


def tasks(raw):
    return [order_of(draft) for draft in read_drafts("a.xlsx", raw, "site", Hints())]


def signals(raw):
    return [each[2:] for each in read_file("a.xlsx", raw, Choices(direction="site"))[0]]


@pytest.mark.parametrize(
    "form",
    [
        *('"$"#,##0.00', "#,##0.00\\ [$USD]", "[$-409]0.00", "#,##0.00\\ _€", "#,##0.00_₽", "[$-C09]0.00"),
        *("[$$-409]#,##0.00", "[$$-en-US]0", "[$$]0", "[$$-300A]0", "[$$-1010409]0", "[$US$-1009]0"),
        *("[$$-45C]0", "[$$-chr-Cher-US]0", "[$$-540A]0"),  # in Cherokee, and in Spanish
    ],
)
def test_a_limit_that_is_shown_in_dollars_or_bare_is_read(form):
    assert tasks(book(["title", "limit"], ["A", 1.234], B2=form))[0].usd == 1.234


@pytest.mark.parametrize(
    "form",
    [
        "#,##0.00 [$€-407]",
        '#,##0.00\\ "₽"',
        "£#,##0",
        '0.00"р."',
        "[$CHF-807]\\ 0.00",
        '0" EUR"',
        '_-"R$"\\ * 0.00_-',
        '0\\ "zł"',
        "[$$-C09]#,##0.00",  # Australia
        "[$$-1010c09]0",
        "[$$-1409]0",  # New Zealand, which ends like the United States
        "[$$-3C09]0",
        "0\\ [$$-fr-CA]",
        "_-[$$-80A]* #,##0.00_-",  # Mexico's peso
        "[$$-en-SG,1]0",
    ],
)
def test_a_limit_that_is_shown_in_another_currency_is_refused(form):
    with pytest.raises(Refusal, match=r"Row 2, column limit \('2 .+'\) .* Convert it to dollars"):
        tasks(book(["title", "limit"], ["A", 2], B2=form))


def test_the_dollars_of_two_countries_are_two_currencies():
    rows = ["date", "sales"], [DAY, 2], [NEXT_DAY, 3]
    assert [value for _, value, _ in signals(book(*rows, B2="[$$-C09]0", B3="[$$-C09]0.0"))] == [2, 3]
    with pytest.raises(Refusal, match="different units"):
        signals(book(*rows, B2="[$$-C09]0", B3="[$$-1009]0"))


def test_a_signal_keeps_its_value_in_any_one_currency():
    rows, euros = (["date", "sales"], [DAY, 1.234], [NEXT_DAY, 3]), "0.00 [$€-407]"
    assert [value for _, value, _ in signals(book(*rows, B2=euros, B3=euros))] == [1.234, 3]
    with pytest.raises(Refusal, match="different units"):
        signals(book(*rows, B2=euros, B3='"$"0'))


def test_merged_words_and_dates_hold_for_each_of_their_rows():
    raw = book(["title", "kind", "due"], ["A", "fix", DAY], ["B"], ["C"], merged=["B2:B3", "C2:C4"])
    assert [(each.kind, each.deadline) for each in tasks(raw)] == [
        ("fix", "2030-03-04"),
        ("fix", "2030-03-04"),
        ("feature", "2030-03-04"),
    ]


def test_rows_that_are_merged_across_the_table_are_one_row():
    raw = book(["title", "limit"], ["A", 2], [], ["B"], merged=["A2:A3", "B2:B3"])
    assert [(each.title, each.usd) for each in tasks(raw)] == [("A", 2), ("B", None)]


@pytest.mark.parametrize(
    ("cells", "said"),
    [("B2:B3", r"Row 3, column limit \('0.5'\) is merged"), ("A2:A3", "Row 3: its title is merged")],
)
def test_a_merged_number_or_title_could_be_meant_once_or_twice(cells, said):
    with pytest.raises(Refusal, match=said):
        tasks(book(["title", "limit", "kind"], ["A", 0.5], ["B", 1, "fix"], merged=[cells]))


def test_a_formula_with_no_saved_value_is_named_and_not_taken_for_a_blank():
    with pytest.raises(Refusal, match="Cell B2 is a formula with no saved value"):
        tasks(book(["title", "limit"], ["A", "=1/4"]))
    with pytest.raises(Refusal, match="Cell C2 is a formula with no saved value"):
        signals(book(["date", "a", "b"], [DAY, 1, "=B2*2"]))


def test_nor_for_the_zero_that_its_writer_left_in_its_place():
    source = ZipFile(io.BytesIO(book(["date", "a"], [DAY, "=1+1"])))
    with ZipFile(saved := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"<v />", b"<v>0</v>").replace(b"<v><", b"<v>0<"))
    assert b"<v>0</v>" in ZipFile(saved).read("xl/worksheets/sheet1.xml")
    with pytest.raises(Refusal, match="Cell B2 is a formula with no saved value"):
        signals(saved.getvalue())


def test_one_that_is_not_needed_is_no_obstacle():
    raw = book(
        ["n", "date", "metric", "value"], ["=ROW()", DAY, "a", 1], [None, "Total", None, "=SUM(D2:D2)"]
    )
    assert signals(raw) == [("a", 1, "2030-03-04")]
    assert [each.usd for each in tasks(book(["title", "limit"], ["A", 1], ["Total", "=SUM(B2:B2)"]))] == [1]


def test_a_unit_in_a_cells_format_counts_as_if_it_were_typed():
    def job(**formats):
        header = ["name", "steps", "check_minutes", "reversible", "escape_rate", "error_cost"]
        return read_jobs("a.xlsx", book(header, [7, 1, 2, "y", 0.5, 4000], **formats))[0]

    found = job(A2='"J-"000', C2='0" min"', E2='0.0"%"', F2='$0,"k"')
    assert (found.name, found.check_minutes, str(found.escape_rate), found.error_cost) == (
        "7",
        2,
        "0.005",
        4000,
    )
    with pytest.raises(Refusal, match="Convert it to minutes"):
        job(C2='0" h"')


@pytest.mark.parametrize("formats", [{"B2": "[$CHF-807] 0"}, {"B2": "0 [$USD]", "B3": '"$"0'}])
def test_one_currency_may_be_formatted_unevenly(formats):
    assert [each[1] for each in signals(book(["date", "a"], [DAY, 1], [NEXT_DAY, 3], **formats))] == [1, 3]


def test_a_total_beside_a_merged_cell_is_still_a_total():
    raw = book(["direction", "title", "limit"], ["site", "A", 1], [None, "Total", 1], merged=["A2:A3"])
    assert [each.title for each in tasks(raw)] == ["A"]
    rows = ["date", "metric", "value"], [DAY, "web", 1], [None, "Total sales", 2], [None, "Total", 1]
    assert [each[0] for each in signals(book(*rows, merged=["A2:A4"]))] == ["web", "total_sales"]


@pytest.mark.parametrize("below", [[None, "Web", "App"], [None, "Total"]])
def test_a_header_of_two_rows_is_refused(below):
    with pytest.raises(Refusal, match="Row 2 is a second row of headings"):
        signals(book(["Date", "Visits"], below, [DAY, 1, 2], merged=["A1:A2", "B1:C1"]))
