"""Whether a unit may work: active, paused, stopped or closed. A halt covers everything below it."""

from enum import StrEnum
from typing import NamedTuple

from holdco.company.events import Event, record
from holdco.names import HOLDING, lineage
from holdco.refusal import Refusal, nearest
from holdco.store.transaction import Tx, marks
from holdco.text import printable

UNDECLARED = "its settings are missing"
UNDER_REVIEW = "until its review is decided"  # how the reason ends, for a pause that this lifts


class UnitState(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"  # nothing new begins
    STOPPED = "stopped"  # and what is in flight is cut
    CLOSING = "closing"  # stopped for good; its reservations have yet to settle
    CLOSED = "closed"


class Halt(NamedTuple):
    unit: str
    state: str
    reason: str

    def __str__(self) -> str:
        subject = "The holding" if self.unit == HOLDING else self.unit
        return f"{subject} is {self.state}" + (f": {self.reason}" if self.reason else "")


def find(tx: Tx, typed: str) -> str:
    """A unit's name, however its letters were cased."""
    name = printable(typed).strip().strip("/")
    if tx.value("SELECT 1 FROM units WHERE name = ?", name):
        return name
    names: list[str] = tx.column("SELECT name FROM units")
    if len(alike := [each for each in names if each.casefold() == name.casefold()]) == 1:
        return alike[0]
    if problem := tx.value(
        "SELECT problem FROM settings_files WHERE path = ?", f"directions/{name}/direction.toml"
    ):
        raise Refusal("invalid_settings", problem)
    hint = nearest(name, [each for each in names if each != HOLDING])
    raise Refusal(
        "unknown_unit",
        f"There is no direction {name!r}.{hint or ' Describe one in directions/NAME/direction.toml.'}",
    )


def find_open(tx: Tx, typed: str) -> str:
    unit = find(tx, typed)
    if (state := state_of(tx, unit)) in (UnitState.CLOSING, UnitState.CLOSED):
        raise Refusal("closed", f"{unit} is {state}, and cannot be reopened. Open a new direction instead.")
    return unit


def find_direction(tx: Tx, typed: str) -> str:
    """One that is open."""
    if (unit := find_open(tx, typed)) == HOLDING or "/" in unit:
        raise Refusal("not_a_direction", f"This is only for a direction, which {unit} is not.")
    return unit


def state_of(tx: Tx, unit: str) -> UnitState:
    return UnitState(tx.value("SELECT state FROM units WHERE name = ?", unit))


def is_closed(tx: Tx, unit: str) -> bool:
    """Or closing, which is as final."""
    return state_of(tx, unit) in (UnitState.CLOSING, UnitState.CLOSED)


def all_closed(tx: Tx) -> set[str]:
    return set(tx.column("SELECT name FROM units WHERE state IN ('closing', 'closed')"))


def subtree(tx: Tx, unit: str) -> list[str]:
    """A direction or team and the teams inside it, deepest first."""
    return tx.column(
        "SELECT name FROM units WHERE name = ?1 OR name GLOB ?1 || '/*' ORDER BY length(name) DESC", unit
    )


def halts(tx: Tx, unit: str) -> list[Halt]:
    names = lineage(unit)
    query = f"SELECT name, state, reason FROM units WHERE name IN ({marks(names)}) AND +state != 'active'"
    return [Halt(*row) for row in tx.steady(query, *names)]


def pause(tx: Tx, typed: str = HOLDING, reason: str = "") -> None:
    unit = find_open(tx, typed)
    state, was = tx.rows("SELECT state, reason FROM units WHERE name = ?", unit)[0]
    would_lift_itself = state == UnitState.PAUSED and (was == UNDECLARED or was.endswith(UNDER_REVIEW))
    if state == UnitState.ACTIVE or would_lift_itself:  # a pause never loosens a stop
        move(tx, unit, UnitState.PAUSED, Event.UNIT_PAUSED, reason)


def stop(tx: Tx, typed: str = HOLDING, reason: str = "") -> None:
    unit = find_open(tx, typed)
    if state_of(tx, unit) is not UnitState.STOPPED:
        move(tx, unit, UnitState.STOPPED, Event.UNIT_STOPPED, reason)


def activate(tx: Tx, unit: str) -> None:
    if state_of(tx, unit) in (UnitState.PAUSED, UnitState.STOPPED):
        move(tx, unit, UnitState.ACTIVE, Event.UNIT_RESUMED)


def move(tx: Tx, unit: str, state: UnitState, event: Event, reason: str = "", **figures: int) -> None:
    tx.run("UPDATE units SET state = ?, reason = ? WHERE name = ?", state.value, reason, unit)
    record(tx, event, unit, text=reason, figures=figures)
    tx.stirred = True
