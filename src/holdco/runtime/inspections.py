"""The stages that need no model: checks, a workflow's command, and what the founder is asked to accept."""

import asyncio
from collections.abc import Sequence
from functools import partial

from holdco import checks
from holdco.capabilities import READ, RUN, Authority, Capability
from holdco.company import acceptance, corrector, gate, progress, sources
from holdco.company.budgets import reservations
from holdco.company.contracts import Doer, Handoff, Stage, outputs_of
from holdco.company.moves import Inspection
from holdco.company.software import baselines
from holdco.company.software.baselines import Verdict
from holdco.decoding import decode
from holdco.names import RUNTIME
from holdco.refusal import Refusal
from holdco.runtime.attached_files import with_attachments
from holdco.runtime.commands import command_for, report, run_for
from holdco.runtime.services import Conclusion, Services, in_thread
from holdco.runtime.software.setting_up import environment_for
from holdco.runtime.task_files import TaskFiles
from holdco.text import cut_middle, listed
from holdco.tools.checks import DOCUMENTS, Pages, run_check
from holdco.tools.documents import for_check
from holdco.tools.file_listing import hidden_paths
from holdco.tools.processes import Finished

MOST_FILES_SHOWN, LARGEST_FILE_SHOWN = 12, 5_000_000
WITHHELD = "[Its output is withheld: it could read files that the mandate excludes.]"
MEND_CHECKS = "Make the task's checks pass"


class Inspector:
    def __init__(self, services: Services, files: TaskFiles, inspection: Inspection) -> None:
        self._services = services
        self._files = files
        self._inspection = inspection
        self._task = inspection.task
        self._authority = inspection.settings.authority(self._task.unit)

    async def perform(self) -> Conclusion:
        task = self._task
        await self._files.prepare(task, keep_changes=False)
        if task.stage == Stage.CHECK:
            return await self._check_task()
        if task.stage == Stage.TEST:
            return await self._check_step()
        if task.stage == Stage.EXECUTE and self._inspection.step.method.by == Doer.CODE:
            return await self._run_stage()
        diff = await self._files.diff(task.base, task.accepted, lambda path: True)
        return partial(
            acceptance.ask, task_id=task.id, diff=diff, changed=await in_thread(self._changed_files)
        )

    async def first_failure(
        self, listed_checks: Sequence[str], commit: str | None, from_founder: bool
    ) -> str | None:
        """Each check sees exactly the commit. Built-in ones go first, since they need no sandbox."""
        if not listed_checks:
            return None
        await self._files.root(to_change=False)
        commit = commit or self._files.accepted
        assert commit
        for check in filter(checks.is_built_in, listed_checks):
            read = partial(self._read, from_founder, commit)
            read_source = partial(self._read_source, from_founder, commit)
            look_up = partial(self._look_up, asyncio.get_running_loop())
            if failure := await in_thread(run_check, check, read, read_source, look_up):
                return f"The check `{check}` failed. {failure}"
        if commands := [check for check in listed_checks if not checks.is_built_in(check)]:
            await self._files.reset(commit)
        for command in commands:
            if not from_founder and (objection := self._authority.objection(RUN, command.strip())):
                return f"The check `{command}` could not be run. {objection}"
            if (finished := await self._run(command, from_founder)).exit_code != 0:
                return f"The check `{command}` failed. {cut_middle(report(finished), 8000)}"
        return None

    async def first_final_failure(self, commit: str | None) -> str | None:
        """The task's own checks, then its direction's."""
        contract, shared = self._inspection.contract, self._inspection.directions_checks
        own = [each for each in contract.checks if each not in shared]
        if (failure := await self.first_failure(own, commit, contract.is_founders)) or not (
            shared and commit
        ):
            return failure
        direction = self._task.direction
        subject = (direction, commit, baselines.terms_of(self._inspection.settings, direction))
        if await self._services.write(baselines.known, *subject) == Verdict(None):
            return None
        if not (failure := await self.first_failure(shared, commit, from_founder=True)):
            await self._services.write(baselines.keep, *subject, None)  # for the tasks that start from it
        return failure

    async def _check_task(self) -> Conclusion:
        task, contract = self._task, self._inspection.contract
        markers, base, commit = self._files.repository.conflict_markers, task.base, task.accepted
        if task.round and base and commit and (marked := await in_thread(markers, base, commit)):
            return send_back(
                task.id, "Finish resolving the conflict", f"Conflict markers remain in {listed(marked)}."
            )
        outputs = outputs_of(self._inspection.steps)
        for name in (name for name, kind in contract.outputs.items() if kind == "file"):
            if await in_thread(self._files.repository.read, commit or "", outputs[name]) is None:
                return send_back(
                    task.id, MEND_CHECKS, f"The output {name} names {outputs[name]}, which is gone."
                )
        if failure := await self.first_final_failure(task.accepted):
            return send_back(task.id, MEND_CHECKS, failure)
        return partial(progress.pass_checks, task_id=task.id, count=len(self._inspection.final_checks))

    async def _check_step(self) -> Conclusion:
        task, method = self._task, self._inspection.step.method
        if failure := await self.first_failure(method.checks, task.candidate, method.from_founder):
            return partial(corrector.fail_step, task_id=task.id, judge=RUNTIME, reason=failure)
        return partial(progress.pass_checks, task_id=task.id, count=len(method.checks))

    async def _run_stage(self) -> Conclusion:
        task, step, contract = self._task, self._inspection.step, self._inspection.contract
        summary, commit = "Left to its checks.", None
        if command := step.method.command:
            finished = await self._run(command, from_founder=True)
            summary = cut_middle(report(finished), 8000)
            if finished.exit_code != 0:
                return partial(
                    corrector.fail_step,
                    task_id=task.id,
                    judge=RUNTIME,
                    reason=f"`{command}` failed. {summary}",
                )
            may_write = self._authority.within(contract.write, contract.protect).may_write
            commit, remarks = await self._files.commit_step(task, step.title, may_write)
            summary += remarks
        return partial(
            progress.finish_step, task_id=task.id, doer=RUNTIME, handoff=Handoff(summary), commit=commit
        )

    async def _run(self, command: str, from_founder: bool) -> Finished:
        services, task = self._services, self._task
        shell = await services.shell(task.id, for_check=from_founder)
        root = await self._files.root(to_change=True)
        hidden = [] if from_founder else await in_thread(hidden_paths, root, self._authority)
        now = self._inspection.settings
        environment = await environment_for(services, self._files, now, task, shell)
        # It sees every file, and may run a role's code, which could print what no role may read.
        unexcluded = Authority(((Capability(READ),),), self._authority.exclusions)
        excluded = await in_thread(hidden_paths, root, unexcluded) if from_founder else []
        held = await services.admit(task.id, gate.begin_check)
        order = command_for(services, now, task.direction, command, root, held.hours, hidden, environment)
        async with with_attachments(services, self._inspection, order) as order:
            finished = await run_for(services, task.id, shell, order, WITHHELD if excluded else None)
        await services.write(reservations.settle_time, held, finished.milliseconds)
        services.announce_change()
        return finished

    def _changed_files(self) -> dict[str, bytes]:
        """As many as a card can show. The diff names them all."""
        repository, base, commit = self._files.repository, self._task.base, self._task.accepted
        paths = repository.changed_paths(base, commit)[:MOST_FILES_SHOWN] if base and commit else []
        contents = ((path, repository.read(commit or "", path)) for path in paths)
        return {path: each for path, each in contents if each is not None and len(each) <= LARGEST_FILE_SHOWN}

    def _read(self, from_founder: bool, commit: str, name: str) -> bytes | None:
        if name.startswith(checks.OUTPUT):
            output, steps = name.removeprefix(checks.OUTPUT), self._inspection.steps
            kinds = {
                each: kind for step in steps if step.handoff for each, kind in step.method.outputs.items()
            }
            value = outputs_of(steps).get(output)
            if value is None or kinds[output] != "file":
                return None if value is None else acceptance.as_text(value).encode()
            return self._read_file(from_founder, commit, value)
        if name.startswith(checks.ATTACHMENT):
            attached = self._inspection.attachments
            wanted = name.removeprefix(checks.ATTACHMENT)
            texts = [text for each, text in attached.items() if wanted in (each, "*")]
            return "\n\n".join(texts).encode() if texts else None
        if name.endswith(checks.ALL_INSIDE):
            return self._read_folder(from_founder, commit, name)
        return self._read_file(from_founder, commit, name)

    def _look_up(self, loop: asyncio.AbstractEventLoop, citations: list[str]) -> Pages:
        """Called from the check's thread."""

        async def cited() -> Pages:
            return await self._services.write(sources.cited, self._task.direction, citations)

        return asyncio.run_coroutine_threadsafe(cited(), loop).result()

    def _read_file(self, from_founder: bool, commit: str, path: str) -> bytes | None:
        return self._files.repository.read(commit, path) if self._may_read(from_founder, path) else None

    def _may_read(self, from_founder: bool, path: str) -> bool:
        """A failure quotes what was read, so no check reads personal data."""
        return not self._authority.is_personal(path) if from_founder else self._authority.may_see(path)

    def _read_folder(self, from_founder: bool, commit: str, glob: str) -> bytes | None:
        """Its text files and documents, as one text."""
        repository, folder = self._files.repository, glob.removeprefix("./").removesuffix("**")
        entries = [
            (path, entry)
            for path, entry in repository.tree(commit).items()
            if path.startswith(folder) and self._may_read(from_founder, path)
        ]
        with repository.contents() as content_of:
            texts = (_text_of(path, content_of(entry)) for path, entry in entries)
            return "\n\n".join(filter(None, texts)).encode() or None

    def _read_source(self, from_founder: bool, commit: str, name: str) -> bytes | None:
        """A source that was there before the task counts as it was then, so editing it proves nothing."""
        original = self._read(from_founder, self._files.base or commit, name)
        return self._read(from_founder, commit, name) if original is None else original


def _text_of(path: str, content: bytes) -> str | None:
    """Pictures are left out: reading each would make every check of their folder slow."""
    try:
        return decode(for_check(path, content) if path.lower().endswith(DOCUMENTS) else content)
    except Refusal:
        return None


def send_back(task: int, title: str, reason: str, rebased: tuple[str, str] | None = None) -> Conclusion:
    return partial(
        corrector.send_back, task_id=task, judge=RUNTIME, title=title, reason=reason, rebased=rebased
    )
