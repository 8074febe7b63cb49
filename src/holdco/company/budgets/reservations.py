"""No overspend: the worst case is reserved before work is sent, then settled at the real figure."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from holdco.amounts import Dimension
from holdco.company import cards, settings, tasks
from holdco.company.budgets import ceilings, exhaustion, grants
from holdco.company.budgets.ledger import Amounts, Book
from holdco.company.events import Event, record
from holdco.company.faults import Fault
from holdco.company.tasks import Task
from holdco.store.transaction import Tx

METERED = (Dimension.USD, Dimension.TOKENS, Dimension.CALLS, Dimension.HOURS)
SHORTEST_MILLISECONDS = 1000


class Held(Enum):
    PARKED = auto()  # the task has left its slot, and the store says what wakes it
    IN_LINE = auto()  # it fits once other reservations settle: ask again then


@dataclass(frozen=True)
class UseFallback:
    model: str


class Reservation(NamedTuple):
    id: int
    task: int
    unit: str
    actor: str
    run: int | None
    model: str | None
    model_label: str | None
    inputs: str | None
    usd: int
    tokens: int
    calls: int
    hours: int
    tallies: str

    @property
    def amounts(self) -> dict[Dimension, int]:
        return dict(zip(METERED, (self.usd, self.tokens, self.calls, self.hours), strict=True))

    def is_exceeded_by(self, used: Amounts) -> bool:
        return used[Dimension.USD] > self.usd or used[Dimension.TOKENS] > self.tokens


@dataclass(frozen=True, slots=True)
class Purpose:
    actor: str
    run: int | None = None
    model: str | None = None
    model_label: str | None = None
    inputs: str | None = None
    may_shorten: bool = True  # take the time that is left, rather than wait for a budget


def reserve(tx: Tx, task: Task, wanted: Amounts, purpose: Purpose) -> Reservation | Held | UseFallback:
    grants.renew_due(tx)  # after the machine has slept, a call can get here before the dispatcher looks
    book, amounts = Book(tx), dict.fromkeys(METERED, 0) | dict(wanted)
    drawn_on, crowded = [], []
    for dimension, amount in amounts.items():
        if not amount or not (payer := book.payer(task.unit, dimension)):
            continue
        drawn_on.append(f"{payer.unit}:{dimension}")
        if amount <= payer.remaining:
            continue
        at_best = payer.remaining + book.in_flight(payer.unit, dimension)
        if dimension is Dimension.HOURS and purpose.may_shorten:
            amount = amounts[dimension] = min(amount, max(at_best, SHORTEST_MILLISECONDS))
        if amount > at_best:
            if exhaustion.take_from_parent(tx, payer, amount - at_best):
                return reserve(tx, task, wanted, purpose)
            now = settings.current(tx)
            grant = now.grant(payer.unit)
            cheaper = grant.fallback_model if grant.when_exhausted == "fallback" else None
            would_help = dimension is Dimension.USD and purpose.model not in (None, cheaper)
            if cheaper and would_help and now.allows_model(task.direction, cheaper):
                tasks.note(tx, task, Event.MODEL_FALLBACK, run=purpose.run, model=cheaper)
                return UseFallback(cheaper)
            exhaustion.wait_for_budget(tx, task, payer, amount - at_best)
            return Held.PARKED
        if amount > payer.remaining:
            crowded.append(drawn_on[-1])

    usd = amounts[Dimension.USD]
    limits = ceilings.over(tx, settings.current(tx), task, purpose.actor) if usd else []
    accounts = [ceiling.account for ceiling in limits]
    tallies = ceilings.tallies(tx, accounts) if usd else {}
    for ceiling in limits:
        if ceiling.limit is not None:
            tally = tallies[ceiling.account]
            at_best = ceiling.limit + tally.extra - tally.spent
            if usd > at_best:
                exhaustion.wait_for_ceiling(tx, task, ceiling, tally, usd)
                return Held.PARKED
            drawn_on.append(ceiling.account)
            if usd > at_best - tally.reserved:
                crowded.append(ceiling.account)

    if account := crowded[0] if crowded else _claimed_earlier(tx, task, drawn_on):
        return _join_line(tx, task, account)
    _stop_waiting(tx, task)
    return _open(tx, book, task, amounts, accounts, purpose)


def reserve_time(tx: Tx, task: Task, seconds: float, purpose: Purpose) -> Reservation | Held:
    outcome = reserve(tx, task, {Dimension.HOURS: max(1, round(seconds * 1000))}, purpose)
    assert not isinstance(outcome, UseFallback)
    return outcome


def open_for(tx: Tx, task: int) -> Reservation | None:
    row = tx.row("SELECT * FROM reservations WHERE task = ?", task)
    return Reservation._make(row) if row else None


def settle(tx: Tx, held: Reservation, used: Amounts, event: Event, text: str = "", **figures: object) -> None:
    """Book what was really used, even beyond the reservation, and free the rest."""
    if not tx.rows("DELETE FROM reservations WHERE id = ? RETURNING id", held.id):
        raise LookupError(f"reservation {held.id} has already been settled")
    book = Book(tx)
    for dimension, amount in held.amounts.items():
        if amount or used.get(dimension):
            book.change(held.unit, dimension, spent=used.get(dimension, 0), reserved=-amount)
    book.save(already_billed=True)
    usd = used.get(Dimension.USD, 0)
    if held.tallies:
        ceilings.count(tx, held.tallies.split("\n"), spent=usd, reserved=-held.usd)
    record(
        tx,
        event,
        held.unit,
        actor=held.actor,
        task=held.task,
        run=held.run,
        model=held.model_label,
        inputs=held.inputs,
        cost=usd if held.model else None,
        text=text,
        figures={"reservation": held.id, **{each: used.get(each, 0) for each in METERED}, **figures},
    )


def settle_fault(tx: Tx, /, held: Reservation, fault: Fault, milliseconds: int, **figures: int) -> None:
    used = (held.amounts if fault.charged else {}) | {Dimension.HOURS: min(milliseconds, held.hours)}
    settle(tx, held, used, Event.CALL_FAILED, fault.sentence, fault=fault.kind, **figures)


def settle_time(tx: Tx, held: Reservation, milliseconds: int) -> None:
    settle(tx, held, {Dimension.HOURS: min(milliseconds, held.hours)}, Event.TIME_SETTLED)


def _open(
    tx: Tx, book: Book, task: Task, amounts: dict[Dimension, int], accounts: list[str], purpose: Purpose
) -> Reservation:
    for dimension, amount in amounts.items():
        if amount:
            book.change(task.unit, dimension, reserved=amount)
    book.save()
    if accounts:
        ceilings.count(tx, accounts, reserved=amounts[Dimension.USD])
    seq = tasks.note(
        tx,
        task,
        Event.CALL_RESERVED if purpose.model else Event.TIME_RESERVED,
        actor=purpose.actor,
        run=purpose.run,
        model=purpose.model_label,
        inputs=purpose.inputs,
        figures=amounts,
    )
    whose = (purpose.actor, purpose.run, purpose.model, purpose.model_label, purpose.inputs)
    row = (seq, task.id, task.unit, *whose, *amounts.values(), "\n".join(accounts))
    tx.run("INSERT INTO reservations VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)", *row)
    return Reservation._make(row)


def _claimed_earlier(tx: Tx, task: Task, drawn_on: list[str]) -> str | None:
    """An account on which another task has waited longer. Small calls must not starve a large one."""
    ahead = tx.column("SELECT line_account FROM tasks WHERE line_place < ?", task.line_place or 2**62)
    return next((account for account in ahead if account in drawn_on), None)


def _join_line(tx: Tx, task: Task, account: str) -> Held:
    if task.line_account != account:
        last = tx.value("SELECT max(line_place) FROM tasks WHERE line_place IS NOT NULL") or 0
        waiting_on = "Waits for other reservations to settle"
        tasks.update(
            tx, task, line_place=task.line_place or last + 1, line_account=account, waiting_on=waiting_on
        )
        tx.stirred = True
    return Held.IN_LINE


def _stop_waiting(tx: Tx, task: Task) -> None:
    if task.wait or task.line_place:
        tasks.update(tx, task, wait=None, waiting_on=None, line_place=None, line_account=None)
        tx.stirred = True
        if task.wait:
            cards.withdraw_if_unneeded(tx, task.wait)
