"""The rows of CSV or TSV text, from its header on, whichever separator it has."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from holdco.tools.judging.documents import Document, Failed
from holdco.tools.tables import headers
from holdco.tools.tables.cells import Grid
from holdco.tools.tables.headers import TITLE_ROWS
from holdco.tools.tables.limits import MOST_CELLS, MOST_COLUMNS, MOST_LINES, require_at_most

_SEPARATORS = "\t;,|"
_HEAD_CHARACTERS = 500_000


def grid_of(file: Document, is_heading: Callable[[str], bool], most_rows: int, by_line: bool = False) -> Grid:
    """Rows are numbered as a spreadsheet shows them, or else by the line on which each ends."""
    csv.field_size_limit(max(csv.field_size_limit(), len(file.text) + 1))
    heads = {each: [*islice(_filled(file.text[:_HEAD_CHARACTERS], each), TITLE_ROWS)] for each in _SEPARATORS}
    separator = max(heads, key=lambda each: headers.likeliest(file.name, heads[each], is_heading)[0])
    if not ((head := heads[separator]) and re.search(r"\w", file.text)):
        raise Failed(f"{file.name} cannot be read as a table: it has no header.")
    top = head[headers.place_of(file.name, head, is_heading)][0]
    lines = io.StringIO(file.text)
    titles = _reader(lines, separator, strict=False)
    for _ in islice(titles, top - 1):
        pass
    # Read leniently, an unclosed quotation mark would swallow the rows after it.
    reader, number, cells = _reader(lines, separator, strict=True), top - 1, 0
    grid: Grid = []
    try:
        for number, row in enumerate(reader, start=top):
            if number > MOST_LINES:
                require_at_most(file.name, number, MOST_LINES, "lines")
            if any(map(str.strip, row)):
                require_at_most(file.name, len(grid), most_rows, "rows")
                require_at_most(file.name, len(row), MOST_COLUMNS, "columns")
                require_at_most(file.name, cells := cells + len(row), MOST_CELLS, "cells")
                grid.append((titles.line_num + reader.line_num if by_line else number, row))
    except csv.Error:
        raise Failed(
            f"{file.name} cannot be read as a table from row {number + 1} on. "
            "Check that each quotation mark is closed at the end of its cell."
        ) from None
    return grid


def _filled(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    rows = enumerate(_reader(io.StringIO(text), separator, strict=False), start=1)
    return ((number, row) for number, row in rows if any(map(str.strip, row)))


def _reader(lines: io.StringIO, separator: str, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
