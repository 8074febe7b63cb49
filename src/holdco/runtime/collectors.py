"""The collectors that the runtime has in hand. They take no slot, and no task waits for one."""

import asyncio
from collections.abc import Callable
from typing import Any

from holdco.company.settings import Settings
from holdco.company.signals import collecting
from holdco.company.signals.collecting import Errand, Round
from holdco.runtime.in_hand import InHand
from holdco.runtime.measuring import measure
from holdco.runtime.services import Services
from holdco.workspace.collector_schema import Collector


class Collectors:
    def __init__(
        self, services: Services, until_idle: bool, on_end: Callable[[asyncio.Future[Any]], None]
    ) -> None:
        self._services, self._until_idle, self._on_end = services, until_idle, on_end
        self._running = InHand[Errand]()
        self._since_work: set[Errand] = set()

    @property
    def in_hand(self) -> frozenset[Errand]:
        return frozenset(self._running)

    def resting(self, has_work: bool) -> frozenset[Errand]:
        """Once the work is over each runs at most once, or frequent ones would never let it be idle."""
        if has_work or not self._until_idle:
            self._since_work.clear()
        return frozenset(self._since_work)

    def obey(self, due: Round, now: Settings) -> None:
        self._running.cut(due.cut)
        for errand in due.start:
            collector = now.holding.collectors[errand.collector]
            self._running.start(errand, self._collect(errand, collector), self._on_end)

    async def close(self) -> None:
        await self._running.close()

    async def _collect(self, errand: Errand, collector: Collector) -> None:
        services = self._services
        await services.wait_for_secrets()
        reading = await measure(
            collector, errand.direction, services.workspace.root, services.vault, services.ports.run_action
        )
        await services.write(collecting.finish, errand, reading)
        self._since_work.add(errand)
