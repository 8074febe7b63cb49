"""A table in a document. Its cells wrap, so that none is cut, and in a narrow place each row is a list."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from textual.content import Content

from holdco.cockpit.cells import GAP, column_widths
from holdco.cockpit.drawing import FAINT, MUTED, STRONG, Part, line
from holdco.cockpit.widgets.paragraphs import wrapped
from holdco.cockpit.widgets.table import in_columns


@dataclass(frozen=True, slots=True)
class Grid:
    """Every row has as many cells as there are names."""

    names: tuple[Part, ...]
    rows: tuple[tuple[Part, ...], ...]
    to_right: tuple[bool, ...] = ()

    def lines(self, width: int) -> list[Content]:
        names, *rows = ([*map(line, row)] for row in (self.names, *self.rows))
        wanted = [max(1, *(cell.cell_length for cell in column)) for column in zip(names, *rows, strict=True)]
        widths = column_widths(wanted, width)
        if len(widths) < len(names):
            return _listed(names, rows, width)
        to_right = self.to_right or [False] * len(names)

        def drawn(row: Sequence[Content]) -> list[Content]:
            levels = zip_longest(*map(wrapped, row, widths), fillvalue=Content())
            return [in_columns(cells, widths, to_right) for cells in levels]

        rule = line(((" " * GAP).join("─" * each for each in widths), FAINT))
        heading = drawn([name.stylize_before(STRONG) for name in names])
        return [*heading, rule, *(each for row in rows for each in drawn(row))]


def _listed(names: list[Content], rows: list[list[Content]], width: int) -> list[Content]:
    lines = []
    for row in rows or [[Content()] * len(names)]:
        for name, cell in zip(names, row, strict=True):
            lines += wrapped(line(line(name, ": ").stylize_before(MUTED), cell), width)
        lines.append(Content())
    return lines[:-1]
