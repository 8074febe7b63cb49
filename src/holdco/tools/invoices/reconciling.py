"""From the fields that a role has read to an entry, with everything that stands against it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import localcontext
from typing import Any

from holdco.text import one_line
from holdco.tools.invoices.invoice import Invoice, is_absent, read_invoice
from holdco.tools.invoices.orders import find_order
from holdco.tools.invoices.printed import Printed
from holdco.tools.judging.documents import Failed

_UNCOMPARED = "No document is attached, as with personal data, so nothing has compared these fields with it."


@dataclass(frozen=True)
class Reconciled:
    entry: dict[str, Any]
    misreadings: list[str]  # the reader may be at fault
    discrepancies: list[str]  # the invoice or the order is


def reconcile(
    fields: Mapping[str, Any], document: str, orders_name: str | None, orders: bytes | None
) -> Reconciled:
    """Raises Failed where the fields make no entry at all."""
    entry: dict[str, Any] = {name: " ".join(fields[name].split()) for name in ("supplier", "number", "order")}
    for name in ("supplier", "number"):
        if is_absent(entry[name]):
            raise Failed(f"the {name} is missing")
    with localcontext(prec=100):
        invoice = read_invoice(fields)
        misreadings = _not_printed(entry, invoice, Printed(document)) if document else []
        discrepancies = invoice.wrong_sums() + [_UNCOMPARED] * (not document)
        if orders_name:
            try:
                order = find_order(orders_name, orders, entry["order"])
            except Failed as failure:
                discrepancies.append(str(failure))
            else:
                discrepancies += order.departures(entry["supplier"], invoice)
                if order.is_with(entry["supplier"]):  # one spelling, so that a repeat is known as one
                    entry |= {"supplier": order.supplier, "order": order.number}
    if is_absent(entry["order"]):
        entry["order"] = ""  # or every invoice without one would repeat the first
    if not re.fullmatch("[A-Z]{3}", invoice.currency):
        misreadings.append(f"The currency {one_line(invoice.currency, 40)} is not a code such as EUR.")
    try:
        entry["date"] = date.fromisoformat(fields["date"].strip()).isoformat()
    except ValueError:
        misreadings.append(f"The date {one_line(fields['date'], 40)} is not a day such as 2030-01-31.")
    entry |= {name: float(getattr(invoice, name)) for name in ("net", "tax", "total")}
    return Reconciled(entry | {"currency": invoice.currency}, misreadings, discrepancies)


def _not_printed(names: Mapping[str, str], invoice: Invoice, printed: Printed) -> list[str]:
    missing = [
        f"The {field} {one_line(words, 80)}"
        for field, words in names.items()
        if not (is_absent(words) or printed.has_words(words))
    ]
    figures = [("The amount before tax", invoice.stated_net), ("The total", invoice.total)]
    figures += [("The tax", tax) for tax in invoice.taxes]
    for line in invoice.lines:
        figures += [(f"{line.label}: the price", line.price), (f"{line.label}: the amount", line.amount)]
        figures += [(f"{line.label}: the quantity", line.quantity)] * (line.quantity != 1)
    missing += [f"{what} {figure:f}" for what, figure in figures if figure and not printed.has_figure(figure)]
    return [f"{each} is not in the document's text." for each in missing]
