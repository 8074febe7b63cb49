"""A list whose selection is an id and not a position, so that it stays put while rows come and go."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar

from textual import events
from textual.content import Content
from textual.message import Message

from holdco.cockpit.drawing import ACCENT, BAD, MUTED, fit, line
from holdco.cockpit.widgets.canvas import Canvas
from holdco.cockpit.widgets.paragraphs import Paragraph

Subject = TypeVar("Subject")


@dataclass(frozen=True, slots=True)
class Row(Generic[Subject]):
    key: Hashable
    subject: Subject
    draw: Callable[[int], Content]  # given the width, and only while it is in view


class Rows(Canvas, Generic[Subject]):
    ALWAYS_MARKS_SELECTION = False

    class Pointed(Message):
        """The mouse has moved the selection."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.rows: Sequence[Row[Subject]] = ()
        self.place = 0
        self.is_current = True
        self._top = 0
        self._when_empty = ""
        self._problem: str | None = None

    @property
    def selected(self) -> Row[Subject] | None:
        return self.rows[self.place] if self.rows and not self._problem else None

    def show(self, rows: Sequence[Row[Subject]], when_empty: str = "", at: int | None = None) -> None:
        """The selected row keeps its place on the screen. If it has gone, its successor is selected."""
        places = {row.key: place for place, row in reversed([*enumerate(rows)])}
        nearest_first = chain(self.rows[self.place :], reversed(self.rows[: self.place]))
        place = next((places[row.key] for row in nearest_first if row.key in places), self.place)
        if self._top:
            self._top += place - self.place
        self.rows, self._when_empty, self._problem = rows, when_empty, None
        self.select(place if at is None else at)

    def show_problem(self, sentence: str) -> None:
        self._problem = sentence
        self.redraw()

    def select(self, place: int) -> None:
        self.place = max(0, min(place, len(self.rows) - 1))
        self.redraw()

    def select_key(self, key: Hashable) -> None:
        self.select(next((place for place, row in enumerate(self.rows) if row.key == key), self.place))

    async def move(self, lines: int) -> None:
        self.select(self.place + lines)

    async def jump(self, way: int) -> None:
        self.select(way * len(self.rows))

    def place_at(self, y: int) -> int | None:
        """Of the row that is drawn on that line."""
        return self._top + y if 0 <= y < self.size.height and self._top + y < len(self.rows) else None

    async def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (place := self.place_at(offset.y)) is not None:
            await self._point(place - self.place)

    async def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        await self._point(1)

    async def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        await self._point(-1)

    def draw(self, width: int, height: int) -> list[Content]:
        if self._problem or not self.rows:
            notice = Paragraph(self._problem or self._when_empty, BAD if self._problem else MUTED, indent=1)
            return notice.lines(width - 1)
        self._top = max(0, self.place - height + 1, min(self._top, self.place, len(self.rows) - height))
        in_view = range(self._top, min(self._top + height, len(self.rows)))
        return [self._draw_row(place, width) for place in in_view]

    def summary(self) -> Content:
        return Content()

    def caption(self) -> Content:
        hidden = len(self.rows) - self._top - self.size.height
        more = line((f"↓ {hidden:,}" if hidden > 0 and self.size.height else "", MUTED))
        return line((" · ", MUTED)).join(filter(None, [] if self._problem else [self.summary(), more]))

    def _draw_row(self, place: int, width: int) -> Content:
        body = fit(self.rows[place].draw(width - 2), width - 2)
        if place != self.place or not (self.is_current or self.ALWAYS_MARKS_SELECTION):
            return line(" ", body)
        if not self.is_current:
            return line(("›", MUTED), body)
        return line(("▌", ACCENT), body, " ").stylize_before("on $panel")

    async def _point(self, lines: int) -> None:
        await self.move(lines)
        self.post_message(self.Pointed())
