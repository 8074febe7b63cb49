"""Finding a file's table, as rows of text, in CSV, TSV, Markdown, XLSX or a JSON list of objects."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from markdown_it.rules_block.table import escapedSplit

from holdco.text import LARGEST_TABLE_BYTES, listed
from holdco.tools.judging import markdown
from holdco.tools.judging.documents import Document, Failed
from holdco.tools.tables import workbooks
from holdco.tools.tables.cells import Grid, Hints, Numeral, plain

DELIMITERS = "\t;,|"
TITLE_ROWS = 40  # how far down a spreadsheet's header may be


def table(name: str, raw: bytes, is_heading: Callable[[str], bool], most_rows: int, hints: Hints) -> Grid:
    """A file's one table, in whichever format, from its header on."""
    most_lines = most_rows + TITLE_ROWS
    if workbooks.is_workbook(raw):
        _require_size(name, raw)
        return _one_of(name, workbooks.sheets(name, raw, most_lines), is_heading, hints.sheet)
    subject = document(name, raw, hints.encoding)
    if (data := subject.structure()) is not None:
        return _json_grid(subject, data)
    if next(islice(re.finditer(r"(?m)^.*\w", subject.text), most_lines, None), None):
        raise Failed(f"{name} has more than the limit of {most_rows:,} rows.")
    if not name.lower().endswith((".csv", ".tsv")) and (grids := markdown_grids(subject.text)):
        return _one_of(name, {str(at): grid for at, grid in enumerate(grids, 1)}, is_heading, hints.sheet)
    return sheet(subject, is_heading)


def document(name: str, raw: bytes, encoding: str | None) -> Document:
    _require_size(name, raw)
    try:
        return Document.of(name, raw.decode(encoding).encode() if encoding else raw)
    except (LookupError, ValueError) as error:
        raise Failed(f"{name} cannot be read as {encoding}: {error}.") from None


def _require_size(name: str, raw: bytes) -> None:
    if len(raw) > LARGEST_TABLE_BYTES:
        raise Failed(f"{name} is larger than the limit of {LARGEST_TABLE_BYTES:,} bytes.")


def data_rows(header: list[str], rows: Grid) -> Iterator[tuple[int, list[str]]]:
    """Without empty rows, and the header where an export repeats it."""
    for number, cells in rows:
        if any(map(str.strip, cells[len(header) :])):
            raise Failed(
                f"Row {number} has {len(cells)} cells, and the header has {len(header)}. "
                "Put double quotes around a cell that holds the separator."
            )
        if any(map(str.strip, cells)) and cells != header:
            yield number, cells


def sheet(subject: Document, is_heading: Callable[[str], bool]) -> Grid:
    """From the row with the most known headings on. Rows are numbered as a spreadsheet shows them."""
    grids = [delimited(subject.text, delimiter, by_line=False) for delimiter in DELIMITERS]
    known, grid = _below_titles(grids, is_heading)
    if not (known or all(grids)):
        raise Failed(
            f"{subject.name} cannot be read as a table. "
            "Check its header, and that each quotation mark is closed at the end of its cell."
        )
    return grid  # with no known heading, whoever asked says which is wrong


def _below_titles(grids: list[Grid], is_heading: Callable[[str], bool]) -> tuple[int, Grid]:
    """Also returns how many known headings it has."""
    tops = [
        ((sum(map(is_heading, row)), sum(bool(cell.strip()) for cell in row)), grid, at)
        for grid in grids
        for at, (_, row) in enumerate(grid[:TITLE_ROWS])
    ]
    (known, width), grid, at = max(tops, key=lambda top: top[0], default=((0, 0), [], 0))
    return known, grid[at:] if known or width > 1 else grid


def _one_of(
    name: str, sheets: dict[str, Grid], is_heading: Callable[[str], bool], chosen: str | None
) -> Grid:
    found = {
        title: _below_titles([grid], is_heading)
        for title, grid in sheets.items()
        if grid and (chosen is None or plain(chosen) == plain(title))
    }
    if not found:
        raise Failed(
            f"{name} has no table in {chosen!r}. It has {listed(list(sheets))}."
            if chosen
            else f"{name} is empty."
        )
    fitting = [title for title, (known, _) in found.items() if known] or list(found)
    if len(fitting) > 1:
        raise Failed(f"{name} has several tables. Choose one with --sheet: {listed(fitting)}.")
    return found[fitting[0]][1]


def _json_grid(subject: Document, data: Any) -> Grid:
    """Its items are numbered from 1."""
    if not (isinstance(data, list) and data and all(isinstance(item, dict) for item in data)):
        raise Failed(f"{subject.name} must be a JSON list of objects.")
    header = list(dict.fromkeys(key for item in data for key in item))
    if len(header) * len(data) > workbooks.MOST_CELLS:
        raise Failed(f"{subject.name} is over the limit of {workbooks.MOST_CELLS:,} cells.")
    return list(enumerate([header, *([_json_text(item.get(key)) for key in header] for item in data)]))


def _json_text(value: Any) -> str:
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return Numeral(value)
    return "" if value is None else str(value)


def markdown_grids(text: str, as_typed: bool = False) -> list[Grid]:
    """`as_typed` keeps what rendering would drop from the rows: stars, backticks and surplus cells."""
    grids: list[Grid] = []
    in_row, lines = False, text.split("\n")
    for token in markdown.blocks(text) if "|" in text else []:
        if token.type == "table_open":
            grids.append([])
        elif token.type in ("tr_open", "tr_close"):
            if in_row := token.type == "tr_open":
                grids[-1].append(((token.map or [0])[0] + 1, []))
        elif in_row and token.type == "inline":
            grids[-1][-1][1].append(markdown.shown(token))
    if as_typed:
        return [[top, *((line, _typed_cells(lines[line - 1])) for line, _ in rows)] for top, *rows in grids]
    return grids


def _typed_cells(line: str) -> list[str]:
    return escapedSplit(line.lstrip("> \t").removeprefix("|"))


def delimited(text: str, delimiter: str, by_line: bool = True) -> Grid:
    csv.field_size_limit(len(text) + 1)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = enumerate(reader, start=1)
        return [(reader.line_num if by_line else at, row) for at, row in rows if any(map(str.strip, row))]
    except csv.Error:
        return []  # read leniently, an unclosed quotation mark would swallow the rows after it
