"""A tool is declared once: its input, its capability, its duties and what it does."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from holdco.capabilities import Authority
from holdco.company.contracts import Duty
from holdco.company.moves import Assignment
from holdco.runtime.role_tools import submissions
from holdco.runtime.services import Services
from holdco.runtime.task_files import TaskFiles
from holdco.transcript import ToolCall, ToolResult

DOERS = (Duty.PLAN, Duty.EXECUTE, Duty.LEAD, Duty.STEER)  # as against those who judge, or only answer


@dataclass(frozen=True)
class Bench:
    """What a tool works with. It passes the gate itself, and stores its result by `gate.finish_tool`."""

    services: Services
    files: TaskFiles
    assignment: Assignment


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    input: type[BaseModel]
    duties: tuple[Duty, ...]
    capability: str | None = None
    on_files: Callable[[Path, Authority, Any], str] | None = None
    is_repeatable: bool = True  # safe to do again after an interruption
    file_params: tuple[str, ...] | None = None  # set for an action
    perform: Callable[[Bench, ToolCall, Any], Awaitable[ToolResult]] | None = None
    is_performed_in_trials: bool = False  # only if it stays in the workspace, or goes out as an action
    schema: dict[str, Any] | None = None  # shown to the model in place of its input's
    is_of_use: Callable[[Assignment], object] | None = None

    @property
    def ends_run(self) -> bool:
        return issubclass(self.input, submissions.Submission)

    @cached_property
    def definition(self) -> dict[str, Any]:
        schema = self.input.model_json_schema()
        description = " ".join(schema.pop("description", self.name).split())
        return {
            "name": self.name,
            "description": description,
            "input_schema": self.schema or _without_titles(schema),
        }


def _without_titles(schema: dict[str, Any]) -> dict[str, Any]:
    """pydantic's titles only repeat the names, and every token of a tool is paid for on every call."""
    schema.pop("title", None)
    for inner in (*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()):
        _without_titles(inner)
    return schema
