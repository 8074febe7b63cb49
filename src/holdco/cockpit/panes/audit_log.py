"""The journal as sentences. It holds a window of entries, and pages by their numbers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, WARNING, fit, line, spread
from holdco.cockpit.panes.pane import Pane, Subject, name_width, unreadable
from holdco.cockpit.widgets.rows import Row
from holdco.company.events import Event
from holdco.company.periods import day_of, local_time
from holdco.names import FOUNDER, HOLDING
from holdco.views.background import BackgroundReader
from holdco.views.journal import Entry, entries
from holdco.views.overview import Overview, count_entries

PAGE = 100
WINDOW = 4 * PAGE
MOST_COUNTED = 1000

_TONES = {
    ("✓", GOOD): (
        *(Event.TASK_DONE, Event.TASK_ACCEPTED, Event.STEP_ACCEPTED, Event.CHECKS_PASSED),
        *(Event.ACTION_DONE, Event.CARD_APPROVED),
    ),
    ("!", WARNING): (
        *(Event.CARD_RAISED, Event.TASK_BLOCKED, Event.UNIT_PAUSED, Event.MODEL_BACKING_OFF),
        *(Event.ACTION_UNKNOWN, Event.RECOVERED),
    ),
    ("✗", BAD): (
        *(Event.STEP_REJECTED, Event.TASK_RETURNED, Event.RUN_FAILED, Event.CALL_FAILED, Event.CALL_OVERRAN),
        *(Event.TOOL_REFUSED, Event.ACTION_FAILED, Event.CARD_REJECTED, Event.SETTINGS_REFUSED),
        *(Event.MODEL_PAUSED, Event.UNIT_STOPPED),
    ),
    (" ", MUTED): (Event.CALL_SETTLED, Event.FILES_CAPTURED, Event.WORKTREE_OPENED, Event.SETTINGS_WRITTEN),
}
_TONE_OF = {event.name.lower(): tone for tone, events in _TONES.items() for event in events}


class AuditLog(Pane):
    def __init__(self, reader: BackgroundReader) -> None:
        super().__init__(4, "Audit log", reader)
        self.is_following = True
        self._seen = 0  # the newest entry that has been selected
        self._new = 0
        self._now = 0
        self._zone: str | None = None
        self._names = 0
        self._one_read_at_a_time = asyncio.Lock()

    async def load(self, overview: Overview) -> None:
        self._now, self._zone = overview.now, overview.status.timezone
        self._names = max(name_width(overview, 14), len(HOLDING))
        async with self._one_read_at_a_time:
            if self.is_following:
                await self._follow()
            else:
                self._new = await self.reader.read(count_entries, self._seen, MOST_COUNTED)
                self.show(self.rows)

    async def move(self, lines: int) -> None:
        if not self.rows:
            return
        async with self._paging():
            if self.place + lines < 0:
                self.show([*await self._read(before=self._seq(0)), *self.rows][:WINDOW])
            elif self.place + lines >= len(self.rows) - 1:
                self.show([*self.rows, *await self._read(after=self._seq(-1))][-WINDOW:])
            self.select(self.place + lines)
            self.is_following = self.place == len(self.rows) - 1
            self._seen = max(self._seen, self._seq(self.place))
            self._new = await self.reader.read(count_entries, self._seen, MOST_COUNTED)

    async def jump(self, way: int) -> None:
        async with self._paging():
            self.is_following = way > 0
            if self.is_following:
                await self._follow()
            else:
                self.show(await self._read(after=0), at=0)

    def hold(self) -> None:
        """Keep the selected entry, while it is being read."""
        self.is_following = False
        self.redraw()

    def caption(self) -> Content:
        if self.is_following:
            return line(("following", MUTED))
        new = f"{MOST_COUNTED - 1}+" if self._new == MOST_COUNTED else self._new
        return line((f"↓ {new} new · " if new else "", f"bold {WARNING}"), ("G follows", MUTED))

    @asynccontextmanager
    async def _paging(self) -> AsyncIterator[None]:
        async with self._one_read_at_a_time:
            try:
                yield
            except Exception as error:
                self.show_problem(unreadable(error))
            self.redraw()

    async def _follow(self) -> None:
        newer = await self._read(after=self._seq(-1)) if self.rows else []
        rows = [*self.rows, *newer][-WINDOW:] if self.rows and len(newer) < PAGE else await self._read()
        self.show(rows, "Nothing has happened yet.", at=len(rows))
        self._seen, self._new = self._seq(-1) if rows else 0, 0

    def _seq(self, place: int) -> int:
        entry = self.rows[place].subject
        assert isinstance(entry, Entry)
        return entry.seq

    async def _read(self, before: int | None = None, after: int | None = None) -> list[Row[Subject]]:
        page = await self.reader.read(entries, PAGE, before=before, after=after)
        return [Row(entry.seq, entry, partial(self._draw_entry, entry, entry.sentence)) for entry in page]

    def _draw_entry(self, entry: Entry, sentence: str, width: int) -> Content:
        is_today = day_of(entry.at, self._zone) == day_of(self._now, self._zone)
        when = local_time(entry.at, self._zone).strftime("%H:%M:%S" if is_today else "%b %d  ")
        mark, style = _TONE_OF.get(entry.event, (" ", ""))
        left = line(
            (f"{when} ", MUTED),
            fit((entry.unit, MUTED), self._names),
            " ",
            fit((entry.actor, ACCENT if entry.actor == FOUNDER else MUTED), 8 if width < 100 else 12),
            (f" {mark} {sentence}", style),
        )
        return spread(left, (dollars(entry.cost) if entry.cost else "", MUTED), width)
