"""Bringing units, budgets and authority into line with the settings. Every change of settings ends here."""

import json
from collections.abc import Mapping
from typing import Any

from holdco.amounts import Dimension
from holdco.company import (
    cards,
    coherence,
    founder_queue,
    notifications,
    resources,
    settings,
    tasks,
    troubles,
    units,
    working_hours,
)
from holdco.company.autonomy import track_records
from holdco.company.budgets.ledger import Book
from holdco.company.events import Event, record
from holdco.company.founder_queue import Lane
from holdco.company.leads import pacing, waking
from holdco.company.periods import next_period
from holdco.company.portfolio import beginnings, lives
from holdco.company.settings import Settings
from holdco.company.signals import collecting
from holdco.company.triggers import trigger_settings
from holdco.company.units import UNDECLARED, UnitState
from holdco.company.versions import versioning
from holdco.company.versions.versions import Origin
from holdco.names import HOLDING, direction_of, lineage
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.workspace.differences import Keys
from holdco.workspace.layout import HOLDING_FILE, direction_file, owner_of
from holdco.workspace.revisions import Data
from holdco.workspace.schema import Budget
from holdco.workspace.software_schema import Software
from holdco.workspace.validation import validate


def in_force(tx: Tx, path: str) -> Data:
    data: Data = json.loads(tx.value("SELECT in_force FROM settings_files WHERE path = ?", path) or "{}")
    return data


def amend(tx: Tx, changes: Mapping[tuple[str, Keys], Any], reason: str = "") -> None:
    """Change settings by a rule; None removes a key. The files are written back after the commit."""
    files = {path: in_force(tx, path) for path, _ in changes}
    for (path, keys), value in changes.items():
        table = files[path]
        _check_team_is_there(table, path, keys)
        for key in keys[:-1]:
            table = table.setdefault(key, {})
        table[keys[-1]] = value
        if value is None:
            del table[keys[-1]]
    since_seq = tx.head.seq
    put_in_force(tx, files, Origin.COMMAND)
    versioning.give_reasons(tx, dict.fromkeys(files, reason), since_seq)
    tx.run_each("UPDATE settings_files SET unwritten = 1 WHERE path = ?", [(path,) for path in files])


def rewrite(tx: Tx, files: Mapping[str, Data | None], version: int) -> None:
    """Put a proposal or a rollback in force. Files are written, made or removed after the commit."""
    for path, data in files.items():
        if tx.value("SELECT problem FROM settings_files WHERE path = ?", path):
            raise Refusal("invalid_settings", f"{path} has an edit that is not in force. Mend that first.")
        if data is not None:
            validate(settings.schema_of(path), data, path)
        tx.run(
            "INSERT INTO settings_files (path, stamp, unwritten) VALUES (?, '', 1)"
            " ON CONFLICT DO UPDATE SET unwritten = 1",
            path,
        )
        if data is None:  # so that an edit which gets in first is taken whole
            tx.run("DELETE FROM settings_revisions WHERE path = ?", path)
    put_in_force(tx, files, version)


def _check_team_is_there(table: Data, path: str, keys: Keys) -> None:
    """Writing to a team that the founder has taken out would bring it back, without its other limits."""
    while keys[0] == "teams" and keys[2:]:  # with no more keys, the team itself is being added or removed
        if keys[1] not in table.get("teams", {}):
            raise Refusal(
                "undeclared", f"The team {keys[1]} is no longer in {path}. Put it back, or close it."
            )
        table, keys = table["teams"][keys[1]], keys[2:]


def put_in_force(tx: Tx, files: Mapping[str, Data | None], source: Origin | int) -> None:
    """Apply these files together, or refuse them together. None removes a role's file.

    `source` is the version that they belong to, or else how they came, and then they become one.
    """
    earlier = settings.current(tx)
    before = {path: earlier.data(path) or {} for path in files}
    for path, data in files.items():
        tx.run(
            "UPDATE settings_files SET in_force = ? WHERE path = ?",
            data if data is None else json.dumps(data),
            path,
        )
    now = settings.reload(tx)
    coherence.check(now, {path: json.dumps(data) for path, data in before.items()})

    if isinstance(source, Origin):
        numbers = versioning.note_files(tx, earlier, now, files, source)
    else:
        numbers = dict.fromkeys(files, source)

    book, opened = Book(tx), []
    if everything := HOLDING_FILE in files:
        holding = now.holding
        scripted = any(model.provider == "script" for model in holding.models.values())
        tx.run("UPDATE holding SET timezone = ?, scripted = ?", holding.timezone, scripted)
        tx.run("UPDATE holding SET concurrent_calls = ?", holding.rules.concurrent_calls)
        rules = holding.rules
        caps = {
            Lane.DECISION: rules.founder_open_cards,
            Lane.MANUAL: rules.founder_open_actions,
            Lane.PACK: rules.founder_open_packs,
        }
        tx.run("UPDATE holding SET card_caps = ?", json.dumps(caps))
        founder_queue.arrange(tx)
        tx.run("UPDATE holding SET founder_minutes = ?", rules.founder_minutes_per_day)
        notifications.declare(tx, holding.notify)
        resources.declare(tx, holding.resources)
        _settle_unit(tx, now, book, HOLDING, holding.name)
    for direction in now.directions:
        if everything or direction_file(direction) in files or settings.temporary_file(direction) in files:
            declared = dict(now.declared(direction))
            for name, unit in declared.items():
                if _settle_unit(tx, now, book, name, unit.title) and name == direction:
                    opened.append(direction)
            for name in units.subtree(tx, direction):
                note_presence(tx, name, name in declared and _has_file(tx, direction))
            waking.note_settings(tx, now, direction)
    book.save()

    for path, data in files.items():
        owner, figures = owner_of(path), {"version": numbers[path]} if path in numbers else None
        record(tx, Event.SETTINGS_APPLIED, owner, inputs=tx.put_json(owner, data), text=path, figures=figures)
    for direction in now.directions:
        if everything or direction_file(direction) in files:
            trigger_settings.apply(tx, now, direction, before.get(direction_file(direction)))
    collecting.apply(tx, now)
    track_records.restart_outdated(tx, now, files)
    for direction in opened:
        beginnings.begin(tx, now, direction)
    for direction in now.directions:
        if everything or direction_file(direction) in files:
            beginnings.note_settings(tx, now, direction)
        if (path := direction_file(direction)) in files and _software(before[path]) != _software(files[path]):
            cards.withdraw(tx, f"base:{direction}", "its settings have changed")
            tasks.wake(tx, f"base:{direction}")
    if everything:
        _retry_what_changed(tx, before[HOLDING_FILE], files[HOLDING_FILE] or {})
    troubles.wake_rerouted(tx)
    tasks.wake(tx, tasks.MONEY_WAIT + "*")
    tasks.wake(tx, tasks.CEILING_WAIT + "*")
    tx.stirred = True


def _software(direction: Data | None) -> list[object]:
    return [(direction or {}).get(key) for key in Software.model_fields]


def note_presence(tx: Tx, unit: str, declared: bool) -> None:
    """Missing settings pause a unit. Their return lifts that pause, and no other."""
    state, reason = tx.row("SELECT state, reason FROM units WHERE name = ?", unit) or (None, None)
    if not declared and state == UnitState.ACTIVE:
        units.pause(tx, unit, UNDECLARED)
    elif declared and state == UnitState.PAUSED and reason == UNDECLARED:
        units.activate(tx, unit)


def is_declared(tx: Tx, unit: str) -> bool:
    direction = direction_of(unit)
    return unit == HOLDING or (
        _has_file(tx, direction) and unit in dict(settings.current(tx).declared(direction))
    )


def _has_file(tx: Tx, direction: str) -> bool:
    return tx.value("SELECT stamp FROM settings_files WHERE path = ?", direction_file(direction)) is not None


def _settle_unit(tx: Tx, now: Settings, book: Book, name: str, title: str) -> bool:
    """Returns whether the unit is new."""
    if is_new := not tx.value("SELECT 1 FROM units WHERE name = ?", name):
        tx.run(
            "INSERT INTO units (name, parent) VALUES (?, ?)",
            name,
            None if name == HOLDING else lineage(name)[1],
        )
        tx.run_each(
            "INSERT INTO budgets (unit, dimension) VALUES (?, ?)", [(name, d.value) for d in Dimension]
        )
    slots = feature_slots = 0
    if "/" not in name:
        rules = now.rules(name)
        slots, feature_slots = rules.wip_production, max(1, rules.wip_production - rules.fix_slots)
        hours = working_hours.as_stored(rules.working_hours, rules.working_days)
        tx.run("UPDATE units SET working_hours = ? WHERE name = ?", hours, name)
    tx.run(
        "UPDATE units SET title = ?, goal = ?, slots = ?, feature_slots = ? WHERE name = ?",
        *(tx.clean(title), tx.put_text(name, now.goal(name)), slots, feature_slots, name),
    )
    if is_new:
        record(tx, Event.UNIT_OPENED, name)
    listed = [str(capability) for capability in now.authority(name).listed()]
    if json.dumps(listed) != tx.value("SELECT capabilities FROM units WHERE name = ?", name):
        tx.run("UPDATE units SET capabilities = ? WHERE name = ?", json.dumps(listed), name)
        record(tx, Event.AUTHORITY_SET, name, text=", ".join(listed) or "nothing")
    _settle_budget(tx, book, name, now.grant(name).budget, now.holding.timezone)
    return is_new


def _settle_budget(tx: Tx, book: Book, unit: str, budget: Budget, zone: str | None) -> None:
    closed = units.state_of(tx, unit) is UnitState.CLOSED
    for dimension in Dimension:
        figure = getattr(budget, dimension)
        set_limit(tx, book, unit, dimension, None if figure is None else dimension.amount(figure))
    if not closed and budget.per != tx.value("SELECT per FROM units WHERE name = ?", unit):
        renews_at = next_period(budget.per, tx.now, zone) if budget.per else None
        tx.run("UPDATE units SET per = ?, renews_at = ? WHERE name = ?", budget.per, renews_at, unit)
        tasks.wake(tx, pacing.WAIT)


def set_limit(tx: Tx, book: Book, unit: str, dimension: Dimension, cap: int | None) -> None:
    if cap == (before := book.account(unit, dimension).cap):
        return
    if units.state_of(tx, unit) is UnitState.CLOSED:
        raise Refusal("closed", f"{unit} is closed, so its budget cannot change.")
    book.set_cap(unit, dimension, cap)
    figures: dict[str, object] = {"dimension": dimension, "limit": cap, "before": before}
    if is_override := dimension is Dimension.USD and lives.is_override(tx, unit, cap):
        figures["override"] = True
    seq = record(tx, Event.BUDGET_SET, unit, figures=figures)
    if is_override:
        lives.add_to_timeline(tx, unit, seq)
    cards.withdraw(tx, budget_topic(unit, dimension), "the budget has changed")
    tasks.wake(tx, pacing.WAIT)


def budget_topic(unit: str, dimension: str) -> str:
    return f"{tasks.MONEY_WAIT}{unit}:{dimension}"


def _retry_what_changed(tx: Tx, before: Data, after: Data) -> None:
    for name, model in before.get("models", {}).items():
        if after["models"].get(name) != model:
            tx.run("UPDATE tasks SET kept_at = NULL WHERE wait = ?", troubles.topic(name))
            troubles.clear(tx, name, "its settings have changed")
    if before.get("unconfined") != after.get("unconfined"):
        cards.withdraw(tx, "sandbox", "the settings have changed")
        tasks.wake(tx, "sandbox")
