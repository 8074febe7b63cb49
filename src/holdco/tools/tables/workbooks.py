"""The sheets of an XLSX workbook, as rows of text."""

import io
import re
import warnings
from bisect import bisect
from contextlib import closing
from datetime import datetime, time
from decimal import Decimal
from typing import Any
from unicodedata import normalize
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from holdco.text import listed
from holdco.tools.judging.documents import Failed
from holdco.tools.tables import cells, limits
from holdco.tools.tables.cells import Grid, Merged, Numeral
from holdco.tools.tables.formulas import AsText, with_uncalculated
from holdco.tools.tables.headers import TITLE_ROWS
from holdco.tools.tables.limits import require_at_most
from holdco.tools.tables.number_formats import unit_of

_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+)([0-9]+):[A-Z]+([0-9]+)""")


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheets(name: str, raw: bytes, as_text: AsText | None = None, only: str | None = None) -> dict[str, Grid]:
    """Those that are not hidden. A formula gives the value that it had when the workbook was saved.

    Without `as_text` they are read as data, in which a merged cell holds for each of its rows.
    """

    def read(text_of: AsText, formulas: bool) -> dict[str, Grid]:
        from openpyxl import load_workbook

        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions, which hold no values
            closing(load_workbook(io.BytesIO(raw), read_only=True, data_only=not formulas)) as book,
        ):
            shown = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
            found = {title: _rows(name, book[title], text_of) for title in chosen(name, shown, only)}
            for title in () if as_text else found:
                _fill_merged(name, found[title], archive, book[title])
            return found

    try:
        _require_limits(name, archive := ZipFile(io.BytesIO(raw)))
        return with_uncalculated(archive, read, as_text or plain)
    except (Failed, MemoryError):
        raise
    except Exception:  # a damaged workbook raises whatever its zip, XML and cell readers do
        raise Failed(f"{name} cannot be read as an XLSX workbook. Save it as CSV or XLSX.") from None


def chosen(name: str, titles: list[str], only: str | None) -> list[str]:
    if only is None:
        return titles
    alike = [title for title in titles if cells.plain(title) == cells.plain(only)]
    if not alike:
        raise Failed(f"{name} has no table in {only!r}. It has {listed(titles)}.")
    return [only] if only in alike else alike


def _require_limits(name: str, archive: ZipFile) -> None:
    """By counting tags, which is far quicker than parsing them."""
    if sum(part.file_size for part in archive.infolist()) > (most := limits.LARGEST_UNPACKED_BYTES):
        raise Failed(f"{name} unpacks to more than the limit of {most:,} bytes.")
    tags = 0
    for part in archive.infolist():
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others cannot be unpacked in part
            raise BadZipFile
        with archive.open(part) as opened:
            xml = opened.read(part.file_size + 1)  # a part that understates its size fails its checksum
        require_at_most(name, tags := tags + xml.count(b"<"), limits.MOST_WORKBOOK_TAGS, "XML tags")
        if part.filename.endswith("styles.xml"):
            require_at_most(name, xml.count(b"<"), limits.MOST_TAGS_AT_ONCE, "XML tags of styles")
        elif b"sheetData>" in xml:
            rows = _ROW_END.split(xml, limits.MOST_LINES)
            require_at_most(
                name,
                max(row.count(b"<c ") + row.count(b"<c>") for row in rows),
                limits.MOST_COLUMNS,
                "columns",
            )
            longest = max(row.count(b"<") - row.count(b"<row") for row in rows)
            require_at_most(name, longest, limits.MOST_TAGS_AT_ONCE, "XML tags in a row")
            filled = sum(b"v>" in row or b"is>" in row for row in rows)
            require_at_most(name, filled - TITLE_ROWS, limits.MOST_ROWS, "rows")


def _rows(name: str, sheet: Any, as_text: AsText) -> Grid:
    sheet.reset_dimensions()  # some programs state too small a range
    rows, read = [], 0
    for number, row in enumerate(sheet.iter_rows(), start=1):
        if any(map(str.strip, texts := [as_text(cell) for cell in row])):
            rows.append((number, texts))
        require_at_most(name, read := read + len(row) + 1, limits.MOST_CELLS, "cells in a sheet")
    width = max((len(texts) for _, texts in rows), default=0)
    require_at_most(name, width * len(rows), limits.MOST_CELLS, "cells in a sheet")
    return [(number, texts + [""] * (width - len(texts))) for number, texts in rows]


def _fill_merged(name: str, grid: Grid, archive: ZipFile, sheet: Any) -> None:
    """openpyxl tells of merged cells only if it holds the whole workbook in memory."""
    from openpyxl.utils import column_index_from_string

    rows, numbers, filled = dict(grid), [number for number, _ in grid], 0
    for letters, first, last in _MERGED.findall(archive.read(sheet._worksheet_path)):
        at = column_index_from_string(letters.decode()) - 1
        if text := "".join(rows.get(int(first), [])[at : at + 1]).strip():
            below = grid[bisect(numbers, int(first)) : bisect(numbers, int(last))]
            require_at_most(name, filled := filled + len(below), limits.MOST_CELLS, "merged cells")
            for _, texts in below:
                texts[at] = Merged(text)


def plain(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case datetime():
            return value.date().isoformat() if value.time() == time() else value.isoformat()
        case int() | float() if not isinstance(value, bool):
            number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
            is_percentage, unit = unit_of(cell.number_format)
            if is_percentage:  # 0.45 is shown, and exported, as 45%
                return Numeral(f"{(number * 100).normalize():f}%")
            numeral = Numeral(f"{number:f}")
            if unit:
                numeral.unit = unit
            return numeral
    return normalize("NFC", str(value))
