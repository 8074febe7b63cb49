"""The holding's money: it adds up, only success expands a bet, and roles keep within the thresholds."""

from collections import Counter
from math import inf

from tests.simulation.auditor import experiments
from tests.simulation.auditor.evidence import RESERVING, SETTLING
from tests.simulation.auditor.lives import predecessors
from tests.simulation.auditor.money import Books, period_of

MOVING_MONEY = (*RESERVING, *SETTLING, "budget_renewed", "budget_set", "settings_applied", "unit_opened")


def the_mandate_adds_up(evidence):
    """After every commit: the remainder that the store had, and the rest as the journal has it."""
    books, committed = Books(), None
    remainders = {}
    for balance in evidence.records.balances:
        remainders.setdefault(balance.seq, set()).add(balance.remainder)
    for entry in evidence.entries:
        books.enter(entry)
        committed = None if entry.event in MOVING_MONEY else committed
        for remainder in remainders.get(entry.seq, ()):
            mandate = entry.settings.limit("holding", "usd")
            committed = books.committed(entry.settings, "holding", "usd") if committed is None else committed
            if remainder != (None if mandate is None else mandate - committed):
                yield f"after {entry}, {remainder} remains and {committed} is committed, of {mandate}"


def closing_returns_the_remainder(evidence):
    books, limits = Books(), {}
    for entry in evidence.entries:
        books.enter(entry)
        unit = entry.unit
        if entry.event == "unit_closing" and "/" not in unit:
            limits[unit] = entry.settings.limit(unit, "usd")
        elif entry.event == "unit_closed" and "/" not in unit:
            spent, kept = books.used[unit, "usd"], entry.settings.limit(unit, "usd")
            if books.held[unit, "usd"]:
                yield f"{entry} comes while {books.held[unit, 'usd']} is reserved"
            if limits[unit] is not None and (entry.figures["amount"], kept) != (
                max(0, limits[unit] - spent),
                spent,
            ):
                yield f"{entry} returns {entry.figures} and keeps {kept}, with {spent} used of {limits[unit]}"


def _new_limits(evidence, entry):
    """Whether this sets the dollars of a direction that is already open."""
    is_dollars = entry.event == "budget_set" and entry.figures["dimension"] == "usd"
    if not (is_dollars and (opened := evidence.openings.get(entry.unit))):
        return False
    is_first = (
        entry.figures.get("before") is None and entry.at == opened.at and not entry.figures.get("override")
    )
    return entry.seq > opened.seq and not is_first


def only_success_expands(evidence):
    """The founder's override makes a new grant. Approving a role's request is no override."""
    tested, paid, closing = experiments.every(evidence), set(), set()
    allowed = {name: entry.settings.limit(name, "usd") for name, entry in evidence.openings.items()}
    requests = {each.seq for each in evidence.records.decisions if each.kind == "funding"}
    for entry in evidence.events("direction_expanded", "budget_set", "unit_closing"):
        direction, figures = entry.unit, entry.figures
        if entry.event == "unit_closing":
            closing.add(direction)
        elif entry.event == "direction_expanded":
            success, usd = tested[label := figures["experiment"]], figures["amount"]
            reward = success.fixed.figures.get("reward")
            if success.fixed.unit != direction or not success.is_met(entry.seq) or label in paid:
                yield f"{entry} is paid by {label}, which is no unspent success of its own"
            if reward is not None and usd > reward:
                yield f"{entry} adds {usd}, and {label} fixed {reward}"
            paid.add(label)
            allowed[direction] += usd
        elif _new_limits(evidence, entry) and direction not in closing:
            order, (before, limit) = (
                evidence.order_of(entry),
                (inf if figures.get(key) is None else figures[key] for key in ("before", "limit")),
            )
            if figures.get("override") and order and not (order.before in requests and limit > before):
                allowed[direction] = limit
            elif figures.get("override") or limit > allowed[direction]:
                yield f"{entry} sets {limit}, and its grant and its successes come to {allowed[direction]}"


def reopening_is_no_expansion(evidence):
    closed = {entry.unit: entry for entry in evidence.events("unit_closed")}
    for direction, earlier in predecessors(evidence).items():
        opened = evidence.openings[direction]
        if earlier and opened.settings.grant(direction).get("opened_by"):
            last = closed.get(earlier[0])
            returned = last.figures["amount"] if last and last.seq < opened.seq else 0
            if (usd := opened.settings.limit(direction, "usd")) > returned:
                yield f"{direction} opens with {usd}, and {earlier[0]} gave back {returned}"


def roles_keep_within_the_thresholds(evidence):
    """Their grants add up until the money comes back, or the founder approves a card that shows the sum."""
    unasked, shown, live, closed = Counter(), {}, set(), {}
    moved = (None, 0)  # when, and the sum before it: passing on what is counted already adds nothing
    cleared = {
        each.card for each in evidence.records.decisions if each.approved and "count again" in each.shown
    }
    for entry in evidence.entries:
        direction, granted, settings = entry.unit, 0, entry.settings
        if entry is evidence.openings.get(direction):
            live.add(direction)
            if settings.grant(direction).get("opened_by") and not evidence.is_founders(entry):
                granted = settings.limit(direction, "usd")
                if len(live) > settings.grant("holding").get("live_directions", 5):
                    yield f"{entry} makes {len(live)} live directions, unasked"
        elif _new_limits(evidence, entry) and direction in live and not evidence.is_founders(entry):
            granted = entry.figures["limit"] - entry.figures["before"]
        elif _new_limits(evidence, entry) and entry.figures.get("override"):
            unasked[direction] = min(unasked[direction], entry.figures["limit"] or 0)
        elif entry.event == "money_moved":
            moved = (entry.at, unasked.total())
        elif entry.event == "unit_closing":
            live.discard(direction)
        elif entry.event == "unit_closed":
            granted, closed[direction] = -entry.figures["amount"], entry
        elif entry.event == "card_raised" and entry.card in cleared:
            shown[entry.card] = unasked.copy()
        elif entry.event == "card_approved" and entry.card in cleared:
            unasked -= shown[entry.card]
        elif entry.event == "budget_renewed" and direction == "holding":
            unasked = Counter({name: usd for name, usd in unasked.items() if name not in closed})
        if granted:
            unasked[direction] = max(0, unasked[direction] + granted)
        is_passed_on = entry.at == moved[0] and unasked.total() <= moved[1] and entry.event == "budget_set"
        if granted > 0 and not is_passed_on and (mandate := settings.limit("holding", "usd")) is not None:
            per = settings.per("holding")
            lapsed = [
                name for name, end in closed.items() if per and period_of(end, per) != period_of(entry, per)
            ]
            total = unasked.total() - sum(unasked[name] for name in lapsed)
            if total > (most := round(mandate * settings.grant("holding").get("escalate_above", 0.25))):
                yield f"at {entry}, roles have granted {total} unasked, past the threshold of {most}"
