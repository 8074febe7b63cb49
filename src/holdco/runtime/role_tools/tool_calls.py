"""Answering one tool call: through the gate, done, and its result stored."""

import json
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from holdco.capabilities import READ, WRITE, Capability
from holdco.checks import ATTACHMENT
from holdco.company import authority, gate, memory, outputs, questions
from holdco.company.contracts import Duty
from holdco.company.gate import ToolPermit
from holdco.company.leads import soundings, temporaries
from holdco.company.moves import Assignment
from holdco.company.portfolio import governing
from holdco.deadlines import read_deadline
from holdco.names import task_number
from holdco.refusal import Refusal, mistake, nearest
from holdco.runtime.attached_files import with_attachments
from holdco.runtime.briefs import answer_briefs
from holdco.runtime.briefs.sections import remembered
from holdco.runtime.commands import command_for, report, run_for
from holdco.runtime.role_tools import offers, reading
from holdco.runtime.role_tools.action_calls import call_action
from holdco.runtime.role_tools.portfolio_tools import PortfolioCall
from holdco.runtime.role_tools.reading import PAGE_CHARACTERS
from holdco.runtime.role_tools.tool import Bench, Tool
from holdco.runtime.role_tools.tool_inputs import (
    AskForManualAction,
    AskFounder,
    CreateRole,
    CreateTeam,
    LoadSkill,
    ReadAttachment,
    ReadOutput,
    ReadTask,
    RequestAuthority,
    RunCommand,
    SearchMemory,
)
from holdco.runtime.services import Services, in_thread
from holdco.runtime.software.setting_up import environment_for
from holdco.runtime.task_files import TaskFiles
from holdco.text import cut_middle, listed, one_line
from holdco.tools import history
from holdco.tools.file_inputs import DeleteFile, EditFile, ReadFile, WriteFile
from holdco.tools.file_listing import hidden_paths
from holdco.tools.formats import Reading
from holdco.transcript import Picture, ToolCall, ToolResult
from holdco.workspace.skills import Skill, find_skill, read_skill

INTERRUPTED = "This was interrupted, and has not been run again. It may have had some or all of its effect."

Input = TypeVar("Input", bound=BaseModel)


def read_input(schema: type[Input], call: ToolCall) -> Input:
    try:
        return schema.model_validate(call.input)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:10])
        raise mistake(f"The input of {call.name} is not valid. {'; '.join(problems)}") from None


class ToolCalls:
    def __init__(self, services: Services, files: TaskFiles, assignment: Assignment) -> None:
        self._services = services
        self._files = files
        self._assignment = assignment
        self._task = assignment.task

    def find(self, call: ToolCall) -> Tool:
        if tool := offers.tools_for_duty(self._assignment).get(call.name):
            return tool
        exists = call.name in self._assignment.settings.holding.actions or call.name in offers.NAMES
        hint = nearest(call.name, [tool.name for tool in offers.offered(self._assignment)])
        raise Refusal("not_permitted" if exists else "bad_tool_call", f"You have no tool {call.name}.{hint}")

    async def answer(self, tool: Tool, call: ToolCall) -> ToolResult:
        services, task, given = self._services, self._task, read_input(tool.input, call)
        if tool.perform:
            bench, stand_in = Bench(services, self._files, self._assignment), services.ports.stand_in
            if stand_in and not tool.is_performed_in_trials:
                return await stand_in.answer(bench, call)
            return await tool.perform(bench, call, given)
        if tool.file_params is not None:
            arguments = given.model_dump(by_alias=True)
            return await call_action(services, self._files, self._assignment, tool, call.id, arguments)
        match given:
            case AskFounder():
                return await services.admit(task.id, questions.ask, call.id, self._question(given))
            case AskForManualAction():
                manual = questions.Question(given.action, context=given.context, is_manual=True)
                return await services.admit(task.id, questions.ask, call.id, manual)
            case RequestAuthority():
                return await services.admit(
                    task.id, authority.request, call.id, _capability(given.capability), given.reason
                )
            case RunCommand():
                return await self._run_command(call, given.command)
            case ReadAttachment():
                part = await reading.read_attached(services, self._assignment, given)
                return await self._store(call, part.text, part.pictures)
            case ReadFile():
                part = await self._read(given)
                return await self._store(call, part.text, part.pictures)
            case ReadOutput():
                whole = await services.write(outputs.read, given.output, task.id)
                return await self._store(call, _page(whole, given.start))
            case ReadTask():
                found = await services.write(soundings.dossier, task.direction, task_number(given.task))
                return await self._store(call, cut_middle(answer_briefs.describe(found), PAGE_CHARACTERS))
            case history.HistoryInput():
                return await self._store(call, await self._history(given))
            case LoadSkill():
                return await self._store(call, await self._skill(given))
            case SearchMemory():
                return await self._store(call, await self._memories(given))
            case CreateRole():
                role = (_terms(given), given.duty, given.instructions)
                return await services.admit(task.id, temporaries.create_role, call.id, *role)
            case CreateTeam():
                team = (_terms(given), given.goal, given.usd, given.lead)
                return await services.admit(task.id, temporaries.create_team, call.id, *team)
            case PortfolioCall():
                return await services.admit(task.id, governing.act, call.id, call.name, given.apply)
            case _:
                return await self._use_files(tool, call, given)

    async def skills(self) -> list[Skill]:
        root, direction = self._services.workspace.root, self._task.direction
        names, kept = self._assignment.role.file.skills, self._assignment.settings.kept_skills
        return [await in_thread(find_skill, root, direction, name, kept) for name in names]

    async def refuse(self, call: ToolCall, refusal: Refusal) -> ToolResult:
        is_refusal = refusal.code == "not_permitted"
        summary = refusal.sentence if is_refusal else f"{call.name} failed: {one_line(refusal.sentence)}"
        result = ToolResult(call.id, refusal.sentence, is_error=True)
        run = self._assignment.run.id
        return await self._services.write(gate.finish_tool, self._task, run, result, summary, is_refusal)

    async def _use_files(self, tool: Tool, call: ToolCall, given: BaseModel) -> ToolResult:
        assert tool.on_files and tool.capability
        if isinstance(given, WriteFile | EditFile | DeleteFile):
            root = await self._files.root_to_write(given.path)
        else:
            root = await self._files.root(to_change=tool.capability == WRITE)
        permit = await self._services.admit(self._task.id, gate.begin_tool, once=not tool.is_repeatable)
        if permit.was_started:
            raise mistake(INTERRUPTED)
        if not permit.authority.offers(tool.capability):
            raise Refusal("not_permitted", f"{tool.capability} is outside your grant.")
        authority = (
            await self._files.guarded(permit.authority) if tool.capability == WRITE else permit.authority
        )
        return await self._store(call, await in_thread(tool.on_files, root, authority, given))

    async def _read(self, given: ReadFile) -> Reading:
        if given.path.startswith(ATTACHMENT):
            return await reading.read_attached(self._services, self._assignment, given)
        root = await self._files.root(to_change=False)
        permit = await self._services.admit(self._task.id, gate.begin_tool, once=False)
        if not permit.authority.offers(READ):
            raise Refusal("not_permitted", f"{READ} is outside your grant.")
        try:
            return await reading.read(self._assignment, root, permit.authority, given)
        except Refusal as refusal:
            if refusal.code != "bad_tool_call" or given.path not in self._assignment.attachments:
                raise
            raise mistake(f"{refusal.sentence} For the attachment, read {ATTACHMENT}{given.path}.") from None

    async def _history(self, given: history.HistoryInput) -> str:
        files = self._files
        await files.root(to_change=False)
        authority = await self._services.admit(self._task.id, gate.authority_now)
        assert files.base and files.accepted
        tip = self._task.candidate or files.accepted
        if isinstance(given, history.GitDiff) and self._assignment.run.duty == Duty.EXECUTE:
            tip = await in_thread(files.worktree.draft, files.accepted, authority.may_write)
        return await in_thread(history.show, files.repository, authority, files.base, tip, given)

    async def _run_command(self, call: ToolCall, command: str) -> ToolResult:
        services, task = self._services, self._task
        await services.admit(task.id, gate.check_command, command)  # a refused command needs no sandbox
        shell, root = await services.shell(task.id, for_check=False), await self._files.root(to_change=True)
        now = self._assignment.settings
        environment = await environment_for(services, self._files, now, task, shell)
        permit = await services.admit(task.id, gate.begin_tool, once=True, command=command)
        if not permit.time:
            raise mistake(INTERRUPTED + await self._confine(permit))
        hidden = await in_thread(hidden_paths, root, permit.authority)
        order = command_for(
            services, now, task.direction, command, root, permit.time.hours, hidden, environment
        )
        async with with_attachments(services, self._assignment, order) as order:
            finished = await run_for(services, task.id, shell, order)
        evidence = f"$ {cut_middle(services.vault(command), 500)}\n{cut_middle(report(finished), 2000)}"
        await services.write(gate.finish_command, permit.time, finished.milliseconds, evidence)
        services.announce_change()
        undone = await self._confine(permit)
        result = ToolResult(call.id, report(finished) + undone, finished.exit_code != 0 or bool(undone))
        summary = f"{self._summary(call)}.{undone}" if undone else self._summary(call)
        run = self._assignment.run.id
        return await services.write(gate.finish_tool, task, run, result, summary, bool(undone))

    async def _confine(self, permit: ToolPermit) -> str:
        assert self._files.accepted
        undone = await in_thread(
            self._files.worktree.confine, self._files.accepted, permit.authority.may_write
        )
        return f"\nThese changes were not allowed, and have been undone: {listed(undone)}" if undone else ""

    async def _store(self, call: ToolCall, text: str, pictures: tuple[Picture, ...] = ()) -> ToolResult:
        result, run = ToolResult(call.id, text, pictures=pictures), self._assignment.run.id
        return await self._services.write(gate.finish_tool, self._task, run, result, self._summary(call))

    def _summary(self, call: ToolCall) -> str:
        keys = ("command", "pattern", "path", "name", "query", "task")
        subject = next((call.input[key] for key in keys if key in call.input), "")
        subject = subject if isinstance(subject, str) else json.dumps(subject)
        return f"{call.name} {one_line(self._services.vault(subject))}".strip()

    def _question(self, given: AskFounder) -> questions.Question:
        zone = self._assignment.settings.holding.timezone
        deadline = (
            read_deadline(given.deadline, self._services.ports.clock(), zone) if given.deadline else None
        )
        return questions.Question(
            given.question,
            given.options,
            given.recommendation,
            given.card_class,
            deadline,
            given.context,
            given.outdates,
        )

    async def _skill(self, given: LoadSkill) -> str:
        skills = {skill.name: skill for skill in await self.skills()}
        if given.name not in skills:
            raise mistake(f"You have no skill {given.name}.{nearest(given.name, list(skills))}")
        return await in_thread(read_skill, skills[given.name], given.file)

    async def _memories(self, given: SearchMemory) -> str:
        task, role = self._task, self._assignment.run.role
        room = self._assignment.settings.rules(task.direction).memory_characters
        found = await self._services.write(memory.search, task.unit, role, given.query, room)
        return remembered(found) or "Nothing in memory matches."


def _page(text: str, start: int) -> str:
    end = start + PAGE_CHARACTERS
    return text[start:end] + (f"\n[It goes on at start={end}.]" if end < len(text) else "\n[The end.]")


def _capability(text: str) -> Capability:
    try:
        return Capability.parse(text)
    except ValueError as error:
        raise mistake(f"{error}.") from None


def _terms(given: CreateRole | CreateTeam) -> temporaries.Terms:
    held = [_capability(each) for each in given.capabilities]
    return temporaries.Terms(given.name, given.reason, held, given.lifetime_hours)
