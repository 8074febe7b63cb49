"""Someone at the keyboard, who knows only what the screen shows."""

import asyncio
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key, key_to_character
from textual.message import Message

from holdco.cockpit.app import Cockpit
from holdco.cockpit.keyboard import REPEAT_SECONDS
from tests.support.holding import growing_pauses


def key_event(key):
    """From a character, or from a name such as `enter` or `question_mark`."""
    character = key if len(key) == 1 else key_to_character(key)
    name = _character_to_key(key) if len(key) == 1 else key
    return events.Key(name, character if character and character.isprintable() else None)


class Hands:
    """The clock of the keys. The time between them is what the test says, however slow the machine is."""

    def __init__(self):
        self.set(Message().time)

    def __call__(self):
        """It creeps on, so that what is drawn after a key is later than that key."""
        return self._now + min(0.01, Message().time - self._set_at)

    def set(self, now):
        self._now, self._set_at = now, Message().time


class Founder:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        if not isinstance(self.app.keyboard.clock, Hands):
            self.app.keyboard.clock = Hands()
        self.hands = self.app.keyboard.clock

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

    async def burst(self, *keys, after=2 * REPEAT_SECONDS):
        """Keys that leave the terminal together, as pasted ones do, `after` so many seconds."""
        await self._send([key_event(key) for key in keys], after)

    async def rattle(self, *keys):
        """Typed very fast, on a screen that answers none of them before the last is down."""
        await self._send([key_event(key) for key in keys], 2 * REPEAT_SECONDS, gap=0.03)

    async def hold(self, key, repeats=5):
        """With the timing of a keyboard."""
        await self.press(key)
        await self.tap(key, gap=0.5)
        await self.tap(*[key] * (repeats - 1), gap=0.03)

    async def tap(self, *keys, gap):
        """Each `gap` seconds after the last, on a screen that keeps up."""
        for key in keys:
            await self._send([key_event(key)], gap, since=self._sent_at)

    async def pause(self):
        self.hands.set(self.hands() + 2 * REPEAT_SECONDS)

    async def paste(self, text):
        await self._send([events.Paste(text)], 2 * REPEAT_SECONDS)

    async def command(self, words):
        await self.press(":")
        await self.type(words)
        await self.press("enter")

    async def settle(self):
        await self._waits_for(lambda: self.app.call_later)
        for _ in range(2):
            await self._waits_for(lambda: self.app.screen.call_after_refresh)

    async def stop_polling(self):
        """From now on the screen learns of a change only when the test has it reload."""
        self.app._poller.cancel()
        await asyncio.wait([self.app._poller])

    @property
    def has_quit(self):
        return self.app.return_code is not None

    async def sees(self, text):
        """Also where the footer has wrapped it, which depends on the length of any path before it."""
        await self.until(lambda: text in (screen := self.screen) or text in " ".join(screen.split()))

    async def until(self, condition, seconds=20):
        pauses = growing_pauses(seconds)
        while not condition():
            pause = next(pauses, None)
            assert pause, f"the condition never held:\n{self.screen}"
            await asyncio.sleep(pause)

    async def _send(self, sent, after=0, since=None, gap=0):
        first = self._sent_at = (self.hands() if since is None else since) + after
        for place, event in enumerate(sent):
            event.time = self._sent_at = first + place * gap
            self.app.post_message(event)
        self.hands.set(self._sent_at)
        await self.settle()

    async def _waits_for(self, find_queue):
        """A screen that a worker closes is never painted again, so the one behind it is asked."""
        done = asyncio.Event()
        while not (done.is_set() or self.has_quit):
            (queue := find_queue())(done.set)
            await self.until(lambda queue=queue: done.is_set() or self.has_quit or find_queue() != queue)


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
