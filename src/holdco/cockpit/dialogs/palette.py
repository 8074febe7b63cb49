"""Every command that applies now, and every direction, role, card and task, found by typing."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit import jumps
from holdco.cockpit.commands import Command
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import ACCENT, MUTED, spread
from holdco.cockpit.keys import bind, in_latin
from holdco.cockpit.widgets.fields import LineField
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.views.search.query import words_of

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

NOTHING = "No command has those words, and no task or card. Some need a task or a direction selected."


class Palette(Dialog):
    BINDINGS: ClassVar = bind({"down tab ctrl+n": "move(1)", "up shift+tab ctrl+p": "move(-1)"})
    AUTO_FOCUS = "LineField"
    OPENS_BY_DOUBLE_CLICK = True

    def __init__(self, cockpit: "Cockpit", commands: Iterable[Command]) -> None:
        """Their keys are those of the screen in view. Of two with one title, the first stays."""
        super().__init__(cockpit, "Commands", [("enter", "run"), ("↓ ↑", "choose"), ("esc", "back")])
        self._keymap = cockpit.remapping.of(cockpit.screen)
        self._commands: dict[str, Command] = {}
        for each in (*commands, *jumps.to_directions(cockpit)):
            self._commands.setdefault(each.title, each)
        self._roles: list[Command] | None = None
        self._search = LineField("a command, or the id or title of a task, card, role or direction")
        self._searched: str | None = None
        self._matches = Rows[Command]()

    def compose_body(self) -> ComposeResult:
        yield self._search
        yield self._matches

    async def on_mount(self) -> None:
        await self._filter()

    async def on_input_changed(self) -> None:
        await self._filter()

    async def action_move(self, lines: int) -> None:
        await self._filter()
        await self._matches.move(lines)

    async def action_confirm(self) -> None:
        await self._filter()
        if row := self._matches.selected:
            self.action_leave()
            await self.cockpit.board.commands.attempt(row.subject.run)

    async def _filter(self) -> None:
        await self.in_turn(self._find)

    async def _find(self) -> None:
        if (typed := self._search.value.strip()) == self._searched:
            return
        self._searched = typed
        found = _having(self._commands.values(), typed)
        with suppress(sqlite3.Error):  # the first screen shows it, and the commands still work
            found = await self._with_jumps(found, typed) if typed else found
        found = found or _having(self._commands.values(), in_latin(typed))
        self._matches.show([*map(self._row, found)], NOTHING, at=0)

    async def _with_jumps(self, commands: list[Command], typed: str) -> list[Command]:
        if self._roles is None:
            self._roles = await jumps.to_roles(self.cockpit)
        named, work = [*commands, *_having(self._roles, typed)], await jumps.to_work(self.cockpit, typed)
        return [*work, *named] if jumps.is_id(typed) else [*named, *work]  # an id never runs `Cancel task`

    def _row(self, command: Command) -> Row[Command]:
        key = (self._keymap.shown(command.key), f"bold {ACCENT}")
        return Row(
            command.title,
            command,
            partial(spread, command.title, key if command.key else (command.note, MUTED)),
        )


def _having(commands: Iterable[Command], typed: str) -> list[Command]:
    """Each typed word must begin a word of the command, so that a slip finds nothing and not `Stop`."""
    if not (words := words_of(typed)):
        return [] if typed else [*commands]
    titled = ((each, " " + " ".join(words_of(each.title))) for each in commands)
    found = [(each, title) for each, title in titled if all(f" {word}" in title for word in words)]
    found.sort(key=lambda pair: pair[1].split()[0] != words[0])  # what is named by it comes before a mention
    return [each for each, _ in found]
