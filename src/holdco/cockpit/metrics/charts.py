"""Charts that need no colour. No data is never drawn as zero."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from textual.content import Content

from holdco.cockpit.drawing import ACCENT, MUTED, STRONG, fit, line
from holdco.cockpit.widgets.paragraphs import Line, Paragraph

RISING, WIDENING = " ▁▂▃▄▅▆▇█", " ▏▎▍▌▋▊▉█"
NARROWEST_COLUMN, WIDEST_COLUMN, LEAST_BAR = 2, 12, 6


class Point(NamedTuple):
    label: str
    value: float | None
    shown: str
    note: str  # such as its sample size


@dataclass(frozen=True, slots=True)
class Bars:
    """One to a line, each with its value. A bar shows size, and the value its sign."""

    points: tuple[Point, ...]
    marked: str | None = None

    def lines(self, width: int) -> list[Line]:
        shown = max((len(each.shown) for each in self.points), default=0)
        note = max((len(each.note) for each in self.points), default=0)
        room = width - shown - note - 3
        name = min(max((line(each.label).cell_length for each in self.points), default=0), room - LEAST_BAR)
        most = max((abs(each.value or 0) for each in self.points), default=0)

        def draw(point: Point) -> Content:
            full, part = divmod(_eighths(abs(point.value or 0), most, room - name), 8)
            return line(
                *(fit((point.label, f"{STRONG} reverse" * (point.label == self.marked)), name), " "),
                fit(("█" * full + WIDENING[part].strip(), ACCENT), room - name),
                (f" {point.shown:>{shown}}", MUTED * (point.value is None)),
                (f" {point.note:<{note}}", MUTED),
            )

        return [partial(draw, each) for each in self.points]


@dataclass(frozen=True, slots=True)
class Columns:
    """Over time, with as many of the latest dates as fit. Labels are ISO dates."""

    points: tuple[Point, ...]
    show: Callable[[float], str]
    height: int

    def lines(self, width: int) -> list[Content]:
        values = [each.value for each in self.points if each.value is not None]
        low, high = min([0, *values]), max([0, *values])
        top, bottom = self.show(high) * (high > low), self.show(low) if low else "0"
        margin = max(len(top), len(bottom))
        room = max(NARROWEST_COLUMN, width - margin - 1)
        points = self.points[-(room // NARROWEST_COLUMN) :]
        step = min(WIDEST_COLUMN, room // len(points))
        heights = [
            _eighths((low if each.value is None else each.value) - low, high - low, self.height)
            for each in points
        ]
        drawn = []
        for level in reversed(range(self.height)):
            axis = f"{top}┤" if level == self.height - 1 and top else "│"
            bars = "".join(" " + RISING[max(0, min(8, each - level * 8))] * (step - 1) for each in heights)
            drawn.append(line((axis.rjust(margin + 1), MUTED), (bars, ACCENT)))
        floor = "".join("─" + ("·" if each.value is None else "─") * (step - 1) for each in points)
        drawn.append(line((f"{bottom:>{margin}}└{floor}", MUTED)))
        return drawn + _legend(points, margin + 1, step, width)


def _legend(points: Sequence[Point], indent: int, step: int, width: int) -> list[Content]:
    """Each column's date, value and note where they fit, and else the ends and the latest value."""
    rows = [*zip(*((each.label[5:], each.shown, each.note) for each in points), strict=True)]
    if all(len(cell) < step for row in rows for cell in row):
        return [
            line(" " * indent, ("".join(" " + cell.center(step - 1) for cell in row), style))
            for row, style in zip(rows, (MUTED, "", MUTED), strict=True)
            if any(row)
        ]
    first, last = points[0].label, points[-1].label
    ends = f" {first} {last:>{max(0, step * len(points) - len(first) - 2)}}"
    known = [each for each in points if each.value is not None]
    told = [f"{each.label[5:]}: {each.shown} {each.note}".strip() for each in known[-1:]]
    told += ["·· no data"] * (len(known) < len(points))
    return [line(" " * indent, (ends, MUTED)), *Paragraph("   ".join(told)).lines(width)]


def _eighths(size: float, most: float, cells: int) -> int:
    return max(round(size / most * cells * 8), size > 0) if most else 0
