"""Text as terminal cells: a form whose width every terminal agrees on, its line breaks and its columns."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from rich.cells import get_character_cell_size

from holdco.text import printable, spelled_out

GAP = 2  # between columns
MOST_MARKS = 4  # on one letter. Writing needs no more, and a terminal drops the rest unseen

# Terminals give a joined or restyled emoji anything from one to eight cells, so its parts are drawn apart.
_EMOJI_GLUE = re.compile(
    r"(?<=[^\x00-\x7f\u200d\ufe0e\ufe0f])"
    r"(?:[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]?\u200d(?=[^\x00-\x7f])|[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff])"
    r"|(?<=[0-9#*])\ufe0f(?=\u20e3)"
)
_STRAY_GLUE = re.compile(r"[\u200d\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]+")
_SPACES = re.compile(" *")


def drawable(text: str) -> str:
    """Printable, and as wide as the sum of its characters."""
    text = printable(text)
    if text.isascii():
        return text
    if not (marks := [each for each in set(text) if each > " " and not get_character_cell_size(each)]):
        return text
    text = _STRAY_GLUE.sub(spelled_out, _EMOJI_GLUE.sub("", text))
    return re.sub(f"[{''.join(sorted(marks))}]{{{MOST_MARKS + 1},}}", spelled_out, text)


def breaks(
    text: str, width: int, *, at_words: bool = True, keeps_spaces: bool = False
) -> Iterator[tuple[int, int]]:
    """Where each piece of one drawable line starts and ends. Only spaces at a break are ever left out."""
    if len(text) <= width // 2:
        yield 0, len(text)
        return
    cells_before: Sequence[int] = range(len(text) + 1)
    if not text.isascii():
        cells_before = [*accumulate(map(_most_cells, text), initial=0)]
    start = 0
    while cells_before[-1] - cells_before[start] > width:
        end = max(start + 1, bisect_right(cells_before, cells_before[start] + width, start) - 1)
        space = text.rfind(" ", start, end + (not keeps_spaces)) if at_words else -1
        words = text[start : max(start, space)].rstrip(" ")
        if words and not keeps_spaces:
            yield start, start + len(words)
            start = _after_spaces(text, space)
        else:
            end = space + 1 if words else end
            yield start, end
            start = end
    if start < len(text):
        yield start, len(text)


def column_widths(wanted: Sequence[int], room: int, narrowest: int = 10) -> list[int]:
    """The widest give way first. Columns for which there is still no room are left off the end."""
    widths = [min(each, max(1, room)) for each in wanted]
    while len(widths) > 1 and sum(min(each, narrowest) + GAP for each in widths) - GAP > room:
        widths.pop()
    while len(widths) > 1 and sum(widths) + GAP * (len(widths) - 1) > room:
        widths[widths.index(max(widths))] -= 1
    return widths


@lru_cache(4096)
def _most_cells(character: str) -> int:
    """Some terminals give a cell to the vowel signs of Indic scripts, and the end of a line would be lost."""
    return get_character_cell_size(character) or int(unicodedata.category(character) == "Mc")


def _after_spaces(text: str, start: int) -> int:
    found = _SPACES.match(text, start)
    assert found
    return found.end()
