"""The tools that a run is offered. Each is declared once: its input, its capability and its duties."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

from holdco.capabilities import READ, RUN, WRITE, Authority
from holdco.company.contracts import Stage
from holdco.company.moves import Assignment
from holdco.tools import files
from holdco.workspace.schema import CardClass

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class Input(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class PlannedStep(Input):
    title: Line = Field(description="What to do, in one line")
    criterion: Prose = Field(description="How someone who sees only the result can tell that it is right")


class SubmitPlan(Input):
    """Hand in the plan. This ends your run."""

    steps: list[PlannedStep] = Field(min_length=1)


class SubmitResult(Input):
    """Hand in the step for verification. This ends your run."""

    summary: Prose = Field(description="What you did and where, what you assumed, and what is not done")


class SubmitVerdict(Input):
    """Hand in your verdict. This ends your run."""

    reason: Prose = Field(
        description="The evidence. For a rejection: what is wrong, where, and what would pass"
    )
    accepted: bool = Field(strict=True)


class RunCommand(Input):
    """Run a shell command on the files, with no network. Changes that you may not make are undone."""

    command: Annotated[str, StringConstraints(min_length=1, max_length=100_000, pattern=r"^[^\x00]*$")]


class ReadAttachment(Input):
    """Read a file that the founder attached to the task."""

    name: str
    start: int = Field(0, ge=0, description="The character to start at")


class AskFounder(Input):
    """Ask the founder something that only they can decide. The task waits, often for hours, so first
    look for the answer in the brief and the files. An answer grants no authority."""

    question: Prose = Field(description="One precise question that can be answered without other context")
    options: list[Line] = Field([], max_length=9)
    recommendation: Line | None = Field(None, description="The answer that you would choose")
    card_class: CardClass = Field("reversible", alias="class", description="How hard the choice is to undo")
    deadline: str | None = Field(
        None, description="Such as 12h. A reversible question then takes your recommendation as its answer"
    )


class RequestAuthority(Input):
    """Ask for a capability that you were refused and cannot do the step without. The task waits."""

    capability: Line = Field(description="As narrow as will do, such as write_file(docs/**)")
    reason: Prose


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    input: type[BaseModel]
    duties: tuple[Stage, ...]
    capability: str | None = None
    on_files: Callable[[Path, Authority, Any], str] | None = None
    is_repeatable: bool = True  # safe to do again after an interruption
    file_params: tuple[str, ...] | None = None  # set for an action

    @cached_property
    def definition(self) -> dict[str, Any]:
        schema = self.input.model_json_schema()
        description = " ".join(schema.pop("description", self.name).split())
        return {"name": self.name, "description": description, "input_schema": _without_titles(schema)}


_EVERYONE = (Stage.PLAN, Stage.EXECUTE, Stage.VERIFY, Stage.REVIEW)
_EXECUTOR = (Stage.EXECUTE,)

TOOLS = (
    Tool("list_files", files.ListFiles, _EVERYONE, READ, files.list_files),
    Tool("search_files", files.SearchFiles, _EVERYONE, READ, files.search_files),
    Tool("read_file", files.ReadFile, _EVERYONE, READ, files.read_file),
    Tool("write_file", files.WriteFile, _EXECUTOR, WRITE, files.write_file),
    Tool("edit_file", files.EditFile, _EXECUTOR, WRITE, files.edit_file, is_repeatable=False),
    Tool("delete_file", files.DeleteFile, _EXECUTOR, WRITE, files.delete_file, is_repeatable=False),
    Tool("run_command", RunCommand, _EXECUTOR, RUN, is_repeatable=False),
    Tool("read_attachment", ReadAttachment, _EVERYONE),
    Tool("ask_founder", AskFounder, (Stage.PLAN, Stage.EXECUTE)),
    Tool("request_authority", RequestAuthority, _EXECUTOR),
    Tool("submit_plan", SubmitPlan, (Stage.PLAN,)),
    Tool("submit_result", SubmitResult, _EXECUTOR),
    Tool("submit_verdict", SubmitVerdict, (Stage.VERIFY, Stage.REVIEW)),
)
NAMES = tuple(tool.name for tool in TOOLS)
SUBMITS = ("submit_plan", "submit_result", "submit_verdict")


@dataclass(frozen=True)
class Setup:
    system: str
    tools: tuple[dict[str, Any], ...]
    stored: bytes
    hash: str


def tools_for_duty(assignment: Assignment) -> dict[str, Tool]:
    """Whether or not the role holds them: the gate decides that on every call."""
    duty, actions = assignment.run.duty, assignment.settings.holding.actions
    tools = _built_in(duty)
    if duty != Stage.EXECUTE or not actions:
        return tools
    return tools | {
        name: _action_tool(name, action.description, action.card_class, tuple(action.params.items()))
        for name, action in actions.items()
    }


def offered(assignment: Assignment) -> tuple[Tool, ...]:
    return tuple(
        tool
        for tool in tools_for_duty(assignment).values()
        if tool.capability is None or assignment.authority.offers(tool.capability)
        if tool.input is not ReadAttachment or assignment.attachments
    )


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
    effect = "It runs at once." if card_class == "reversible" else "It runs once the founder has approved it."
    model = create_model(
        name,
        __doc__=f"{description.rstrip('.')}. This acts on the outside world. {effect}".lstrip(". "),
        __config__=ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, str_max_length=100_000),
        **fields,
    )
    return Tool(name, model, _EXECUTOR, name, file_params=tuple(p for p, kind in params if kind == "file"))


def _without_titles(schema: dict[str, Any]) -> dict[str, Any]:
    """pydantic's titles only repeat the names, and every token of a tool is paid for on every call."""
    schema.pop("title", None)
    for inner in (*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()):
        _without_titles(inner)
    return schema
