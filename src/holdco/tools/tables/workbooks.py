"""The sheets of an XLSX workbook, as rows of text."""

import io
import re
import warnings
from collections.abc import Callable
from contextlib import closing
from datetime import datetime, time
from decimal import Decimal
from typing import Any
from zipfile import ZipFile

from holdco.tools.judging.documents import Failed
from holdco.tools.tables.cells import Numeral

LARGEST_UNPACKED_BYTES = 50_000_000
MOST_CELLS = 2_000_000


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheets(
    name: str, raw: bytes, most_rows: int, as_text: Callable[[Any], str] | None = None, formulas: bool = False
) -> dict[str, list[tuple[int, list[str]]]]:
    """Those that are not hidden. A formula gives the value that it had when the workbook was saved."""
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(raw)).infolist()) > LARGEST_UNPACKED_BYTES:
            raise Failed(f"{name} unpacks to more than the limit of {LARGEST_UNPACKED_BYTES:,} bytes.")
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions, which hold no values
            closing(load_workbook(io.BytesIO(raw), read_only=True, data_only=not formulas)) as book,
        ):
            shown = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _rows(name, sheet, most_rows, as_text or plain) for sheet in shown}
    except Failed:
        raise
    except Exception:  # a damaged workbook raises whatever its zip, XML and cell readers do
        raise Failed(f"{name} cannot be read as an XLSX workbook. Save it as CSV or XLSX.") from None


def _rows(
    name: str, sheet: Any, most_rows: int, as_text: Callable[[Any], str]
) -> list[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs state too small a range
    rows, cells = [], 0
    for number, row in enumerate(sheet.iter_rows(), start=1):
        if any(map(str.strip, texts := [as_text(cell) for cell in row])):
            rows.append((number, texts))
        if len(rows) > most_rows or (cells := cells + len(row) + 1) > MOST_CELLS:
            raise Failed(
                f"{name} is over the limit of {most_rows:,} rows or {MOST_CELLS:,} cells in a sheet."
            )
    width = max((len(texts) for _, texts in rows), default=0)
    if width * len(rows) > MOST_CELLS:
        raise Failed(f"{name} is over the limit of {MOST_CELLS:,} cells in a sheet.")
    return [(number, texts + [""] * (width - len(texts))) for number, texts in rows]


def plain(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case datetime():
            return value.date().isoformat() if value.time() == time() else value.isoformat()
        case int() | float() if not isinstance(value, bool):
            number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
            if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):  # 0.45 is shown, and exported, as 45%
                return Numeral(f"{(number * 100).normalize():f}%")
            return Numeral(f"{number:f}")
    return str(value)
