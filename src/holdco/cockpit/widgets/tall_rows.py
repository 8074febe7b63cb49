"""A list whose rows have their particulars beneath them."""

from collections.abc import Callable

from textual.content import Content

from holdco.cockpit.drawing import ACCENT, MUTED, fit, line
from holdco.cockpit.widgets.rows import Rows, Subject

INDENT = 3


class TallRows(Rows[Subject]):
    def __init__(self, particulars: Callable[[Subject], Content], id: str) -> None:
        super().__init__(id=id)
        self._particulars = particulars
        self._place_of_line: list[int] = []

    @property
    def rows_in_view(self) -> int:
        return max(1, len(set(self._place_of_line)))

    def draw(self, width: int, height: int) -> list[Content]:
        self._place_of_line = []
        if not self.selected:
            return super().draw(width, height)
        self._top = min(self._top, self.place)
        self._top = max(self._top, self._highest_top(self.place, width, height))
        self._top = min(self._top, self._highest_top(len(self.rows) - 1, width, height))
        lines: list[Content] = []
        for place in range(self._top, len(self.rows)):
            drawn = self._draw_whole(place, width)
            if lines and len(lines) + len(drawn) > height:
                break
            lines += drawn
            self._place_of_line += [place] * len(drawn)
        return lines

    def caption(self) -> Content:
        hidden = len(self.rows) - 1 - self._place_of_line[-1] if self._place_of_line else 0
        return line((f"↓ {hidden:,}" if hidden else "", MUTED))

    def place_at(self, y: int) -> int | None:
        return self._place_of_line[y] if 0 <= y < len(self._place_of_line) else None

    def _highest_top(self, last: int, width: int, height: int) -> int:
        """The first row in view, when `last` is whole at the bottom."""
        for place in range(last, -1, -1):
            if (height := height - len(self._draw_whole(place, width))) < 0:
                return min(place + 1, last)
        return 0

    def _beneath(self, subject: Subject, width: int) -> list[Content]:
        return self._particulars(subject).wrap(width)

    def _draw_whole(self, place: int, width: int) -> list[Content]:
        wrapped = self._beneath(self.rows[place].subject, max(2, width - INDENT - 1))
        beneath = [fit(each.pad_left(INDENT - 1), width - 1) for each in wrapped]
        if place == self.place and (self.is_current or self.ALWAYS_MARKS_SELECTION):
            beneath = [line(("▌", ACCENT), each).stylize_before("on $panel") for each in beneath]
        else:
            beneath = [each.pad_left(1) for each in beneath]
        return [self._draw_row(place, width), *beneath]
