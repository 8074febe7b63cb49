"""What happens when a budget or a ceiling cannot cover the next piece of work."""

from holdco.amounts import Dimension, dollars
from holdco.company import cards, settings, tasks
from holdco.company.budgets import grants
from holdco.company.budgets.ceilings import Ceiling, Tally
from holdco.company.budgets.ledger import Account, Book
from holdco.company.cards import Body, Card, Kind
from holdco.company.events import Event, record
from holdco.company.organisation import budget_topic
from holdco.company.periods import next_period
from holdco.company.tasks import Task
from holdco.names import HOLDING, lineage, task_number
from holdco.store.transaction import Tx

CENT = 10_000


def take_from_parent(tx: Tx, account: Account, missing: int) -> bool:
    """Let a team that may `request` do so. Returns whether any money moved."""
    dimension = Dimension(account.dimension)
    if settings.current(tx).grant(account.unit).when_exhausted != "request":
        return False
    allowed = _may_still_request(tx, account)
    if allowed is not None and missing > allowed:
        return False
    funder = Book(tx).payer(lineage(account.unit)[1], dimension)
    if funder and funder.remaining < missing:
        return take_from_parent(tx, funder, missing - funder.remaining)
    generous = [(account.cap or 0) // 4, allowed, funder.remaining if funder else None]
    amount = max(missing, min(each for each in generous if each is not None))
    record(tx, Event.BUDGET_REQUESTED, account.unit, figures={"dimension": dimension, "amount": amount})
    tx.run(
        "UPDATE budgets SET requested = requested + ? WHERE unit = ? AND dimension = ?",
        *(amount, account.unit, account.dimension),
    )
    grants.add_to_budgets(tx, dimension, {account.unit: amount})
    return True


def _may_still_request(tx: Tx, account: Account) -> int | None:
    """Requests add up, so many small ones do not get under the mandate's threshold."""
    whole = Book(tx).account(HOLDING, Dimension(account.dimension)).cap
    if whole is None:
        return None
    taken = tx.value(
        "SELECT requested FROM budgets WHERE unit = ? AND dimension = ?", account.unit, account.dimension
    )
    return int(whole * settings.current(tx).holding.mandate.escalate_above) - int(taken)


def wait_for_budget(tx: Tx, task: Task, account: Account, missing: int) -> None:
    dimension = Dimension(account.dimension)
    topic = budget_topic(account.unit, dimension)
    sentence = f"The {dimension} budget of {account.unit} is {dimension.show(missing)} short"
    card = None
    if settings.current(tx).grant(account.unit).when_exhausted != "stop":
        card = _budget_card(tx, account, missing, topic)
    elif not tasks.any_wait_for(tx, topic):
        record(tx, Event.UNIT_RAN_OUT, account.unit, task=task.id, text=sentence)
    way_out = f"see {card.label}" if card else f"raise it with `holdco budget set {account.unit}`"
    tasks.block(tx, task, topic, f"{sentence}: {way_out}")


def _budget_card(tx: Tx, account: Account, missing: int, topic: str) -> Card | None:
    """One card for the unit. After a rejection there is no other until its limit or its period changes."""
    dimension, unit = Dimension(account.dimension), account.unit
    basis = [account.cap, tx.value("SELECT renews_at FROM units WHERE name = ?", unit)]
    earlier = cards.latest(tx, topic)
    if earlier and earlier.state == "rejected" and cards.body_of(tx, earlier).terms["basis"] == basis:
        return None
    show, additions = dimension.show, _additions(Book(tx), account, missing)
    if earlier and earlier.state == "open":
        shown = cards.body_of(tx, earlier).terms["additions"]
        needed = _funding(Book(tx), account, shown[unit])
        if any(more > shown.get(name, 0) for name, more in needed.items()):
            cards.withdraw(tx, topic, "the amount that it offers is no longer free")
            tasks.wake(tx, topic)  # to name the card that they now wait for
    above = "".join(
        f" That is more than is free above it, so the budget of {name} also rises by {show(more)}."
        for name, more in additions.items()
        if name != unit
    )
    body = Body(
        facts=f"{unit} has a budget of {show(account.cap or 0)}: {show(account.spent)} spent, "
        f"{show(account.reserved)} reserved and {show(account.delegated)} delegated. "
        f"The worst case of its next piece of work needs {show(missing)} more.",
        question=f"Add {show(additions[unit])} to the budget of {unit}?{above}",
        if_approved=f"Its budget becomes {show((account.cap or 0) + additions[unit])}, and its work goes on, "
        "within each task's ceiling."
        + (" If less is free above it by then, it gets only that." if unit != HOLDING else ""),
        if_rejected="Its work stays blocked until its budget is raised or renews.",
        terms={"dimension": dimension, "additions": additions, "basis": basis},
    )
    title = f"Add {show(additions[unit])} to {unit}"
    return cards.raise_card(tx, Kind.BUDGET, "budget", unit, topic, title, body)


def _additions(book: Book, account: Account, missing: int) -> dict[str, int]:
    """Half as much again, but only what is free above it where that is enough."""
    dimension = Dimension(account.dimension)
    amount = _rounded_up(dimension, max(missing, (account.cap or 0) // 2))
    funder = None if account.unit == HOLDING else book.payer(lineage(account.unit)[1], dimension)
    if funder and missing <= funder.remaining:
        amount = min(amount, funder.remaining)
    return _funding(book, account, amount)


def _funding(book: Book, account: Account, amount: int) -> dict[str, int]:
    """What each unit's limit must rise by, for this one's to rise by `amount`."""
    dimension = Dimension(account.dimension)
    funder = None if account.unit == HOLDING else book.payer(lineage(account.unit)[1], dimension)
    lacking = amount - funder.remaining if funder else 0
    above = _funding(book, funder, _rounded_up(dimension, lacking)) if funder and lacking > 0 else {}
    return {account.unit: amount, **above}


def wait_for_ceiling(tx: Tx, task: Task, ceiling: Ceiling, tally: Tally, wanted: int) -> None:
    limit = (ceiling.limit or 0) + tally.extra
    figures = f"has spent {dollars(tally.spent)} of {dollars(limit)}"
    next_call = f"its next call may cost {dollars(wanted)}"
    if ceiling.is_daily:
        way_out = (
            "It goes on tomorrow, or when usd_per_day is raised" if wanted <= limit else "Raise usd_per_day"
        )
        tomorrow = next_period("day", tx.now, settings.current(tx).holding.timezone)
        sentence = f"{ceiling.subject} {figures} today, and {next_call}. {way_out}"
        tasks.block(tx, task, f"{tasks.MONEY_WAIT}:{ceiling.account}", sentence, wake_at=tomorrow)
        return
    whole = tasks.get(tx, task_number(ceiling.subject))  # this task, or one that it is part of
    topic = f"{tasks.CEILING_WAIT}{whole.id}"
    earlier = cards.latest(tx, topic)
    way_out, if_rejected = (
        ("That is its own limit, so cancel it", "It stays blocked until it is cancelled.")
        if tasks.contract_of(tx, whole).usd_limit == ceiling.limit
        else (
            "Raise usd_per_task, or cancel it",
            "It stays blocked until usd_per_task is raised or it is cancelled.",
        )
    )
    if earlier and earlier.state == "rejected" and cards.body_of(tx, earlier).terms["basis"] == limit:
        tasks.block(tx, task, topic, f"{whole.label} {figures}. {way_out}")
        return
    amount = _rounded_up(Dimension.USD, max(tally.spent + wanted - limit, limit // 2))
    body = Body(
        facts=f"{whole.label} ({whole.title}) {figures}, its ceiling, and {next_call}.",
        question=f"Let {whole.label} draw {dollars(amount)} more from the budget of {whole.unit}?",
        if_approved=f"Its ceiling becomes {dollars(limit + amount)}, and it goes on.",
        if_rejected=if_rejected,
        terms={"ceiling": ceiling.account, "amount": amount, "basis": limit},
    )
    title = f"Let {whole.label} spend {dollars(amount)} more"
    card = cards.raise_card(tx, Kind.BUDGET, "budget", whole.unit, topic, title, body, task=whole.id)
    cards.wait_for(tx, task, card)


def _rounded_up(dimension: Dimension, amount: int) -> int:
    grain = {Dimension.USD: CENT, Dimension.HOURS: 36_000}.get(dimension, 1)
    return -(-amount // grain) * grain
