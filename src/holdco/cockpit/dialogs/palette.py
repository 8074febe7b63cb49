"""Every command that applies now, found by typing."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit.commands import Command
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import ACCENT, spread
from holdco.cockpit.keys import bind
from holdco.cockpit.widgets.fields import LineField
from holdco.cockpit.widgets.rows import Row, Rows

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class Palette(Dialog):
    BINDINGS: ClassVar = bind({"down tab ctrl+n": "move(1)", "up shift+tab ctrl+p": "move(-1)"})
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", commands: list[Command]) -> None:
        super().__init__(cockpit, "Commands", [("enter", "run"), ("↓ ↑", "choose"), ("esc", "back")])
        self._commands = commands
        self._search = LineField("type to search")
        self._searched: str | None = None
        self._matches = Rows[Command]()

    def compose_body(self) -> ComposeResult:
        yield self._search
        yield self._matches

    def on_mount(self) -> None:
        self._filter()

    def on_input_changed(self) -> None:
        self._filter()

    async def action_move(self, lines: int) -> None:
        self._filter()
        await self._matches.move(lines)

    async def action_confirm(self) -> None:
        self._filter()
        if row := self._matches.selected:
            self.action_leave()
            await self.cockpit.board.commands.attempt(row.subject.run)

    def _filter(self) -> None:
        """Each typed word must begin a word of the command, so that a slip finds nothing and not `Stop`."""
        if (typed := self._search.value.casefold()) == self._searched:
            return
        self._searched = typed
        found = [
            Row(each.title, each, partial(spread, each.title, (each.key, f"bold {ACCENT}")))
            for each in self._commands
            if all(f" {word}" in f" {each.title.casefold()}" for word in typed.split())
        ]
        self._matches.show(
            found, "No command has those words. Some need a task or a direction selected.", at=0
        )
