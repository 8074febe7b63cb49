"""Which of a table's first rows is its header, and which only look like one."""

import re
from collections.abc import Callable

from holdco.tools.judging.documents import Failed
from holdco.tools.tables.cells import Grid, Merged, plain
from holdco.tools.tables.limits import MOST_COLUMNS, require_at_most

TITLE_ROWS = 40  # how far down a header may be

IsHeading = Callable[[str], bool]


def likeliest(name: str, grid: Grid, is_heading: IsHeading) -> tuple[tuple[int, int], int]:
    """How many known and filled cells it has, and its place among the rows."""
    scores = []
    for _, row in grid[:TITLE_ROWS]:
        require_at_most(name, len(row), MOST_COLUMNS, "columns")
        filled = [cell for cell in row if cell.strip()]
        scores.append((sum(map(is_heading, filled)), len(filled)))
    return (max(scores), scores.index(max(scores))) if scores else ((0, 0), 0)


def place_of(name: str, grid: Grid, is_heading: IsHeading) -> int:
    """What is above it is passed over, so that must not be a table too."""
    at = likeliest(name, grid, is_heading)[1]
    number, header = grid[at]
    known = {plain(cell) for cell in header if is_heading(cell)}
    if any(_heads(grid[row][1], grid[row + 1][1], known, is_heading) for row in range(at - 1)):
        raise another(number)
    for number, cells in grid[at : at + 2]:
        if any(isinstance(cell, Merged) for cell in cells):
            raise another(number)
    return at


def another(row: int) -> Failed:
    return Failed(f"Row {row} is a second row of headings. Keep one table, with one heading for each column.")


def has_digits(cells: list[str]) -> bool:
    return bool(re.search(r"\d", "".join(cells)))


def _heads(row: list[str], below: list[str], known: set[str], is_heading: IsHeading) -> bool:
    """Unlike a title such as `Date, 4 March` or `Title, Weekly report`."""
    shared = [at for at, cell in enumerate(row) if plain(cell) in known]
    filled = [cell for cell in row if cell.strip()]
    return bool(shared) and (
        sum(map(is_heading, filled)) >= min(2, len(filled))
        or (not has_digits(row) and has_digits(below[shared[0] : shared[0] + 1]))
    )
