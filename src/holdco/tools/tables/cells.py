"""A cell with its place, the way that headings are compared, and what a file leaves for its owner to say."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from unicodedata import normalize

from holdco.refusal import Refusal
from holdco.text import one_line
from holdco.tools.judging.documents import Failed

Grid = list[tuple[int, list[str]]]  # each row with its number

TOTAL = r"(?:grand |sub ?)?totals?|итого?|всего|общий итог|(?:zwischen)?summe|gesamt(?:summe|ergebnis)?"
SPREADSHEET_ERROR = re.compile(r"#(?:(?:REF|VALUE|DIV/0|NUM|NULL|ERROR|SPILL|ССЫЛКА|ЗНАЧ|ДЕЛ/0)!|NAME\?|N/A)")

_YES = ("yes", "y", "true", "1", "x", "✓", "✔", "да", "истина")
_NO = ("no", "n", "false", "0", "нет", "ложь")
_NO_VALUE = ("", "-", "--", "\u2013", "\u2014", "n/a", "#n/a", "na", "nan", "null", "none")


class Numeral(str):
    """A number that its file holds as one, so that its point is surely a decimal point."""

    unit = ""  # which its cell's format shows beside it


class Merged(str):
    """The text of a cell above, which this one is merged with."""


class Uncalculated(str):
    """A formula that was saved without its value."""

    coordinate: str

    @classmethod
    def of(cls, coordinate: str, formula: str) -> "Uncalculated":
        cell = cls(f"[not calculated: {formula}]")
        cell.coordinate = coordinate
        return cell


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    place: str
    value: str | Decimal
    beside: tuple[str, ...] = ()  # the rest of its row

    def __str__(self) -> str:
        shown = f"{self.value} {self.value.unit}".strip() if isinstance(self.value, Numeral) else self.value
        return f"{self.place} ({str(shown)[:60]!r})"


@dataclass(frozen=True)
class Hints:
    """What the file itself may not show. Each is an option of the commands that read a table."""

    sheet: str | None = None
    encoding: str | None = None
    decimal_mark: str | None = None
    date_order: str | None = None


def plain(heading: str) -> str:
    """Without case, spacing, emphasis or invisible marks."""
    seen = re.sub("[\u200b-\u200f\u2060\ufeff]", "", normalize("NFKC", heading[:500]))
    return " ".join(re.sub(r"[_*:-]", " ", seen).casefold().split())


def text_at(cells: list[str], at: int | None) -> str:
    if at is None or at >= len(cells):
        return ""
    if isinstance(cell := cells[at], Uncalculated):
        raise Failed(
            f"Cell {cell.coordinate} is a formula with no saved value. "
            "Open the workbook in a spreadsheet, and save it."
        )
    return cell if isinstance(cell, Numeral | Merged) else cell.strip()


def has_no_value(text: str) -> bool:
    return text.casefold() in _NO_VALUE


def yes_or_no(text: str) -> bool | None:
    word = text.casefold().rstrip(".")
    return word in _YES if word in _YES + _NO else None


def refused(sentence: str) -> Refusal:
    return Refusal("bad_import", one_line(sentence, 600))


@contextmanager
def refusing() -> Iterator[None]:
    """Where the file is the founder's, and not a role's result under a check."""
    try:
        yield
    except Failed as failure:
        sentence = str(failure)
        raise refused(sentence if sentence.endswith((".", "?")) else f"{sentence}.") from None
    except MemoryError:
        raise refused("There is not enough memory to read the file. Split it.") from None
