"""The lines of a unified diff, coloured and numbered. None is changed or left out."""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from textual.content import Content

from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, STRONG

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_STYLES = {"+": GOOD, "-": BAD, "@": ACCENT, " ": ""}


class DiffRow(NamedTuple):
    text: Content
    number: int | None = None  # in the new file, or in the old one for a line that is removed


def diff_rows(lines: Sequence[str]) -> list[DiffRow]:
    rows = []
    old = new = old_end = new_end = 0
    for text in lines:
        mark, number = text[:1], None
        style = _STYLES.get(mark, MUTED)
        if hunk := _HUNK.match(text):
            old, new = int(hunk[1]), int(hunk[3])
            old_end, new_end = old + int(hunk[2] or 1), new + int(hunk[4] or 1)
        elif (old < old_end or new < new_end) and mark in "+- ":
            number = old if mark == "-" else new
            old, new = old + (mark != "+"), new + (mark != "-")
        elif text.startswith(("--- ", "+++ ")):
            style = STRONG
        rows.append(DiffRow(Content.styled(text, style) if style else Content(text), number))
    marks = "".join(row.text.plain[:1] or " " if row.number else " " for row in rows)
    for change in re.finditer(r"(-+)(\+*)", marks):
        if len(change[1]) == len(change[2]):
            for place in range(*change.span(1)):
                twin = place + len(change[1])
                rows[place], rows[twin] = _underlined(rows[place], rows[twin])
    return rows


def _underlined(*pair: DiffRow) -> list[DiffRow]:
    """Between what both begin with and what both end with, unless that is most of them."""
    texts = [row.text.plain[1:] for row in pair]
    start = _alike(*texts)
    end = _alike(*(text[start:][::-1] for text in texts))
    if 3 * (start + end) < max(map(len, texts)):
        return [*pair]
    return [row._replace(text=row.text.stylize("underline", 1 + start, len(row.text) - end)) for row in pair]


def _alike(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
