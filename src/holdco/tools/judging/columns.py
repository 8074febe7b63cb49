"""One column of each table that has it, for a check."""

from decimal import Decimal
from typing import Any

from holdco.refusal import nearest
from holdco.tools.judging.documents import Document, Failed
from holdco.tools.tables import delimited
from holdco.tools.tables.cells import Cell, Grid, plain
from holdco.tools.tables.grids import markdown_grids, may_hold_markdown_table
from holdco.tools.tables.limits import MOST_LINES


def columns(subject: Document, name: str) -> list[list[Cell]]:
    """The cells under that heading, for each table that has it."""
    if (data := subject.structure()) is not None:
        return [_from_json(subject, data, name)]
    grids = markdown_grids(subject.text) if may_hold_markdown_table(subject) else []
    grids = grids or [
        delimited.grid_of(subject, lambda heading: _has([heading], name), MOST_LINES, by_line=True)
    ]
    if not (found := [grid for grid in grids if _has(grid[0][1], name)]):
        raise _no_column(
            subject, name, [cell for grid in grids if len(grid[0][1]) > 1 for cell in grid[0][1]]
        )
    return [_from_grid(subject, grid, name) for grid in found]


def _has(row: list[str], name: str) -> bool:
    return plain(name) in map(plain, row)


def _no_column(subject: Document, name: str, headings: list[str]) -> Failed:
    hint = nearest(name, [plain(heading)[:60] for heading in dict.fromkeys(headings) if heading.strip()])
    return Failed(f"{subject.name} has no table with a column {name!r}.{hint}")


def _from_grid(subject: Document, grid: Grid, name: str) -> list[Cell]:
    header = [plain(heading) for heading in grid[0][1]]
    if header.count(plain(name)) > 1:
        raise Failed(f"{subject.name} has two columns named {name!r}. Rename one.")
    at, cells = header.index(plain(name)), []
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
