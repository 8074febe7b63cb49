import pytest

from holdco.tools.judging.documents import Document, Failed
from holdco.tools.judging.sums import adds_up
from tests.support.checks import outcome

TABLE = "| Item | **Cost** |\n|---|--:|\n| Tap | $1,200 |\n| Seal | $0.10 |\n| **Total** | **{}** |\n"


def column(*cells):
    """The last cell is the total."""
    return "\n".join(["Item\tCost", *(f"x\t{cell}" for cell in cells[:-1]), f"Total\t{cells[-1]}"])


@pytest.mark.parametrize(
    "text",
    [
        column("0.1", "0.2", "0.3"),
        column("1,200", "0.50", "1,200.50"),
        column("1.200", "0,50", "1.200,50"),
        column("$1,200", "$300", "$1,500"),
        column("1\u00a0200,5 руб.", "2 руб.", "1 202,50"),
        column("(5.00)", "\u22122", "-$1", "10", "2"),
        column("1'000", "1,00,000", "101000"),
        column("1 hour", "", "—", "2 hours", "3"),
        column("1" + "0" * 40, "0.02", "1" + "0" * 40 + ".02"),
        "sep=;\nBudget, May\n\nItem;Cost;\nКран;1,5;\nШланг;2;\nИтого:;3,5;\n",
        'Item, Cost\n"Tap, brass", "1,200.00"\nTotal station hire,5\nTotal cost,1205\n',
        "Item,Cost\nTotal,3\na,1\nb,2\n",
        "Item,Cost\na,1\nb,2\nSubtotal,3\nc,4\nSubtotal,4\nGrand total (USD),7\n",
        "Item,Cost,Note\na,1,total\nb,2\nTotal,3,\n",
        "Prose first.\n\n" + TABLE.format("$1,200.10") + "\n| Other |\n|---|\n| 1 |\n",
        '[{"item": "a", "cost": 1.125}, {"item": "b", "cost": "2"}, {"item": "Total", "cost": 3.125}]',
    ],
)
def test_tables_add_up_as_people_save_them_and_not_with_a_digit_changed(text):
    adds_up(Document("a", text), "cost")
    with pytest.raises(Failed):
        adds_up(Document("a", text.replace("2" if "2" in text else "1'", "9", 1)), "cost")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            column("1", "2", "4"),
            "the sum of 2 numbers is 3, but the total at line 4 ('4') differs from it by +1",
        ),
        (column("1,200", "3", "1203"), "line 2 ('1,200') is ambiguous. Write 1200 or 1.2000"),
        (column("1.200", "0.5", "0,5", "1201"), "line 2 ('1.200') is ambiguous"),
        (column("1", "TBD", "1"), "line 3 ('TBD') is not a number"),
        (column("1-2", "1"), "is not a number"),
        (column("1,2,3", "123"), "is not a number"),
        (column("1", ""), "line 3 ('') is not a number"),
        (column("$1", "€2", "3"), "different units"),
        (column("5k", "300", "305"), "different units"),
        (column("0"), "no number to add up"),
        ("Item,Cost\na,1\nb,2\n", "add up to 3, but no row is labelled Total"),
        ("Item,Cost\na,1,200\nTotal,1\n", "Line 2 of a has 3 cells"),
        ("Item,Cost\na 5\nb,1\nTotal,1\n", "Line 2 of a has too few cells"),
        ('Item,Cost\na,1\nTotal,1\n"b,2\n', "quotation mark"),
        ("Item,Costs\na,1\n", "Did you mean costs?"),
        ("Cost,cost\n1,1\n", "two columns"),
        ("Item,Cost\na,1\nSubtotal,2\nTotal,1\n", "subtotal at line 3"),
        (TABLE.format("$1,200.10") + "\n" + TABLE.format("$5"), "total at line 11"),
        ('[{"cost": 1}, {"price": 2}]', "Item 2 of a has no number"),
        ('[{"cost": true}]', "Item 1 of a has no number"),
        ("[]", "list of objects"),
    ],
)
def test_a_failure_names_the_cell(text, said):
    with pytest.raises(Failed) as failure:
        adds_up(Document("a", text), "cost")
    assert said in str(failure.value)


def test_the_total_may_be_a_number_or_an_output():
    files = {"a.csv": "\ufeffUnit cost\r\n1.5\r\n2\r\n", "output:total": "3.500"}
    assert outcome("@sums a.csv 'unit cost' 3.5", files) is None
    assert outcome("@sums a.csv 'unit cost' output:total", files, {}) is None
    assert "by +0.5" in outcome("@sums a.csv 'unit cost' output:total", files, {"output:total": "4"})


def test_a_wrong_total_row_fails_even_when_the_given_total_agrees():
    assert "line 4" in outcome("@sums a cost 3", {"a": column("1", "2", "4")})
