"""One search by a model's provider: reserve it, send it, settle it."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack

from holdco.amounts import Dimension
from holdco.company import searches
from holdco.company.budgets import reservations
from holdco.company.faults import Fault
from holdco.company.searches import Engine, Hit
from holdco.models import search
from holdco.models.port import ModelFault, Occasion
from holdco.models.prices import rates_for
from holdco.refusal import mistake
from holdco.runtime import metering
from holdco.runtime.role_tools.tool import Bench
from holdco.runtime.services import in_thread
from holdco.store.transaction import Tx
from holdco.text import one_line
from holdco.transcript import ToolResult


async def search_by_model(
    bench: Bench, engine: Engine, query: str, keep: Callable[[Tx, list[Hit], str], ToolResult]
) -> ToolResult:
    """`keep` commits together with the cost, so that no stop or crash loses what was paid for."""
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
        wanted = await in_thread(search.allowance, request, model, rates, fee, engine.web.search_tokens)
        turn = services.admit_call(task.direction, task.id, searches.begin_paid, query, engine, wanted)
        held = await stack.enter_async_context(turn)
        stack.callback(services.announce_change)
        answer = await metering.send(provider, request, held)
        milliseconds = services.milliseconds_since_admitted(task.id)
        if isinstance(answer, Fault):
            # The model is not paused: an account that may not search can still use it for all else.
            await services.write(reservations.settle_fault, held, answer, milliseconds)
            raise mistake(f"The search failed. {answer.sentence}")
        found = search.findings(answer.reply)
        used = metering.charge(held, answer.usage, rates, milliseconds, found.searches * fee)

        def settle(tx: Tx) -> ToolResult | None:
            searches.settle(tx, held, used, found.searches)
            # With no search behind them, its words are worth nothing.
            return keep(tx, found.hits, found.summary) if found.searches else None

        if result := await services.write(settle):
            return result
    cause = one_line(", ".join(found.errors), 100) or "the model did not search"
    raise mistake(f"The search failed: {cause}.")
