"""Text of any length, wrapped so that none of it is lost, and made printable on the way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Protocol

from textual.content import Content, Span

from holdco.cockpit.cells import breaks, drawable
from holdco.cockpit.drawing import FAINT, MUTED, fit, line
from holdco.cockpit.widgets.diff_rows import DiffRow, diff_rows

NARROWEST_COLUMN = 24
NUMBERED_DIFF_COLUMNS = 50

Line = Content | Callable[[], Content]  # a costly one is made only when it is in view


class Block(Protocol):
    def lines(self, width: int) -> Sequence[Line]: ...


def made(each: Line) -> Content:
    return each if isinstance(each, Content) else each()


@dataclass(frozen=True, slots=True)
class Paragraph:
    """`label` stands in a column `indent` wide, or runs into the text where there is no room for one."""

    text: str = ""
    style: str = ""
    label: str = ""
    label_style: str = MUTED
    indent: int = 0

    def lines(self, width: int) -> list[Content]:
        label = line((self.label, self.label_style))
        text = drawable(self.text).expandtabs()
        if self.indent > 4 and width - self.indent < NARROWEST_COLUMN:
            styled = Content.styled(text, self.style)
            return wrapped(line(label, (": ", self.label_style), styled) if label else styled, width)
        first, *rest = (
            each[start:end]
            for each in text.split("\n")
            for start, end in breaks(each, max(2, width - self.indent))
        )
        return [
            fit(label, self.indent) + self._line(first, 0),
            *(self._line(each, self.indent) for each in rest),
        ]

    def _line(self, text: str, indent: int) -> Content:
        spans = [Span(indent, indent + len(text), self.style)] if self.style and text else None
        return Content(" " * indent + text, spans, strip_control_codes=False)


@dataclass(frozen=True, slots=True)
class Verbatim:
    """A file or an output, with its spaces kept. The rule beside it keeps it from posing as the cockpit."""

    text: str
    style: str = ""

    def lines(self, width: int) -> list[Line]:
        return [
            partial(self._line, text, start, end)
            for text in source_lines(self.text)
            for start, end in breaks(text, max(2, width - 2), keeps_spaces=True)
        ]

    def _line(self, text: str, start: int, end: int) -> Content:
        return line(("┆ " if start else "│ ", FAINT), (text[start:end], self.style))


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    style: str = "bold"

    def lines(self, width: int) -> list[Content]:
        *first, last = Paragraph(self.text, self.style).lines(width)
        return [*first, line(last, (" " + "─" * (width - last.cell_length - 1), FAINT))]


@dataclass(frozen=True, slots=True)
class Diff:
    """Every line of it, with line numbers where there is room, and what changed in a line underlined."""

    text: str

    def lines(self, width: int) -> list[Line]:
        rows = diff_rows(source_lines(self.text))
        digits = len(str(max(row.number or 0 for row in rows))) * (width >= NUMBERED_DIFF_COLUMNS)

        def drawn(row: DiffRow, start: int, end: int) -> Content:
            number = str(row.number) if digits and row.number and not start else ""
            rule = "┆ " if start else "│ "
            return line((number.rjust(digits), MUTED), (rule, FAINT), cut(row.text, start, end))

        return [
            partial(drawn, row, start, end)
            for row in rows
            for start, end in breaks(row.text.plain, max(2, width - digits - 2), at_words=False)
        ]


@dataclass(frozen=True, slots=True)
class Beside:
    """Two columns, or one above the other where there is no room for two."""

    left: tuple[Block, ...]
    right: tuple[Block, ...]

    def lines(self, width: int) -> list[Line]:
        half = (width - 2) // 2
        if half < NARROWEST_COLUMN:
            return [each for block in (*self.left, BLANK, *self.right) for each in block.lines(width)]

        def join(left: Line, right: Line) -> Content:
            return line(fit(made(left), half), "  ", made(right))

        sides = ([each for block in side for each in block.lines(half)] for side in (self.left, self.right))
        return [partial(join, *pair) for pair in zip_longest(*sides, fillvalue=Content())]


BLANK = Paragraph()


def source_lines(text: str) -> list[str]:
    return drawable(text).expandtabs(4).removesuffix("\n").split("\n")


def wrapped(text: Content, width: int) -> list[Content]:
    """Textual's own wrapping takes seconds over a megabyte."""
    return [
        cut(each, start, end)
        for each in text.split(allow_blank=True)
        for start, end in breaks(each.plain, max(2, width))
    ]


def cut(text: Content, start: int, end: int) -> Content:
    spans = [
        Span(max(span.start, start) - start, min(span.end, end) - start, span.style)
        for span in text.spans
        if span.start < end and span.end > start
    ]
    return Content(text.plain[start:end], spans)
