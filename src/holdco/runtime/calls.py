"""One model call: reserve its worst case, send it, settle it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from holdco.amounts import Dimension
from holdco.company import gate
from holdco.company.faults import Fault, FaultKind
from holdco.company.gate import CallPlan, Requote
from holdco.company.reservations import Reservation
from holdco.models.port import ModelFault, Occasion, Provider, Request
from holdco.models.prices import Rates, rates_for, worst_case
from holdco.runtime.offers import Setup
from holdco.runtime.services import Parked, Services
from holdco.runtime.turnstile import Turnstile
from holdco.transcript import Message, Reply
from holdco.workspace.model_schema import Model


@dataclass(frozen=True)
class Connection:
    settings: Model
    provider: Provider
    rates: Rates


@dataclass
class Choice:
    """The model that a run is using. The gate may change it, for a fallback or after an edit."""

    name: str
    settings: Model


class Calls:
    def __init__(self, services: Services) -> None:
        self.in_flight = Turnstile(1)  # the dispatcher keeps it at rules.concurrent_calls
        self._services = services
        self._connections: dict[str, Connection] = {}
        self._opened: list[Provider] = []
        self._connecting = asyncio.Lock()

    async def call(
        self, task: int, choice: Choice, setup: Setup, messages: Sequence[Message], occasion: Occasion
    ) -> Reply | Fault:
        services, request = self._services, Request(setup.system, setup.tools, messages, occasion)
        while True:
            try:
                connection = await self.connect(choice.name, choice.settings)
            except ModelFault as error:
                await services.write(gate.cannot_call, task, choice.name, error.fault)
                raise Parked from None
            plan = CallPlan(
                choice.name,
                choice.settings,
                worst_case(request, connection.settings, connection.rates),
                setup.stored,
                setup.hash,
                messages,
            )
            changes = services.changes
            await self.in_flight.enter(occasion.direction)
            try:
                try:
                    admitted = await services.try_gate(task, gate.begin_call, plan)
                except asyncio.CancelledError:
                    services.write(gate.void_call, task)  # it may have been reserved, but was never sent
                    raise
                if isinstance(admitted, Reservation):
                    return await self._send(connection, request, admitted)
            finally:
                self.in_flight.leave(occasion.direction)
            if isinstance(admitted, Requote):
                choice.name, choice.settings = admitted.model, admitted.settings
            else:
                await services.change_since(changes)

    async def connect(self, name: str, settings: Model) -> Connection:
        if (known := self._connections.get(name)) and known.settings is settings:
            return known
        async with self._connecting:
            if (known := self._connections.get(name)) and known.settings == settings:
                provider, rates = known.provider, known.rates
            else:
                root = self._services.workspace.root
                provider = await asyncio.to_thread(self._services.ports.connect, settings, root)
                self._opened.append(provider)
                rates = await asyncio.to_thread(rates_for, settings)
            self._connections[name] = Connection(settings, provider, rates)
            return self._connections[name]

    async def close(self) -> None:
        for provider in self._opened:
            await provider.close()

    async def _send(self, connection: Connection, request: Request, held: Reservation) -> Reply | Fault:
        services = self._services
        try:
            async with asyncio.timeout(held.hours / 1000):
                answer = await connection.provider.call(request, services.show_live(held.task))
        except (ModelFault, TimeoutError) as error:
            silence = Fault(
                FaultKind.OUTAGE, f"It gave no whole reply in {held.hours / 1000:g} s.", charged=True
            )
            fault = error.fault if isinstance(error, ModelFault) else silence
            await services.write(gate.fail_call, held, fault, services.milliseconds_since_admitted(held.task))
            return fault
        else:
            used = held.amounts  # usage that was not reported is charged in full
            used[Dimension.HOURS] = min(held.hours, services.milliseconds_since_admitted(held.task))
            if answer.usage:
                used[Dimension.USD] = connection.rates.cost(answer.usage)
                used[Dimension.TOKENS] = answer.usage.total
            return await services.write(gate.finish_call, held, answer.reply, used)
        finally:
            services.live.pop(held.task, None)
            services.announce_change()
