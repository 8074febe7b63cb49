"""The kinds of value that settings are made of."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from holdco import checks
from holdco.amounts import LARGEST_FIGURE
from holdco.capabilities import Capability, path_glob
from holdco.workspace.layout import valid_name


def accepted_by(check: Callable[[str], object]) -> AfterValidator:
    """The text stays as it was written, unless `check` raises ValueError."""

    def validate(text: str) -> str:
        check(text)
        return text

    return AfterValidator(validate)


def _time_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone. Write one such as Europe/Berlin") from None
    return name


def _hours(text: str) -> str:
    clock = r"(?:[01]?[0-9]|2[0-3]):[0-5][0-9]"
    if not (found := re.fullmatch(rf"\s*({clock})\s*-\s*({clock}|24:00)\s*", text)):
        raise ValueError(f"{text!r} is not a range of hours. Write one such as 09:00-18:00 or 22:00-06:00")
    start, end = (each.zfill(5) for each in found.groups())
    if start == end:
        raise ValueError(f"{text!r} ends as it begins. For the whole day, write 00:00-24:00")
    return f"{start}-{end}"


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


Figure = Annotated[float, Field(ge=0, le=LARGEST_FIGURE, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0, le=LARGEST_FIGURE), BeforeValidator(_whole)]
Positive = Annotated[int, Field(ge=1, le=10**9)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
Capabilities = list[Annotated[str, accepted_by(Capability.parse)]]
Check = Annotated[str, accepted_by(checks.validate)]
Name = Annotated[str, AfterValidator(valid_name)]
SkillName = Annotated[str, Field(pattern=r"^\w[\w-]{0,63}$")]  # as long as the Agent Skills format allows
ToolName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Command = Annotated[list[str], Field(min_length=1)]
Glob = Annotated[str, AfterValidator(path_glob)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
Language = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$")]
Hours = Annotated[str, AfterValidator(_hours)]
Duty = Literal["plan", "execute", "verify", "review", "lead"]
OutputType = Literal["string", "number", "boolean", "file", "list", "table", "tasks", "ideas", "organisation"]
Outputs = dict[ToolName, OutputType]
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
CardClass = Literal["reversible", "canon", "budget", "publication", "irreversible"]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class Secret(Table):
    env: Variable | None = Field(None, description="A variable of holdco's own environment")
    file: str | None = Field(None, description="A file, from the workspace folder")
    command: Command | None = Field(None, description="A command that prints it")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.env, self.file, self.command)) != 1:
            raise ValueError("give exactly one of env, file and command")
        return self
