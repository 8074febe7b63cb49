"""Roles and teams that a lead creates for one task: with a reason, a narrower grant and a lifetime."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from holdco.amounts import Dimension, dollars
from holdco.capabilities import Capability, held_within, parse_all
from holdco.company import endings, gate, halting, organisation, settings, steps, tasks, units
from holdco.company.budgets import ceilings
from holdco.company.budgets.reservations import Held
from holdco.company.events import Event, record
from holdco.company.settings import Settings, temporary_file
from holdco.company.tasks import Task
from holdco.company.units import UnitState
from holdco.names import HOLDING, TEMPORARY_MARK, is_temporary
from holdco.refusal import Refusal, mistake
from holdco.store.transaction import Tx, marks
from holdco.transcript import ToolResult


@dataclass(frozen=True)
class Terms:
    name: str
    reason: str
    capabilities: list[Capability]
    hours: float


def create_role(
    tx: Tx, task_id: int, call_id: str, terms: Terms, duty: str, instructions: str
) -> ToolResult | Held:
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    now = settings.current(tx)
    name = f"{terms.name}{TEMPORARY_MARK}{task.id}"
    held = [str(each) for each in terms.capabilities]
    # Models are the founder's to choose, so it gets its creator's.
    model = now.role_for(task.direction, run.role).file.model
    role = {"duty": duty, "instructions": instructions, "capabilities": held, "grants": held, "model": model}
    _create(tx, now, task, run.role, "roles", name, terms, role | {"on_request": True})
    return gate.finish_tool(
        tx, task, run.id, ToolResult(call_id, f"Created the role {name}."), f"create_role {name}"
    )


def create_team(
    tx: Tx, task_id: int, call_id: str, terms: Terms, goal: str, usd: float, lead: str | None
) -> ToolResult | Held:
    if not (found := gate.current_run(tx, task_id)):
        return Held.PARKED
    task, run = found
    now = settings.current(tx)
    name = f"{task.unit}/{terms.name}{TEMPORARY_MARK}{task.id}"
    if task.unit == HOLDING:
        raise Refusal("not_permitted", "Teams exist only inside a direction.")
    if name.count("/") > now.holding.rules.team_depth:
        raise Refusal(
            "not_permitted", f"Teams go only {now.holding.rules.team_depth} deep. Use roles instead."
        )
    # More could never be spent, and would only be kept from the unit's other work.
    if (left := ceilings.left_to(tx, now, task)) is not None and Dimension.USD.amount(usd) > left:
        raise Refusal("not_permitted", f"This task may spend only {dollars(left)} more. Give the team less.")
    team = {"goal": goal, "budget": {"usd": usd}, "capabilities": [str(each) for each in terms.capabilities]}
    if lead:
        team["lead"] = now.role_for(task.direction, full_name(tx, task, lead), "lead").name
    _create(tx, now, task, run.role, "teams", name, terms, team)
    told = f"Created the team {name}, with its budget."
    return gate.finish_tool(tx, task, run.id, ToolResult(call_id, told), f"create_team {name}")


def usable_by(tx: Tx, task: Task) -> list[str]:
    """What was created for this task, or for one that it is part of."""
    owners = [task.id, *tasks.ancestors(tx, task)]
    return tx.column(f"SELECT name FROM tenures WHERE task IN ({marks(owners)}) ORDER BY task DESC", *owners)


def full_name(tx: Tx, task: Task, given: str) -> str:
    """A lead may call a temporary role or team by the name that it chose, without the task's number."""
    usable = [name.rpartition("/")[2] for name in usable_by(tx, task)]
    found = next((name for name in usable if given in (name, name.partition(TEMPORARY_MARK)[0])), None)
    if not found and is_temporary(given):
        raise Refusal("not_permitted", f"{given} has retired, or belongs to another task.")
    return found or given


def retire_unused(tx: Tx, task: Task) -> None:
    """What no unfinished part needs goes as soon as its creator's run ends. A team's lead may need any."""
    parts = [child for child in endings.children(tx, task) if child.finished_at is None]
    if not any(part.route == "team" for part in parts):
        lead_of = settings.current(tx).lead_of
        needed = {
            name
            for part in parts
            for name in (part.unit, lead_of(part.unit), tasks.contract_of(tx, part).role)
        }
        for name in tx.column("SELECT name FROM tenures WHERE task = ?", task.id):
            if name not in needed:
                _retire(tx, task.direction, name, "no work needs it")


def retire_due(tx: Tx) -> None:
    for direction, name, has_expired in tx.rows(
        "SELECT tenures.direction, name, expires_at <= ?1 FROM tenures CROSS JOIN tasks ON tasks.id = task"
        " WHERE expires_at IS NULL OR expires_at <= ?1 OR finished_at IS NOT NULL ORDER BY length(name) DESC",
        tx.now,
    ):
        _retire(tx, direction, name, "its lifetime is over" if has_expired else "its task has ended")


def _create(
    tx: Tx, now: Settings, task: Task, creator: str, table: str, name: str, terms: Terms, data: dict[str, Any]
) -> None:
    rules = now.rules(task.direction)
    if tx.value("SELECT count(*) FROM tenures WHERE direction = ?", task.direction) >= rules.temporaries:
        raise Refusal(
            "not_permitted", f"{task.direction} already has {rules.temporaries} temporary roles and teams."
        )
    if name in now.roles(task.direction) or tx.value("SELECT 1 FROM units WHERE name = ?", name):
        raise mistake(f"{terms.name} has been used in this task. Choose another name.")
    if terms.hours > rules.temporary_hours:
        raise mistake(f"The longest lifetime is {rules.temporary_hours:g} hours.")
    _check_narrower(now, task, creator, terms.capabilities)
    path = temporary_file(task.direction)
    tx.run("INSERT OR IGNORE INTO settings_files (path) VALUES (?)", path)
    expires_at = tx.now + Dimension.HOURS.amount(terms.hours)
    tx.run("INSERT INTO tenures VALUES (?, ?, ?, ?, ?)", task.direction, name, task.id, creator, expires_at)
    figures = {"name": name, "expires_at": expires_at}
    tasks.note(
        tx, task, Event.TEMPORARY_CREATED, actor=creator, run=task.run, text=terms.reason, figures=figures
    )
    organisation.amend(tx, {(path, (table, name)): json.loads(tx.clean_json(data))})


def _check_narrower(now: Settings, task: Task, creator: str, wanted: Sequence[Capability]) -> None:
    """What a lead may grant is its own list, apart from what it may use. Both lie within its unit's."""
    may_grant = now.role_for(task.direction, creator).file.grants
    for capability in wanted:
        if not held_within(now.authority(task.unit).listed(), capability):
            raise Refusal(
                "not_permitted", f"{task.unit} does not hold all of {capability}, so it cannot be granted."
            )
        if may_grant is not None and not held_within(parse_all(may_grant), capability):
            raise Refusal("not_permitted", f"You may not grant {capability}.")


def _retire(tx: Tx, direction: str, name: str, reason: str) -> None:
    if "/" in name:
        if not units.is_closed(tx, name):
            halting.close(tx, name)
        if units.state_of(tx, name) is UnitState.CLOSING:  # it goes once its reservations have settled
            tx.run("UPDATE tenures SET expires_at = NULL WHERE direction = ? AND name = ?", direction, name)
            return
    else:
        owner = tasks.get(
            tx, tx.value("SELECT task FROM tenures WHERE direction = ? AND name = ?", direction, name)
        )
        unfinished = (each for each in endings.descendants(tx, owner) if each.finished_at is None)
        if its_own := [each for each in unfinished if _is_worked_by(tx, each, name)]:
            endings.cancel(tx, its_own, f"the role {name} has retired: {reason}")
    tx.run("DELETE FROM tenures WHERE direction = ? AND name = ?", direction, name)
    organisation.amend(tx, {(temporary_file(direction), ("teams" if "/" in name else "roles", name)): None})
    record(tx, Event.TEMPORARY_RETIRED, direction, text=reason, figures={"name": name})


def _is_worked_by(tx: Tx, task: Task, role: str) -> bool:
    return (
        any(step.method.role == role for step in steps.of(tx, task.id))
        or tasks.contract_of(tx, task).role == role
    )
