"""An invoice in exact decimals, from amounts as they are written, and whether it adds up."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from holdco.text import one_line
from holdco.tools.judging.documents import Failed
from holdco.tools.tables.cells import Cell
from holdco.tools.tables.figures import quantities

MOST_DIGITS = 15  # so that an amount is still exact as a JSON number, and in a spreadsheet
WHOLE_CURRENCIES = ("CLP", "ISK", "JPY", "KRW", "VND")


@dataclass(frozen=True)
class Line:
    label: str
    quantity: Decimal | None
    price: Decimal | None
    amount: Decimal


@dataclass(frozen=True)
class Invoice:
    lines: list[Line]
    stated_net: Decimal | None
    taxes: list[Decimal]
    total: Decimal
    currency: str

    @property
    def tax(self) -> Decimal:
        return sum(self.taxes, Decimal(0))

    @property
    def net(self) -> Decimal:
        return self.total - self.tax if self.stated_net is None else self.stated_net

    def wrong_sums(self) -> list[str]:
        rounding = Decimal("0.5" if self.currency in WHOLE_CURRENCIES else "0.005")
        found = [
            f"{line.label}: {line.quantity:f} at {line.price:f} is {line.quantity * line.price:f}, "
            f"but its amount is {line.amount:f}."
            for line in self.lines
            if line.quantity is not None and line.price is not None
            if abs(line.quantity * line.price - line.amount) > rounding
        ]
        # Lines may be priced with their tax included.
        if (added := sum(line.amount for line in self.lines)) not in (self.net, self.total):
            found.append(f"The lines add up to {added:f}, but the amount before tax is {self.net:f}.")
        if (due := self.net + self.tax) != self.total:
            found.append(
                f"{self.net:f} plus tax of {self.tax:f} is {due:f}, but the total is {self.total:f} "
                f"({self.total - due:+f})."
            )
        return found


def is_absent(value: object) -> bool:
    return value is None or str(value).strip().casefold() in ("", "-", "none")


def read_invoice(fields: Mapping[str, Any]) -> Invoice:
    """Where no amount shows whether 1,200 is 1200 or 1.2, the sums must. Nothing is guessed."""
    try:
        return _read(fields, None)
    except Failed:
        readings = []
        for mark in ".,":
            with suppress(Failed):
                readings.append(_read(fields, mark))
        if len(sound := [each for each in readings if not each.wrong_sums()]) != 1:
            raise
        return sound[0]


def _read(fields: Mapping[str, Any], mark: str | None) -> Invoice:
    rows, taxes = fields["lines"], fields["taxes"]
    if not rows:
        raise Failed("there are no lines")
    written = {"net": fields["net"], "total": fields["total"]}
    written |= {f"tax {at}": each for at, each in enumerate(taxes, start=1)}
    for at, row in enumerate(rows, start=1):
        written |= {f"the {key} of line {at}": row.get(key) for key in ("quantity", "price", "amount")}
    cells = [_cell(place, value) for place, value in written.items() if not is_absent(value)]
    values = {cell.place: value for cell, value in quantities([[each] for each in cells], mark).items()}
    for place in written:
        if place not in values and place.startswith(("total", "the amount")):
            raise Failed(f"{place} is missing")
        if place in values and len(f"{abs(values[place]):f}".replace(".", "")) > MOST_DIGITS:
            raise Failed(f"{place} has more than {MOST_DIGITS} digits")
    lines = [
        Line(
            f"Line {at} ({one_line(str(row.get('item') or 'unnamed'), 60)})",
            values.get(f"the quantity of line {at}"),
            values.get(f"the price of line {at}"),
            values[f"the amount of line {at}"],
        )
        for at, row in enumerate(rows, start=1)
    ]
    of_taxes = [value for place, value in values.items() if place.startswith("tax")]
    return Invoice(lines, values.get("net"), of_taxes, values["total"], fields["currency"].strip().upper())


def _cell(place: str, value: object) -> Cell:
    return Cell(place, Decimal(str(value)) if type(value) in (int, float) else str(value))
