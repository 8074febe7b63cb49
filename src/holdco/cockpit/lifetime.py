"""A screen that can be left at any moment: its reads take turns, and nothing of it runs once it has gone."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from textual.await_complete import AwaitComplete
from textual.messages import Prune
from textual.screen import Screen


class Transient(Screen[None], inherit_bindings=False):
    """The base of every view and dialog."""

    def __init__(self, **names: str | None) -> None:
        super().__init__(**names)
        self._turn = asyncio.Lock()
        self._under_way: set[asyncio.Task[None]] = set()
        self._is_going = False

    @property
    def is_left(self) -> bool:
        return self._is_going or self not in self.app.screen_stack

    async def in_turn(self, work: Callable[[], Awaitable[None]]) -> None:
        """For whatever reads and then draws. It is cut short if the screen is left meanwhile."""

        async def take_turn() -> None:
            async with self._turn:
                if not self.is_left:
                    await work()

        if self.is_left:
            return
        try:
            await self.own(take_turn())
        except asyncio.CancelledError:
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise

    def own(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Unlike a worker, it has ended before the first widget is removed."""
        self._under_way.add(task := asyncio.create_task(work))
        task.add_done_callback(self._under_way.discard)
        return task

    def once_painted(self, callback: Callable[[], object]) -> None:
        """`call_after_refresh` alone would have the next screen run it, after this one has gone."""
        self.call_after_refresh(lambda: None if self.is_left else callback())

    def dismiss(self, result: None = None) -> AwaitComplete:
        """Textual's own closes whichever screen is in front."""
        return super().dismiss() if self.is_active else AwaitComplete()

    async def on_prune(self, event: Prune) -> None:
        self._is_going = True
        for task in self._under_way:
            task.cancel()
        if self._under_way:
            await asyncio.wait(self._under_way)

    def on_unmount(self) -> None:
        """What waits for a paint is kept by the screen in front, whoever asked, and would be lost with it."""
        for callback, sender in self._callbacks:
            if sender is not self and sender.is_attached:
                sender.call_after_refresh(callback)
        self._callbacks.clear()
