"""What a run hands in when it ends. A docstring here is what the model is told."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StrictInt, StringConstraints, create_model

from holdco.company.corrector import Remedy
from holdco.company.portfolio.ideas import LONGEST_TITLE
from holdco.runtime.role_tools.tool_inputs import Input, Line, Prose
from holdco.workspace.fields import Capabilities, Figure, Glob, Name
from holdco.workspace.workflow_schema import WorkflowFile

Lines = Annotated[list[Prose], Field(max_length=50)]
Checks = Annotated[list[Prose], Field(max_length=20, description="Code that must pass first. See your brief")]


class Submission(Input):
    pass


class PlannedStep(Input):
    title: Line = Field(description="What to do, in one line")
    criterion: Prose = Field(description="How someone who sees only the result can tell that it is right")
    checks: Checks = Field([])
    role: Line | None = Field(None, description="The executor, where your brief lists several")


class SubmitPlan(Submission):
    """Hand in the plan. This ends your run."""

    steps: list[PlannedStep] = Field(min_length=1)


class Lesson(Input):
    text: Annotated[str, StringConstraints(min_length=1, max_length=2000)]
    scope: Literal["role", "team", "direction"] = "role"


class HandingOff(Submission):
    assumptions: Lines = Field([])
    open_questions: Lines = Field([])


class SubmitResult(HandingOff):
    """Hand in the step for verification. This ends your run."""

    summary: Prose = Field(description="What you did and where, and what is not done")
    remember: list[Lesson] = Field(
        [], max_length=5, description="Rarely: a lasting fact that later tasks need and no file holds"
    )


class SubmitVerdict(Submission):
    """Hand in your verdict. This ends your run."""

    reason: Prose = Field(
        description="The evidence. For a rejection: what is wrong, where, and what would pass"
    )
    accepted: bool = Field(strict=True)
    remedy: Literal["retry", "back", "replan", "escalate"] = Field(
        Remedy.RETRY.value,
        description="For a rejected step. back: the fault is in the step before. replan: "
        "the step cannot be done "
        "or checked as written. escalate: no attempt can succeed without help from above",
    )


class Assigned(Input):
    title: Line
    brief: Prose = Field(description="All that its executor needs. It sees nothing else of what you know")
    criteria: Lines = Field([], description="Each can be settled yes or no from the result")
    checks: Checks = Field([])
    role: Line | None = Field(None, description="Its executor")
    team: Line | None = Field(
        None, description="A team below yours. If that has a lead, the lead takes it on"
    )
    route: Line | None = Field(
        None, description="direct for one small step; planned when left out; or a workflow"
    )
    write: list[Glob] = Field([], max_length=50, description="The paths that it may change")
    protect: list[Glob] = Field([], max_length=50, description="The paths that it may not, such as its tests")
    uses: list[Line] = Field([], max_length=20, description="The shared resources that it needs")
    after: list[int] = Field([], description="Those in this list that must be done first, counting from 1")
    usd: Figure | None = Field(None, description="The most that it may spend")
    deadline: Line | None = Field(None, description="Such as 12h")


class SubmitAssignments(HandingOff):
    """Give out work, and wait until it has ended; you are then called again. With no assignments and none
    still open, hand in the task as finished. Either ends your run."""

    summary: Prose = Field(description="Why the work is split so; or, to finish, what has been delivered")
    assignments: list[Assigned] = Field([])
    cancel: list[Line] = Field([], description="The ids of open assignments to drop")


class DraftMilestone(Input):
    title: Line
    outcome: Prose = Field(description="What will exist, or be measured, when it is reached")
    checkpoint: bool = Field(False, description="The founder must accept it before later milestones begin")


class Proposed(Assigned):
    kind: Literal["feature", "fix", "critical", "polish"] = Field(
        "feature", description="A fix mends what is broken. Critical is only for harm that is being done now"
    )


class Filed(Proposed):
    pilot: bool = Field(
        False,
        description="For large repetitive work: the founder accepts a reference, a sample, then the whole",
    )
    milestone: Line = Field(description="The title of the approved milestone that it serves")


class SubmitDecisions(Submission):
    """Hand in your decisions. This ends your run. A summary alone means that nothing is worth doing now."""

    summary: Prose = Field(description="What you decided and why, for the founder")
    roadmap: list[DraftMilestone] = Field(
        [], max_length=12, description="A new roadmap, to be approved from above"
    )
    tasks: list[Filed] = Field([])
    order: list[Line] = Field(
        [], description="The ids of your unstarted tasks that should go first among those of their kind"
    )
    cancel: list[Line] = Field(
        [], description="The ids of your tasks to drop: not started, or past their deadline"
    )
    reached: list[Line] = Field([], description="The titles of milestones whose outcome now exists")


class SubmitRuling(Submission):
    """Hand in your ruling on the call. This ends your run."""

    reason: Prose = Field(
        description="Why. The role reads it after a rejection, the founder if you pass it up"
    )
    ruling: Literal["approve", "reject", "pass_up"]


class SubmitAnswer(Submission):
    """Answer the founder. This ends your run."""

    answer: Prose = Field(description="All that they will read")
    tasks: list[Proposed] = Field([], max_length=9, description="For the founder to accept or leave")


class SubmitSummary(Submission):
    """Say what you have decided. This ends your run. A gate or review that you leave goes to the founder."""

    summary: Prose = Field(description="What you decided and why, for the founder")


Sentences = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class Marked(Input):
    group: int = Field(description="Its number in your brief")
    reason: Sentences = Field(description="The evidence for the mark, for the founder")
    mark: Literal["executor", "criterion", "hand-off", "source"]
    rule: Sentences = Field(description="The line to add to a role's instructions")


class SubmitMarks(Submission):
    """Hand in your marks. This ends your run."""

    marks: list[Marked] = Field(max_length=20)


Rating = Annotated[int, Field(ge=1, le=5)]
Short = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1500)]


class RatedIdea(Input):
    title: Annotated[Line, Field(max_length=LONGEST_TITLE)]
    hypothesis: Short = Field(description="Who will do what, in a form that a measurement could refute")
    demand: Rating = Field(description="1 is none seen, 5 is strong")
    competition: Rating = Field(description="1 is an open field, 5 is a crowded one")
    cost: Rating = Field(description="Of a first test. 1 is next to nothing, 5 is most of the budget")
    grounds: Short = Field(description="Why those ratings")
    sources: list[Line] = Field(min_length=1, max_length=20, description="Each can be looked up")
    follows: Annotated[str, Field(pattern=r"^I-\d{1,9}$")] | None = Field(
        None, description="The rejected or closed idea that it brings back, with a new source"
    )


class DesignedRole(Input):
    model_config = ConfigDict(extra="forbid")

    duty: Literal["execute", "plan", "lead"]
    instructions: Prose = Field(description="Its system prompt")
    capabilities: Capabilities | None = Field(None, description="All of the direction's when left out")
    criteria: Lines = Field([], description="The quality that its work is held to")
    on_request: bool = Field(False, description="It works only where a workflow or a task names it")


class Organisation(Input):
    model_config = ConfigDict(extra="forbid")

    roles: dict[Name, DesignedRole] = Field({}, max_length=20)
    workflows: dict[Name, WorkflowFile] = Field({}, max_length=20)
    lead: Name | None = Field(None, description="A role with the duty lead, if it is to find its own work")


class ProposedTask(Input):
    title: Line = Field(pattern=r"\w")  # it is filed while the task lands, when nothing may be refused
    brief: Prose


_Text = Annotated[str, StringConstraints(min_length=1, max_length=200_000)]
_OUTPUT_TYPES: dict[str, Any] = {
    "string": _Text,
    "number": StrictInt | Annotated[float, Field(allow_inf_nan=False, strict=True)],
    "boolean": bool,
    "file": Annotated[Line, Field(description="The path of a file in the work folder")],
    "list": list[_Text],
    "table": list[dict[str, JsonValue]],
    "tasks": Annotated[list[ProposedTask], Field(max_length=100)],
    "ideas": Annotated[list[RatedIdea], Field(max_length=20)],
    "organisation": Organisation,
}


def extended(
    base: type[BaseModel], outputs: tuple[tuple[str, str], ...], may_send_back: bool
) -> type[BaseModel]:
    """A step's typed outputs become part of its tool's schema. They are needed only to finish the step."""
    fields: dict[str, Any] = {}
    if outputs:
        typed: dict[str, Any] = {
            f"o{place}": (
                _OUTPUT_TYPES[kind],
                Field(alias=name, strict=kind in ("boolean", "string") or None),
            )
            for place, (name, kind) in enumerate(outputs)
        }
        model = create_model("Outputs", __config__=ConfigDict(extra="forbid"), **typed)
        is_required = base is SubmitResult and not may_send_back
        fields["outputs"] = (model, ...) if is_required else (model | None, None)
    if may_send_back:
        told = "Only if the earlier work is at fault: all that is wrong with it. It is then done again"
        fields["send_back"] = (Prose | None, Field(None, description=told))
    return create_model(base.__name__, __base__=base, __doc__=base.__doc__, **fields)
