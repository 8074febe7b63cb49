"""Random input for a cockpit. It draws from the bindings in force, and prefers what it has tried least."""

import asyncio
import re
from collections import Counter, defaultdict

from textual import events
from textual.geometry import Size
from textual.widgets import Input, TextArea

from holdco.company import lending
from tests.cockpit.founder import Founder, key_event

NASTY = "[@click=app.quit]x list[int] \x1b]0;title\x07 \u202egnp 日本語 🙂"
WORDS = (
    *("25", "+1", "-1", "12,50", "$3", "calls=none", "1d", "2", "current", "direct", "total < 500"),
    *("books", "letters", "guides", "T-0001", "T-0030", "Q-001", "pricer", "role:verifier", "signals.csv"),
    *("Цена", "[b", "0" * 30, " "),
)
PASTES = ("a\ra\r", "y\ny\n", "rq\r\n" * 3, "", NASTY, "word " * 400, *WORDS)
STRAYS = (*"abcdefghijklmnopqrstuvwxyzACERTVЖф0123456789 ,[?", "tab", "delete", "f5", "ctrl+a", "left")
SIZES = ((80, 24), (60, 20), (140, 40), (220, 50), (71, 19))


class Monkey(Founder):
    def __init__(self, pilot, chance, tried):
        super().__init__(pilot)
        self._chance, self._tried = chance, tried
        self._screen, self._stay = None, 0  # the longer in one dialog, the likelier to leave it

    async def step(self):
        """Returns what it did. Each step is at least one press, click, paste or resize."""
        self._stay = self._stay + 1 if self.app.screen is self._screen and self.app.screen.is_modal else 0
        self._screen = self.app.screen
        is_typing = isinstance(self.app.focused, Input | TextArea)
        is_palette = type(self.app.screen).__name__ == "Palette"
        weights = {
            self._bound_key: 60,
            self._word: 25 * is_typing,
            self._confirm: 12 * self.app.screen.is_modal,
            self._palette_entry: 250 * is_palette,
            self._open_palette: 10 * (not self.app.screen.is_modal),
            self._wander: 12 * (not self.app.screen.is_modal),
            self._follow_hint: 20 * self.app.screen.is_modal,
            self._stray_key: 4,
            self._burst: 3,
            self._hold: 2,
            self._paste: 2,
            self._click: 5,
            self._resize: 3,
            self._escape: 4 + 2 * self._stay,
        }
        (move,) = self._chance.choices([*weights], [*weights.values()])
        self._tried["moves"][move.__name__.strip("_")] += 1
        return move.__name__.strip("_"), await move()

    async def settle(self):
        """Until the input has been handled, and only sometimes until the screen has caught up."""
        handled = asyncio.Event()
        self.app.call_later(handled.set)
        await self.until(lambda: handled.is_set() or self.has_quit, 60)
        if self._chance.random() < 0.7 and not self.has_quit:
            painted, screen = asyncio.Event(), self.app.screen
            screen.call_after_refresh(painted.set)
            await self.until(lambda: painted.is_set() or self.has_quit or not screen.is_active, 60)

    def _least_tried(self, place, options):
        tried = self._tried[place]
        (chosen,) = self._chance.choices(options, [1 / (1 + tried[each]) ** 2 for each in options])
        tried[chosen] += 1
        return chosen

    def _any_bound_key(self):
        """Those of a field are left to the stray keys, or they would crowd out the screen's."""
        keys, screen = defaultdict(list), self.app.screen
        for key, active in screen.active_bindings.items():
            if not isinstance(active.node, Input | TextArea):
                keys[active.binding.action].append(key)
        subject = _sort_of(self.app.board.subject) if screen is self.app.board else None
        return self._chance.choice(keys[self._least_tried((type(screen), subject), sorted(keys))])

    async def _pressed(self, *keys):
        await self.press(*keys)
        return keys

    async def _bound_key(self):
        return await self._pressed(self._any_bound_key())

    async def _stray_key(self):
        return await self._pressed(self._chance.choice(STRAYS))

    async def _confirm(self):
        return await self._pressed("enter")

    async def _escape(self):
        return await self._pressed("escape")

    async def _open_palette(self):
        return await self._pressed(":")

    async def _wander(self):
        """To a row of a sort that has had little attention."""
        screen, board = self.app.screen, self.app.board
        if screen is not board:
            await self.burst(*(keys := ["g", *"j" * self._chance.randrange(8)]))
            return keys
        places = {
            _sort_of(row.subject): (number, pane, row.key)
            for number, pane in enumerate(board.panes, 1)
            for row in pane.rows
        }
        number, pane, key = places[sort := self._least_tried("rows", [*places])]
        pane.select_key(key)
        await self.press(str(number))
        # These dialogs open on one sort of row only, which chance alone seldom meets with their key.
        subject = pane.subject
        is_lent, is_done = (
            getattr(subject, "wait", "") == lending.LENT,
            getattr(subject, "state", "") == "done",
        )
        await self.press(*self._chance.choice(["", ":", *"EEEE" * is_lent, *"RR" * is_done]))
        return sort

    async def _follow_hint(self):
        """A key that the screen offers, which is how the deeper dialogs are found."""
        shown = self.screen.lower() if self.app.screen.is_modal else ""
        offered = [key for key in self.app.screen.active_bindings if f" {key} " in shown and key != "enter"]
        return await self._pressed(self._least_tried(type(self.app.screen), offered or ["tab"]))

    async def _word(self):
        await self.type(word := self._chance.choice(WORDS))
        return word

    async def _palette_entry(self):
        if self._chance.random() < 0.15:
            await self.type(self._chance.choice(["pricer", "Pay", "letter", "Q-0"]))
        rows = self.app.screen.query_one("Rows")
        places = {re.sub(r"\d+", "", str(row.key)): place for place, row in enumerate(rows.rows)}
        if not places:
            return await self._escape()
        title = self._least_tried("palette", [*places])
        rows.select(places[title])
        await self.press("enter")
        return title

    async def _burst(self):
        pool = [*(self._any_bound_key() for _ in range(3)), "a", "r", "y", "enter", "enter", "escape"]
        await self.burst(*(keys := self._chance.choices(pool, k=self._chance.randint(2, 8))))
        return keys

    async def _hold(self):
        await self.hold(key := self._chance.choice([self._any_bound_key(), "enter"]), repeats=3)
        return key

    async def _paste(self):
        await self.paste(text := self._chance.choice(PASTES))
        return text[:20]

    async def _click(self):
        width, height = self.app.size
        x, y = self._chance.randrange(width), self._chance.choice([height - 1, *range(height)])
        click = [events.MouseDown, events.MouseUp]
        sorts = self._chance.choice(
            [click, click, click * 2, [events.MouseScrollDown], [events.MouseScrollUp]]
        )
        sent = [sort(None, x, y, 0, 0, 1, False, False, False, x, y) for sort in sorts]
        chaser = self._chance.choice([[], [], [], ["escape"], [self._any_bound_key()]])
        await self._send([*sent, *map(key_event, chaser)], after=1)
        return x, y, [sort.__name__ for sort in sorts], chaser

    async def _resize(self):
        odd = (self._chance.randint(1, 200), self._chance.randint(1, 60))
        size = Size(*self._chance.choice([*SIZES, odd, odd]))
        self.app._driver._size = size
        await self._send([events.Resize(size, size)])
        return tuple(size)


def _sort_of(subject):
    is_lent = getattr(subject, "wait", None) == lending.LENT
    is_books = "books" in (getattr(subject, "unit", None), getattr(subject, "name", None))
    return (
        type(subject).__name__,
        getattr(subject, "state", ""),
        getattr(subject, "is_row", is_lent),
        is_books,
    )


def nothing_tried():
    return defaultdict(Counter)
