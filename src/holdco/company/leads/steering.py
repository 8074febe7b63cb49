"""What a direction's lead may decide when it is woken. It does no production work itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from holdco.company import delegation, endings, gate, landings, pilots, progress, settings, tasks
from holdco.company.budgets.reservations import Held
from holdco.company.delegation import Part
from holdco.company.events import Event
from holdco.company.intake import Origin
from holdco.company.leads import checkpoints, roadmaps
from holdco.company.leads.roadmaps import Lead, Milestone
from holdco.company.tasks import Task
from holdco.names import task_label
from holdco.refusal import mistake, nearest
from holdco.store.transaction import Tx


@dataclass(frozen=True)
class Decisions:
    summary: str
    roadmap: list[Milestone]  # empty keeps the present one
    tasks: list[tuple[str, Part]]  # each with its milestone
    order: list[int]
    cancel: list[int]
    reached: list[str]


def decide(tx: Tx, task_id: int, decisions: Decisions) -> Held | None:
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    lead = roadmaps.lead_of(tx, task.direction)
    if lead and lead.basis:  # else the founder has since taken the lead away
        _apply(tx, task, run.role, lead, decisions)
        checkpoints.after_steering(tx, task)
    progress.note_run(tx, task, run, Event.DIRECTION_STEERED, decisions.summary, tasks=len(decisions.tasks))
    endings.complete(tx, tasks.get(tx, task.id), checker=None)
    return None


def _apply(tx: Tx, task: Task, role: str, lead: Lead, decisions: Decisions) -> None:
    own = {each.id: each for each in roadmaps.unstarted(tx, task.direction)}
    droppable = own | {
        each.id: each
        for each in roadmaps.open_tasks(tx, task.direction)
        if each.milestone and each.is_overdue and not landings.is_landing(tx, each)
    }
    if others := {*decisions.order} - own.keys() | {*decisions.cancel} - droppable.keys():
        raise mistake(f"{task_label(min(others))} is not a task of yours that has yet to start.")
    if decisions.cancel:
        endings.cancel(tx, [droppable[each] for each in set(decisions.cancel)], decisions.summary, actor=role)
    if decisions.order:
        _reorder(tx, task, role, list(dict.fromkeys(decisions.order)), list(own))
    titles = [each.title for each in lead.milestones]
    for title in (*decisions.reached, *(milestone for milestone, _ in decisions.tasks)):
        if not lead.has_approved_roadmap:
            raise mistake("Tasks need an approved roadmap. Submit the roadmap alone, and you will be woken.")
        if title not in titles:
            raise mistake(f"The approved roadmap has no milestone {title!r}.{nearest(title, titles)}")
    if decisions.reached:
        roadmaps.reach(tx, lead, role, decisions.reached)
    _file(tx, task, role, lead, decisions.tasks)
    if decisions.roadmap:
        _propose(tx, role, lead, decisions)


def _propose(tx: Tx, role: str, lead: Lead, decisions: Decisions) -> None:
    drafted = [(each.title, each.outcome, each.is_checkpoint) for each in decisions.roadmap]
    if len({each.title for each in decisions.roadmap}) < len(drafted):
        raise mistake("Each milestone needs a title of its own.")
    if not lead.has_approved_roadmap or drafted != [
        (each.title, each.outcome, each.is_checkpoint) for each in lead.milestones
    ]:
        file = settings.current(tx).direction(lead.direction)
        roadmaps.propose(tx, lead, role, file.goal, file.constraints, decisions.roadmap, decisions.summary)


def _reorder(tx: Tx, task: Task, role: str, first: list[int], own: list[int]) -> None:
    """Among its own tasks only: the founder's keep rank 0, ahead of them all."""
    ranked = [*first, *(each for each in own if each not in first)]
    tx.run_each("UPDATE tasks SET rank = ? WHERE id = ?", enumerate(ranked, start=1))
    tasks.note(tx, task, Event.TASKS_REORDERED, actor=role, text=", ".join(map(task_label, first)))


def _file(tx: Tx, task: Task, role: str, lead: Lead, wanted: Sequence[tuple[str, Part]]) -> None:
    if not wanted:
        return
    now = settings.current(tx)
    backlog = [each for each in roadmaps.open_tasks(tx, task.direction) if each.milestone]
    count = sum(pilots.task_count(part.order) for _, part in wanted)
    if count > (room := now.rules(task.direction).lead_backlog - len(backlog)):
        raise mistake(f"The backlog has room for {max(0, room)} more of your tasks, not {count}.")
    filed = {
        _plain(title): number
        for number, title in tx.rows(
            "SELECT id, title FROM tasks WHERE state IN ('backlog', 'queued', 'active', 'review', 'blocked',"
            " 'done', 'cancelled') AND direction = ? AND +parent IS NULL AND milestone IS NOT ''",
            task.direction,
        )
    }
    added: list[int] = []
    last_rank = max((each.rank for each in backlog), default=0)
    for milestone, part in wanted:
        if twin := filed.get(_plain(part.order.title)):
            raise mistake(f"{part.order.title!r} has been filed before, as {task_label(twin)}. Leave it out.")
        unit, order = delegation.address(tx, now, task.direction, task, role, part)
        criteria = dict.fromkeys([*order.criteria, *roadmaps.conditions_on(tx, lead, milestone)])
        order = order.model_copy(update={"criteria": list(criteria)})
        origin = Origin(owner=role, milestone=milestone)
        added.append(delegation.add_part(tx, unit, order, part.after, added, origin))
        whole = tasks.get(tx, added[-1])
        for each in (whole, *pilots.early_phases(tx, whole)):
            tx.update("tasks", each.id, {"rank": last_rank + len(added)})
        filed[_plain(order.title)] = added[-1]


def _plain(title: str) -> str:
    return " ".join(re.findall(r"\w+", title.casefold()))
