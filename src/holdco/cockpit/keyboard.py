"""Tells a key that the founder meant from one that was held, pasted, or sent before they could see."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual import events
from textual.message import Message
from textual.screen import Screen

from holdco.refusal import Refusal

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

REPEAT_SECONDS = 0.7  # longer than a keyboard waits before it repeats a held key
QUIET_SECONDS = 0.25  # longer than the gap between its repeats, and shorter than it takes to read
BURST_SECONDS = 0.02  # no hand keeps up this speed
ROLLED_KEYS = 2  # but two fingers can land together, and a link can join two keys in a packet
BACKING_OUT = ("escape", "ctrl+c")
RECEIPT_COLUMNS = 8
UNSEEN = "That {key} came before you could see this. Read it, then press {key}."
PASTED = "That key came together with others, as pasted text does. Press it again."


@dataclass
class Burst:
    """Keys that arrived together. A key that repeats counts once, since a stalled link joins those too."""

    last_key: str = ""
    last_at: float = -math.inf
    size: int = 0
    was_refused: bool = False


class Keyboard:
    """Time alone cannot tell what has crossed a slow link, so a drawn dialog asks the terminal for a receipt.

    It asks where the cursor is. The answer queues behind every key that was typed or pasted before it.
    """

    def __init__(self, app: "Cockpit") -> None:
        self.clock: Callable[[], float] = lambda: Message().time  # the one that stamps keys
        self._app = app
        self._key, self._at, self._gap = "", -math.inf, math.inf
        self._repeats = 0
        self._taker: Screen[object] | None = None  # of the last key
        self._is_ignoring = False
        self._has_acted = False  # since the keys last paused
        self._was_typed_ahead = False
        self._drawn: Screen[object] | None = None
        self._drawn_at = math.inf
        self._gives_receipts = False
        self._column = 0  # of the last request
        self._has_receipt = False
        self._arriving = self._burst = Burst()  # of the last key to arrive, and of the one being handled
        self._queued: dict[events.Event, Burst] = {}

    def note_arrival(self, event: events.Key) -> None:
        """Call as it joins the queue, so that a key can be judged by those behind it too."""
        if event.time - self._arriving.last_at >= BURST_SECONDS:
            self._arriving = Burst()
        burst = self._queued[event] = self._arriving
        burst.size += event.key != burst.last_key
        burst.last_key, burst.last_at = event.key, event.time

    def admits(self, event: events.Event) -> bool:
        """Call before the key is handled. One that has closed a screen does nothing more while it is held."""
        key, screen = getattr(event, "key", ""), self._app.screen
        self._gap, self._burst = event.time - self._at, self._queued.pop(event, Burst())
        # A second tap may come as late as a first repeat, but a third is slower than a second repeat.
        is_repeat = key == self._key and self._gap < (QUIET_SECONDS if self._repeats == 1 else REPEAT_SECONDS)
        self._repeats = self._repeats + 1 if key and is_repeat else 0
        has_closed = self._taker not in self._app.screen_stack and key not in BACKING_OUT
        self._is_ignoring = bool(self._repeats) and (self._is_ignoring or has_closed)
        self._has_acted &= self._gap < QUIET_SECONDS
        self._was_typed_ahead &= screen is self._taker
        self._key, self._at, self._taker = key, event.time, screen
        if screen is not self._drawn:
            self._drawn = None
        self._was_typed_ahead |= not self._is_seen
        return not self._is_ignoring

    def ignore_repeats(self) -> None:
        """Of the key being handled, until it is let go."""
        self._is_ignoring = True

    def expect_reading(self) -> None:
        """The screen in front shows something new, on which no key may act until it has been seen."""
        self._drawn = None
        self._app.screen.call_after_refresh(self._note_drawn, self._app.screen)

    async def require_seen(self, pause: float = BURST_SECONDS) -> None:
        """For the key being handled. After keys that were typed ahead, it must follow a `pause`."""
        is_hasty = self._repeats or self._has_acted or (self._was_typed_ahead and self._gap < pause)
        self._has_acted = True
        self.ignore_repeats()
        if self._drawn and not self._has_receipt:
            self.ask_for_receipt()  # the last one may have been lost
        if is_hasty or not self._is_seen:
            raise Refusal("unseen", UNSEEN.format(key=self._key.title() if self._key[1:] else self._key))
        await self.require_typed()

    async def require_typed(self, most: int = ROLLED_KEYS) -> None:
        """Refuses a key in a burst of more than `most`. It may be the first, so the rest get time to come."""
        await asyncio.sleep(min(BURST_SECONDS, self._at + BURST_SECONDS - self.clock()))
        if self._burst.size > most:
            self._burst.was_refused = True
            raise Refusal("pasted", PASTED)

    @property
    def follows_refused_key(self) -> bool:
        """The key being handled came with one that was refused, so the reason cannot have been read yet."""
        return self._burst.was_refused

    def ask_for_receipt(self) -> None:
        self._has_receipt = False
        if driver := self._app._driver:
            x, y = self._app.cursor_position
            driver.write(f"\x1b[1;{self._column + 1}H\x1b[6n\x1b[{y + 1};{x + 1}H")

    def take_receipt(self, column: int) -> None:
        self._gives_receipts = True
        self._has_receipt |= column == self._column

    @property
    def _is_seen(self) -> bool:
        is_delivered = self._has_receipt or not self._gives_receipts
        return self._drawn is self._app.screen and self._at >= self._drawn_at and is_delivered

    def _note_drawn(self, screen: Screen[object]) -> None:
        if screen.is_active:
            self._drawn, self._drawn_at = screen, self.clock()
            self._column = (self._column + 1) % RECEIPT_COLUMNS  # so that a late answer is not taken for it
            self.ask_for_receipt()
