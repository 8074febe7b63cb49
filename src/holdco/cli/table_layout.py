"""A command's table as lines: columns whose cells wrap, or a list for each row where they do not fit."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

from holdco.cockpit.cells import GAP, breaks, column_widths

NARROWEST = 16  # so that ids, names and amounts stay whole

Row = Sequence[str]


def laid_out(names: Row, rows: Sequence[Row], room: int) -> Iterator[str]:
    wanted = [max(map(cell_len, column)) for column in zip(names, *rows, strict=True)]
    widths = column_widths(wanted, room, NARROWEST)
    if len(widths) == len(names):
        for row in (names, *rows):
            yield from _in_columns(row, widths)
        return
    label_width = max(map(cell_len, names))
    for place, row in enumerate(rows):
        yield from [""] * bool(place)
        for name, cell in zip(names, row, strict=True):
            if cell:
                yield from _in_columns((name, cell), (label_width, max(NARROWEST, room - label_width - GAP)))


def _in_columns(row: Row, widths: Sequence[int]) -> Iterator[str]:
    for level in zip_longest(*map(_wrapped, row, widths), fillvalue=""):
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(level, widths, strict=True))
        yield (" " * GAP).join(padded).rstrip()


def _wrapped(cell: str, width: int) -> list[str]:
    return [cell] if cell_len(cell) <= width else [cell[start:end] for start, end in breaks(cell, width)]
