"""One search by a model's provider: reserve it, send it, settle it."""

import asyncio
from contextlib import AsyncExitStack

from holdco.amounts import Dimension
from holdco.company import gate, searches
from holdco.company.faults import Fault, FaultKind
from holdco.company.reservations import Reservation
from holdco.company.searches import Engine
from holdco.models import search
from holdco.models.port import Answer, ModelFault, Occasion, Provider, Request
from holdco.models.prices import input_bound, rates_for
from holdco.refusal import mistake
from holdco.runtime.services import Services, in_thread
from holdco.runtime.tool import Bench
from holdco.text import one_line


async def search_by_model(bench: Bench, engine: Engine, query: str) -> search.Findings:
    services, task, run = bench.services, bench.assignment.task, bench.assignment.run
    assert engine.model
    longest = min(engine.model.max_output_tokens, search.MOST_OUTPUT_TOKENS)
    model = engine.model.model_copy(update={"max_output_tokens": longest, "effort": None})
    occasion = Occasion(run.duty, run.role, task.direction, task.label, task.title, run.step, run.attempt)
    request, fee = search.request_for(query, occasion), Dimension.USD.amount(engine.web.search_usd)
    async with AsyncExitStack() as stack:
        try:
            rates = await in_thread(rates_for, model)
            provider = await asyncio.to_thread(services.ports.connect, model, services.workspace.root)
        except ModelFault as error:
            raise mistake(f"The search failed. {error.fault.sentence}") from None
        stack.push_async_callback(provider.close)
        # The provider runs the model twice, before the search and after it.
        inward, outward = 2 * input_bound(request, model.label) + engine.web.search_tokens, 2 * longest
        worst = {
            Dimension.USD: rates.worst_case(inward, outward) + search.MOST_SEARCHES * fee,
            Dimension.TOKENS: inward + outward,
            Dimension.CALLS: 1,
            Dimension.HOURS: max(1, round(model.timeout_seconds * 1000)),
        }
        try:
            held = await services.admit(task.id, searches.begin_paid, query, engine, worst)
        except asyncio.CancelledError:
            services.write(gate.void_call, task.id)  # it may have been reserved, but was never sent
            raise
        stack.callback(services.announce_change)
        answer = await _send(services, provider, request, held)
        found, used = search.findings(answer.reply), held.amounts  # unreported usage is charged in full
        used[Dimension.HOURS] = min(held.hours, services.milliseconds_since_admitted(task.id))
        if answer.usage:
            used[Dimension.USD] = rates.cost(answer.usage) + found.searches * fee
            used[Dimension.TOKENS] = answer.usage.total
        await services.write(searches.settle, held, used, found.searches)
    if not found.searches:  # what it wrote then rests on no search
        cause = one_line(", ".join(found.errors), 100) or "the model did not search"
        raise mistake(f"The search failed: {cause}.")
    return found


async def _send(services: Services, provider: Provider, request: Request, held: Reservation) -> Answer:
    try:
        async with asyncio.timeout(held.hours / 1000):
            return await provider.call(request, lambda text: None)
    except ModelFault as error:
        fault = error.fault
    except TimeoutError:
        fault = Fault(FaultKind.OUTAGE, f"It gave no whole reply in {held.hours / 1000:g} s.", charged=True)
    await services.write(searches.fail, held, fault, services.milliseconds_since_admitted(held.task))
    raise mistake(f"The search failed. {fault.sentence}")
