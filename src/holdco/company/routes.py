"""A route is data: the steps that a task begins with. One state machine runs them all."""

from dataclasses import dataclass, field, replace

from holdco.company.contracts import ROUTES, Doer, Duty, Method, Stage
from holdco.company.settings import Settings
from holdco.company.steps import NewStep
from holdco.names import direction_of
from holdco.refusal import Refusal, nearest
from holdco.workspace.schema import TaskOrder
from holdco.workspace.workflow_schema import WorkflowFile, WorkflowStage


@dataclass(frozen=True)
class Route:
    first_stage: Stage
    steps: list[NewStep] = field(default_factory=list)
    criteria: list[str] = field(default_factory=list)
    reviewer: str | None = None
    return_to: int | None = None


def names(now: Settings, direction: str) -> list[str]:
    return [*ROUTES, *now.workflows(direction)]


def lay_out(now: Settings, unit: str, title: str, order: TaskOrder) -> Route:
    direction = direction_of(unit)
    if order.route == "planned":
        return Route(Stage.PLAN)
    if order.route in ROUTES:
        method = Method(role=order.role, outputs=dict(order.outputs), verify=False)
        if order.route == "team":
            method = replace(method, by=Doer.LEAD, role=order.role or now.lead_of(unit))
        criterion = "\n".join(order.criteria) or "The task's goal is met"
        return Route(Stage.EXECUTE, [NewStep(title, criterion, method)])
    if not (workflow := now.workflows(direction).get(order.route)):
        hint = nearest(order.route, names(now, direction))
        raise Refusal("unknown_route", f"There is no route or workflow {order.route!r}.{hint}")
    check_roles(now, direction, workflow)
    handed_off = {name: kind for stage in workflow.stages for name, kind in stage.gathered.items()}
    for name, kind in order.outputs.items():
        if handed_off.get(name) != kind:
            raise Refusal("unknown_output", f"No stage of {order.route} hands off a {kind} named {name}.")
    numbers = {stage.name: number for number, stage in enumerate(workflow.stages, start=1)}
    laid_out, last_by_role = [], None
    for stage in (_as_it_can_be_done(now, unit, each, order.role) for each in workflow.stages):
        # Run again on the same files, code would only fail again.
        return_to = stage.return_to or (last_by_role if stage.by == Doer.CODE.value else None)
        laid_out.append(_step(stage, numbers.get(return_to or ""), order.role, not workflow.designed_by))
        if stage.by == Doer.ROLE.value and not (stage.parallel > 1 and last_by_role):  # copies change no file
            last_by_role = stage.name
    return Route(
        Stage.EXECUTE, laid_out, workflow.criteria, workflow.reviewer, numbers.get(workflow.return_to or "")
    )


def check_roles(now: Settings, direction: str, workflow: WorkflowFile) -> None:
    for stage in workflow.stages:
        if stage.role:
            now.role_for(direction, stage.role, Duty.EXECUTE)
        if stage.verifier:
            now.role_for(direction, stage.verifier, Duty.VERIFY)
    if workflow.reviewer:
        now.role_for(direction, workflow.reviewer, Duty.REVIEW, Duty.LEAD)


def _as_it_can_be_done(now: Settings, unit: str, stage: WorkflowStage, role: str | None) -> WorkflowStage:
    if not stage.action or now.authority(unit, stage.role or role).offers(stage.action):
        return stage
    by_hand = {"by": Doer.FOUNDER.value, "role": None, "instructions": stage.by_hand, "criterion": ""}
    return stage.model_copy(update=by_hand | {"manual": True})


def _step(
    stage: WorkflowStage, return_to: int | None, default_role: str | None, from_founder: bool
) -> NewStep:
    method = Method(
        name=stage.name,
        by=stage.by,
        role=stage.role or default_role,
        instructions=stage.instructions,
        inputs=stage.inputs,
        outputs=stage.hands_off,
        checks=stage.checks,
        command=stage.command,
        parallel=stage.parallel,
        # Parallel parts are each reviewed on their own.
        verify=bool(stage.criterion) and stage.by == Doer.ROLE.value and stage.parallel == 1,
        verifier=stage.verifier,
        return_to=return_to,
        most_returns=stage.most_returns,
        files_tasks=stage.files_tasks,
        is_manual=stage.manual,
        only_if=stage.only_if,
        reconcile=stage.reconcile,
        orders=stage.orders,
        calls=stage.action if stage.automatic and stage.by == Doer.ROLE.value else None,
        from_founder=from_founder,
    )
    return NewStep(stage.title or stage.name, stage.criterion, method)
