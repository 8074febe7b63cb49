"""Writing a table for a spreadsheet, in which no text can become a formula."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any

from holdco.numerals import PLAIN_NUMBER
from holdco.refusal import Refusal
from holdco.text import printable

LONGEST_XLSX_CELL, MOST_XLSX_ROWS, MOST_XLSX_COLUMNS = 32_767, 1_048_576, 16_384
EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers
_STARTS_A_FORMULA = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
_NOT_IN_XML = str.maketrans({"\ufffe": "\\ufffe", "\uffff": "\\uffff"})

Rows = Sequence[Sequence[Any]]


def as_csv(rows: Rows) -> str:
    """Text is always quoted, so a program that splits at semicolons or tabs finds no new cell inside it."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_for_csv, row) for row in rows)
    return text.getvalue()


def as_xlsx(rows: Rows) -> bytes:
    """The first row is the header."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    values = [[_plain(value) for value in row] for row in rows]
    _require_fit(values)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, value)
        made.data_type = "s"  # openpyxl takes "=A1" for a formula, and "#N/A" for an error
        return made

    for row in values:
        sheet.append([cell(value) for value in row])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _require_fit(rows: Rows) -> None:
    if len(rows) > MOST_XLSX_ROWS or len(rows[0]) > MOST_XLSX_COLUMNS:
        raise Refusal("too_large", "The table is too large for one sheet. Export it as CSV or JSON.")
    for row in rows:
        for column, value in zip(rows[0], row, strict=True):
            if isinstance(value, str) and len(value) > LONGEST_XLSX_CELL:
                raise Refusal(
                    "too_large",
                    f"{column} of {row[0]} has {len(value):,} characters, and an XLSX cell holds "
                    f"{LONGEST_XLSX_CELL:,}. Export it as CSV or JSON.",
                )


def _for_csv(value: Any) -> Any:
    plain = _plain(value)
    if isinstance(plain, bool):
        return json.dumps(plain)
    is_text = isinstance(plain, str) and not PLAIN_NUMBER.fullmatch(plain)
    return f"'{plain}" if is_text and plain.lstrip().startswith(_STARTS_A_FORMULA) else plain


def _plain(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False) if value else None
    elif isinstance(value, int) and abs(value) >= 10**EXACT_DIGITS:
        value = str(value)
    return printable(value).translate(_NOT_IN_XML) if isinstance(value, str) else value
