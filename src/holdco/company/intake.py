"""Adding a task: its contract is fixed, and so are the steps that its route brings."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field

from holdco import checks
from holdco.amounts import Dimension
from holdco.company import attached, resources, routes, settings, steps, tasks, units
from holdco.company.attached import Attachments
from holdco.company.contracts import PRIORITIES, RESUMED_PRIORITY, STEERING, Contract, Duty, Stage
from holdco.company.dependencies import hold_back
from holdco.company.events import Event
from holdco.company.settings import Settings
from holdco.deadlines import read_deadline
from holdco.names import FOUNDER, direction_of, lineage
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.workspace.schema import TaskOrder

LONGEST_TITLE = 300
LONGEST_CONTRACT = 200_000


@dataclass(frozen=True)
class Origin:
    """Who gives the task, where that is not the founder."""

    owner: str = FOUNDER
    parent: int | None = None
    milestone: str | None = None
    attached: Mapping[str, str] = field(default_factory=dict)  # artifacts that the direction already has
    is_steering: bool = False  # a lead's own task, which is one run at `leads_stage`
    leads_stage: Stage = Stage.STEER
    pilot: str | None = None


def add_task(
    tx: Tx,
    unit: str,
    order: TaskOrder,
    after: Sequence[int] = (),
    attachments: Attachments | None = None,
    origin: Origin | None = None,
) -> int:
    unit, origin, now = units.find_open(tx, unit), origin or Origin(), settings.current(tx)
    if order.pilot:
        from holdco.company.pilots import add_pilot  # which adds its three tasks through this rule

        return add_pilot(tx, unit, order, after, attachments, origin)
    direction, title = direction_of(unit), " ".join(tx.clean(order.title).split())
    check_order(now, direction, title, order)
    route = (
        routes.Route(origin.leads_stage) if origin.is_steering else routes.lay_out(now, unit, title, order)
    )
    handed_off = [*order.outputs, *(name for step in route.steps for name in step.method.outputs)]
    require_usable(order.checks, handed_off)
    if not (attachments or origin.attached):
        _check_without_attachments(order, route)
    # A lead cannot loosen review: not by giving out a workflow, and not by giving a whole task to a team.
    reviewers = (
        (order.reviewer, route.reviewer) if origin.owner == FOUNDER else (route.reviewer, order.reviewer)
    )
    judged_in = [unit] if origin.parent else lineage(unit)
    contract = Contract(
        title=title,
        brief=order.brief,
        owner=origin.owner,
        role=order.role,
        reviewer=next(filter(None, reviewers), None),
        qa=order.qa or next(filter(None, map(now.qa_of, judged_in)), None),
        founder_accepts=order.founder_accepts,
        pilot=origin.pilot,
        criteria=[*(each for each in route.criteria if each not in order.criteria), *order.criteria],
        constraints=order.constraints,
        checks=order.checks,
        outputs=dict(order.outputs),
        write=order.write,
        protect=order.protect,
        attachments={**origin.attached, **attached.keep_texts(tx, unit, attachments or {})},
        originals=_inherited_originals(tx, origin) | attached.keep_originals(tx, unit, attachments or {}),
        usd_limit=None if order.usd is None else Dimension.USD.amount(order.usd),
        return_to=route.return_to,
    )
    stored = tx.put_json(unit, asdict(contract))
    row = {
        "unit": unit,
        "direction": direction,
        "title": title,
        "kind": order.kind,
        "route": STEERING if origin.is_steering else order.route,
        "contract": stored,
        "state": "queued",
        # Part of something that has started is finished before anything new is.
        "priority": RESUMED_PRIORITY if origin.parent or origin.is_steering else PRIORITIES[order.kind],
        "stage": route.first_stage.value,
        "step": int(route.first_stage is Stage.EXECUTE),
        "parent": origin.parent,
        "milestone": origin.milestone,
        "due_at": read_deadline(order.deadline, tx.now, now.holding.timezone) if order.deadline else None,
        "created_at": tx.now,
        "kept_at": tasks.get(tx, origin.parent).kept_at if origin.parent else None,
    }
    task = tasks.get(tx, tx.insert("tasks", row))
    if route.steps:
        task = steps.add(tx, task, route.steps)
    figures = {"kind": order.kind, "route": task.route, "parent": origin.parent}
    actor = None if origin.owner == FOUNDER else origin.owner
    tasks.note(tx, task, Event.TASK_ADDED, actor=actor, inputs=stored, text=title, figures=figures)
    resources.require(tx, task, order.uses)
    for needed in set(after):
        if (earlier := tasks.get(tx, needed)).id == task.id:
            raise Refusal("unknown_task", f"There is no task {earlier.label}.")
        if earlier.state == tasks.State.CANCELLED:
            raise Refusal("cancelled_dependency", f"{earlier.label} was cancelled, so nothing can follow it.")
        tx.run("INSERT INTO dependencies VALUES (?, ?)", task.id, needed)
    if after:
        hold_back(tx, task)
    tx.stirred = True
    return task.id


def _inherited_originals(tx: Tx, origin: Origin) -> dict[str, str]:
    if not (origin.parent and origin.attached):
        return {}
    originals = tasks.contract_of(tx, tasks.get(tx, origin.parent)).originals
    return {name: held for name, held in originals.items() if name in origin.attached}


def require_usable(given: Sequence[str], handed_off: Collection[str]) -> None:
    for check in given:
        try:
            checks.validate(check)
            checks.require_outputs(check, handed_off)
        except ValueError as error:
            raise Refusal("bad_check", f"{str(error).rstrip('.')}.") from None


def _check_without_attachments(order: TaskOrder, route: routes.Route) -> None:
    all_checks = [*order.checks, *(each for step in route.steps for each in step.method.checks)]
    if check := next(filter(checks.needs_attachment, all_checks), None):
        raise Refusal(
            "needs_attachment",
            f"The check `{check}` reads an attachment, and this task has none. Add one with --attach FILE.",
        )


def check_order(now: Settings, direction: str, title: str, order: TaskOrder) -> None:
    if not 0 < len(title) <= LONGEST_TITLE:
        raise Refusal(
            "bad_title",
            f"A task needs a title of 1 to {LONGEST_TITLE} characters. Put the rest in its brief.",
        )
    if sum(map(len, (order.brief, *order.criteria, *order.constraints, *order.checks))) > LONGEST_CONTRACT:
        raise Refusal(
            "too_long", f"A brief and its criteria hold {LONGEST_CONTRACT:,} characters. Attach the rest."
        )
    if order.role:
        now.role_for(direction, order.role, Duty.LEAD if order.route == "team" else Duty.EXECUTE)
    for judge in filter(None, (order.reviewer, order.qa)):
        now.role_for(direction, judge, Duty.REVIEW, Duty.LEAD)
