"""What every reserved call shares, whoever makes it: its time limit, and what it is charged."""

import asyncio
from collections.abc import Callable

from holdco.amounts import Dimension
from holdco.company.budgets.reservations import Reservation
from holdco.company.faults import Fault, FaultKind
from holdco.models.port import Answer, ModelFault, Provider, Request, Usage
from holdco.models.prices import Rates


async def send(
    provider: Provider, request: Request, held: Reservation, on_text: Callable[[str], None] = lambda _: None
) -> Answer | Fault:
    try:
        async with asyncio.timeout(held.hours / 1000):
            return await provider.call(request, on_text)
    except ModelFault as error:
        return error.fault
    except TimeoutError:
        return Fault(FaultKind.OUTAGE, f"It gave no whole reply in {held.hours / 1000:g} s.", charged=True)


def charge(
    held: Reservation, usage: Usage | None, rates: Rates, milliseconds: int, fees: int = 0
) -> dict[Dimension, int]:
    """Usage that was not reported is charged in full."""
    used = held.amounts | {Dimension.HOURS: min(held.hours, milliseconds)}
    if usage:
        used |= {Dimension.USD: rates.cost(usage) + fees, Dimension.TOKENS: usage.total}
    return used
