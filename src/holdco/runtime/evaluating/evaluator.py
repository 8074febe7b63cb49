"""The trials that the runtime has in hand. They take no slot."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from holdco.company.evaluations import trials
from holdco.company.evaluations.records import Trial, TrialState
from holdco.company.evaluations.trials import Due, Verdict
from holdco.runtime.calls import Calls
from holdco.runtime.in_hand import InHand
from holdco.runtime.services import Services

if TYPE_CHECKING:
    from holdco.runtime.evaluating.trying import RunUntilIdle


class Evaluator:
    def __init__(
        self, services: Services, run: "RunUntilIdle", on_end: Callable[[asyncio.Future[Any]], None]
    ) -> None:
        self._services, self._run, self._on_end = services, run, on_end
        self._calls = Calls(services)  # its own, since a frozen model may differ from the one in force
        self._running = InHand[int]()

    @property
    def in_hand(self) -> frozenset[int]:
        return frozenset(self._running)

    def obey(self, due: Due) -> None:
        self.cut(due.cut)
        for trial in due.start:
            from holdco.runtime.evaluating.trying import Attempt

            attempt = Attempt(self._services, self._calls, self._run, trial)
            self._running.start(trial.id, attempt.perform(), partial(self._reap, trial))

    def cut(self, which: frozenset[int]) -> None:
        self._running.cut(which)

    async def close(self) -> None:
        await self._running.close()
        await self._calls.close()

    def _reap(self, trial: Trial, running: asyncio.Task[Verdict]) -> None:
        if running.cancelled():
            verdict = Verdict(TrialState.WAITING)
        elif error := running.exception():
            verdict = Verdict(TrialState.BROKEN, f"This is a fault in holdco itself: {error!r}")
        else:
            verdict = running.result()
        self._services.write(trials.finish, trial, verdict).add_done_callback(self._on_end)
