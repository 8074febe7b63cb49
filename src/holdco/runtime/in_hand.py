"""Work that goes on beside the dispatcher, each piece under a key by which it can be cut."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")
TRY_AGAIN_SECONDS = 0.01


class InHand(Generic[Key]):
    def __init__(self) -> None:
        self._running: dict[Key, asyncio.Task[Any]] = {}
        self._cut: set[Key] = set()

    def __iter__(self) -> Iterator[Key]:
        return iter(self._running)

    def start(
        self, key: Key, work: Coroutine[Any, Any, Result], on_end: Callable[[asyncio.Task[Result]], None]
    ) -> None:
        def reap(ended: asyncio.Task[Result]) -> None:
            del self._running[key]
            self._cut.discard(key)
            on_end(ended)

        self._running[key] = running = asyncio.create_task(work)
        running.add_done_callback(reap)

    def cut(self, keys: Iterable[Key]) -> None:
        """Once only, or a second cancellation would break into its clearing up."""
        for key in keys:
            if (running := self._running.get(key)) and key not in self._cut:
                self._cut.add(key)
                _cancel(running)

    async def close(self) -> None:
        self.cut(self)
        await asyncio.gather(*self._running.values(), return_exceptions=True)


def _cancel(running: asyncio.Task[Any]) -> None:
    """A time limit of its own also cancels it, and then lets it go on. That is seen out first."""
    if not running.cancelling():
        running.cancel()
    elif not running.done():
        running.get_loop().call_later(TRY_AGAIN_SECONDS, _cancel, running)
