"""The founder's table of orders, and how an invoice departs from its order."""

import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from holdco.text import as_meant, one_line
from holdco.tools.invoices.invoice import Invoice, is_absent
from holdco.tools.judging.documents import Failed
from holdco.tools.tables.cells import Cell, Hints, Numeral
from holdco.tools.tables.figures import quantities
from holdco.tools.tables.grids import table

MOST_ROWS = 100_000
AMOUNTS = {"net": "before tax", "total": "in total"}
COLUMNS = ("order", "supplier", "currency", *AMOUNTS)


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
    (_, top), *grid = table(name, content, lambda cell: as_meant(cell) in COLUMNS, MOST_ROWS, Hints()) or [
        (0, [])
    ]
    header = [*map(as_meant, top)]
    if not ({"order", "supplier"} <= {*header} and AMOUNTS.keys() & header):
        raise Failed(f"{name} needs the columns order, supplier, and net or total.")
    wanted, at, rows = as_meant(number), header.index("order"), {}
    for line, cells in grid:
        if at < len(cells) and as_meant(cells[at]) == wanted:
            if any(map(str.strip, cells[len(header) :])):
                raise Failed(f"Row {line} of {name} has more cells than its header.")
            rows[line] = dict(zip(header, [*cells, *[""] * len(header)], strict=False))
    if not rows:
        raise Failed(f"The order {one_line(number, 80)} is not in {name}.")
    parties = {(_letters(row["supplier"]), _letters(row.get("currency", ""))) for row in rows.values()}
    first, amounts = next(iter(rows.values())), _amounts(name, rows)
    if len(parties) > 1 or not (amounts and first["supplier"].strip()):
        raise Failed(f"In {name}, the order {first['order']} needs one supplier, one currency and an amount.")
    return Order(
        first["order"].strip(),
        first["supplier"].strip(),
        _letters(first.get("currency", "")).upper(),
        amounts,
    )


def _amounts(name: str, rows: dict[int, dict[str, str]]) -> dict[str, Decimal]:
    columns = {
        column: [Cell(f"{column} in row {line} of {name}", _exact(row[column])) for line, row in rows.items()]
        for column in AMOUNTS
        if any(row.get(column, "").strip() for row in rows.values())
    }
    try:
        values = quantities([*columns.values()])
    except Failed as failure:
        raise Failed(f"The {failure}.") from None
    return {column: sum((values[cell] for cell in cells), Decimal(0)) for column, cells in columns.items()}


def _exact(cell: str) -> str | Decimal:
    return Decimal(cell) if isinstance(cell, Numeral) and not cell.endswith("%") else cell


def _letters(name: str) -> str:
    """Without punctuation. A sign such as $ stays, so that it cannot pass for no currency at all."""
    return "".join(each for each in as_meant(name) if not unicodedata.category(each).startswith("P"))
