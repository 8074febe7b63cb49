"""A role marks one direction's groups, in one task of that direction. If it cannot, code's marks stand."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from holdco.amounts import Dimension
from holdco.company import endings, gate, intake, progress, settings, tasks, troubles, units
from holdco.company.budgets.ledger import Book
from holdco.company.budgets.reservations import Held
from holdco.company.contracts import Duty, Stage
from holdco.company.events import Event
from holdco.company.intake import Origin
from holdco.company.tasks import State, Task
from holdco.company.weekly import changes, findings, groups
from holdco.company.weekly.findings import Finding
from holdco.company.weekly.groups import Group, Mark
from holdco.names import HOLDING, RUNTIME, review_label, task_label
from holdco.refusal import mistake
from holdco.store.transaction import Tx
from holdco.text import as_data, one_line
from holdco.workspace.schema import TaskOrder

ROLE = "diagnostician"
QUOTED = 5  # of a group's entries, the latest
PATIENCE_MILLISECONDS = 12 * 3_600_000  # from midnight, it reaches into working hours


@dataclass(frozen=True)
class Given:
    group: int  # from 1, in the order of the brief
    mark: Mark
    reason: str
    rule: str


def evidence(tx: Tx, group: Group) -> list[Finding]:
    return findings.read(tx, group.entries[-QUOTED:])


def quotes(found: Sequence[Finding]) -> list[str]:
    lines = Counter(
        f"{task_label(each.task) if each.task else each.stage}, {each.judge}: {each.reason}" for each in found
    )
    return [line + f" ({count} times)" * (count > 1) for line, count in lines.items()]


def ask(tx: Tx, direction: str, items: Sequence[Group]) -> None:
    now = settings.current(tx)
    ceiling = min(now.holding.rules.weekly_review_usd, now.rules(direction).usd_per_task)
    payer = Book(tx).payer(direction, Dimension.USD)
    is_affordable = ceiling > 0 and not (payer and payer.remaining < Dimension.USD.amount(ceiling))
    role = now.roles(direction)[ROLE].file
    is_able = role.duty == Duty.REVIEW.value and not troubles.get(tx, role.model)
    if not (is_affordable and is_able) or direction == HOLDING or units.halts(tx, direction):
        return
    if findings.is_quotable(tx, direction):
        order = TaskOrder(
            reviewer=ROLE,
            title=f"Mark the groups of {review_label(items[0].review)}",
            brief="\n\n".join(_told(tx, number, each) for number, each in enumerate(items, start=1)),
            usd=ceiling,
        )
        origin = Origin(owner=RUNTIME, is_steering=True, leads_stage=Stage.MARK)
        task = intake.add_task(tx, direction, order, origin=origin)
        tx.run_each("UPDATE weekly_groups SET task = ? WHERE id = ?", [(task, each.id) for each in items])


def _told(tx: Tx, number: int, group: Group) -> str:
    found = evidence(tx, group)
    readers = ", ".join(f"{mark}: {changes.role_to_change(found, mark)}" for mark in Mark)
    return (
        f"## Group {number}: {group.summary}\nWho would be given your rule, by mark. {readers}\n"
        + as_data("the latest reasons", "\n".join(quotes(found)))
    )


def submit(tx: Tx, task_id: int, given: Sequence[Given]) -> Held | None:
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    items = groups.where(tx, "review = (SELECT marking FROM week) AND task = ?", task.id)
    numbers = [each.group for each in given]
    if len(set(numbers)) < len(numbers) or not all(1 <= number <= len(items) for number in numbers):
        raise mistake(f"Give at most one mark for each group, from 1 to {len(items)}.")
    for each in given:
        advice = {"reason": one_line(tx.clean(each.reason), 600), "rule": one_line(tx.clean(each.rule), 600)}
        marked = {"mark": each.mark.value, "marked_by": run.role, "advice": tx.put_json(task.unit, advice)}
        tx.update("weekly_groups", items[each.group - 1].id, marked)
    said = "; ".join(f"{each.group} is {each.mark.words}" for each in given) or "none could be told"
    progress.note_run(tx, task, run, Event.WEEKLY_MARKED, said)
    endings.complete(tx, task, checker=None)
    return None


def end_hopeless(tx: Tx, review: int, why: str | None = None) -> bool:
    """Ends what would wait for the founder, or all of it if there is a reason. True once all is over."""
    among = "id IN (SELECT task FROM weekly_groups WHERE review = ?) AND +finished_at IS NULL"
    for task in tasks.where(tx, among, review):
        if reason := why or _why_hopeless(tx, task):
            endings.cancel(tx, [task], f"code marks its groups, since {reason}", actor=RUNTIME)
    return not tasks.where(tx, among, review)


def _why_hopeless(tx: Tx, task: Task) -> str | None:
    if task.created_at + PATIENCE_MILLISECONDS <= tx.now:
        return "the role has not done so in time"
    if task.state != State.BLOCKED:
        return (
            "its direction is halted" if task.state == State.QUEUED and units.halts(tx, task.unit) else None
        )
    is_brief = any(
        task.wait == troubles.topic(each.model) and troubles.ends_soon(each) for each in troubles.every(tx)
    )
    return None if is_brief else "the role has no money or no model for it"
