"""One model call: reserve its worst case, send it, settle it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from holdco.company import fallbacks, gate
from holdco.company.budgets import reservations
from holdco.company.budgets.ledger import Amounts
from holdco.company.budgets.reservations import Reservation
from holdco.company.faults import Fault, FaultKind
from holdco.company.gate import CallPlan, Requote
from holdco.company.troubles import Options
from holdco.models.port import ModelFault, Occasion, Provider, Request
from holdco.models.prices import Rates, rates_for
from holdco.models.sizes import overflow, worst_case
from holdco.runtime import metering
from holdco.runtime.moving_on import Moved
from holdco.runtime.role_tools.offers import Setup
from holdco.runtime.services import Parked, Services
from holdco.store.transaction import Tx
from holdco.transcript import Message, Reply, Said
from holdco.workspace.model_schema import Model

# Ends the stage in the commit that settles a reply, where that reply needs nothing more.
Follow = Callable[[Tx, Reply], Moved | None]


@dataclass(frozen=True)
class Connection:
    settings: Model
    provider: Provider
    rates: Rates


class Choice:
    """The model that a run is using. The gate may change it, for a fallback or after an edit."""

    def __init__(self, options: Options, own: Model) -> None:
        self.options = options
        self.name, self.settings = options.own, own
        self.last_called: str | None = None
        self._own = own

    def follow(self, requote: Requote) -> None:
        self.name, self.settings = requote.model, requote.settings
        if requote.is_for_budget:
            self.options = Options(requote.model, None)
        if self.name == self.options.own:
            self._own = self.settings

    def give_up_fallback(self) -> None:
        self.options = Options(self.options.own, None)
        self.name, self.settings = self.options.own, self._own


class Calls:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._connections: dict[tuple[str, str], Connection] = {}  # tasks under way may keep an earlier name
        self._opened: list[Provider] = []
        self._refused: set[str] = set()
        self._connecting = asyncio.Lock()

    async def call(
        self,
        task: int,
        choice: Choice,
        setup: Setup,
        messages: Sequence[Message],
        occasion: Occasion,
        follow: Follow,
    ) -> Reply | Moved | Said | Fault:
        """A `Said` is a note from the founder, which came first. Nothing was sent."""
        services, request = self._services, Request(setup.system, setup.tools, messages, occasion)
        # Asked first, or every run would try to set up a model that is paused for its missing key.
        asks = choice.options.fallback and not choice.last_called
        if asks and (other := await services.write(fallbacks.other_than, task, choice.name, choice.options)):
            choice.follow(other)
        while True:
            try:
                connection = await self.connect(choice.name, choice.settings)
            except ModelFault as error:
                other = await services.write(
                    fallbacks.cannot_call, task, choice.name, error.fault, choice.options
                )
                if not other:
                    raise Parked from None
                choice.follow(other)
                continue
            if too_long := overflow(request, choice.settings):
                if choice.name == choice.options.own:
                    return too_long
                choice.give_up_fallback()  # an outage must not cost the task its attempts
                continue
            plan = CallPlan(
                choice.name,
                choice.settings,
                worst_case(request, connection.settings, connection.rates),
                setup.stored,
                setup.hash,
                messages,
            )
            asked = (plan, choice.options, choice.last_called)
            async with services.admit_call(
                occasion.direction, task, fallbacks.begin_call, *asked
            ) as admitted:
                if isinstance(admitted, Reservation):
                    choice.last_called = choice.name
                    return await self._send(connection, request, admitted, follow)
            if isinstance(admitted, Said):
                return admitted
            choice.follow(admitted)

    async def connect(self, name: str, settings: Model) -> Connection:
        key = (name, settings.name)
        if (known := self._connections.get(key)) and known.settings is settings:
            return known
        async with self._connecting:
            if (known := self._connections.get(key)) and known.settings == settings:
                provider, rates = known.provider, known.rates
            else:
                root = self._services.workspace.root
                provider = await asyncio.to_thread(self._services.ports.connect, settings, root)
                self._opened.append(provider)
                if settings.api_key:  # its file may hold a new key by now
                    await asyncio.to_thread(self._services.vault.learn, [(name, settings.api_key)], [])
                rates = await asyncio.to_thread(rates_for, settings)
            self._connections[key] = Connection(settings, provider, rates)
            return self._connections[key]

    async def close(self) -> None:
        for provider in self._opened:
            await provider.close()

    async def _send(
        self, connection: Connection, request: Request, held: Reservation, follow: Follow
    ) -> Reply | Moved | Fault:
        services, name = self._services, held.model or ""
        try:
            try:
                if name in self._refused:  # its pause has been lifted, so its key or ca_file may be new
                    self._refused.discard(name)
                    self._connections.pop((name, connection.settings.name), None)
                    connection = await self.connect(name, connection.settings)
                answer = await metering.send(
                    connection.provider, request, held, services.show_live(held.task)
                )
            except ModelFault as error:
                answer = error.fault
            milliseconds = services.milliseconds_since_admitted(held.task)
            if isinstance(answer, Fault):
                if answer.kind is FaultKind.ACCOUNT:
                    self._refused.add(name)
                await services.write(gate.fail_call, held, answer, milliseconds)
                return answer
            used = metering.charge(held, answer.usage, connection.rates, milliseconds)
            try:
                return await services.write(_finish_and_follow, held, answer.reply, used, follow)
            except Exception:  # the reply is paid for, so it is stored before the fault shows again
                return await services.write(gate.finish_call, held, answer.reply, used)
            except asyncio.CancelledError:  # the outcome is never heard, and may be such a fault
                services.write(_finish_if_open, held, answer.reply, used)
                raise
        finally:
            services.live.pop(held.task, None)
            services.announce_change()


def _finish_and_follow(
    tx: Tx, held: Reservation, reply: Reply, used: Amounts, follow: Follow
) -> Reply | Moved:
    stored = gate.finish_call(tx, held, reply, used)
    return follow(tx, stored) or stored


def _finish_if_open(tx: Tx, held: Reservation, reply: Reply, used: Amounts) -> None:
    if reservations.open_for(tx, held.task):
        gate.finish_call(tx, held, reply, used)
