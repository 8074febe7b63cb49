"""What a workflow file may say."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from holdco import checks
from holdco.refusal import nearest
from holdco.workspace.fields import Check, Count, Name, Outputs, Table, ToolName

INVOICE_FIELDS = {
    **dict.fromkeys(("supplier", "number", "date", "order", "currency", "net", "total"), "string"),
    **{"lines": "table", "taxes": "list"},
}
RECONCILED = {
    **dict.fromkeys(("supplier", "number", "date", "order", "currency"), "string"),
    **dict.fromkeys(("net", "tax", "total"), "number"),
    "discrepancies": "list",
}


class WorkflowStage(Table):
    name: Name = Field(description="What other stages call it")
    title: str = Field("", description="Shown as the step; its name when left out")
    by: Literal["role", "code", "founder"] = Field("role", description="Who does it")
    role: Name | None = Field(None, description="The executor; the task's when left out")
    instructions: str = Field("", description="For the role, or the question for the founder")
    inputs: list[str] | None = Field(None, description="The earlier outputs that it sees; all when left out")
    outputs: Outputs = Field({}, description="What it must hand off, by name and type")
    checks: list[Check] = Field([], description="Code that must pass it")
    criterion: str = Field("", description="What a verifier holds it to; no verifier when left out")
    verifier: Name | None = Field(None, description="The verifier, where there are several")
    command: str | None = Field(None, description="What a stage by code runs, in the sandbox")
    parallel: Annotated[int, Field(ge=1, le=12)] = Field(
        1, description="Independent read-only copies. Each output becomes a list, with one item from each"
    )
    return_to: Name | None = Field(
        None, description="The earlier stage that it may send the work back to. Code's is the last by a role"
    )
    most_returns: Count = Field(2, description="Times that it may do so before it escalates")
    manual: bool = Field(
        False, description="The founder does something by hand here, and does not just judge"
    )
    action: ToolName | None = Field(None, description="An action without which its role cannot do it")
    by_hand: str = Field("", description="What you are asked instead, where the role does not hold `action`")
    automatic: bool = Field(
        False, description="Code calls `action` in the role's name, with the outputs named as its parameters"
    )
    reconcile: Literal["invoice"] | None = Field(
        None, description="Built-in code that checks the sums, and hands off an entry and its `discrepancies`"
    )
    orders: str | None = Field(None, description="The table in the work folder that `reconcile` matches with")
    only_if: ToolName | None = Field(
        None, description="You are asked only if this output is not empty, zero or false"
    )
    files_tasks: str | None = Field(
        None,
        description="An input of type tasks. Once the founder has confirmed them here, landing adds them",
    )

    @property
    def hands_off(self) -> dict[str, str]:
        return dict(RECONCILED if self.reconcile else self.outputs)

    @property
    def gathered(self) -> dict[str, str]:
        """Its outputs as later stages see them: those of parallel copies are lists."""
        return self.hands_off if self.parallel == 1 else dict.fromkeys(self.hands_off, "list")

    @model_validator(mode="after")
    def _fits_its_doer(self) -> Self:
        of_roles = ("role", "outputs", "criterion", "verifier", "parallel", "action", "by_hand", "automatic")
        only_for = {
            "role": of_roles,
            "code": ("command", "reconcile", "orders"),
            "founder": ("files_tasks", "manual", "only_if"),
        }
        for doer, keys in only_for.items():
            if self.by != doer and (misplaced := self.model_fields_set.intersection(keys)):
                raise ValueError(f'{min(misplaced)} is only for a stage with by = "{doer}"')
        if self.by == "code" and not (self.command or self.checks or self.reconcile):
            raise ValueError("a stage by code needs a command or checks")
        if self.reconcile and self.command:
            raise ValueError("give reconcile and command a stage each")
        if self.orders and not self.reconcile:
            raise ValueError("orders needs reconcile")
        if self.automatic and not self.action:
            raise ValueError("automatic needs an action")
        if self.by == "founder" and not self.instructions:
            raise ValueError("a stage by the founder needs instructions: the question on its card")
        if "most_returns" in self.model_fields_set and not self.return_to and self.by != "code":
            raise ValueError("most_returns needs a return_to")
        if bool(self.action) != bool(self.by_hand):
            raise ValueError("action and by_hand go together")
        if self.action and (self.outputs or self.parallel > 1):
            raise ValueError("a stage with by_hand can have no outputs and no parallel copies")
        if self.verifier and not self.criterion:
            raise ValueError("a verifier needs a criterion")
        if self.parallel > 1 and (self.return_to or "file" in self.outputs.values()):
            raise ValueError("parallel copies only read, so they can have no return_to and no file output")
        return self


class WorkflowFile(Table):
    revision: Count = Field(0, description="Stamped by holdco when it writes the file")
    description: str = Field("", description="What it is for. Leads read this to choose a route")
    designed_by: str | None = Field(
        None, description="Stamped by holdco: the role that wrote it. Its checks then need capabilities"
    )
    criteria: list[str] = Field([], description="Added to those of each task")
    reviewer: Name | None = Field(None, description="Who reviews the whole")
    return_to: Name | None = Field(
        None, description="The stage that a rejected review goes back to; a corrective step when left out"
    )
    stages: Annotated[list[WorkflowStage], Field(min_length=1, max_length=100)] = Field(
        description="In order"
    )

    @property
    def named_roles(self) -> set[str | None]:
        return {self.reviewer, *(role for stage in self.stages for role in (stage.role, stage.verifier))}

    @model_validator(mode="after")
    def _refers_only_to_what_came_before(self) -> Self:
        earlier: list[str] = []
        outputs: dict[str, str] = {}
        for stage in self.stages:
            if stage.name in earlier:
                raise ValueError(f"two stages are named {stage.name}")
            _require(stage.return_to, earlier, f"return_to of {stage.name} names no earlier stage")
            for name in stage.inputs or []:
                _require(name, list(outputs), f"no stage before {stage.name} has the output")
            seen = outputs if stage.inputs is None else stage.inputs
            lists = [name for name in seen if outputs[name] == "tasks"]
            _require(stage.files_tasks, lists, f"files_tasks of {stage.name} names no input of type tasks")
            _require(stage.only_if, list(outputs), f"no stage before {stage.name} has the output")
            for name, kind in INVOICE_FIELDS.items() if stage.reconcile else ():
                if outputs.get(name) != kind:
                    raise ValueError(f"{stage.name} needs an earlier stage to hand off a {kind} named {name}")
            earlier.append(stage.name)
            outputs |= stage.gathered
            for check in stage.checks:
                try:
                    checks.require_outputs(check, outputs)
                except ValueError as error:
                    raise ValueError(str(error).rstrip(".")) from None
        _require(self.return_to, earlier, "return_to names no stage")
        return self


def _require(name: str | None, known: list[str], problem: str) -> None:
    if name is not None and name not in known:
        raise ValueError(f"{problem}: {name}.{nearest(name, known)}".rstrip("."))
