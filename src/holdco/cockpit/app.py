"""The application: it watches the store for commits, and has its screens read it again."""

import asyncio
import sqlite3
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, Concatenate, Protocol, runtime_checkable

from rich.text import Text
from textual import events
from textual.app import App
from textual.filter import LineFilter
from textual.message import Message
from textual.screen import Screen

from holdco.cockpit import any_screen, keys
from holdco.cockpit.board import Board
from holdco.cockpit.footer import Footer
from holdco.cockpit.header import attachment
from holdco.cockpit.keyboard import Keyboard
from holdco.cockpit.presence import Presence
from holdco.cockpit.remapping import Remapping
from holdco.cockpit.themes import Themes
from holdco.cockpit.writes import Writes
from holdco.runtime.desk import Desk
from holdco.runtime.host import Host
from holdco.store.database import Arguments, Result
from holdco.store.transaction import Tx
from holdco.text import printable
from holdco.views.background import BackgroundReader

POLL_SECONDS, LONGEST_POLL_SECONDS = 0.25, 1
POLLS_BEFORE_DOZING = 20  # then half as many: each waking costs an idle cockpit processor time
REST_PER_SECOND_OF_WORK = 25  # so that showing hundreds of directions leaves time for keys and tasks
RETRY_SECONDS = 2
MINUTE = 60_000


@runtime_checkable
class Live(Protocol):
    async def reload(self) -> None:
        """Read the store again. An error is shown, never raised."""


@runtime_checkable
class Footed(Protocol):
    footer: Footer


@runtime_checkable
class Asking(Protocol):
    PAUSE_SECONDS: float


class Cockpit(App[None], inherit_bindings=False):
    TITLE = "holdco"
    CSS_PATH = "cockpit.tcss"
    ENABLE_COMMAND_PALETTE = False  # it animates, and reads markup in names
    ALLOW_SELECT = False
    BINDINGS: ClassVar = keys.bind_keys(keys.EVERYWHERE)
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]  # noqa: RUF012
    HORIZONTAL_BREAKPOINTS = [(0, "-ordinary"), (190, "-wide")]  # noqa: RUF012

    reader: BackgroundReader
    board: Board

    def __init__(self, desk: Desk, host: Host | None = None) -> None:
        """The host is started once the first frame is up. Ending it is left to the caller."""
        super().__init__()
        self.desk = desk
        self.host = host
        self.keyboard, self.presence = Keyboard(self), Presence(self)
        self.remapping, self._writes = Remapping(), Writes()
        self.animation_level = "none"
        self._running_loop: asyncio.AbstractEventLoop | None = None
        self._poller: asyncio.Task[None] | None = None
        self.themes = Themes(self)

    @property
    def footer(self) -> Footer:
        """The one in view, behind any dialog."""
        screens = (*reversed(self.screen_stack), self.board)  # the stack is empty as the cockpit ends
        return next(each.footer for each in screens if isinstance(each, Footed))

    async def on_load(self) -> None:
        self.reader = await BackgroundReader.open(self.desk.workspace.store, self.desk.store.clock)
        self._running_loop = asyncio.get_running_loop()

    def get_line_filters(self) -> list[LineFilter]:
        return self.themes.filters

    def get_default_screen(self) -> Board:
        self.board = Board(self)
        return self.board

    async def on_mount(self) -> None:
        await self.presence.arrive()

    def on_cursor_position(self, event: events.CursorPosition) -> None:
        self.keyboard.take_receipt(event.x)

    def on_ready(self) -> None:
        self.keyboard.ask_for_receipt()
        self._poller = asyncio.create_task(self._poll())
        if self.host:
            self.board.call_after_refresh(self.host.start)
            if self.board.overview and (status := self.board.overview.status).runtime_pid:
                self.footer.say(attachment(status))

    async def on_unmount(self) -> None:
        if self._poller:
            self._poller.cancel()
            await asyncio.wait([self._poller])  # its read ends before the reader is closed
        await self.presence.save()
        await self._writes.finish()
        await self.reader.close()

    def post_message(self, message: Message) -> bool:
        if isinstance(message, events.Key) and not message.is_forwarded:
            self.keyboard.note_arrival(message)
        return super().post_message(message)

    async def on_event(self, event: events.Event) -> None:
        if self.return_code is not None and isinstance(event, events.InputEvent | events.Paste):
            return  # it was on its way when the cockpit was told to end
        is_new_key = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if is_new_key:
            self.presence.note_key()
            if not self.keyboard.admits(event):
                return
            if not self.keyboard.follows_refused_key:
                self.footer.hush()
            if isinstance(event, events.Key) and not self.remapping.translate(event, self.screen):
                return
        elif isinstance(event, events.MouseDown) and not event.is_forwarded:
            self.keyboard.admits(event)  # so that a click is not judged by the key before it
        painted = threading.Event()
        if is_new_key and self.host:
            self.host.give_way(until=painted)
        await super().on_event(event)
        if is_new_key and self.host:
            self.call_after_refresh(painted.set)
        if is_new_key and self.screen.is_modal and self.focused:
            # A field takes letters on its own queue. Without this wait, a following Enter would pass them.
            taken = asyncio.Event()
            self.focused.call_later(taken.set)
            with suppress(TimeoutError):
                await asyncio.wait_for(taken.wait(), 1)

    def action_copy(self) -> None:
        from holdco.cockpit.copying import copy

        copy(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The keys of every screen give way to a screen's own, and do nothing in a dialog."""
        return any(each.call == f"app.{action}" for each in self.remapping.of(self.screen).actions)

    async def action_help(self) -> None:
        await any_screen.show_help(self)

    async def action_palette(self) -> None:
        await any_screen.show_palette(self)

    async def on_click(self, event: events.Click) -> None:
        await any_screen.open_by_double_click(self, event)

    async def reload(self) -> None:
        for screen in self.screen_stack:
            await self._reload_one(screen)
        self.presence.ring_if_due()

    async def act(
        self,
        rule: Callable[Concatenate[Tx, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run a rule as the founder, and show what it changed. A dialog must have been seen first."""
        if isinstance(dialog := self.screen, Asking):
            await self.keyboard.require_seen(dialog.PAUSE_SECONDS)
        result = await self.consult(rule, *args, **kwargs)
        for screen in self.screen_stack:
            if not screen.is_modal:
                await self._reload_one(screen)
        return result

    async def consult(
        self,
        rule: Callable[Concatenate[Tx, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run a rule that changes nothing, for what it knows."""
        return await self._writes.run(lambda: self.desk.act(rule, *args, **kwargs))

    async def at_desk(
        self,
        work: Callable[Concatenate[Desk, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """For what takes more than a rule, such as git."""
        return await self._writes.run(lambda: work(self.desk, *args, **kwargs))

    async def learn_secrets(self) -> None:
        """Before storing typed text, so that a secret in it is masked."""
        await self._writes.run(self.desk.learn_secrets)

    def end_from_any_thread(self) -> None:
        if self._running_loop:
            with suppress(RuntimeError):  # the loop has already closed
                self._running_loop.call_soon_threadsafe(self.exit)

    async def _reload_one(self, screen: Screen[object]) -> None:
        if isinstance(screen, Live):
            await screen._mounted_event.wait()  # one that is opening may have read before the change
            await screen.reload()

    async def _poll(self) -> None:
        shown, quiet_polls = None, 0
        try:
            while self.is_running:
                if problem := self.themes.follow():
                    self.footer.refuse(problem)
                began = time.thread_time()
                if (stamp := await self._stamp()) != shown or self.board.has_problem:
                    shown, quiet_polls = stamp, 0
                    await self.reload()
                quiet_polls += 1
                pause = POLL_SECONDS * (2 if quiet_polls > POLLS_BEFORE_DOZING else 1)
                rest = min((time.thread_time() - began) * REST_PER_SECOND_OF_WORK, LONGEST_POLL_SECONDS)
                await asyncio.sleep(RETRY_SECONDS if self.board.has_problem else max(pause, rest))
        except Exception as error:
            if self.is_running:
                self._handle_exception(error)

    async def _stamp(self) -> object:
        """Changes whenever the screen may have to."""
        try:
            version = await self.reader.version()
        except sqlite3.Error:
            return object()  # the reload that follows shows the error
        experiment_lines = self.board.overview.experiment_lines.values() if self.board.overview else ()
        counts_seconds = any(0 < (each.milliseconds_left or 0) < 2 * MINUTE for each in experiment_lines)
        moment = self.desk.store.clock() // (1000 if counts_seconds else MINUTE)
        return (
            version,
            moment,
            await self.remapping.reload(),
            self.size,
            self.host and (self.host.is_hosting, self.host.trouble),
        )

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which may hold secrets."""
        self.panic(Text(printable(traceback.format_exc())))
