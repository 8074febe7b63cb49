"""The runtime's work on branches that have landed: raising their cards, pushing, and reading feedback."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from holdco.company.software import branches, shipping
from holdco.company.software.shipping_jobs import Due, Job, Purpose
from holdco.refusal import Refusal
from holdco.runtime.in_hand import InHand
from holdco.runtime.services import Services
from holdco.runtime.shipping import pull_requests, shipments
from holdco.tools.repository import Repository


class Shipper:
    def __init__(
        self, services: Services, until_idle: bool, on_end: Callable[[asyncio.Future[Any]], None]
    ) -> None:
        self._services, self._until_idle, self._on_end = services, until_idle, on_end
        self._running = InHand[Job]()
        self._looked: set[Job] = set()

    @property
    def in_hand(self) -> frozenset[Job]:
        return frozenset(self._running)

    @property
    def looked(self) -> frozenset[Job] | None:
        return frozenset(self._looked) if self._until_idle else None

    def obey(self, due: Due) -> None:
        self._running.cut(due.cut)
        for job in due.start:
            self._running.start(job, self._do(job), self._on_end)

    def cut(self) -> None:
        self._running.cut(self.in_hand)

    async def close(self) -> None:
        await self._running.close()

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
                await write(shipping.offer_if_due, branch, proposal)
                return
        except (Refusal, OSError) as error:
            is_there = isinstance(error, Refusal) and error.code == shipments.NOTHING_NEW
            problem = None if is_there else str(error)
        await write(shipping.note_not_offered, branch, problem)
