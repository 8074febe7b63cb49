"""The tasks that the runtime has in hand: one driver for each, and what its end leaves in the store."""

import asyncio
import errno
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from holdco.company import recovery
from holdco.refusal import Refusal
from holdco.runtime.calls import Calls
from holdco.runtime.direction_files import DirectionFiles
from holdco.runtime.driver import drive
from holdco.runtime.in_hand import InHand
from holdco.runtime.servers.server_calls import Listings
from holdco.runtime.services import Ending, Services
from holdco.runtime.task_files import remove_finished_worktrees


class Drivers:
    def __init__(
        self,
        services: Services,
        calls: Calls,
        listings: Listings,
        files_of: Callable[[str], DirectionFiles],
        stir: Callable[[], None],
        must_succeed: Callable[[asyncio.Future[Any]], None],
        is_ending: Callable[[], bool],
    ) -> None:
        self._services, self._stir, self._must_succeed = services, stir, must_succeed
        self._is_ending = is_ending
        self._drive = partial(drive, services, calls, listings, files_of)
        self._running = InHand[int]()
        self._cancelled_count = -1

    @property
    def in_hand(self) -> tuple[int, ...]:
        return tuple(self._running)

    def start(self, tasks: Sequence[int]) -> None:
        if tasks and not (marker := self._services.workspace.has_run_marker).exists():
            with suppress(OSError):
                marker.parent.mkdir(exist_ok=True)
                marker.write_text("This workspace has run. If its store is lost, it starts paused.\n")
        for task in tasks:
            self._running.start(task, self._drive(task), partial(self._reap, task))

    def cut(self, tasks: Iterable[int]) -> None:
        self._running.cut(tasks)

    async def clear_away(self, cancelled_count: int) -> None:
        """A task that was cancelled while it had no driver has left its worktree behind."""
        if cancelled_count != self._cancelled_count:
            self._cancelled_count = cancelled_count
            await remove_finished_worktrees(self._services, except_for=set(self._running))

    async def close(self) -> None:
        await self._running.close()

    def _reap(self, task: int, driver: asyncio.Task[None]) -> None:
        services = self._services
        error = None if driver.cancelled() else driver.exception()
        elapsed = services.milliseconds_since_admitted(task)
        if driver.cancelled() or isinstance(error, Ending):
            reason = "the runtime ended" if self._is_ending() else "it was stopped"
            released = services.write(recovery.release, task, reason, elapsed)
        elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            released = services.write(recovery.pause_for_disk, task, elapsed)
        elif error:
            released = services.write(recovery.give_up, task, _describe(error), elapsed)
        else:
            released = None
        if released:
            released.add_done_callback(self._must_succeed)
        services.forget(task)
        self._stir()


def _describe(error: BaseException) -> str:
    if isinstance(error, Refusal | OSError):
        return str(error)
    return "This is a fault in holdco itself:\n" + "".join(traceback.format_exception(error, limit=-4))
