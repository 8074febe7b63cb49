"""Rows under column names. Where the columns do not fit, some go to a second line."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic

from textual.content import Content
from textual.geometry import Size

from holdco.cockpit.cells import GAP, column_widths
from holdco.cockpit.drawing import MUTED, Part, line
from holdco.cockpit.widgets.rows import Row, Subject
from holdco.cockpit.widgets.table import in_columns
from holdco.cockpit.widgets.tall_rows import TallRows

LEAST_OF_THE_LAST = 18  # the last column is prose, and takes what is left
EMPTY_LINES = 3


@dataclass(frozen=True)
class Column(Generic[Subject]):
    name: str
    cell: Callable[[Subject], Part]
    to_right: bool = False
    only_if_wide: bool = False
    most: int = 44


class Listing(TallRows[Subject], can_focus=True):
    ALWAYS_MARKS_SELECTION = True

    def __init__(
        self, columns: Sequence[Column[Subject]], particulars: Callable[[Subject], Content], id: str
    ) -> None:
        """`particulars` stands in for the columns that are shown only if it is wide."""
        super().__init__(particulars, id)
        self._all = self._columns = columns
        self._wanted: dict[str, int] = {}
        self._widths: list[int] = []

    def show_all(self, subjects: dict[Hashable, Subject], when_empty: str) -> None:
        if self.selected and [*subjects.values()] == [row.subject for row in self.rows]:
            return  # measuring every cell again would hold up the keys
        self._wanted = {
            column.name: max(
                [len(column.name)]
                + [min(column.most, line(column.cell(each)).cell_length) for each in subjects.values()]
            )
            for column in self._all
        }
        self.show([Row(key, each, partial(self._cells, each)) for key, each in subjects.items()], when_empty)
        if self.size.width and self._height_at(self.size.width) != self.size.height:
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._height_at(width)

    def draw(self, width: int, height: int) -> list[Content]:
        if not self.selected:
            return super().draw(width, height)
        self._columns = [each for each in self._all if self._is_wide(width) or not each.only_if_wide]
        first = column_widths([self._wanted[each.name] for each in self._columns[:-1]], width - 12)
        self._widths = [*first, width - 2 - sum(first) - GAP * len(first)][: len(self._columns)]
        if len(first) < len(self._columns) - 1:
            self._widths = first
        lines = super().draw(width, height - 1)
        self._place_of_line.insert(0, self._top)
        return [line(" ", self._laid_out([line((each.name, MUTED)) for each in self._columns])), *lines]

    def _is_wide(self, width: int) -> bool:
        return sum(self._wanted[each.name] + GAP for each in self._all[:-1]) + LEAST_OF_THE_LAST <= width - 2

    def _height_at(self, width: int) -> int:
        if not self.selected:
            return EMPTY_LINES
        second = 0 if self._is_wide(width) else sum(bool(self._particulars(row.subject)) for row in self.rows)
        return 1 + len(self.rows) + second

    def _beneath(self, subject: Subject, width: int) -> list[Content]:
        is_left_out = len(self._columns) < len(self._all)
        return [told] if is_left_out and (told := self._particulars(subject)) else []

    def _cells(self, subject: Subject, width: int) -> Content:
        return self._laid_out([line(each.cell(subject)) for each in self._columns])

    def _laid_out(self, cells: Sequence[Content]) -> Content:
        return in_columns(cells, self._widths, [each.to_right for each in self._columns])
