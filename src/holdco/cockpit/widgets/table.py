"""Laying out cells in columns that fit."""

from collections.abc import Sequence

from textual.content import Content

from holdco.cockpit.cells import GAP
from holdco.cockpit.drawing import fit


def in_columns(cells: Sequence[Content], widths: Sequence[int], to_right: Sequence[bool]) -> Content:
    return Content(" " * GAP).join(
        fit(cell.pad_left(max(0, width - cell.cell_length) * is_right), width)
        for cell, width, is_right in zip(cells, widths, to_right, strict=False)
    )
