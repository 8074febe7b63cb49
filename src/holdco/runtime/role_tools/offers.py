"""The tools that a run is offered."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from hashlib import sha256
from typing import Any

from pydantic import ConfigDict, Field, create_model

from holdco.capabilities import READ, RUN, WRITE
from holdco.company.contracts import Duty
from holdco.company.moves import Assignment
from holdco.names import HOLDING
from holdco.runtime.role_tools import (
    forecast_tools,
    personal_tools,
    portfolio_tools,
    proposal_tools,
    submissions,
    web_tools,
)
from holdco.runtime.role_tools import tool_inputs as inputs
from holdco.runtime.role_tools.tool import DOERS, Tool
from holdco.runtime.servers import server_tools
from holdco.tools import file_inputs, files, history


def _may_create(run: Assignment) -> bool:
    return run.settings.rules(run.task.direction).temporaries > 0


def _has_repository(run: Assignment) -> bool:
    return run.task.direction != HOLDING and bool(run.settings.direction(run.task.direction).repo)


def _sees_commands(run: Assignment) -> bool:
    return run.authority.offers(RUN) or _has_repository(run)


_EVERYONE = tuple(Duty)
_EXECUTOR = (Duty.EXECUTE,)

TOOLS = (
    Tool("list_files", file_inputs.ListFiles, _EVERYONE, READ, files.list_files),
    Tool("search_files", file_inputs.SearchFiles, _EVERYONE, READ, files.search_files),
    Tool("read_file", file_inputs.ReadFile, _EVERYONE, READ),
    Tool("write_file", file_inputs.WriteFile, _EXECUTOR, WRITE, files.write_file),
    Tool("edit_file", file_inputs.EditFile, _EXECUTOR, WRITE, files.edit_file, is_repeatable=False),
    Tool("delete_file", file_inputs.DeleteFile, _EXECUTOR, WRITE, files.delete_file, is_repeatable=False),
    Tool("run_command", inputs.RunCommand, _EXECUTOR, RUN, is_repeatable=False),
    Tool("read_output", inputs.ReadOutput, _EXECUTOR, is_of_use=_sees_commands),
    Tool("git_diff", history.GitDiff, _EVERYONE, READ, is_of_use=_has_repository),
    Tool("git_log", history.GitLog, _EVERYONE, READ, is_of_use=_has_repository),
    Tool("git_blame", history.GitBlame, _EVERYONE, READ, is_of_use=_has_repository),
    Tool("read_attachment", inputs.ReadAttachment, _EVERYONE, is_of_use=lambda run: run.attachments),
    Tool("load_skill", inputs.LoadSkill, _EVERYONE, is_of_use=lambda run: run.role.file.skills),
    Tool(
        "search_memory",
        inputs.SearchMemory,
        (*DOERS, Duty.GOVERN, Duty.ANSWER),
        is_of_use=lambda run: run.memories,
    ),
    *web_tools.TOOLS,
    *personal_tools.TOOLS,
    *proposal_tools.TOOLS,
    *forecast_tools.TOOLS,
    Tool("read_task", inputs.ReadTask, (Duty.ANSWER,)),
    Tool("ask_founder", inputs.AskFounder, DOERS),
    Tool("ask_for_manual_action", inputs.AskForManualAction, _EXECUTOR),
    Tool("request_authority", inputs.RequestAuthority, _EXECUTOR),
    Tool("create_role", inputs.CreateRole, (Duty.LEAD,), is_of_use=_may_create),
    Tool("create_team", inputs.CreateTeam, (Duty.LEAD,), is_of_use=_may_create),
    *(Tool(name, schema, (Duty.GOVERN,)) for name, schema in portfolio_tools.INPUTS.items()),
    Tool("submit_plan", submissions.SubmitPlan, (Duty.PLAN,)),
    Tool("submit_result", submissions.SubmitResult, _EXECUTOR),
    Tool("submit_verdict", submissions.SubmitVerdict, (Duty.VERIFY, Duty.REVIEW)),
    Tool("submit_assignments", submissions.SubmitAssignments, (Duty.LEAD,)),
    Tool("submit_decisions", submissions.SubmitDecisions, (Duty.STEER,)),
    Tool("submit_summary", submissions.SubmitSummary, (Duty.GOVERN,)),
    Tool("submit_ruling", submissions.SubmitRuling, (Duty.DECIDE,)),
    Tool("submit_marks", submissions.SubmitMarks, (Duty.MARK,)),
    Tool("submit_answer", submissions.SubmitAnswer, (Duty.ANSWER,)),
)
NAMES = tuple(tool.name for tool in TOOLS)


@dataclass(frozen=True)
class Setup:
    system: str
    tools: tuple[dict[str, Any], ...]
    stored: bytes
    hash: str


def tools_for_duty(assignment: Assignment) -> dict[str, Tool]:
    """Whether or not the role holds them: the gate decides that on every call."""
    duty, actions = assignment.run.duty, assignment.settings.holding.actions
    tools = dict(_built_in(duty))
    _, closing = tools.popitem()
    if duty == Duty.EXECUTE:
        for name, action in actions.items():
            tools[name] = server_tools.tool_for(name, action) or _action_tool(
                name, action.description, action.card_class, tuple(action.params.items())
            )
    if duty in (Duty.EXECUTE, Duty.LEAD):
        method = assignment.step.method
        if method.outputs or method.return_to:
            closing = _with_outputs(closing, tuple(method.outputs.items()), bool(method.return_to))
    return tools | {closing.name: closing}


def offered(assignment: Assignment) -> tuple[Tool, ...]:
    """The one that ends the run comes last."""
    return tuple(
        tool
        for tool in tools_for_duty(assignment).values()
        if tool.capability is None or assignment.authority.offers(tool.capability)
        if tool.is_of_use is None or tool.is_of_use(assignment)
    )


@lru_cache(maxsize=512)
def _with_outputs(tool: Tool, outputs: tuple[tuple[str, str], ...], may_send_back: bool) -> Tool:
    return replace(tool, input=submissions.extended(tool.input, outputs, may_send_back))


@lru_cache(maxsize=512)
def setup(system: str, tools: tuple[Tool, ...], mask: Callable[[str], str] = str) -> Setup:
    definitions = tuple(
        tool.definition | {"description": mask(tool.definition["description"])} for tool in tools
    )
    stored = json.dumps({"system": system, "tools": definitions}).encode()
    return Setup(system, definitions, stored, sha256(stored).hexdigest())


@cache
def _built_in(duty: str) -> dict[str, Tool]:
    return {tool.name: tool for tool in TOOLS if duty in tool.duties}


@lru_cache(maxsize=512)
def _action_tool(name: str, description: str, card_class: str, params: tuple[tuple[str, str], ...]) -> Tool:
    kinds = {"string": str, "number": int | float, "boolean": bool, "file": str}
    # By alias, since a founder may give a parameter a name that pydantic keeps for itself.
    fields: dict[str, Any] = {
        f"p{index}": (
            kinds[kind],
            Field(alias=param, description="A file's path" if kind == "file" else None),
        )
        for index, (param, kind) in enumerate(params)
    }
    effect = f"It {'can' if card_class == 'reversible' else 'cannot'} be undone, and may wait for approval."
    model = create_model(
        name,
        __doc__=f"{description.rstrip('.')}. This acts on the outside world. {effect}".lstrip(". "),
        __config__=ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, str_max_length=100_000),
        **fields,
    )
    return Tool(name, model, _EXECUTOR, name, file_params=tuple(p for p, kind in params if kind == "file"))
