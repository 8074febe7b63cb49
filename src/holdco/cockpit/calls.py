"""The calls of one action as a table, with what the founder has left out and corrected."""

import json
from collections.abc import Sequence

from textual.content import Content

from holdco.cockpit.cells import column_widths
from holdco.cockpit.drawing import ACCENT, MUTED, STRONG, WARNING, line
from holdco.cockpit.widgets.table import in_columns
from holdco.views.cards import CardDetail


def concerns(row: CardDetail) -> str:
    """Such as a file that is not verified, or a condition of the founder's that the call fails."""
    return " ".join(row.body.terms.get("concerns", ()))


def as_typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Calls:
    """Also a block of a document."""

    def __init__(self, rows: Sequence[CardDetail]) -> None:
        self.rows = rows
        self.left_out: set[int] = set()
        self.corrected: dict[int, dict[str, object]] = {}
        self.names = list(dict.fromkeys(name for row in rows for name in self.arguments(row)))
        self.first_column = 0
        self._measure()

    @property
    def chosen(self) -> list[CardDetail]:
        return [row for row in self.rows if row.card.id not in self.left_out]

    @property
    def typed_corrections(self) -> dict[int, dict[str, str]]:
        return {
            row: {name: as_typed(value) for name, value in fields.items()}
            for row, fields in self.corrected.items()
            if fields and row not in self.left_out
        }

    def arguments(self, row: CardDetail) -> dict[str, object]:
        return {**row.body.terms.get("arguments", {}), **self.corrected.get(row.card.id, {})}

    def correct(self, row: CardDetail, fields: dict[str, object]) -> None:
        self.corrected[row.card.id] = fields
        self._measure()

    def heading(self, width: int) -> Content:
        names = [line((name, STRONG)) for name in self.names]
        after = len(names) - self.first_column - len(self._widths(width))
        hidden = f"‹{self.first_column} " * bool(self.first_column) + f"{after}›" * bool(after)
        return self._line(line((hidden, WARNING) if hidden else ("row", STRONG)), names, width)

    def draw(self, row: CardDetail, width: int) -> Content:
        mark = ("!" if concerns(row) else " ", f"bold {WARNING}")
        return self._line(line((row.card.label, MUTED), mark), self._cells(row), width)

    def lines(self, width: int) -> list[Content]:
        return [self.heading(width), *(self.draw(row, width) for row in self.rows)]

    def _cells(self, row: CardDetail) -> list[Content]:
        given, corrected = self.arguments(row), self.corrected.get(row.card.id, {})
        return [
            line((f"*{as_typed(given[name])}", f"bold {ACCENT}"))
            if name in corrected
            else line(as_typed(given.get(name, "")))
            for name in self.names
        ]

    def _measure(self) -> None:
        columns = zip(map(line, self.names), *map(self._cells, self.rows), strict=True)
        self._wanted = [max(cell.cell_length for cell in column) for column in columns]
        self._is_number = [
            all(type(self.arguments(row).get(name, 0)) in (int, float) for row in self.rows)
            for name in self.names
        ]
        self._label_width = max(len(row.card.label) for row in self.rows) + 2

    def _widths(self, width: int) -> list[int]:
        return column_widths(self._wanted[self.first_column :], width - self._label_width)

    def _line(self, label: Content, cells: list[Content], width: int) -> Content:
        first = self.first_column
        body = in_columns(cells[first:], self._widths(width), self._is_number[first:])
        return line(label.truncate(self._label_width, pad=True), body)
