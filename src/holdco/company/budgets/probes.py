"""The call with which `holdco doctor` tries a model: no task's, but reserved and settled like any other."""

from holdco.amounts import Dimension
from holdco.company import settings, units
from holdco.company.budgets import ceilings, grants, reservations
from holdco.company.budgets.ledger import Amounts, Book
from holdco.company.budgets.reservations import METERED, Reservation
from holdco.company.events import Event, record
from holdco.company.gate import CUT
from holdco.company.periods import day_of
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.store.chores import OF_THE_DOCTOR
from holdco.store.transaction import Tx


def begin(tx: Tx, model: str, label: str, worst_case: Amounts) -> Reservation:
    """The holding pays; or, once it has given everything out, the first direction that can."""
    if halted := units.halts(tx, HOLDING):
        raise Refusal("halted", f"The holding is {halted[0].state}, so no call is made. Run `holdco resume`.")
    grants.renew_due(tx)
    now, shortfalls = settings.current(tx), []
    for unit in (HOLDING, *now.directions):
        if units.halts(tx, unit) or not now.allows_model(unit, model):
            continue
        day = ceilings.day_account(day_of(tx.now, now.holding.timezone), unit)
        if not (problem := shortfall(tx, unit, day, worst_case)):
            return reserve(tx, unit, [day], model, label, worst_case)
        shortfalls.append(problem)
    raise Refusal("over_budget", f"No budget has room for the call. {shortfalls[0]}")


def is_stopped(tx: Tx, held: Reservation) -> bool:
    return any(halt.state != units.UnitState.PAUSED for halt in units.halts(tx, held.unit))


def finish(tx: Tx, held: Reservation, used: Amounts) -> None:
    reservations.settle(tx, held, used, Event.CALL_SETTLED)


def charge_abandoned(tx: Tx) -> None:
    """Only for the holder of the doctor's lock."""
    for held in map(Reservation._make, tx.rows(f"SELECT * FROM reservations WHERE {OF_THE_DOCTOR}")):
        reservations.settle(tx, held, held.amounts, Event.CALL_FAILED, CUT)


def shortfall(tx: Tx, unit: str, day: str, wanted: Amounts) -> str | None:
    book = Book(tx)
    for dimension, amount in wanted.items():
        if amount and (payer := book.payer(unit, dimension)) and amount > payer.remaining:
            left = dimension.show(max(0, payer.remaining))
            return (
                f"It reserves {dimension.show(amount)}, and {payer.unit} has {left}: see `holdco budget set`."
            )
    tally, usd = ceilings.tally(tx, day), wanted[Dimension.USD]
    daily = Dimension.USD.amount(settings.current(tx).rules(unit).usd_per_day)
    if usd and usd > daily + tally.extra - tally.spent - tally.reserved:
        return f"It reserves {Dimension.USD.show(usd)}, more than rules.usd_per_day leaves to {unit} today."
    return None


def reserve(
    tx: Tx, unit: str, accounts: list[str], model: str, label: str, wanted: Amounts, **figures: int
) -> Reservation:
    """For a call that is no task's."""
    book, amounts = Book(tx), {dimension: wanted[dimension] for dimension in METERED}
    for dimension, amount in amounts.items():
        book.change(unit, dimension, reserved=amount)
    book.save()
    ceilings.count(tx, accounts, reserved=amounts[Dimension.USD])
    seq = record(tx, Event.CALL_RESERVED, unit, model=label, figures={**amounts, **figures})
    row = (seq, None, unit, tx.actor, None, model, label, None, *amounts.values(), "\n".join(accounts))
    tx.run("INSERT INTO reservations VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)", *row)
    return Reservation._make(row)
