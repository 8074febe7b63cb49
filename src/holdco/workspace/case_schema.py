"""What a case's file may say."""

from pathlib import PurePosixPath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from holdco.workspace.fields import Check, Name, Table, ToolName
from holdco.workspace.schema import TaskOrder


def is_inside(path: str) -> bool:
    parts = PurePosixPath(path).parts
    barred = {"/", "//", "..", ".git"}.intersection(part.casefold() for part in parts)
    return bool(parts) and not barred and "\0" not in path


def _inside(path: str) -> str:
    if not is_inside(path):
        raise ValueError("write a path from the top of the work folder, with no leading /, .. or .git")
    return path


class Recording(Table):
    tool: ToolName = Field(description="`search`, `fetch_page`, an action or a server's tool")
    input: dict[str, str | int | float | bool] = Field(
        {}, description="Arguments that the call must have; any when left out"
    )
    text: str = Field(description="What the role is told")
    fails: bool = Field(False, description="It is told as an error")

    def fits(self, arguments: dict[str, Any]) -> bool:
        return all(arguments.get(name) == value for name, value in self.input.items())


class CaseFile(Table):
    role: Name | None = Field(None, description="Whose case it is; a chain's case when left out")
    team: str | None = Field(None, description="The team that gets the task, such as `engineering/web`")
    task: TaskOrder = Field(description="What the roles are asked, and all that they see of the case")
    checks: list[Check] = Field([], description="Code that the result must pass. No role sees it")
    judge: str = Field("", description="What a judge holds the result to. No role sees it")
    judge_model: Name | None = Field(None, description="`default`, or the perimeter's first, when left out")
    pass_rate: Annotated[float, Field(gt=0, le=1)] = Field(
        1, description="The share of trials that must pass"
    )
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")] | None = Field(
        None, description="A commit of the direction's history, whose files it starts from"
    )
    files: dict[Annotated[str, AfterValidator(_inside)], str] = Field(
        {}, description="More files, by path. So are those in a folder of the case's name, beside it"
    )
    attachments: dict[str, str] = Field({}, description="The task's attachments, by name")
    memory: list[Annotated[str, Field(min_length=1, max_length=2000)]] = Field(
        [], description="All that the roles remember"
    )
    answers: list[str] = Field([], description="Yours to their questions, in order; then their own advice")
    replies: list[Recording] = Field([], description="What tools that reach outside answer")
    made_from: str | None = Field(None, description="Stamped by holdco: the task that it was made from")

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (self.checks or self.judge.strip()):
            raise ValueError("give checks, a judge or both, or no trial could be told from a wrong one")
        if self.task.pilot or self.task.deadline:
            raise ValueError("a case's task can have no pilot and no deadline")
        if (
            self.role
            and self.task.role not in (None, self.role)
            and "route" not in self.task.model_fields_set
        ):
            raise ValueError("task.role names another role. Leave it out, or give task.route too")
        return self
