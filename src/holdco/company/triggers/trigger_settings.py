"""Bringing a direction's triggers into line with its file."""

import json
from itertools import permutations
from pathlib import PurePath

from holdco.company import intake
from holdco.company.events import ROUTINE, Event
from holdco.company.settings import Settings
from holdco.company.triggers import triggers
from holdco.company.triggers.triggers import Cause
from holdco.names import lineage
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx
from holdco.text import figure
from holdco.workspace.layout import direction_file
from holdco.workspace.revisions import Data
from holdco.workspace.schedules import next_firing
from holdco.workspace.schema import TriggerTable
from holdco.workspace.validation import invalid

# Bookkeeping, what triggers themselves record, and what only ever happens to the holding.
_UNWATCHED = (
    *(event.name.lower() for event in ROUTINE),
    *("trigger_", "settings_refused", "settings_written", "recovered", "restored"),
    *("model_backing_off", "model_paused", "model_resumed"),
)
EVENTS = [name for event in Event if not (name := event.name.lower()).startswith(_UNWATCHED)]


def apply(tx: Tx, now: Settings, direction: str, before: Data | None) -> None:
    """`before` is what its file said, if that has changed. An unchanged cause keeps what it has pending."""
    declared = now.direction(direction).triggers
    _check_inboxes(direction, declared)
    known = {each.name: each for each in triggers.where(tx, "direction = ?", direction)}
    tx.run_each("DELETE FROM triggers WHERE id = ?", [(known[name].id,) for name in known.keys() - declared])
    for name, table in declared.items():
        unit = f"{direction}/{table.team}" if table.team else direction
        # Only a changed trigger is checked, so that taking away a role never makes this file invalid.
        if before is not None and before.get("triggers", {}).get(name) != table.model_dump(
            exclude_unset=True
        ):
            _check(tx, now, unit, name, table)
        cause = next(cause for cause in Cause if getattr(table, cause) is not None)
        zone = table.timezone or now.holding.timezone
        subject, terms = getattr(table, cause), _terms(table, zone)
        event = {Cause.TASK_DONE: "task_done", Cause.METRIC: "signal_added"}.get(cause, table.event)
        old = known.get(name)
        if old and (old.cause, old.subject, old.terms) == (cause, subject, terms):
            due_at = old.due_at and tx.now if old.problem else old.due_at  # the edit may have mended it
            triggers.update(tx, old, lineage=json.dumps(lineage(unit)), due_at=due_at)
            continue
        tx.run("DELETE FROM triggers WHERE direction = ? AND name = ?", direction, name)
        tx.run(
            "INSERT INTO triggers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            *(direction, name, json.dumps(lineage(unit)), cause.value, subject, terms, event),
            table.schedule and next_firing(table.schedule, zone, tx.now),
            *((old.fired_at, old.last_task) if old else (None, None)),
        )


def _terms(table: TriggerTable, zone: str | None) -> str:
    if table.drift is not None:
        return f"{table.drift * 100:.12g}% or more from its recent median"
    for word, threshold in (("above", table.above), ("below", table.below)):
        if threshold is not None:
            return f"{word} {figure(threshold)}"
    return (table.schedule and zone) or ""


def _check(tx: Tx, now: Settings, unit: str, name: str, table: TriggerTable) -> None:
    direction = lineage(unit)[-2]
    path = direction_file(direction)
    teams = [each.partition("/")[2] for each, _ in now.declared(direction)][1:]
    if table.team and table.team not in teams:
        raise invalid(
            path, f"triggers.{name}.team: there is no team {table.team}.{nearest(table.team, teams)}"
        )
    if table.event is not None and table.event not in EVENTS:
        problem = f"{table.event!r} is not an event that can fire a trigger.{nearest(table.event, EVENTS)}"
        raise invalid(path, f"triggers.{name}.event: {problem}")
    try:  # adding its task once, and taking that back, finds now what would stop it at night
        with tx.rehearsal():
            intake.add_task(tx, unit, table.task)
    except Refusal as refusal:
        if refusal.code.startswith(("unknown_", "bad_", "too_long")):
            raise invalid(path, f"triggers.{name}.task: {refusal.sentence}") from None


def _check_inboxes(direction: str, declared: dict[str, TriggerTable]) -> None:
    folders = {name: PurePath(table.inbox.casefold()) for name, table in declared.items() if table.inbox}
    for name, other in permutations(folders, 2):
        if folders[name].is_relative_to(folders[other]):
            problem = f"it is, or lies inside, the inbox of {other}. Give each trigger a folder of its own."
            raise invalid(direction_file(direction), f"triggers.{name}.inbox: {problem}")
