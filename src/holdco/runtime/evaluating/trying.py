"""One trial, from its frozen conditions to its verdict."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NoReturn

from holdco.company import cards, decisions, tasks
from holdco.company.cards import Kind
from holdco.company.evaluations import conditions as frozen
from holdco.company.evaluations.conditions import Conditions
from holdco.company.evaluations.records import Trial, TrialState
from holdco.company.evaluations.trials import Verdict
from holdco.names import FOUNDER
from holdco.refusal import Refusal
from holdco.runtime.calls import Calls
from holdco.runtime.evaluating import copying
from holdco.runtime.evaluating.judging import judge
from holdco.runtime.evaluating.paying import PaidProvider, Purse
from holdco.runtime.evaluating.standing_in import CaseStandIn
from holdco.runtime.services import Ports, Services, in_thread
from holdco.store.database import Result, Store
from holdco.store.transaction import Tx
from holdco.tools.folder_scan import erase
from holdco.tools.git import GitError
from holdco.workspace.case_schema import CaseFile
from holdco.workspace.layout import Workspace
from holdco.workspace.model_schema import Model

MOST_INTERVENTIONS = 10
# What a card of each kind makes of a trial. Any other is decided, and the trial goes on.
ENDINGS = {
    Kind.STUCK: TrialState.FAILED,
    Kind.BUDGET: TrialState.CUT,
    **dict.fromkeys((Kind.MODEL, Kind.SANDBOX, Kind.BASE, Kind.OVERRUN), TrialState.BROKEN),
}

RunUntilIdle = Callable[[Workspace, Ports], Coroutine[Any, Any, None]]


class Attempt:
    def __init__(self, services: Services, calls: Calls, run: RunUntilIdle, trial: Trial) -> None:
        self._services, self._run, self._trial = services, run, trial
        self._purse = Purse(services, calls, trial)
        self._copy = Workspace(services.workspace.trials / trial.direction / str(trial.id))
        self._interventions = 0

    async def perform(self) -> Verdict:
        loop = asyncio.get_running_loop()
        began = loop.time()
        try:
            state, reason = await self._try()
        except (Refusal, OSError, GitError) as error:
            state, reason = TrialState.BROKEN, f"It could not be set up. {error}"
        finally:
            await in_thread(erase, [self._copy.root])
        state, reason = self._purse.denial or (state, reason)
        return Verdict(state, reason, round((loop.time() - began) * 1000), self._interventions)

    async def _try(self) -> tuple[TrialState, str]:
        services, trial = self._services, self._trial
        await services.wait_for_secrets()
        conditions, files = await services.write(frozen.thaw, trial.direction, trial.conditions)
        case = CaseFile.model_validate(conditions.case)
        await in_thread(copying.lay_out, self._copy, services.workspace, services.vault, conditions, files)
        standing = await services.write(frozen.decisions_of, conditions)
        try:
            task = await self._as_founder(lambda tx: copying.add_task(tx, self._copy, conditions, standing))
        except Refusal as refusal:
            return TrialState.FAILED, f"Its task was refused. {refusal.sentence}"
        stand_in, answers = CaseStandIn(case, task, conditions.is_solo), iter(case.answers)
        ports = self._ports(conditions, stand_in)
        while True:
            await self._run(self._copy, ports)
            if self._purse.denial:
                return self._purse.denial
            if stand_in.result:
                break
            if ending := await self._as_founder(lambda tx: self._decide_cards(tx, task, answers)):
                return ending
        self._interventions += case.task.founder_accepts
        if stand_in.result.failed_check:
            return TrialState.FAILED, stand_in.result.failed_check
        if case.judge.strip():
            return await judge(self._purse, trial, conditions, case, stand_in.result)
        return TrialState.PASSED, "Its checks passed."

    def _ports(self, conditions: Conditions, stand_in: CaseStandIn) -> Ports:
        then = copying.settings_of(conditions)
        models = then.holding.models
        # Of two names for the same model, one inside the perimeter is the one that counts.
        permitted = then.direction(self._trial.direction).models or []

        def connect(model: Model, root: Path) -> PaidProvider:
            name = next(name for name in (*permitted, *models) if models[name] == model)
            return PaidProvider(self._purse, name, models[name])

        async def run_action(*arguments: object, **options: object) -> NoReturn:
            raise Refusal("not_permitted", "A trial runs nothing outside its sandbox.")

        return Ports(
            clock=self._services.ports.clock,
            connect=connect,
            find_sandbox=lambda hidden: self._services.find_sandbox(),
            run_action=run_action,
            watches_files=False,
            writes_office=False,
            stand_in=stand_in,
        )

    async def _as_founder(self, rule: Callable[[Tx], Result]) -> Result:
        def write() -> Result:
            services = self._services
            with closing(Store(self._copy.store, FOUNDER, services.ports.clock, services.vault)) as store:
                return store.write(rule)

        return await in_thread(write)

    def _decide_cards(self, tx: Tx, task_id: int, answers: Iterator[str]) -> tuple[TrialState, str] | None:
        """As a founder who agrees to all but authority, versions, money and fresh attempts."""
        if not (waiting := cards.all_open(tx)):
            task = tasks.get(tx, task_id)
            state = TrialState.FAILED if task.finished_at else TrialState.BROKEN
            return state, task.waiting_on or f"Its task was {task.state}."
        for card in waiting:
            body, ending = cards.body_of(tx, card), ENDINGS.get(Kind(card.kind))
            self._interventions += ending is not TrialState.BROKEN
            if ending:
                return ending, body.facts
            if self._interventions > MOST_INTERVENTIONS:
                return TrialState.FAILED, f"It asked the founder more than {MOST_INTERVENTIONS} times."
            if card.kind in (Kind.AUTHORITY, Kind.VERSION):
                decisions.reject(tx, card.id)
            elif card.kind == Kind.QUESTION:
                decisions.approve(
                    tx, card.id, next(answers, "") or body.recommendation or "Use your judgement."
                )
            else:
                decisions.approve(tx, card.id, option=next(iter(body.options)) if body.needs_option else None)
        return None
