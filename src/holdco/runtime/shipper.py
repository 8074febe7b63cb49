"""The runtime's work on branches that have landed: raising their cards, pushing, and reading feedback."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from holdco.company import branches, shipping
from holdco.company.shipping_jobs import Due, Job, Purpose
from holdco.refusal import Refusal
from holdco.runtime import pull_requests, shipments
from holdco.runtime.services import Services
from holdco.tools.repository import Repository


class Shipper:
    def __init__(
        self, services: Services, until_idle: bool, on_end: Callable[[asyncio.Future[Any]], None]
    ) -> None:
        self._services, self._until_idle, self._on_end = services, until_idle, on_end
        self._running: dict[Job, asyncio.Task[None]] = {}
        self._looked: set[Job] = set()

    @property
    def in_hand(self) -> frozenset[Job]:
        return frozenset(self._running)

    @property
    def looked(self) -> frozenset[Job] | None:
        return frozenset(self._looked) if self._until_idle else None

    def obey(self, due: Due) -> None:
        for job in due.cut:
            if (running := self._running.get(job)) and not running.cancelling():
                running.cancel()
        for job in due.start:
            self._running[job] = asyncio.create_task(self._do(job))
            self._running[job].add_done_callback(partial(self._reap, job))

    def cut(self) -> None:
        self.obey(Due(cut=list(self._running)))

    async def close(self) -> None:
        self.cut()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _do(self, job: Job) -> None:
        services = self._services
        ours = Repository(services.workspace.repository(job.direction))
        await services.wait_for_secrets()
        if job.purpose is Purpose.OFFER:
            await self._offer(ours, job.subject)
        elif job.purpose is Purpose.LOOK:
            with suppress(Refusal):  # it is on the branch's row, and in the journal
                await pull_requests.look(services.write, ours, job.subject, services.vault)
            self._looked.add(job)
        elif order := await services.write(shipping.start, job.subject):
            await shipments.send(services, ours, order)

    async def _offer(self, ours: Repository, task: int) -> None:
        services, write, problem = self._services, self._services.write, None
        branch = await write(branches.get, task)
        try:
            if call := await write(shipping.usual_call, task):
                source, key = await write(shipping.landed, task), services.ports.new_key()
                proposal = await shipments.propose(ours, source, *call, services.vault.found_in, key)
                await write(shipping.offer, task, proposal)
        except (Refusal, OSError) as error:
            is_there = isinstance(error, Refusal) and error.code == shipments.NOTHING_NEW
            problem = None if is_there else str(error)
        await write(shipping.note_offered, branch, problem)

    def _reap(self, job: Job, running: asyncio.Task[None]) -> None:
        del self._running[job]
        self._on_end(running)
