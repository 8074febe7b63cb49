"""The sheets of an XLSX, with each value as its cell shows it."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from holdco.tools.formats import Unreadable
from holdco.tools.formats.grids import as_markdown
from holdco.tools.judging.documents import Failed
from holdco.tools.tables import workbooks
from holdco.tools.tables.number_formats import literal, sections_of


def text_of(raw: bytes) -> str:
    try:
        sheets = workbooks.sheets("", raw, shown)
    except Failed as failure:
        raise Unreadable(str(failure).strip()) from None
    return "\n\n".join(
        f"[Sheet {title}]\n\n{_tables(rows) or '[It is empty.]'}" for title, rows in sheets.items()
    )


def _tables(rows: list[tuple[int, list[str]]]) -> str:
    """Lone cells at the top are titles, so that the table starts at its header."""
    filled = [[cell for cell in cells if cell.strip()] for _, cells in rows]
    top = next((at for at, cells in enumerate(filled) if len(cells) > 1), 0)
    columns = (column for column in zip(*(cells for _, cells in rows[top:]), strict=True) if any(column))
    return "\n\n".join([*(cells[0] for cells in filled[:top]), as_markdown(list(zip(*columns, strict=True)))])


def shown(cell: Any) -> str:
    """Dates are ISO, and the decimal sign is a point, since a workbook leaves both to its reader's locale."""
    match value := cell.value:
        case bool():
            return str(value).upper()
        case datetime() if "h" not in cell.number_format.lower():
            return value.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case int() | float() if text := _formatted(Decimal(f"{value:.15g}"), cell.number_format):
            return text
    return workbooks.plain(cell)


def _formatted(number: Decimal, form: str) -> str | None:
    """None where the plain number is better: general, fractions, exponents, thousands and conditions."""
    sections = sections_of(form)
    has_own_sign = number < 0 and len(sections) > 1 and sections[1] != ["@"]
    tokens = sections[has_own_sign]
    places = [token for token in tokens if token[0] in "#0?" or (token[0] == "." and token[1:])]
    if len(places) > 1 and set("".join(places)) == {"0"} and re.fullmatch(r"[0 ()+\\-]+", form):
        return _code(number, tokens)
    if len(places) != 1 or re.search(r"\[[<>=]", form) or places[0].endswith(","):
        return None
    digits = _digits(abs(number) * 100 ** tokens.count("%"), places[0])
    text = "".join(digits if token == places[0] else literal(token) for token in tokens).strip()
    # A negative number that only its colour marks would lose its sign here.
    return f"-{text}" if number < 0 and not (has_own_sign and re.search(r"[-−(]", text)) else text


def _code(number: Decimal, tokens: list[str]) -> str | None:
    """Such as a telephone's or a tax number."""
    pattern = "".join(map(literal, tokens))
    digits = f"{number:f}".zfill(pattern.count("0"))
    fits = digits.isdigit() and len(digits) == pattern.count("0")
    return pattern.replace("0", "{}").format(*digits) if fits else None


def _digits(number: Decimal, places: str) -> str:
    before, _, after = places.partition(".")
    rounded = number.quantize(Decimal(1).scaleb(-len(after)), ROUND_HALF_UP, Context(prec=400))
    whole, _, fraction = f"{rounded:f}".partition(".")
    whole = f"{int(whole):,}" if "," in before else whole.zfill(before.count("0"))
    return f"{whole}.{fraction.rstrip('0').ljust(after.count('0'), '0')}".removesuffix(".")
