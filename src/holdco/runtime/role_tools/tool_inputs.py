"""The inputs of the tools that need more than files. A docstring here is what the model is told."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from holdco.workspace.fields import CardClass, Figure, Glob, Name

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class Input(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RunCommand(Input):
    """Run a shell command on the files, usually with no network. Changes that you may not make are undone."""

    command: Annotated[str, StringConstraints(min_length=1, max_length=100_000, pattern=r"^[^\x00]*$")]


class ReadAttachment(Input):
    """Read a file that the founder attached to the task."""

    name: str
    start: int = Field(0, ge=0, description="The character to start at")
    first_page: int = Field(1, ge=1, description="In a PDF, the page to start at")


class ReadOutput(Input):
    """Read the whole of a command's output that was cut in the middle."""

    output: int = Field(ge=1, le=2**62, description="Its number")
    start: int = Field(0, ge=0, description="The character to start at")


class ReadTask(Input):
    """Read one of your direction's tasks: its brief, its steps, what was rejected, and why it waits."""

    task: Annotated[str, Field(pattern=r"^T-\d{1,9}$", description="Such as T-0012")]


class AskFounder(Input):
    """Ask the founder something that only they can decide. The task waits, often for hours, so first
    look for the answer in the brief and the files. An answer grants no authority."""

    question: Prose = Field(description="One precise question that can be answered without other context")
    context: str = Field("", max_length=20_000, description="The few facts that they need in order to answer")
    outdates: list[Glob] = Field(
        [], max_length=20, description="Documents outside your task that any answer outdates"
    )
    options: list[Line] = Field([], max_length=9)
    recommendation: Line | None = Field(None, description="The answer that you would choose")
    card_class: CardClass = Field("reversible", alias="class", description="How hard the choice is to undo")
    deadline: str | None = Field(
        None, description="Such as 12h. A reversible question then takes your recommendation as its answer"
    )


class AskForManualAction(Input):
    """Ask the founder to do something that only a person can, such as signing or paying. The task waits."""

    action: Prose = Field(description="What to do, in one sentence")
    context: str = Field("", max_length=20_000, description="Everything that they need in order to do it")


class RequestAuthority(Input):
    """Ask for a capability that you were refused and cannot do the step without. The task waits."""

    capability: Line = Field(description="As narrow as will do, such as write_file(docs/**)")
    reason: Prose


class LoadSkill(Input):
    """Read one of your skills, before the work that it covers."""

    name: str
    file: str | None = Field(None, description="Another of the skill's files")


class SearchMemory(Input):
    """Search what earlier accepted work has learnt. Other forms of a word are found too."""

    query: Line


class Temporary(Input):
    name: Name
    reason: Prose = Field(description="Why those who are there already will not do")
    capabilities: list[Line] = Field(
        max_length=50, description="The least that it needs, such as write_file(art/**)"
    )
    lifetime_hours: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 24


class CreateRole(Temporary):
    """Create a specialist for this task. It retires when no assignment needs it any more."""

    instructions: Prose = Field(description="Its system prompt")
    duty: Literal["execute", "lead"] = Field("execute", description="A lead can head a team that you create")


class CreateTeam(Temporary):
    """Create a team for this task, with part of your unit's budget. What it does not spend comes back."""

    goal: Prose
    usd: Figure
    lead: Line | None = Field(None, description="A role with the duty lead, if it is to split its own work")
