"""Setting and renewing budgets."""

from collections.abc import Mapping
from decimal import Decimal

from holdco.amounts import LARGEST_FIGURE, Dimension
from holdco.company import cards, organisation, settings, tasks, units
from holdco.company.budgets.ledger import Book
from holdco.company.events import Event, record
from holdco.company.periods import next_period, zone_of
from holdco.names import HOLDING, direction_of, lineage
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.workspace.differences import Keys

Limits = Mapping[Dimension, int | None]


def set_budget(tx: Tx, unit: str, limits: Limits, per: str | None = None) -> None:
    """A limit of None draws on the parent's. `per` is day, week, month or never; None leaves it."""
    set_budgets(tx, {units.find_open(tx, unit): limits}, per)


def set_budgets(tx: Tx, wanted: Mapping[str, Limits], per: str | None = None) -> None:
    changes: dict[tuple[str, Keys], object] = {}
    for unit, limits in wanted.items():
        path, keys = settings.place_of(unit)
        for dimension, limit in limits.items():
            if limit is not None and not 0 <= limit <= dimension.amount(Decimal(LARGEST_FIGURE)):
                raise Refusal("bad_amount", f"A budget cannot be {dimension.show(limit)}.")
            changes[path, (*keys, "budget", dimension.value)] = limit and dimension.figure(limit)
        if per:
            changes[path, (*keys, "budget", "per")] = None if per == "never" else per
    organisation.amend(tx, changes)


def lower_for_good(tx: Tx, unit: str, limits: Mapping[Dimension, int]) -> None:
    """For a unit that closes. A team that has been taken out of its file is not written back into it."""
    if unit in dict(settings.current(tx).declared(direction_of(unit))):
        set_budgets(tx, {unit: limits})
        return
    book = Book(tx)
    for dimension, limit in limits.items():
        organisation.set_limit(tx, book, unit, dimension, limit)
    book.save()
    tasks.wake(tx, tasks.MONEY_WAIT + "*")


def add_to_budgets(tx: Tx, dimension: Dimension, additions: Mapping[str, int]) -> None:
    """Each gets at most its addition. A card can wait for days, and less may be free above it by then."""
    draft, raised = Book(tx), {}
    for unit in sorted(additions, key=lambda name: len(lineage(name))):
        if (cap := draft.account(unit, dimension).cap) is not None:
            funder = None if unit == HOLDING else draft.payer(lineage(unit)[1], dimension)
            cap += max(0, min(additions[unit], funder.remaining)) if funder else additions[unit]
            draft.set_cap(unit, dimension, cap)
            raised[unit] = {dimension: cap}
    set_budgets(tx, raised)


def renew_due(tx: Tx) -> None:
    """Parents go first, so that a child's new period is funded from its parent's."""
    ((first,),) = tx.steady("SELECT min(renews_at) FROM units WHERE renews_at IS NOT NULL")
    if first is None or first > tx.now:
        return
    due = tx.rows("SELECT name, per FROM units WHERE renews_at <= ?", tx.now)
    for unit, per in sorted(due, key=lambda row: len(lineage(row[0]))):
        book = Book(tx)
        for dimension in Dimension:
            _renew(tx, book, unit, dimension)
        book.save()
        renews_at = next_period(per, tx.now, zone_of(tx))
        tx.run("UPDATE units SET renews_at = ? WHERE name = ?", renews_at, unit)
    if due:
        tasks.wake(tx, tasks.MONEY_WAIT + "*")


def _renew(tx: Tx, book: Book, unit: str, dimension: Dimension) -> None:
    if freed := book.renew(unit, dimension):
        record(tx, Event.BUDGET_RENEWED, unit, figures={"dimension": dimension, "amount": freed})
        cards.withdraw(tx, organisation.budget_topic(unit, dimension), "the budget has renewed")
    if unit == HOLDING and dimension is Dimension.USD:
        tx.run("UPDATE lives SET unapproved = 0 WHERE stage = 'closed'")  # live grants still hold their money
    tx.run("UPDATE budgets SET requested = 0 WHERE unit = ? AND dimension = ?", unit, dimension.value)
    for child in tx.column("SELECT name FROM units WHERE parent = ?", unit):
        if book.account(child, dimension).cap is None:  # it draws on this budget, so it shares its period
            _renew(tx, book, child, dimension)
