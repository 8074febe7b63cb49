"""A faulty model behind the provider port, which keeps its own bill."""

import asyncio
import json
from dataclasses import replace
from fractions import Fraction
from math import ceil

from holdco.company.faults import Fault, FaultKind
from holdco.models.port import Answer, ModelFault, Usage
from holdco.transcript import Reply, Stop, to_data
from tests.simulation.auditor.records import Call
from tests.simulation.roles import Turn

FAULTS = {
    "overloaded": Fault(FaultKind.OUTAGE, "It is overloaded."),
    "rate limit": Fault(FaultKind.OUTAGE, "Too many requests.", retry_after_seconds=90),
    "dropped": Fault(FaultKind.OUTAGE, "The connection dropped.", charged=True),
    "no credit": Fault(FaultKind.ACCOUNT, "The account has no credit."),
    "bad request": Fault(FaultKind.REJECTED, "The request was turned away."),
    "too long": Fault(FaultKind.CONTEXT_FULL, "The prompt is too long."),
    "unscripted": Fault(FaultKind.UNSCRIPTED, "There is no reply for this."),
}
STOPS = {stop.value: stop for stop in Stop if stop is not Stop.FINISHED}
MISHAPS = (*FAULTS, *STOPS, "silence", "no usage", "overrun", "dearest", "overloaded", "dropped")


class FaultyProvider:
    def __init__(self, world, model):
        self._world, self._model, self._rng = world, model, world.rng("model")
        if world.goes_wrong(self._rng, 0.3):
            raise ModelFault(Fault(FaultKind.SETUP, "Its key is not set."))
        self._streak = []

    async def call(self, request, on_text):
        world, mishap = self._world, self._next_mishap()
        sent = json.dumps([request.system, request.tools, [to_data(each) for each in request.messages]])
        task = int(request.occasion.task_id[2:])
        with world.doing(world.records.calls, Call, task=task, text=sent) as call:
            fault, reply = FAULTS.get(mishap), self._reply(request, STOPS.get(mishap, Stop.FINISHED))
            usage = self._usage(request, mishap)
            if not fault or fault.charged:
                call.usd, call.tokens, call.calls = self._price(usage), usage.total, 1
                call.inflated = mishap == "overrun"
            on_text("Thinking.")
            await asyncio.sleep(10**6 if mishap == "silence" else self._rng.choice((0.002, 0.3, 2, 9)))
        if fault:
            raise ModelFault(fault)
        if mishap == "no usage":
            return Answer(reply, None)
        return Answer(replace(reply, context_tokens=usage.total), usage)

    async def close(self):
        pass

    def _next_mishap(self):
        """Some come in streaks, as outages do."""
        if self._world.is_calm:
            return None
        if not self._streak and self._world.goes_wrong(self._rng):
            mishap = self._rng.choice(MISHAPS)
            self._streak = [mishap] * (1 if mishap == "overrun" else self._rng.choice((1, 1, 1, 3, 6)))
        return self._streak.pop() if self._streak else None

    def _reply(self, request, stop):
        serial = len(self._world.records.calls)
        turn = Turn(
            self._rng,
            request.occasion.task_id,
            {tool["name"]: tool["input_schema"] for tool in request.tools},
            sum(isinstance(message, Reply) for message in request.messages),
            serial,
            request.messages[0].text,
            self._world.scenario.organisation.touches_files,
        )
        reuses_ids = self._world.goes_wrong(self._rng)
        blocks = [
            {"type": "tool_use", "id": "c" if reuses_ids else f"c{serial}-{at}", "name": name, "input": given}
            for at, (name, given) in enumerate(self._world.cast(turn))
        ]
        return Reply(
            [{"type": "text", "text": f"Here goes, as said-by-{turn.task}."}, *blocks], stop, self._model.name
        )

    def _usage(self, request, mishap):
        """The dearest honest call has a token for each new byte, all written to the cache."""
        counted, new = 0, len(request.system) + len(json.dumps(request.tools))
        for message in reversed(request.messages):
            if isinstance(message, Reply) and message.context_tokens and message.model == self._model.name:
                counted = message.context_tokens
                break
            text = json.dumps(message.blocks) if isinstance(message, Reply) else message.text
            new += len(text.encode(errors="replace"))
        longest = self._model.max_output_tokens
        if mishap == "dearest":
            return Usage(cache_write_5m=counted + new, output=longest, us_only=True)
        output = self._rng.randint(20, 200) if mishap != "overrun" else longest * 15
        return Usage(input=new // 4, cache_read=counted, output=output)

    def _price(self, usage):
        price = self._model.price
        read = usage.input + Fraction(usage.cache_read, 10) + Fraction(usage.cache_write_5m * 5, 4)
        micros = read * Fraction(str(price.input)) + usage.output * Fraction(str(price.output))
        return ceil(micros * (Fraction(11, 10) if usage.us_only else 1))
