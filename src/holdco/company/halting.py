"""Resuming a unit, cancelling a task, and closing a direction for good."""

from holdco.amounts import Dimension
from holdco.company import (
    cards,
    confinement,
    endings,
    gate,
    landings,
    organisation,
    pilots,
    settings,
    tasks,
    troubles,
    units,
)
from holdco.company.budgets import grants
from holdco.company.budgets.ledger import Book
from holdco.company.cards import Kind
from holdco.company.events import Event
from holdco.company.portfolio import closings
from holdco.company.software import baselines
from holdco.company.units import UnitState
from holdco.names import HOLDING, direction_of
from holdco.refusal import Refusal
from holdco.store.transaction import Tx, marks
from holdco.workspace.layout import direction_file


def resume(tx: Tx, typed: str = HOLDING) -> None:
    """Undoes a pause or a stop. For the holding, it also tries paused models and the sandbox again."""
    unit = units.find_open(tx, typed)
    if not organisation.is_declared(tx, unit):
        raise Refusal(
            "undeclared", f"{unit} cannot resume while {units.UNDECLARED}. Put them back, or close it."
        )
    units.activate(tx, unit)
    cards.withdraw(tx, gate.overrun_topic(unit), f"{unit} has been resumed")
    baselines.look_again(tx, unit, f"{unit} has been resumed")
    for trouble in troubles.every(tx):
        if unit == HOLDING and trouble.paused_by:
            troubles.retry(tx, trouble.model)
    if unit == HOLDING:
        tasks.wake(tx, confinement.TOPIC)


def cancel(tx: Tx, task_id: int, reason: str = "") -> None:
    task = tasks.get(tx, task_id)
    if task.state in tasks.FINISHED:
        raise Refusal("finished", f"{task.label} is already {task.state}.")
    if landings.is_landing(tx, task):
        raise Refusal("landing", f"{task.label} has been accepted and is landing, so it cannot be cancelled.")
    phases = pilots.early_phases(tx, task) if tasks.contract_of(tx, task).pilot == pilots.WHOLE else []
    needless = [each for each in phases if each.finished_at is None and not landings.is_landing(tx, each)]
    endings.cancel(tx, [task, *needless], reason)


def close(tx: Tx, typed: str, reason: str = "") -> str:
    """Stops its work now. What is left goes back as soon as its open reservations have settled."""
    unit = units.find_open(tx, typed)
    if unit == HOLDING:
        raise Refusal("not_a_direction", "The holding cannot be closed. Use `holdco stop`.")
    if unit == direction_of(unit):
        closings.begin(tx, unit, reason)
    inside = units.subtree(tx, unit)
    for name in inside:
        if not units.is_closed(tx, name):
            units.move(tx, name, UnitState.CLOSING, Event.UNIT_CLOSING)
    unfinished = tasks.where(
        tx,
        "state IN ('backlog', 'queued', 'active', 'review', 'blocked') AND direction = ?"
        f" AND unit IN ({marks(inside)})",
        *(direction_of(unit), *inside),
    )
    endings.cancel(
        tx, [task for task in unfinished if not landings.is_landing(tx, task)], f"{unit} was closed"
    )
    for card in cards.all_open(tx):
        if card.unit in inside and card.kind != Kind.UNKNOWN_OUTCOME:
            cards.withdraw(tx, card.topic, f"{unit} was closed")
    finish_closing(tx)
    return unit


def finish_closing(tx: Tx) -> None:
    closing = (
        "SELECT name FROM units WHERE state != 'active' AND state = 'closing' ORDER BY length(name) DESC"
    )
    for unit in tx.column(closing):
        book, inside = Book(tx), units.subtree(tx, unit)
        accounts = [book.account(name, dimension) for name in inside for dimension in Dimension]
        if any(account.reserved for account in accounts):
            continue
        own = [account for account in accounts if account.unit == unit and account.cap is not None]
        returned = sum(max(0, account.remaining) for account in own if account.dimension == Dimension.USD)
        if own:
            grants.lower_for_good(tx, unit, {Dimension(each.dimension): each.committed for each in own})
        if unit == direction_of(unit):
            _revoke(tx, unit)
        tx.run("UPDATE units SET renews_at = NULL WHERE name = ?", unit)
        units.move(tx, unit, UnitState.CLOSED, Event.UNIT_CLOSED, amount=returned)
        if unit == direction_of(unit):
            closings.finish(tx, unit, returned)


def _revoke(tx: Tx, direction: str) -> None:
    """Its teams' capabilities are cut down to its own, and go with them."""
    file, path = settings.current(tx).direction(direction), direction_file(direction)
    revoked: dict[str, object] = {"capabilities": [], "secrets": None}
    if changes := {(path, (key,)): value for key, value in revoked.items() if getattr(file, key)}:
        organisation.amend(tx, dict(changes.items()), f"{direction} was closed")
