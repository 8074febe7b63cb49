"""How large a table may be. Each limit is checked before the work or the memory that it bounds is spent."""

from holdco.tools.judging.documents import Failed

MOST_ROWS = 100_000
MOST_LINES = 1_048_576  # with empty rows: a spreadsheet can save all that it has
MOST_COLUMNS = 16_384
MOST_CELLS = 2_000_000
LARGEST_UNPACKED_BYTES = 50_000_000
MOST_WORKBOOK_TAGS = 5_000_000
MOST_TAGS_AT_ONCE = 300_000  # a row, and the styles, are held whole
# Parsed Markdown takes a few hundred times the memory of its text.
MOST_MARKDOWN_CHARACTERS = 1_000_000
MOST_MARKDOWN_MARKS = 100_000


def require_at_most(name: str, count: int, most: int, things: str) -> None:
    if count > most:
        raise Failed(f"{name} has more than the limit of {most:,} {things}.")
