"""One run: call the model, answer its tool calls, and go round until it submits or must be ended."""

from functools import partial

from holdco.company import corrector
from holdco.company.contracts import Duty
from holdco.company.faults import Fault, FaultKind
from holdco.company.moves import Assignment
from holdco.company.troubles import Options
from holdco.models.port import Occasion
from holdco.names import HOLDING
from holdco.refusal import Refusal, mistake
from holdco.runtime import conduct
from holdco.runtime.briefs import duties
from holdco.runtime.briefs.handoff_notes import handoff_note
from holdco.runtime.briefs.system_prompts import system_prompt
from holdco.runtime.calls import Calls, Choice
from holdco.runtime.conduct import Turn
from holdco.runtime.moving_on import Moved, move_on
from holdco.runtime.role_tools import offers
from holdco.runtime.role_tools.submitting import conclusion_of, submit
from holdco.runtime.role_tools.tool_calls import ToolCalls, read_input
from holdco.runtime.services import Conclusion, Services
from holdco.runtime.task_files import TaskFiles
from holdco.store.transaction import Tx
from holdco.transcript import Reply, Said, Stop

NOT_THE_ROLES_TO_MEND = ("work_folder_unusable", "repo_unusable", "setup_failed")

NOT_RUN = {
    Stop.CUT_OFF: "Not run: your reply was cut off at its length limit. Do it in smaller parts.",
    Stop.MALFORMED: "Not run: the input of a tool call in your reply was not a JSON object. Send it again.",
}


class RunLoop:
    def __init__(self, services: Services, calls: Calls, files: TaskFiles, assignment: Assignment) -> None:
        self._services = services
        self._calls = calls
        self._files = files
        self._assignment = assignment
        self._task, self._run = assignment.task, assignment.run
        self._rules = assignment.settings.rules(self._task.direction)
        self._tools = ToolCalls(services, files, assignment)
        self._messages = list(assignment.transcript)

    async def perform(self) -> Moved | Conclusion | None:
        """None when the store has already moved on, and says what comes next."""
        assignment, task, run, mask = self._assignment, self._task, self._run, self._services.vault
        is_under_way = bool(run.length or run.handoff_note)
        await self._files.prepare(task, keep_changes=run.duty == Duty.EXECUTE and is_under_way)
        tools = offers.offered(assignment)
        closing = tools[-1].name
        skills = await self._tools.skills()
        setup = offers.setup(mask(system_prompt(assignment, skills, closing)), tools, mask)
        occasion = Occasion(run.duty, run.role, task.direction, task.label, task.title, run.step, run.attempt)
        own, fallback = assignment.role.file.model, assignment.role.file.fallback_model
        choice = Choice(Options(own, fallback), assignment.settings.holding.models[own])
        if not self._messages:
            self._messages.append(
                Said(mask(duties.brief(assignment, await self._diff(), await self._guidance())))
            )
        was_interrupted = bool(run.interrupted)

        while True:
            if turns := conduct.turns_of(self._messages):
                if turns[-1][0].stop is Stop.CONTEXT_FULL:
                    return await self._hand_off()
                if turns[-1][0].stop is not Stop.REFUSED and (conclusion := await self._answer(turns[-1])):
                    return conclusion
                if reason := conduct.reason_to_end(turns, self._rules.turns_per_run):
                    return partial(corrector.fail_run, task_id=task.id, reason=reason)
                if isinstance(self._messages[-1], Reply):
                    self._messages.append(Said(f"Your run is not over until you call {closing}. Go on."))
                if was_interrupted:
                    self._messages.append(Said(f"Your run was interrupted. {await self._handoff_note()}"))
            was_interrupted = False
            messages = tuple(self._messages)
            outcome = await self._calls.call(task.id, choice, setup, messages, occasion, self._end_at_once)
            if isinstance(outcome, Moved):
                return outcome
            if not isinstance(outcome, Fault):
                self._messages.append(outcome)
            elif outcome.kind is FaultKind.CONTEXT_FULL:
                return await self._hand_off(outcome.sentence)
            else:
                return None

    def _end_at_once(self, tx: Tx, reply: Reply) -> Moved | None:
        """Anything but a lone, valid submission that touches no file is left to `_answer`."""
        if reply.stop is not Stop.FINISHED or len(calls := reply.calls) != 1:
            return None
        try:
            if not (tool := self._tools.find(calls[0])).ends_run:
                return None
            conclusion = conclusion_of(self._files, self._assignment, read_input(tool.input, calls[0]))
        except Refusal:
            return None
        return move_on(tx, self._task.id, conclusion) if conclusion else None

    async def _answer(self, turn: Turn) -> Conclusion | None:
        reply, results = turn
        pending = conduct.unanswered(turn)
        for call in pending:
            try:
                if reply.stop in NOT_RUN:
                    raise mistake(NOT_RUN[reply.stop])
                tool = self._tools.find(call)
                if not tool.ends_run:
                    result = await self._tools.answer(tool, call)
                elif call is not pending[-1] or any(earlier.is_error for earlier in results):
                    raise mistake(
                        f"Look at the results of your other calls first, then call {tool.name} alone."
                    )
                else:
                    return await submit(
                        self._services, self._files, self._assignment, read_input(tool.input, call)
                    )
            except Refusal as refusal:
                if refusal.code in NOT_THE_ROLES_TO_MEND:
                    raise
                result = await self._tools.refuse(call, refusal)
            results.append(result)
            self._messages.append(result)
        return None

    async def _diff(self) -> str | None:
        task = self._task
        old, new = (
            (task.accepted, task.candidate) if self._run.duty == Duty.VERIFY else (task.base, task.accepted)
        )
        if self._run.duty not in (Duty.VERIFY, Duty.REVIEW, Duty.LEAD):
            return None
        # Whoever judges a change sees all of it that the unit may, however narrow their own role.
        return await self._files.diff(old, new, self._assignment.settings.authority(task.unit).may_see)

    async def _guidance(self) -> dict[str, str]:
        task, now = self._task, self._assignment.settings
        if task.direction == HOLDING or not now.direction(task.direction).repo:
            return {}
        return await self._files.guidance(now.authority(task.unit).may_read)

    async def _hand_off(self, detail: str = "") -> Conclusion:
        task = self._task
        if not conduct.turns_of(self._messages):
            reason = f"The brief alone does not fit in the model's context. {detail}".rstrip()
            return partial(corrector.fail_run, task_id=task.id, reason=reason)
        note = await self._handoff_note()
        return partial(corrector.hand_off, task_id=task.id, reason="its context was full", note=note)

    async def _handoff_note(self) -> str:
        note = handoff_note(self._assignment, self._messages, await self._files.commits())
        return self._services.vault(note)
