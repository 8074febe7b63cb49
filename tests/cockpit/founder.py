"""Someone at the keyboard, who knows only what the screen shows."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events

from holdco.cockpit.app import Cockpit
from holdco.cockpit.dialogs.deciding import QUIET_SECONDS


class Founder:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def pane(self, name):
        region = self.app.screen.query_one(name).region
        strips = self.app.screen._compositor.render_strips()[region.y : region.bottom]
        return "\n".join(strip.crop(region.x, region.right).text for strip in strips)

    @property
    def selected(self):
        return next(
            (row.partition("▌")[2].partition("│")[0] for row in self.screen.split("\n") if "▌" in row), ""
        )

    async def press(self, *keys):
        """Each key after the screen has answered the one before."""
        for key in keys:
            await self.burst(key)

    async def type(self, text):
        await self.burst(*text)

    async def burst(self, *keys):
        """Keys that leave the terminal together, as held or pasted ones do."""
        for key in [
            events.Key("space" if key == " " else key, key if len(key) == 1 else None) for key in keys
        ]:
            key.key = {":": "colon", "?": "question_mark"}.get(key.key, key.key)
            self.app.post_message(key)
        await self.settle()

    async def pause(self):
        """Long enough for the next Enter not to pass for a held one."""
        began = time.monotonic()
        await self.until(lambda: time.monotonic() - began > QUIET_SECONDS)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def command(self, words):
        await self.press(":")
        await self.type(words)
        await self.press("enter")

    async def settle(self):
        for wait in (self.app.call_later, self._after_paint, self._after_paint):
            done = asyncio.Event()
            wait(done.set)
            await self.until(lambda done=done: done.is_set() or self.has_quit)

    @property
    def has_quit(self):
        return self.app.return_code is not None

    async def sees(self, text):
        await self.until(lambda: text in self.screen)

    async def until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"the condition never held:\n{self.screen}"
            await asyncio.sleep(0.002)

    def _after_paint(self, callback):
        self.app.screen.call_after_refresh(callback)


@asynccontextmanager
async def cockpit(desk, size=(80, 24), host=None):
    try:
        async with Cockpit(desk, host).run_test(size=size) as pilot:
            founder = Founder(pilot)
            await founder.settle()
            yield founder
    finally:
        if host:
            host.end(cut=True)
            assert host.join(20)
