"""A table as rows of values, by column name. Whatever cannot be read is refused by its cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from enum import Enum, auto
from typing import Any

from holdco.refusal import Refusal
from holdco.text import listed
from holdco.tools.judging.documents import Failed
from holdco.tools.tables import figures, grids
from holdco.tools.tables.cells import Cell, Hints, has_no_value, plain, refused, refusing, text_at, yes_or_no
from holdco.tools.tables.days import GIVE_ORDER, days
from holdco.tools.tables.limits import MOST_ROWS

_UNIT_OF_HEADING = re.compile(r"(?:,? ?\(?(?:%|\$|\busd)\)?|\?| \((?:yes/no|y/n)\))$")


class Kind(Enum):
    TEXT = auto()  # str
    NUMBER = auto()  # Decimal
    COUNT = auto()  # int, 0 or more
    MONEY = auto()  # Decimal, in the table's one currency
    SHARE = auto()  # Decimal from 0 to 1, written as 0.95 or 95%
    YES_NO = auto()  # bool
    DAY = auto()  # str, an ISO date


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = Kind.TEXT
    required: bool = False  # the column, and a value in each row
    also: tuple[str, ...] = ()  # other headings that it goes by
    units: tuple[str, ...] = ()  # words that may follow a NUMBER or a COUNT, such as "min"


@dataclass(frozen=True)
class Row:
    number: int
    values: dict[str, Any]  # of every column asked for. None where it is blank or absent
    cells: dict[str, Cell]

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def problem(self, name: str, sentence: str) -> Refusal:
        """The sentence follows the cell, as in `Row 3, column steps ('0') must be 1 or more.`"""
        return refused(f"{self.cells.get(name) or f'Row {self.number}, column {name}'} {sentence}")


def read_rows(name: str, raw: bytes, columns: Sequence[Column], hints: Hints | None = None) -> list[Row]:
    """Other columns are passed over, unless one looks like a slip for a column that is absent."""
    with refusing():
        if not (rows := rows_of(name, raw, columns, hints or Hints())):
            raise Failed(f"{name} has a header and no rows.")
    return rows


def rows_of(name: str, raw: bytes, columns: Sequence[Column], hints: Hints) -> list[Row]:
    """As `read_rows`, but it raises Failed, and there may be none."""
    known = {_key(heading): each for each in columns for heading in (each.name, *each.also)}
    (top, header), *body = grids.table(name, raw, lambda each: _key(each) in known, MOST_ROWS, hints)
    places = _places(top, header, known)
    rows = [
        Row(number, dict.fromkeys(each.name for each in columns), _cells(number, cells, header, places))
        for number, cells in grids.data_rows(header, grids.without_totals(body))
    ]
    given = {each: [row.cells[each.name] for row in rows if each.name in row.cells] for each in places}
    values = _values(given, {each for each, at in places.items() if "%" in header[at]}, hints)
    for row in rows:
        row.values.update((column, values[cell]) for column, cell in row.cells.items())
    return rows


def _key(heading: str) -> str:
    return _UNIT_OF_HEADING.sub("", plain(heading)).replace(" ", "")


def _places(top: int, header: list[str], known: dict[str, Column]) -> dict[Column, int]:
    places: dict[Column, int] = {}
    for at, heading in enumerate(header):
        if (column := known.get(_key(heading))) and places.setdefault(column, at) != at:
            raise Failed(f"Row {top}: two columns give the {column.name}. Keep one.")
    others = {_key(each): each.strip() for each in header if each.strip() and _key(each) not in known}
    for column in (each for each in known.values() if each not in places):
        if remarked := [key for key in others if known.get(re.split(r"[(\[,]", key)[0]) is column]:
            raise Failed(
                f"Row {top}: the heading {others[remarked[0]]!r} may name another unit. "
                f"Rename it {column.name} if it holds just that, or else give it another name."
            )
        if slips := get_close_matches(_key(column.name), list(others), n=1, cutoff=0.87):
            raise Failed(f"Row {top}: there is no column {others[slips[0]]!r}. Did you mean {column.name}?")
        if column.required:
            has = listed([each.strip()[:40] for each in header if each.strip()])
            raise Failed(f"Row {top}: there is no column {column.name}. Its columns are {has}.")
    return places


def _cells(number: int, cells: list[str], header: list[str], places: dict[Column, int]) -> dict[str, Cell]:
    found = {}
    for column, at in places.items():
        text, place = text_at(cells, at), f"Row {number}, column {header[at].strip()}"
        if text and (column.kind is Kind.TEXT or not has_no_value(text)):
            found[column.name] = Cell(place, text)
        elif column.required:
            raise Failed(f"{place} has no value. Fill it in, or delete the row.")
    return found


def _values(given: dict[Column, list[Cell]], in_percent: set[Column], hints: Hints) -> dict[Cell, Any]:
    values: dict[Cell, Any] = {}
    read: list[figures.Figure] = []
    money: list[Cell] = []
    for column, cells in given.items():
        match column.kind:
            case Kind.TEXT:
                values |= {cell: str(cell.value) for cell in cells}
            case Kind.YES_NO:
                values |= {cell: _yes_or_no(cell) for cell in cells}
            case Kind.DAY:
                values |= days(cells, hints.date_order, GIVE_ORDER)
            case Kind.SHARE:
                read += (figures.share(cell, column in in_percent) for cell in cells)
            case Kind.COUNT:
                read += (figures.count(cell, column.units) for cell in cells)
            case Kind.NUMBER:
                read += (figures.measure(cell, column.units) for cell in cells)
            case Kind.MONEY:
                money += cells
    values |= figures.settled(read + figures.money(money), hints.decimal_mark, figures.GIVE_DECIMAL)
    counts = (cell for column, cells in given.items() if column.kind is Kind.COUNT for cell in cells)
    return values | {cell: int(Decimal(values[cell])) for cell in counts}


def _yes_or_no(cell: Cell) -> bool:
    if (answer := yes_or_no(str(cell.value))) is None:
        raise Failed(f"{cell} is neither yes nor no.")
    return answer
