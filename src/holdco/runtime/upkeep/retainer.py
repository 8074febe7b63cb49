"""Applies the retention policy beside the work, which never waits for it."""

import asyncio
from collections.abc import Callable, Collection
from threading import Event
from typing import Any

from holdco.company.portfolio import retention
from holdco.company.settings import Settings
from holdco.runtime.services import Services, in_thread
from holdco.runtime.upkeep.retaining import do_chore

BUSY_LOOK_MILLISECONDS = 60_000
RETRY_MILLISECONDS = 3_600_000


class Retainer:
    def __init__(self, services: Services, on_done: Callable[[asyncio.Future[Any]], None]) -> None:
        self.look_again_at: int | None = None
        self._services = services
        self._on_done = on_done
        self._settings: Settings | None = None
        self._has_policy = True
        self._looked_at = 0
        self._retry_at: dict[str, int] = {}
        self._working: asyncio.Task[None] | None = None
        self._called_off = Event()  # ends the wait for a backup

    @property
    def is_busy(self) -> bool:
        return bool(self._working and not self._working.done())

    async def look(self, now: Settings, is_idle: bool, in_use: Collection[str]) -> None:
        moment, has_changed = self._services.ports.clock(), now is not self._settings
        is_time = is_idle or moment >= min(
            self._looked_at + BUSY_LOOK_MILLISECONDS, self.look_again_at or 2**62
        )
        if self.is_busy or self._services.is_ending or not (has_changed or (self._has_policy and is_time)):
            return
        self._settings, self._looked_at = now, moment
        if has_changed:
            self._has_policy = any(retention.policy_of(now, each) != "keep" for each in now.directions)
        chores = await self._services.write(retention.chores)
        chores = [
            each._replace(due_at=max(each.due_at, self._retry_at.get(each.direction, 0))) for each in chores
        ]
        self.look_again_at = min((each.due_at for each in chores if each.due_at > moment), default=None)
        if not (due := [each for each in chores if each.due_at <= moment]):
            return
        if (free := [each for each in due if each.direction not in in_use]) != due:
            self._looked_at = 0  # so that it looks again as soon as they end
        if free:
            self._working = asyncio.create_task(self._work(free))
            self._working.add_done_callback(self._on_done)

    async def close(self) -> None:
        if self._working:
            self._called_off.set()
            self._working.cancel()
            await asyncio.gather(self._working, return_exceptions=True)

    async def _work(self, chores: list[retention.Chore]) -> None:
        services = self._services
        for chore in chores:
            if not await in_thread(
                do_chore, services.workspace, services.ports.clock, chore, self._called_off
            ):
                self._retry_at[chore.direction] = services.ports.clock() + RETRY_MILLISECONDS
