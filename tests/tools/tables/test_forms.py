from datetime import date
from decimal import Decimal

import pytest

from holdco.refusal import Refusal
from holdco.runtime.imports.importing import read_drafts
from holdco.runtime.imports.jobs import read_jobs
from holdco.runtime.imports.measurements import Choices, read_file
from holdco.runtime.imports.orders import order_of
from holdco.tools.invoices.orders import find_order
from holdco.tools.tables.cells import Hints
from holdco.tools.tables.rows import Column, Kind, read_rows
from tests.support.saved_tables import FORMS, saved

FIRST, SECOND = date(2030, 3, 4), date(2030, 4, 25)  # only the second shows the order of day and month
each_form = pytest.mark.parametrize("name", FORMS)


def tasks(name, raw, **hints):
    return [order_of(draft) for draft in read_drafts(name, raw, "site", Hints(**hints))]


def values(kind, *cells, heading="it", **hints):
    raw = "\n".join(f"{cell}\tname" for cell in (heading, *cells)).encode()
    return [row["it"] for row in read_rows("a.tsv", raw, [Column("it", kind)], Hints(**hints))]


@each_form
def test_a_task_list_gives_the_same_tasks(name):
    rows = [
        ["title", "founder_accepts", "limit", "due"],
        ["Плитка", "да", 1250.5, FIRST],
        ["A, b", "no", 3.0, SECOND],
    ]
    found = [
        (each.title, each.founder_accepts, each.usd, each.deadline) for each in tasks(name, saved(name, rows))
    ]
    assert found == [("Плитка", True, 1250.5, "2030-03-04"), ("A, b", False, 3, "2030-04-25")]


@each_form
def test_a_signal_export_gives_the_same_signals(name):
    rows = [["date", "metric", "value"], [FIRST, "выручка", 1250.5], [SECOND, "выручка", 12000.0]]
    found, _ = read_file(name, saved(name, rows), Choices(direction="site"))
    assert [each[2:] for each in found] == [
        ("выручка", 1250.5, "2030-03-04"),
        ("выручка", 12000, "2030-04-25"),
    ]


@each_form
def test_a_table_of_candidates_gives_the_same_jobs(name):
    header = ["name", "steps", "check_minutes", "reversible", "step_reliability", "error_cost"]
    jobs = read_jobs(
        name, saved(name, [header, ["Счета", 5, 2, "Yes", "99%", 1250.5], ["Mail", 20, 9, False, 1, 3.0]])
    )
    assert [[getattr(job, column) for column in header] for job in jobs] == [
        ["Счета", 5, 2, True, Decimal("0.99"), Decimal("1250.5")],
        ["Mail", 20, 9, False, 1, 3],
    ]


@each_form
def test_a_table_of_orders_gives_the_same_order(name):
    rows = [["order", "supplier", "net"], ["B-7", "ООО Вектор", 1250.5], ["B-7", "ООО Вектор", 3.0]]
    order = find_order(name, saved(name, rows), "b-7")
    assert (order.supplier, order.amounts) == ("ООО Вектор", {"net": Decimal("1253.5")})


def test_a_metric_named_total_is_not_a_row_of_totals():
    found, _ = read_file("a.csv", b"metric,value,date\ntotal,5,2030-03-04", Choices(direction="site"))
    assert [each[2:] for each in found] == [("total", 5, "2030-03-04")]


def test_a_column_settles_what_one_cell_leaves_open():
    assert values(Kind.NUMBER, "1,234", "2,5", "35-", "１２", "n/a") == [Decimal("1.234"), 2.5, -35, 12, None]
    assert values(Kind.NUMBER, "1,234", decimal_mark=".") == values(Kind.COUNT, "1,234") == [1234]
    assert values(Kind.SHARE, "1.000", "87,500%", "0.25") == [1, 0.875, 0.25]
    assert values(Kind.SHARE, "50", heading="It (%)") == [0.5]
    assert values(Kind.DAY, "03/04/2030", date_order="dmy") == ["2030-04-03"]


@pytest.mark.parametrize(
    ("kind", "cell", "said"),
    [
        (Kind.NUMBER, "1,234", "is ambiguous. Write 1234 or 1.2340, whichever is meant, or give --decimal"),
        (
            Kind.DAY,
            "03/04/2030",
            "can be read in two ways. Write 2030-03-04 or 2030-04-03, or give --date-order",
        ),
        (Kind.DAY, "03/04", "is not a date. Write the day, month and year"),
        (Kind.NUMBER, "2 hours", "is not in this column's unit"),
        (Kind.COUNT, "2.5", "is not a whole number"),
        (Kind.SHARE, "95", "is not a share"),
        (Kind.MONEY, "5%", "is not an amount of money"),
        (Kind.YES_NO, "partly", "is neither yes nor no"),
    ],
)
def test_a_refusal_names_the_cell_and_the_remedy(kind, cell, said):
    with pytest.raises(Refusal) as refusal:
        values(kind, cell)
    assert refusal.value.sentence.startswith(f"Row 2, column it ({cell!r}) {said}")


def test_a_slip_in_a_heading_is_not_taken_for_another_column():
    with pytest.raises(Refusal, match=r"'step_reliabilty'\. Did you mean step_reliability"):
        read_jobs("a.csv", b"name,steps,check_minutes,reversible,step_reliabilty\nA,1,1,yes,0.5")


def test_a_tasks_limit_and_deadline_are_never_guessed():
    raw = b"title;limit;due\nA;1.234;03/04/2030 6:30 PM\nB;-;3d"
    with pytest.raises(Refusal, match=r"Row 2, column limit \('1.234'\) is ambiguous"):
        tasks("a.csv", raw)
    with pytest.raises(Refusal, match=r"Row 2, column due .* --date-order"):
        tasks("a.csv", raw, decimal_mark=",")
    found = tasks("a.csv", raw, decimal_mark=",", date_order="mdy")
    assert [(each.usd, each.deadline) for each in found] == [(1234, "2030-03-04T18:30"), (None, "3d")]
    with pytest.raises(Refusal, match="not in this column's unit"):
        tasks("a.csv", "title,limit\nA,€5".encode())


def test_json_under_a_comment_is_not_taken_for_a_broken_csv():
    raw = b'// exported today\n[\n {\n  "metric": "readers",\n  "value": 5\n }\n]'
    with pytest.raises(Refusal, match="begins with a comment"):
        read_file("a.json", raw, Choices(direction="site"))


@pytest.mark.parametrize("cell", ["1,2 Mio", "1.2 mil", "12 Tsd", "3 lakh", "5 Mrd.", "2万", "4 Millionen"])
def test_a_word_that_multiplies_is_never_taken_for_a_unit(cell):
    with pytest.raises(Refusal, match="is abbreviated"):
        read_file("a.tsv", f"date\tsales\n2030-03-04\t{cell}".encode(), Choices(direction="site"))


def test_nor_is_an_unknown_word_that_other_cells_lack():
    def sales(*cells):
        rows = "".join(f"\n2030-03-{day}\t{cell}" for day, cell in enumerate(cells, start=13))
        found, _ = read_file("a.tsv", f"date\tsales{rows}".encode(), Choices(direction="site"))
        return [each.value for each in found]

    with pytest.raises(Refusal, match=r"\('12 ezer'\) has a unit and .*\('900'\) has none"):
        sales("12 ezer", "900")
    assert sales("1 visit", "9 visits") == sales("1 руб.", "9") == sales("$1", "9") == [1, 9]


@pytest.mark.parametrize("cell", ["5¢", "5 cents", "5p", "5 коп."])
def test_cents_are_never_taken_for_whole_units(cell):
    with pytest.raises(Refusal, match="is in hundredths"):
        values(Kind.MONEY, cell, "0.20")


def test_a_wrong_unit_is_to_be_converted_and_not_dropped():
    def check_minutes(cell):
        return read_jobs("a.csv", f"name,steps,check_minutes,reversible\nA,1,{cell},y".encode())[
            0
        ].check_minutes

    assert check_minutes("4m") == 4
    with pytest.raises(Refusal, match="Convert it to minutes"):
        check_minutes("4 h")


@pytest.mark.parametrize(
    ("below", "titles"),
    [
        ("\nExported on 5 Jan 2030,", ["A"]),
        ("Summe,1\n\nВыгружено 05.01.2030", ["A"]),
        ("\nGenerated docs of 2030 are stale,", ["A", "Generated docs of 2030 are stale"]),
        ("Exported on 5 Jan 2030,", ["A", "Exported on 5 Jan 2030"]),
    ],
)
def test_a_line_that_dates_the_export_is_no_task(below, titles):
    assert [each.title for each in tasks("a.csv", f"title,limit\nA,1\n{below}".encode())] == titles


@pytest.mark.parametrize("heading", ["", "# Tasks\n", "# To-do list\n## This week\n"])
def test_a_list_of_things_to_do_gives_a_task_for_each_that_is_not_done(heading):
    text = f"{heading}- [ ] Write guide\n  - for renters\n  - short\n- [x] Buy domain\n\n1. Fix prices\n"
    assert [(each.title, each.brief) for each in tasks("todo.md", text.encode())] == [
        ("Write guide", "- for renters\n- short"),
        ("Fix prices", ""),
    ]


def test_a_list_under_another_heading_is_that_tasks_brief():
    (task,) = tasks("a.md", b"# Write guide\n- [ ] Draft\n- [ ] Check")
    assert (task.title, task.brief) == ("Write guide", "- [ ] Draft\n- [ ] Check")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("date,Users,users\n2030-03-04,5,7", "two columns give the Users"),
        ("date,users,time\n2030-03-04,5,00:01:30", "To leave a column out, name the others with --column"),
    ],
)
def test_a_column_that_cannot_be_a_metric_is_named(text, said):
    with pytest.raises(Refusal, match=said):
        read_file("a.csv", text.encode(), Choices(direction="site"))


def test_a_checklist_as_it_is_really_kept():
    text = (
        "# To do\n\nFor this week.\n\n- ~~Dropped~~\n- [-] Cancelled\n- [ ]\n- [x] Launch\n  - a remark\n"
        "  - [ ] Announce it\n- [ ] A title that\n  wraps\n\n---\n\n1000. Last\n\n## Done\n- Buy domain\n"
    )
    assert [each.title for each in tasks("a.md", text.encode())] == [
        "Announce it",
        "A title that wraps",
        "Last",
    ]
    with pytest.raises(Refusal, match="Line 4 is in no item"):
        tasks("a.md", b"# Tasks\n- A\n\nAlso call the bank.")


@pytest.mark.parametrize(
    "text",
    [
        "title,kind\nA,fix\n\ntitle,kind,limit\nC,fix,2",
        "title\nA\n\ntitle,kind\nC,fix",
        "title,brief\nA,b\n\ntitle,criteria\nC,d",
    ],
)
def test_neither_of_two_task_lists_on_one_sheet_is_lost(text):
    with pytest.raises(Refusal, match="Row 4 is a second row of headings"):
        tasks("a.csv", text.encode())


def test_nor_is_either_of_two_exports_but_a_title_may_name_a_column():
    def metrics(above):
        text = f"{above}\n\nDate,Orders,Revenue\n2030-03-04,1,2"
        return [each.metric for each in read_file("a.csv", text.encode(), Choices(direction="site"))[0]]

    assert metrics("Date,4 March 2030\nSite,Shop 2") == metrics("Date,today\nBy,me") == ["orders", "revenue"]
    with pytest.raises(Refusal, match="Row 4 is a second row of headings"):
        metrics("Date,Visits\n2030-03-04,5")


def test_a_metric_whose_name_begins_like_a_total_or_a_comment_is_kept():
    text = b"metric,value\n# a comment,\nTotal revenue,900\nAverage order,45\n# of orders,20\nTotal,965"
    found, _ = read_file("a.csv", text, Choices(direction="site", date="2030-03-04"))
    assert [each[2:4] for each in found] == [("total_revenue", 900), ("average_order", 45), ("of_orders", 20)]


def test_a_subtotal_is_no_task():
    assert [each.title for each in tasks("a.csv", b"title,limit\nA,3\nSubtotal,3\nB,1")] == ["A", "B"]


def test_a_spreadsheets_error_is_neither_text_nor_a_blank():
    for row in ("#REF!,1", "A,#N/A"):
        with pytest.raises(Refusal, match=r"Row 2, column \w+ has the error"):
            tasks("a.csv", f"title,limit\n{row}".encode())
    with pytest.raises(Refusal, match=r"column b \('#REF!'\) is not a number"):
        read_file("a.csv", b"date,a,b\n2030-03-04,1,#REF!", Choices(direction="site"))


def test_a_known_heading_with_a_remark_is_not_passed_over():
    with pytest.raises(Refusal, match="Rename it hourly_rate"):
        read_jobs("a.csv", b"name,steps,check_minutes,reversible,Hourly rate (EUR)\nA,1,2,y,60")
