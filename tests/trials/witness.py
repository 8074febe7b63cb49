"""Stands between a cockpit and its input, and notes every card that is decided without its dialog."""

import asyncio
import re

from textual import events
from textual.widgets import Input

from holdco.cockpit.dialogs.deciding import Deciding
from holdco.refusal import Refusal
from tests.cockpit.founder import key_event

DECIDED = "SELECT id FROM cards WHERE decided_by = 'founder' AND state IN ('approved', 'rejected')"
LEADS_OUTSIDE = re.compile(r"""(^|[\s='"])(/|~[^/])|\.\.""")


class Witness:
    def __init__(self, app, store, chance, reached):
        self.faults, self.decisions = [], 0
        self._app, self._store, self._chance, self._reached = app, store, chance, reached
        self._decided = self._read_decided()
        self._opened_by = {}  # for each dialog, the stamp of the input that opened it
        self._handle, app.on_event = app.on_event, self._on_event

    def slow_down(self, reader):
        """Reads that take a while, so that screens open and close in the middle of them."""
        read = reader.read

        async def slowly(view, *args, **kwargs):
            await self._dawdle()
            try:
                found = await read(view, *args, **kwargs)
            except Refusal:
                raise
            except Exception as error:
                if self._app.is_running:  # a screen would only show it
                    self.faults.append(f"{view.__name__} could not be read: {error!r}")
                raise
            await self._dawdle()
            return found

        reader.read = slowly

    def check_decisions(self, allowed=()):
        before, self._decided = self._decided, self._read_decided()
        self.decisions += len(self._decided - before)
        if strays := self._decided - before - set(allowed):
            self.faults.append(f"cards {sorted(strays)} were decided without their dialog")

    async def _dawdle(self):
        if self._chance.random() < 0.03:
            await asyncio.sleep(self._chance.choice([0, 0.005, 0.02, 0.08]))

    async def _on_event(self, event):
        if not isinstance(event, events.InputEvent | events.Paste) or event.is_forwarded:
            await self._handle(event)
            return
        screen = self._app.screen
        if any(LEADS_OUTSIDE.search(field.value) for field in screen.query(Input)):
            event = key_event("escape")  # no file may be named outside the trial's folder
        self.check_decisions()
        await self._handle(event)
        is_meant = getattr(event, "key", "") == "enter" and self._opened_by.get(screen) != event.time
        shown = screen.detail.rows or [screen.detail] if isinstance(screen, Deciding) and is_meant else []
        self.check_decisions(row.card.id for row in shown)
        for each in self._app.screen_stack:
            self._reached[type(each)] += each not in self._opened_by
            self._opened_by.setdefault(each, event.time)

    def _read_decided(self):
        return {card for (card,) in self._store.execute(DECIDED)}
