"""The founder's table of orders, and how an invoice departs from its order."""

import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from holdco.text import as_meant, one_line
from holdco.tools.invoices.invoice import Invoice, is_absent
from holdco.tools.judging.documents import Failed
from holdco.tools.tables.cells import Cell, Hints
from holdco.tools.tables.figures import quantities
from holdco.tools.tables.rows import Column, Row, rows_of

AMOUNTS = {"net": "before tax", "total": "in total"}
COLUMNS = [Column(name) for name in ("order", "supplier", "currency", *AMOUNTS)]


@dataclass(frozen=True)
class Order:
    number: str
    supplier: str
    currency: str
    amounts: dict[str, Decimal]

    def is_with(self, supplier: str) -> bool:
        return _letters(self.supplier) == _letters(supplier)

    def departures(self, supplier: str, invoice: Invoice) -> list[str]:
        found = (
            [] if self.is_with(supplier) else [f"with {self.supplier}, but the invoice is from {supplier}"]
        )
        if self.currency and self.currency != invoice.currency:
            found.append(f"in {self.currency}, but the invoice is in {invoice.currency}")
        for column, ordered in self.amounts.items():
            if (billed := getattr(invoice, column)) != ordered:
                found.append(
                    f"for {ordered:f} {AMOUNTS[column]}, but the invoice is for {billed:f} "
                    f"({billed - ordered:+f})"
                )
        return [one_line(f"The order {self.number} is {each}.", 400) for each in found]


def find_order(name: str, content: bytes | None, number: str) -> Order:
    """The rows of one order add up. Raises Failed, with a sentence for the founder."""
    if is_absent(number):
        raise Failed("The invoice names no order.")
    if content is None:
        raise Failed(f"The work folder has no {name} that may be read, so no order could be matched.")
    wanted, table = as_meant(number), rows_of(name, content, COLUMNS, Hints())
    if not (rows := [row for row in table if as_meant(row["order"] or "") == wanted]):
        if table and not any(row["order"] for row in table):
            raise Failed(f"{name} needs the columns order, supplier, and net or total.")
        raise Failed(f"The order {one_line(number, 80)} is not in {name}.")
    parties = {(_letters(row["supplier"] or ""), _letters(row["currency"] or "")) for row in rows}
    first, amounts = rows[0], _amounts(name, rows)
    if len(parties) > 1 or not (amounts and first["supplier"]):
        raise Failed(
            f"In {name}, the order {first['order']} needs one supplier, one currency and an amount, "
            "in the columns supplier, currency, and net or total."
        )
    return Order(first["order"], first["supplier"], _letters(first["currency"] or "").upper(), amounts)


def _amounts(name: str, rows: list[Row]) -> dict[str, Decimal]:
    """Only this order's are read, since another may be in another currency."""
    columns = {
        column: [row.cells.get(column) or Cell(f"Row {row.number}, column {column}", "") for row in rows]
        for column in AMOUNTS
        if any(row[column] for row in rows)
    }
    try:
        values = quantities([*columns.values()])
    except Failed as failure:
        raise Failed(f"In {name}: {failure}.") from None
    return {column: sum((values[cell] for cell in cells), Decimal(0)) for column, cells in columns.items()}


def _letters(name: str) -> str:
    """Without punctuation. A sign such as $ stays, so that it cannot pass for no currency at all."""
    return "".join(each for each in as_meant(name) if not unicodedata.category(each).startswith("P"))
