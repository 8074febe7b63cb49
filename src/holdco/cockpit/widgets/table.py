"""Laying out cells in columns that fit."""

from collections.abc import Sequence

from textual.content import Content

from holdco.cockpit.drawing import fit

NARROWEST, GAP = 10, 2


def column_widths(wanted: Sequence[int], room: int) -> list[int]:
    """The widest give way first. Columns for which there is still no room are left off the end."""
    widths = [min(each, max(1, room)) for each in wanted]
    while len(widths) > 1 and sum(min(each, NARROWEST) + GAP for each in widths) - GAP > room:
        widths.pop()
    while len(widths) > 1 and sum(widths) + GAP * (len(widths) - 1) > room:
        widths[widths.index(max(widths))] -= 1
    return widths


def in_columns(cells: Sequence[Content], widths: Sequence[int], to_right: Sequence[bool]) -> Content:
    return Content(" " * GAP).join(
        fit(cell.pad_left(max(0, width - cell.cell_length) * is_right), width)
        for cell, width, is_right in zip(cells, widths, to_right, strict=False)
    )
