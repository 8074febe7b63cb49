"""The journal as sentences. It holds a window of entries, and pages by their numbers."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, WARNING, fit, line, spread
from holdco.cockpit.panes.pane import Pane, Subject, name_width, unreadable
from holdco.cockpit.widgets.rows import Row
from holdco.company.events import Event
from holdco.company.periods import day_of, local_time
from holdco.names import FOUNDER, HOLDING
from holdco.views.journal import Entry, count_entries, entries
from holdco.views.overview import Overview
from holdco.views.search import index, matches
from holdco.views.search.query import Query, parse

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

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
    TITLE, FILTER_TITLE = "Audit log", "Search the audit log"
    HELP = (
        "The journal as sentences, without routine bookkeeping. "
        "It follows the tail until you scroll, and then counts what is new."
    )
    COMMANDS = ("filter", "why", "portfolio", "new_task", "pause")
    ADVICE = (
        'Words, their beginnings or "a phrase"; and fields:',
        "direction:site  role:verifier  event:*rejected  task:12  card:3  run:40  "
        "model:NAME  since:3d  until:2030-01-31  cost:>0.50",
    )

    def __init__(self, cockpit: "Cockpit") -> None:
        super().__init__(4, cockpit.reader)
        self._loaded_scope = ""
        self.search: Query | None = None
        self._cockpit = cockpit
        self._is_indexing = False
        self._in_vain: dict[object, int] = {}  # the last search that found nothing, and how far it looked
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
            if self.scope != self._loaded_scope:
                self._loaded_scope, self.is_following, self.rows = self.scope, True, ()
                self.show_title()
            if self.is_following or not self.rows:
                await self._follow()
            else:
                await self._count_new()
                self.show(self.rows)

    async def narrow(self, typed: str) -> None:
        search = parse(typed, self._cockpit.desk.store.clock(), self._zone) if typed else None
        async with self._paging():
            await super().narrow(typed)
            self.search, self.is_following = search, True
            self.show_title()
            self.show([])
            await self._follow()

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
            await self._count_new()

    async def jump(self, way: int) -> None:
        async with self._paging():
            self.is_following = way > 0
            if self.is_following:
                self.rows = () if self.scope else self.rows  # or there might be a gap after them
                await self._follow()
            else:
                self.show(await self._read(after=0), self._if_empty(), at=0)

    def hold(self) -> None:
        """Keep the selected entry, while it is being read."""
        self.is_following = False
        self.redraw()

    def caption(self) -> Content:
        if self.is_following:
            return line(("following", MUTED))
        new = f"{MOST_COUNTED - 1}+" if self._new == MOST_COUNTED else self._new
        return line(
            (f"↓ {new} new · " if new else "", f"bold {WARNING}"), (f"{self.key('G')} follows", MUTED)
        )

    @asynccontextmanager
    async def _paging(self) -> AsyncIterator[None]:
        async with self._one_read_at_a_time:
            try:
                yield
            except Exception as error:
                self.show_problem(unreadable(error))
            self.redraw()

    async def _follow(self) -> None:
        latest = partial(self._read, only_latest=bool(self.scope))  # no index has a direction's entries
        newer = await latest(after=self._seq(-1)) if self.rows else []
        rows = [*self.rows, *newer][-WINDOW:] if self.rows and len(newer) < PAGE else await latest()
        self.show(rows, self._if_empty(), at=len(rows))
        self._seen, self._new = self._seq(-1) if rows else 0, 0

    def _if_empty(self) -> str:
        if self.scope and not self.search:
            return f"Nothing of {self.scope} lately. {self.key('g')} goes to its first entry."
        if not self.search:
            return "Nothing has happened yet."
        if self._is_indexing:
            return "Indexing the journal. The matches will appear here."
        return f"No entry matches. {self.key('/')} changes the search, and Esc clears it."

    async def _count_new(self) -> None:
        if self.search:
            self._new = len(await self._matches(self.search, MOST_COUNTED, None, self._seen))
        else:
            self._new = await self.reader.read(count_entries, self._seen, MOST_COUNTED, self.scope)

    async def _matches(self, search: Query, limit: int, before: int | None, after: int | None) -> list[Entry]:
        if self._is_indexing:
            return []
        if self.scope and not search.of("direction"):
            search = replace(search, values=(*search.values, ("direction", self.scope)))
        find = partial(matches.page, self._cockpit.desk.workspace.store, search, before=before)
        asked = (search, before, after)
        try:
            # Every commit asks again, so what has been searched in vain is not searched twice.
            looked = self._in_vain.get(asked)
            page = await asyncio.to_thread(find, 1, after=looked) if looked else None
            if page is None or page.entries:
                page = await asyncio.to_thread(find, limit, after=after)
        except index.IndexBehind:
            self._is_indexing = True
            self.run_worker(self._index())
            return []
        self._in_vain = {} if page.entries else {asked: max(page.head, after or 0)}
        return page.entries

    async def _index(self) -> None:
        """A batch at a time, so that the cockpit stays in use and can be left."""
        try:
            while await asyncio.to_thread(index.extend, self._cockpit.desk.workspace.store):
                pass
        except (OSError, sqlite3.Error) as error:
            self.show_problem(f"Cannot index the journal: {error}. Esc clears the search.")
            return
        finally:
            self._is_indexing = False
        await self._cockpit.reload()

    def _seq(self, place: int) -> int:
        entry = self.rows[place].subject
        assert isinstance(entry, Entry)
        return entry.seq

    async def _read(
        self, before: int | None = None, after: int | None = None, only_latest: bool = False
    ) -> list[Row[Subject]]:
        if self.search:
            page = await self._matches(self.search, PAGE, before, after)
        else:
            page = await self.reader.read(
                entries, PAGE, before=before, after=after, direction=self.scope, only_latest=only_latest
            )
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
