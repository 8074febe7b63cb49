"""Presses every key that each screen binds, and follows those that open another, so none is left out."""

import time

from rich.cells import cell_len
from textual.widgets import Input, TextArea

from tests.support.outside_text import RAW

# They would end the tour, or change what it is meant to look at.
AVOIDED = ("quit", "back", "leave", "pause", "take", "edit", "confirm")
AVOIDED_TITLES = ("Quit", "Pause", "cutting", "Edit ", "Theme", "prepare", "Go to")
MOVING = ("move", "page", "jump", "pane", "cycle", "fold")


class Tour:
    def __init__(self, founder, skipped=()):
        """`skipped` are words in the names of actions to leave out."""
        self.founder, self.app, self._avoided = founder, founder.app, (*AVOIDED, *skipped)
        self.showed_awkward_text = set()
        self.visited = set()
        self.waits = []  # seconds from a key to its picture, with the screen and the key

    async def start_from(self, *route):
        """`route` selects something on the first screen, which each key then acts on."""
        board = self.app.board
        await self.press(*route)
        selected = board.current, board.subject
        for key in self._keys(but=MOVING):
            await self._try(key)
            if (board.current, board.subject) != selected:
                await self.press("escape", *route)

    async def open_from_palette(self, *route, but=()):
        """Each entry that has no key, on what `route` selects. `but` are words of titles to leave out."""
        board, seen = self.app.board, set()
        await self.press(*route, ":")
        commands = [*self.app.screen._commands.values()]
        await self.press("escape")
        selected = board.current, board.subject
        for each in commands:
            if each.key or any(word in each.title for word in (*AVOIDED_TITLES, *but)):
                continue
            await board.commands.attempt(each.run)
            await self.founder.settle()
            await self.founder.until(lambda: getattr(self.app.screen, "outcome", True))
            await self.founder.settle()
            self.look()
            seen.add(type(self.app.screen).__name__)
            while self.app.screen is not board:
                await self.app.pop_screen()
            if (board.current, board.subject) != selected:
                await self.press("escape", *route)
        return seen

    async def press(self, *keys):
        for key in keys:
            began = time.monotonic()
            await self.founder.press(key)
            self.waits.append((time.monotonic() - began, type(self.app.screen).__name__, key))
            self.look()

    def look(self):
        assert not self.founder.has_quit
        text = self.founder.screen
        assert not RAW.search(text), ascii(text)
        assert {*map(cell_len, text.split("\n"))} == {self.app.size.width}, text
        if "odd\\x9b[/]" in text:
            self.showed_awkward_text.add(type(self.app.screen).__name__)

    async def _try(self, key):
        start, depth = self.app.screen, len(self.app.screen_stack)
        await self.press(key)
        opened = self.app.screen
        if opened is not start and type(opened) not in self.visited:
            self.visited.add(type(opened))
            for each in self._keys():
                if self.app.screen is opened:
                    await self._try(each)
        while len(self.app.screen_stack) > depth:
            await self.app.pop_screen()

    def _keys(self, but=()):
        """One for each action. Those that move come last, so that the rest act on the first row."""
        keys = {}
        for key, active in self.app.screen.active_bindings.items():
            is_avoided = any(word in active.binding.action for word in (*self._avoided, *but))
            if not is_avoided and not isinstance(active.node, Input | TextArea):
                keys.setdefault(active.binding.action, key)
        return [keys[action] for action in sorted(keys, key=lambda each: each.startswith(MOVING))]
