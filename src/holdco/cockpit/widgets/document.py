"""Scrolling text, which says in its border how much lies out of view."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.geometry import Size

from holdco.cockpit.drawing import MUTED, WARNING, line
from holdco.cockpit.widgets.canvas import Canvas
from holdco.cockpit.widgets.paragraphs import Block, Line, made
from holdco.text import counted

WHEEL_LINES = 3


class Document(Canvas):
    def __init__(self, blocks: Sequence[Block] = (), *, follows: bool = False, id: str | None = None) -> None:
        """One that `follows` keeps its end in view until it is scrolled."""
        super().__init__(id=id)
        self._blocks = list(blocks)
        self._follows = self._at_end = follows
        self._top = 0
        self._width = 0
        self._wrapped: dict[Block, Sequence[Line]] = {}
        self._all: list[Line] = []

    @property
    def lines_below(self) -> int:
        return max(0, len(self._all) - self._top - self.size.height)

    def show(self, blocks: Sequence[Block], from_top: bool = False) -> None:
        if from_top:
            self._top = 0
        if list(blocks) != self._blocks:
            self._blocks = list(blocks)
            if self._width:
                self._lay_out(self._width)
        self.redraw()

    async def move(self, lines: int) -> None:
        self._top = max(0, min(self._top + lines, len(self._all) - self.size.height))
        self._at_end = self._follows and not self.lines_below
        self.redraw()

    async def jump(self, way: int) -> None:
        await self.move(way * len(self._all))

    async def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        await self.move(WHEEL_LINES)

    async def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        await self.move(-WHEEL_LINES)

    def draw(self, width: int, height: int) -> list[Content]:
        if width != self._width:
            self._lay_out(width)
        last_top = max(0, len(self._all) - height)
        self._top = last_top if self._at_end else min(self._top, last_top)
        return [made(each) for each in self._all[self._top : self._top + height]]

    def caption(self) -> Content | None:
        if self.lines_below:
            return line((f"↓ {counted(self.lines_below, 'more line')}", WARNING))
        return line((f"↑ {counted(self._top, 'line')} above", MUTED)) if self._top else None

    def _lay_out(self, width: int) -> None:
        known = self._wrapped if width == self._width else {}
        self._wrapped = {block: known.get(block) or block.lines(width) for block in self._blocks}
        self._all = [each for block in self._blocks for each in self._wrapped[block]]
        self._width = width


class Passage(Document):
    """As tall as its text."""

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        if width and width != self._width:
            self._lay_out(width)
        return len(self._all)

    def show(self, blocks: Sequence[Block], from_top: bool = False) -> None:
        height = len(self._all)
        super().show(blocks, from_top)
        if len(self._all) != height:
            self.refresh(layout=True)
