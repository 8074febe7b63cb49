"""Reading a table, or one column of it, in CSV, TSV, Markdown, XLSX or a JSON list of objects."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

from markdown_it.rules_block.table import escapedSplit

from holdco.refusal import nearest
from holdco.text import listed
from holdco.tools.judging import markdown, workbooks
from holdco.tools.judging.documents import Document, Failed

Grid = list[tuple[int, list[str]]]  # each row with its line
_DELIMITERS = "\t;,|"
_TITLE_ROWS = 40  # how far down a spreadsheet's header may be


@dataclass(frozen=True, eq=False)
class Cell:
    place: str
    value: str | Decimal
    beside: tuple[str, ...] = ()  # the rest of its row

    def __str__(self) -> str:
        return f"{self.place} ({str(self.value)[:60]!r})"


def columns(subject: Document, name: str) -> list[list[Cell]]:
    """The cells under that heading, for each table that has it."""
    if (data := subject.structure()) is not None:
        return [_from_json(subject, data, name)]
    suffix = subject.name.lower().rpartition(".")[2]
    grids = [] if suffix in ("csv", "tsv") else markdown_grids(subject.text)
    if grids:
        found = [grid for grid in grids if _has(grid[0][1], name)]
    else:
        grids = [_delimited(subject.text, delimiter) for delimiter in _DELIMITERS]
        found = _from_header(grids, name)
    if not found and not all(grids) and name.casefold() in subject.text.casefold():
        raise Failed(
            f"{subject.name} cannot be read as a table with a column {name!r}. "
            "Check its header, and that each quotation mark is closed at the end of its cell."
        )
    if not found:
        headings = [cell for grid in grids for _, row in grid[:1] if len(row) > 1 for cell in row]
        raise _no_column(subject, name, headings)
    return [_from_grid(subject, grid, name) for grid in found]


def table(
    name: str, raw: bytes, is_heading: Callable[[str], bool], most_rows: int, sheet_name: str | None = None
) -> Grid:
    """A file's one table, in whichever format, from its header on."""
    most_lines = most_rows + _TITLE_ROWS
    if workbooks.is_workbook(raw):
        return _one_of(name, workbooks.sheets(name, raw, most_lines), is_heading, sheet_name)
    subject = Document.of(name, raw)
    if (data := subject.structure()) is not None:
        return _json_grid(subject, data)
    if next(islice(re.finditer(r"(?m)^.*\w", subject.text), most_lines, None), None):
        raise Failed(f"{name} has more than the limit of {most_rows:,} rows.")
    if not name.lower().endswith((".csv", ".tsv")) and (grids := markdown_grids(subject.text)):
        return _one_of(name, {str(at): grid for at, grid in enumerate(grids, 1)}, is_heading, sheet_name)
    return sheet(subject, is_heading)


def sheet(subject: Document, is_heading: Callable[[str], bool]) -> Grid:
    """From the row with the most known headings on. Rows are numbered as a spreadsheet shows them."""
    grids = [_delimited(subject.text, delimiter, by_line=False) for delimiter in _DELIMITERS]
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
        for at, (_, row) in enumerate(grid[:_TITLE_ROWS])
    ]
    (known, width), grid, at = max(tops, key=lambda top: top[0], default=((0, 0), [], 0))
    return known, grid[at:] if known or width > 1 else grid


def _one_of(
    name: str, sheets: dict[str, Grid], is_heading: Callable[[str], bool], chosen: str | None
) -> Grid:
    found = {
        title: _below_titles([grid], is_heading)
        for title, grid in sheets.items()
        if grid and (chosen is None or _plain(chosen) == _plain(title))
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
        return workbooks.Numeral(value)
    return "" if value is None else str(value)


def _plain(heading: str) -> str:
    return " ".join(heading.casefold().split())


def _has(row: list[str], name: str) -> bool:
    return _plain(name) in map(_plain, row)


def _no_column(subject: Document, name: str, headings: list[str]) -> Failed:
    hint = nearest(name, [_plain(heading)[:60] for heading in dict.fromkeys(headings) if heading.strip()])
    return Failed(f"{subject.name} has no table with a column {name!r}.{hint}")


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


def _delimited(text: str, delimiter: str, by_line: bool = True) -> Grid:
    csv.field_size_limit(len(text) + 1)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = enumerate(reader, start=1)
        return [(reader.line_num if by_line else at, row) for at, row in rows if any(map(str.strip, row))]
    except csv.Error:
        return []  # read leniently, an unclosed quotation mark would swallow the rows after it


def _from_header(grids: list[Grid], name: str) -> list[Grid]:
    """The reading whose header has the column and the most cells, without the title lines above it."""
    readings = [
        grid[at:] for grid in grids for at, (_, row) in enumerate(grid[:_TITLE_ROWS]) if _has(row, name)
    ]
    return sorted(readings, key=lambda grid: -len(grid[0][1]))[:1]


def _from_grid(subject: Document, grid: Grid, name: str) -> list[Cell]:
    header = [_plain(heading) for heading in grid[0][1]]
    if header.count(_plain(name)) > 1:
        raise Failed(f"{subject.name} has two columns named {name!r}. Rename one.")
    at, cells = header.index(_plain(name)), []
    for line, row in grid[1:]:
        if any(map(str.strip, row[len(header) :])):
            raise Failed(
                f"Line {line} of {subject.name} has {len(row)} cells, and its header has {len(header)}. "
                "Put double quotes around a cell that holds the separator."
            )
        if len(row) <= at and any(character.isdigit() for character in "".join(row)):
            raise Failed(f"Line {line} of {subject.name} has too few cells to reach the column {name!r}.")
        value = row[at].strip() if at < len(row) else ""
        cells.append(Cell(f"line {line}", value, (*row[:at], *row[at + 1 :])))
    return cells


def _from_json(subject: Document, data: Any, name: str) -> list[Cell]:
    if not (isinstance(data, list) and data and all(isinstance(item, dict) for item in data)):
        raise Failed(f"{subject.name} must be a JSON list of objects, each with {name!r}.")
    if not any(_has(list(item), name) for item in data):
        raise _no_column(subject, name, list(data[0]))
    cells = []
    for number, item in enumerate(data, start=1):
        key = name if name in item else next((key for key in item if _has([key], name)), name)
        value = item.get(key)
        if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
            raise Failed(f"Item {number} of {subject.name} has no number in {name!r}.")
        beside = tuple(text for other, text in item.items() if other != key and isinstance(text, str))
        cells.append(
            Cell(f"item {number}", value.strip() if isinstance(value, str) else Decimal(value), beside)
        )
    return cells
