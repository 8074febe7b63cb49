import pytest

from holdco.tools.invoices.reconciling import reconcile
from holdco.tools.judging.documents import Failed

ORDERS = "order,supplier,currency,net\nB-7,Acme Ltd,EUR,1200.30\n"
NAMES = {"supplier": "ACME Ltd.", "number": "A-12", "date": "2030-01-31", "order": "b-7", "currency": "eur"}


def reconciled(
    line=("3", "400.10", "1,200.30"), sums=("1,200.30", "240.06", "1,440.36"), orders=ORDERS, read=(), **names
):
    lines = [dict(zip(("quantity", "price", "amount"), line, strict=True))]
    fields = NAMES | names | {"lines": lines, "net": sums[0], "taxes": [sums[1]], "total": sums[2]}
    document = "\n".join(map(str, (*NAMES.values(), *names.values(), *line, *sums)))
    return reconcile(fields | dict(read), document, orders and "orders.csv", orders and orders.encode())


@pytest.mark.parametrize(
    ("price", "net", "tax", "total"),
    [
        ("€400.10", "1,200.30", "240.06", "EUR 1,440.36"),
        ("400,10", "1.200,30", "240,06", "1.440,36 €"),
        ("400,1", "1\u00a0200,3", "240,06", "1 440,36 руб."),
        (400.1, "1\u2019200.30", "240.06", "1'440.36"),
    ],
)
def test_amounts_are_read_as_people_write_them_and_added_exactly(price, net, tax, total):
    found = reconciled((3, price, net), (net, tax, total))
    assert (found.misreadings, found.discrepancies) == ([], [])
    assert [found.entry[name] for name in ("supplier", "net", "total")] == ["Acme Ltd", 1200.3, 1440.36]


@pytest.mark.parametrize(
    ("line", "sums", "total"),
    [
        (("3", "0.335", "1.01"), ("1.01", "0", "1.01"), 1.01),
        (("1", "120.00", "120.00"), ("none", "20.00", "120.00"), 120),
        (("2", "(5.00)", "-10.00"), ("-10.00", "\u22122.00", "(12.00)"), -12),
        (("2", "600", "1,200"), ("1,200", "120", "1,320"), 1320),
    ],
)
def test_rounding_included_tax_credit_notes_and_whole_amounts_are_no_discrepancy(line, sums, total):
    found = reconciled(line, sums, orders=None)
    assert (found.misreadings, found.discrepancies, found.entry["total"]) == ([], [], total)


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"sums": ("1,200.30", "240.06", "1,440.37")}, "the total is 1440.37 (+0.01)"),
        ({"line": ("4", "400.10", "1,200.30")}, "4 at 400.10 is 1600.40"),
        ({"line": ("3", "400.00", "1,200.00")}, "The lines add up to 1200.00"),
        ({"order": "B-8"}, "B-8 is not in orders.csv"),
        ({"order": "none"}, "names no order"),
        ({"supplier": "Other"}, "is with Acme Ltd"),
        ({"currency": "USD"}, "is in EUR"),
        ({"orders": ORDERS + "B-7,Acme Ltd,EUR,0.70\n"}, "is for 1201.00 before tax"),
        ({"orders": "Order;Supplier;Total\nB-7;Acme Ltd;1.440,00\n"}, "1440.36 (+0.36)"),
        ({"orders": ORDERS.replace("1200.30", "1200,30")}, "'30' is under no heading"),
        ({"orders": ORDERS.replace("1200.30", "")}, "and an amount"),
        ({"orders": ORDERS.replace("Acme Ltd", "")}, "needs one supplier"),
        ({"orders": ORDERS.replace("EUR", "$")}, "is in $"),
        ({"orders": "order,supplier\nB-7,Acme Ltd\n"}, "in the columns supplier"),
    ],
)
def test_each_discrepancy_is_named(change, told):
    (found,) = reconciled(**change).discrepancies
    assert told in found


@pytest.mark.parametrize(
    "read",
    [{"number": "A-1"}, {"total": "440.36"}, {"total": "144036"}, {"total": "1440"}, {"date": "31.1.30"}],
)
def test_what_is_not_printed_is_a_misreading(read):
    assert len(reconciled(read=read).misreadings) == 1


@pytest.mark.parametrize(
    "read", [{"total": "about 5"}, {"total": "none"}, {"lines": []}, {"total": "1" * 16}]
)
def test_fields_that_make_no_entry_fail(read):
    with pytest.raises(Failed):
        reconciled(read=read)


def test_fields_with_no_document_are_not_called_misread_and_are_not_passed():
    lines = [{"amount": "10.00"}]
    found = reconcile(NAMES | {"lines": lines, "net": "10.00", "taxes": [], "total": "10.00"}, "", None, None)
    (discrepancy,) = found.discrepancies
    assert not found.misreadings and "nothing has compared" in discrepancy
