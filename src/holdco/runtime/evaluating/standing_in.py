"""What stands in for the world in a trial: recorded replies for tools, and the case for the founder."""

import json
from collections.abc import Awaitable
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any

from holdco.addresses import web_url
from holdco.capabilities import FETCH, SEARCH
from holdco.company import gate, sources, tasks
from holdco.company.contracts import Stage
from holdco.company.moves import Inspection, Preparation, Work
from holdco.refusal import mistake
from holdco.runtime.inspections import Inspector
from holdco.runtime.role_tools.tool import Bench
from holdco.runtime.role_tools.web_tools import part_of
from holdco.runtime.services import Conclusion, Services
from holdco.runtime.task_files import TaskFiles
from holdco.store.transaction import Tx
from holdco.transcript import ToolCall, ToolResult
from holdco.workspace.case_schema import CaseFile, Recording

UNRECORDED = "Done."


@dataclass(frozen=True)
class Result:
    failed_check: str | None
    handed_off: str
    diff: str | None


class CaseStandIn:
    def __init__(self, case: CaseFile, task: int, is_solo: bool) -> None:
        self._case, self._task = case, task
        self._ends_at = (Stage.REVIEW, Stage.ACCEPT) if is_solo else (Stage.ACCEPT,)
        self._unused = list(case.replies)
        self.result: Result | None = None

    def move(self, services: Services, files: TaskFiles, work: Work) -> Awaitable[Conclusion] | None:
        is_over = work.task.id == self._task and work.task.stage in self._ends_at
        return self._inspect(services, files, work) if is_over and not isinstance(work, Preparation) else None

    async def answer(self, bench: Bench, call: ToolCall) -> ToolResult:
        task, run, unrecorded = bench.assignment.task, bench.assignment.run, UNRECORDED
        if call.name == FETCH:
            return await self._fetch(bench, call)
        if call.name == SEARCH:
            await bench.services.admit(task.id, sources.permitted, SEARCH, call.input["query"])
            unrecorded = "Nothing was found."
        found = self._recording(call.name, call.input, or_any=True)
        result = ToolResult(call.id, found.text if found else unrecorded, bool(found and found.fails))
        return await bench.services.write(gate.finish_tool, task, run.id, result, call.name)

    def action(self, name: str, arguments: dict[str, Any]) -> tuple[int, str]:
        found = self._recording(name, arguments, or_any=True)
        return (int(found.fails), found.text) if found else (0, UNRECORDED)

    async def _inspect(self, services: Services, files: TaskFiles, work: Work) -> Conclusion:
        task = work.task
        await files.prepare(task, keep_changes=False)
        inspection = Inspection(task, work.contract, work.settings, work.steps, work.attachments)
        failure = await Inspector(services, files, inspection).first_failure(
            self._case.checks, task.accepted, True
        )
        handed_off = "\n\n".join(
            f"{step.title}: {step.handoff.summary}\n{json.dumps(step.handoff.outputs, ensure_ascii=False)}"
            for step in work.steps
            if step.handoff
        )
        diff = await files.diff(task.base, task.accepted, work.settings.authority(task.unit).may_see)
        self.result = Result(failure, handed_off, diff)
        return partial(_finish, task_id=task.id)

    async def _fetch(self, bench: Bench, call: ToolCall) -> ToolResult:
        task, run = bench.assignment.task, bench.assignment.run
        try:
            url = web_url(call.input["url"])
        except ValueError as error:
            raise mistake(str(error)) from None
        await bench.services.admit(task.id, sources.permitted, FETCH, url.raw_host or "")
        found = self._recording(call.name, call.input) or self._recording(call.name, {"url": str(url)})
        if not found or found.fails:
            raise mistake(found.text if found else f"{url} was not fetched. It cannot be reached.")
        text = found.text

        def keep(tx: Tx) -> ToolResult:
            source = sources.keep(tx, task, run, str(url), str(url), sha256(text.encode()).hexdigest(), text)
            return gate.finish_tool(
                tx, task, run.id, ToolResult(call.id, part_of(source, text, 0)), call.name
            )

        return await bench.services.write(keep)

    def _recording(self, tool: str, arguments: dict[str, Any], or_any: bool = False) -> Recording | None:
        """One that fits, unused first. A model seldom words a call twice alike, hence `or_any`."""
        own = [each for each in (*self._unused, *reversed(self._case.replies)) if each.tool == tool]
        found = next((each for each in own if each.fits(arguments)), own[0] if own and or_any else None)
        if found in self._unused:
            self._unused.remove(found)
        return found


def _finish(tx: Tx, task_id: int) -> None:
    tasks.finish(tx, tasks.get(tx, task_id), tasks.State.DONE)
