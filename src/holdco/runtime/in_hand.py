"""Work that goes on beside the dispatcher, each piece under a key by which it can be cut."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


class InHand(Generic[Key]):
    def __init__(self) -> None:
        self._running: dict[Key, asyncio.Task[Any]] = {}

    def __iter__(self) -> Iterator[Key]:
        return iter(self._running)

    def start(
        self, key: Key, work: Coroutine[Any, Any, Result], on_end: Callable[[asyncio.Task[Result]], None]
    ) -> None:
        def reap(ended: asyncio.Task[Result]) -> None:
            del self._running[key]
            on_end(ended)

        self._running[key] = running = asyncio.create_task(work)
        running.add_done_callback(reap)

    def cut(self, keys: Iterable[Key]) -> None:
        """Once only, or a second cancellation would break into its clearing up."""
        for key in keys:
            if (running := self._running.get(key)) and not running.cancelling():
                running.cancel()

    async def close(self) -> None:
        self.cut(self)
        await asyncio.gather(*self._running.values(), return_exceptions=True)
