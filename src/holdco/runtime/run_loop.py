"""One run: call the model, answer its tool calls, and go round until it submits or must be ended."""

from collections.abc import Callable
from functools import partial

from pydantic import BaseModel

from holdco.company import gate, progress
from holdco.company.contracts import Stage
from holdco.company.faults import Fault, FaultKind
from holdco.company.moves import Assignment
from holdco.models.port import Occasion
from holdco.refusal import Refusal
from holdco.runtime import briefs, conduct, offers
from holdco.runtime.calls import Calls, Choice
from holdco.runtime.conduct import Turn
from holdco.runtime.offers import SubmitPlan, SubmitResult, SubmitVerdict
from holdco.runtime.services import Services, in_thread
from holdco.runtime.task_files import TaskFiles
from holdco.runtime.tool_calls import ToolCalls, listed, mistake, read_input
from holdco.store.transaction import Tx
from holdco.transcript import Reply, Said, Stop

# The rule that ends a stage. It commits together with the choice of the next move.
Conclusion = Callable[[Tx], object]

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

    async def perform(self) -> Conclusion | None:
        """None when the store has already moved on, and says what comes next."""
        assignment, task, run, mask = self._assignment, self._task, self._run, self._services.vault
        is_under_way = bool(run.length or run.handoff_note)
        await self._files.prepare(task, keep_changes=run.duty == Stage.EXECUTE and is_under_way)
        tools = offers.offered(assignment)
        submit = next(tool.name for tool in tools if tool.name in offers.SUBMITS)
        setup = offers.setup(mask(briefs.system_prompt(assignment.role, submit)), tools, mask)
        occasion = Occasion(run.duty, run.role, task.direction, task.label, task.title, run.step, run.attempt)
        model = assignment.role.file.model
        choice = Choice(model, assignment.settings.holding.models[model])
        if not self._messages:
            self._messages.append(Said(mask(briefs.brief(assignment, await self._diff()))))
        was_interrupted = bool(run.interrupted)

        while True:
            if turns := conduct.turns_of(self._messages):
                if turns[-1][0].stop is Stop.CONTEXT_FULL:
                    return await self._hand_off()
                if turns[-1][0].stop is not Stop.REFUSED and (conclusion := await self._answer(turns[-1])):
                    return conclusion
                if reason := conduct.reason_to_end(turns, self._rules.turns_per_run):
                    return partial(progress.fail_run, task_id=task.id, reason=reason)
                if isinstance(self._messages[-1], Reply):
                    self._messages.append(Said(f"Your run is not over until you call {submit}. Go on."))
                if was_interrupted:
                    self._messages.append(Said(f"Your run was interrupted. {await self._handoff_note()}"))
            was_interrupted = False
            outcome = await self._calls.call(task.id, choice, setup, tuple(self._messages), occasion)
            if not isinstance(outcome, Fault):
                self._messages.append(outcome)
            elif outcome.kind is FaultKind.CONTEXT_FULL:
                return await self._hand_off()
            else:
                return None

    async def _answer(self, turn: Turn) -> Conclusion | None:
        reply, results = turn
        pending = conduct.unanswered(turn)
        for call in pending:
            try:
                if reply.stop in NOT_RUN:
                    raise mistake(NOT_RUN[reply.stop])
                tool = self._tools.find(call)
                if tool.name not in offers.SUBMITS:
                    result = await self._tools.answer(tool, call)
                elif call is not pending[-1] or any(earlier.is_error for earlier in results):
                    raise mistake(
                        f"Look at the results of your other calls first, then call {tool.name} alone."
                    )
                else:
                    return await self._submit(read_input(tool.input, call))
            except Refusal as refusal:
                if refusal.code not in ("bad_tool_call", "not_permitted"):
                    raise
                result = await self._tools.refuse(call, refusal)
            results.append(result)
            self._messages.append(result)
        return None

    async def _submit(self, given: BaseModel) -> Conclusion:
        task = self._task
        if isinstance(given, SubmitPlan):
            if len(given.steps) > self._rules.steps_per_task:
                raise mistake(
                    f"A plan has at most {self._rules.steps_per_task} steps, not {len(given.steps)}."
                )
            steps = [(step.title, step.criterion) for step in given.steps]
            return partial(progress.submit_plan, task_id=task.id, steps=steps)
        if isinstance(given, SubmitVerdict):
            return partial(
                progress.submit_verdict, task_id=task.id, accepted=given.accepted, reason=given.reason
            )
        assert isinstance(given, SubmitResult)
        commit, remarks = await self._commit_step()
        return partial(
            progress.submit_result, task_id=task.id, summary=given.summary + remarks, commit=commit
        )

    async def _commit_step(self) -> tuple[str | None, str]:
        files, task = self._files, self._task
        if not files.accepted:
            return None, ""
        authority = await self._services.admit(task.id, gate.authority_now)
        message = (
            f"{self._assignment.steps[task.step - 1].title}\n\n{task.label} step {task.step}: {task.title}"
        )
        snapshot = await in_thread(files.worktree.snapshot, files.accepted, message, authority.may_write)
        files.is_now_at(snapshot.commit)
        left_out = {"not allowed": snapshot.undone, "ignored by git": snapshot.ignored}
        remarks = (f"\n[Left out, as {why}: {listed(paths)}]" for why, paths in left_out.items() if paths)
        return snapshot.commit, "".join(remarks)

    async def _diff(self) -> str | None:
        task = self._task
        spans = {Stage.VERIFY: (task.accepted, task.candidate), Stage.REVIEW: (task.base, task.accepted)}
        old, new = spans.get(Stage(self._run.duty), (None, None))
        if not old or not new or old == new:
            return None
        # Whoever judges a change sees all of it that the unit may, however narrow their own role.
        unit_may_see = self._assignment.settings.authority(task.unit).may_see
        return (await in_thread(self._files.repository.diff, old, new, unit_may_see)).text

    async def _hand_off(self) -> Conclusion:
        task = self._task
        if not conduct.turns_of(self._messages):
            reason = "The brief alone does not fit in the model's context."
            return partial(progress.fail_run, task_id=task.id, reason=reason)
        note = await self._handoff_note()
        return partial(progress.hand_off, task_id=task.id, reason="its context was full", note=note)

    async def _handoff_note(self) -> str:
        note = briefs.handoff_note(self._assignment, self._messages, await self._files.commits())
        return self._services.vault(note)
