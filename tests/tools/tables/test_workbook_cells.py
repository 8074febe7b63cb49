"""What a workbook says of a cell apart from its value: its currency, its merging and its formula."""

import io
from datetime import date
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from holdco.refusal import Refusal
from holdco.runtime.imports.importing import read_drafts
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
    ['"$"#,##0.00', "[$$-409]#,##0.00", "#,##0.00\\ [$USD]", "[$-409]0.00", "#,##0.00\\ _€", "#,##0.00_₽"],
)
def test_a_limit_that_is_shown_in_dollars_or_bare_is_read(form):
    assert tasks(book(["title", "limit"], ["A", 1.234], B2=form))[0].usd == 1.234


@pytest.mark.parametrize(
    "form", ["#,##0.00 [$€-407]", '#,##0.00\\ "₽"', "£#,##0", '0.00"р."', "[$CHF-807]\\ 0.00", '0" EUR"']
)
def test_a_limit_that_is_shown_in_another_currency_is_refused(form):
    with pytest.raises(Refusal, match=r"Row 2, column limit \('2 .+'\) .* Convert it to dollars"):
        tasks(book(["title", "limit"], ["A", 2], B2=form))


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
