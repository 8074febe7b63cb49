"""Adding tasks, and holding them back until those they come after are done."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from holdco.company import resources, settings, tasks, units
from holdco.company.contracts import PRIORITIES, ROUTES, Contract, Stage
from holdco.company.dependencies import hold_back
from holdco.company.events import Event
from holdco.names import HOLDING, direction_of
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx
from holdco.workspace.schema import TaskOrder

LONGEST_TITLE = 300
LONGEST_CONTRACT = 200_000


def add_task(
    tx: Tx,
    unit: str,
    order: TaskOrder,
    after: Sequence[int] = (),
    attachments: Mapping[str, str] | None = None,
) -> int:
    unit = units.find_open(tx, unit)
    if unit == HOLDING:
        raise Refusal("not_a_direction", "A task belongs to a direction or a team, not to the holding.")
    direction, title = direction_of(unit), " ".join(tx.clean(order.title).split())
    _check(tx, direction, title, order)
    attached = {name: tx.put_text(unit, text) for name, text in (attachments or {}).items()}
    contract = Contract(
        title, order.brief, order.role, order.criteria, order.checks, order.write, order.protect, attached
    )
    stored = tx.put_json(unit, asdict(contract))
    task_id = tx.run(
        "INSERT INTO tasks"
        " (unit, direction, title, kind, route, contract, state, priority, stage, created_at)"
        " VALUES (?, ?, ?, ?, ?, ?, 'queued', ?, ?, ?)",
        *(unit, direction, title, order.kind, order.route, stored),
        *(PRIORITIES[order.kind], ROUTES[order.route][0].value, tx.now),
    )
    task = tasks.get(tx, task_id)
    tasks.note(tx, task, Event.TASK_ADDED, inputs=stored, text=title, figures={"kind": order.kind})
    resources.require(tx, task, order.uses)
    for needed in set(after):
        if (earlier := tasks.get(tx, needed)).id == task_id:
            raise Refusal("unknown_task", f"There is no task {earlier.label}.")
        if earlier.state == tasks.State.CANCELLED:
            raise Refusal("cancelled_dependency", f"{earlier.label} was cancelled, so nothing can follow it.")
        tx.run("INSERT INTO dependencies VALUES (?, ?)", task_id, needed)
    if after:
        hold_back(tx, task)
    tx.stirred = True
    return task_id


def _check(tx: Tx, direction: str, title: str, order: TaskOrder) -> None:
    if not 0 < len(title) <= LONGEST_TITLE:
        raise Refusal(
            "bad_title",
            f"A task needs a title of 1 to {LONGEST_TITLE} characters. Put the rest in its brief.",
        )
    if sum(map(len, (order.brief, *order.criteria, *order.checks))) > LONGEST_CONTRACT:
        raise Refusal(
            "too_long", f"A brief and its criteria hold {LONGEST_CONTRACT:,} characters. Attach the rest."
        )
    if any(not check.strip() or "\0" in check for check in order.checks):
        raise Refusal("bad_check", "A check must be a command. An empty one would pass anything.")
    if order.route not in ROUTES:
        raise Refusal(
            "unknown_route", f"There is no route {order.route!r}.{nearest(order.route, list(ROUTES))}"
        )
    if order.role:
        roles = settings.current(tx).roles(direction).values()
        executors = [role.name for role in roles if role.file.duty == Stage.EXECUTE.value]
        if order.role not in executors:
            hint = nearest(order.role, executors)
            raise Refusal("unknown_role", f"{direction} has no executing role {order.role!r}.{hint}")
