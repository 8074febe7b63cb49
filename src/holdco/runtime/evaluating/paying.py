"""The one way out of a trial: its model calls, which the real holding admits and pays for."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from holdco.company.budgets.reservations import Held, Reservation
from holdco.company.evaluations import spending
from holdco.company.evaluations.records import Trial, TrialState
from holdco.company.evaluations.spending import Denial
from holdco.company.faults import Fault, FaultKind
from holdco.company.gate import CUT
from holdco.models.port import Answer, ModelFault, Request
from holdco.models.sizes import worst_case
from holdco.runtime import metering
from holdco.runtime.calls import Calls, Connection
from holdco.runtime.services import Services
from holdco.workspace.model_schema import Model


class Purse:
    def __init__(self, services: Services, calls: Calls, trial: Trial) -> None:
        self._services, self._calls, self._trial = services, calls, trial
        self.denial: Denial | None = None  # after the first, the trial makes no more calls

    async def call(self, name: str, model: Model, request: Request, role: str | None = None) -> Answer:
        """The judge is no role."""
        services, trial = self._services, self._trial
        connection = await self._calls.connect(name, model)
        wanted = worst_case(request, model, connection.rates)
        while not self.denial:
            changes = services.changes
            await services.in_flight.enter(trial.direction)
            try:
                if services.is_ending:
                    self.denial = Denial(TrialState.WAITING, "The runtime is ending.")
                    break
                outcome = await services.write(spending.begin_call, trial, name, model, wanted, role)
                if isinstance(outcome, Reservation):
                    return await self._send(connection, request, outcome)
            finally:
                services.in_flight.leave(trial.direction)
            if isinstance(outcome, Held):
                await services.change_since(changes)
            else:
                self.denial = outcome
        # A fault of this kind pauses the model inside the trial, which so comes to rest.
        raise ModelFault(Fault(FaultKind.ACCOUNT, self.denial.sentence))

    async def _send(self, connection: Connection, request: Request, held: Reservation) -> Answer:
        services, loop = self._services, asyncio.get_running_loop()
        began = loop.time()
        answer: Answer | Fault = Fault(FaultKind.OUTAGE, CUT, charged=True)
        try:
            answer = await metering.send(connection.provider, request, held)
        finally:
            milliseconds = round((loop.time() - began) * 1000)
            if isinstance(answer, Fault):
                settled = services.write(spending.fail_call, self._trial, held, answer, milliseconds)
            else:
                used = metering.charge(held, answer.usage, connection.rates, milliseconds)
                settled = services.write(spending.finish_call, self._trial, held, used)
            settled.add_done_callback(lambda _: services.announce_change())
        await settled
        if isinstance(answer, Fault):
            raise ModelFault(answer)
        return answer


@dataclass(frozen=True)
class PaidProvider:
    purse: Purse
    name: str
    model: Model

    async def call(self, request: Request, on_text: Callable[[str], None]) -> Answer:
        return await self.purse.call(self.name, self.model, request, request.occasion.role)

    async def close(self) -> None:
        """The connection is the real runtime's."""
