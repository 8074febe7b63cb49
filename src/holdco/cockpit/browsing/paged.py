"""A list that holds only a window around its selection, and reads another as the selection nears its edge."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from textual.content import Content

from holdco.cockpit.drawing import MUTED, line
from holdco.cockpit.panes.pane import unreadable
from holdco.cockpit.widgets.rows import Row, Subject
from holdco.cockpit.widgets.tall_rows import TallRows
from holdco.views.paging import REACH, Edge, Key, Window

MARGIN = REACH // 2


class Paged(TallRows[Subject]):
    """Its subjects have an `id`, and a subclass says how each is drawn."""

    when_empty = ""

    def __init__(self, read: Callable[[Key | Edge], Awaitable[Window[Subject]]], id: str) -> None:
        super().__init__(lambda _: Content(), id)
        self._read = read
        self._one_read_at_a_time = asyncio.Lock()
        self._window: Window[Any] = Window()

    def heading(self, subject: Subject, width: int) -> Content:
        raise NotImplementedError

    async def load(self, edge: Edge | None = None) -> None:
        """Around the selection, or from an edge. A list that nobody is in stays at its start."""
        async with self._one_read_at_a_time:
            try:
                await self._load(edge)
            except sqlite3.Error as error:
                self.show_problem(unreadable(error))

    async def _load(self, edge: Edge | None) -> None:
        if not edge and not (self._window.items and (self.place or self.is_current)):
            edge = Edge.FIRST
        window: Window[Any] = await self._read(edge or self._window.items[self.place][0])
        is_same, self._window = window.items == self._window.items and bool(self.selected), window
        if is_same and (not edge or self.place == window.place):
            return
        rows = [Row(each.id, each, partial(self.heading, each)) for _, each in self._window.items]
        selected = self.rows[self.place].key if self.rows and not edge else None
        place = next((place for place, row in enumerate(rows) if row.key == selected), window.place)
        is_at_top, from_top = not self._top, self.place - self._top
        self.show(rows, self.when_empty, place)
        self._top = 0 if is_at_top and not window.has_earlier else max(0, self.place - from_top)
        self.redraw()

    async def move(self, lines: int) -> None:
        await super().move(max(-MARGIN, min(lines, MARGIN)))
        is_near_start = self._window.has_earlier and self.place < MARGIN
        if is_near_start or (self._window.has_later and len(self.rows) - self.place <= MARGIN):
            await self.load()

    async def jump(self, way: int) -> None:
        await self.load(Edge(way))

    def caption(self) -> Content:
        return line(("↓ more", MUTED)) if self._window.has_later else super().caption()
