"""`@sums`."""

import re
from decimal import Decimal, localcontext

from holdco.numerals import PLAIN_NUMBER
from holdco.text import counted
from holdco.tools.judging.columns import columns
from holdco.tools.judging.documents import Document, Failed
from holdco.tools.tables.cells import Cell
from holdco.tools.tables.figures import numbers

_WORD = r"\W*(?:(?:grand )?totals?|sum|итого?|всего|общий итог)"
_TOTAL = re.compile(rf"{_WORD}\W*(?:\(.*\)\W*)?", re.IGNORECASE)
_TOTAL_OF = re.compile(rf"{_WORD}\b.*", re.IGNORECASE)  # also "Total station hire", so only in the last row
_SUBTOTAL = re.compile(r"\W*(?:sub[- ]?total|подытог|промежуточный итог|итого по)\b.*", re.IGNORECASE)
_BLANK = ("", "-", "\u2013", "\u2014")


def adds_up(subject: Document, name: str, stated: Document | None = None) -> None:
    tables = columns(subject, name)
    if stated and len(tables) > 1:
        raise Failed(f"{subject.name} has {len(tables)} tables with a column {name!r}, and one is expected.")
    try:
        with localcontext(prec=1000):
            for cells in tables:
                _check(cells, stated)
    except Failed as failure:
        raise Failed(f"In the column {name!r} of {subject.name}, {failure}.") from None


def _check(cells: list[Cell], stated: Document | None) -> None:
    filled = [cell for cell in cells if cell.value not in _BLANK or _labelled(cell, _TOTAL)]
    totals = [cell for cell in filled if _labelled(cell, _TOTAL)]
    if filled and _labelled(filled[-1], _TOTAL_OF) and (not totals or _labelled(filled[-1], _SUBTOTAL)):
        totals.append(filled[-1])
    summaries = {*totals, *(cell for cell in filled if _labelled(cell, _SUBTOTAL))}
    claim = [_claim(stated)] if stated else []
    values = numbers(filled + claim)
    items = [values[cell] for cell in filled if cell not in summaries]
    if not items:
        raise Failed("there is no number to add up")
    if not (totals or claim):
        raise Failed(f"the numbers add up to {sum(items):f}, but no row is labelled Total. Add one")
    running = section = Decimal(0)
    for cell in filled:
        if cell not in summaries:
            running, section = running + values[cell], section + values[cell]
        elif cell not in totals[-1:]:
            if values[cell] not in (section, running):
                raise Failed(f"the subtotal at {cell} is wrong: the rows above it add up to {section:f}")
            section = Decimal(0)
    for cell in totals[-1:] + claim:
        if values[cell] != running:
            raise Failed(
                f"the sum of {counted(len(items), 'number')} is {running:f}, but the total at {cell} "
                f"differs from it by {values[cell] - running:+f}"
            )


def _labelled(cell: Cell, label: re.Pattern[str]) -> bool:
    """A row's label is its first cell with a letter, so a later "total" in a notes column is not one."""
    first = next((text for text in cell.beside if any(map(str.isalpha, text))), "")
    return label.fullmatch(first.strip()[:200]) is not None


def _claim(stated: Document) -> Cell:
    text = stated.text.strip()
    return Cell(stated.name, Decimal(text) if PLAIN_NUMBER.fullmatch(text) else text)
