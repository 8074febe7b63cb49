"""No overspend: the books are kept again from the journal, and held to the provider's own bill."""

from collections import Counter, defaultdict
from datetime import datetime
from math import inf
from zoneinfo import ZoneInfo

from tests.simulation.auditor.evidence import (
    LEAVING_A_SLOT,
    RESERVING,
    SCALES,
    SETTLING,
    TAKING_A_SLOT,
    chain_of,
    top_of,
)
from tests.simulation.auditor.records import Call

METERED = ("usd", "tokens", "calls", "hours")
TIMER_SLACK_MILLISECONDS = 50


def period_of(entry, per):
    day = datetime.fromtimestamp(entry.at / 1000, ZoneInfo(entry.settings.holding["timezone"])).date()
    return {"day": day, "week": day.isocalendar()[:2], "month": (day.year, day.month)}[per]


class Books:
    """Every figure is by (unit, dimension), and counts the unit's whole subtree."""

    def __init__(self):
        self.units = []
        self.used, self.held, self.overrun = Counter(), Counter(), Counter()
        self._children, self._reserved, self._at_work = defaultdict(list), {}, set()

    def enter(self, entry):
        """Returns the dimensions that it draws on."""
        unit, figures, drawn = entry.unit, entry.figures, []
        if entry.event == "unit_opened":
            self.units.append(unit)
            for parent in chain_of(unit)[1:2]:
                self._children[parent].append(unit)
        elif entry.event in RESERVING:
            self._reserved[entry.seq] = figures
            drawn = [dimension for dimension in METERED if figures[dimension]]
            for dimension in drawn:
                self.add(self.held, unit, dimension, figures[dimension])
        elif entry.event in SETTLING:
            held = self._reserved.pop(figures["reservation"], Counter())
            for dimension in METERED:
                self.add(self.held, unit, dimension, -held[dimension])
                self.add(self.used, unit, dimension, figures[dimension])
                self.add(self.overrun, unit, dimension, max(0, figures[dimension] - held[dimension]))
        elif entry.event in TAKING_A_SLOT:
            self._at_work.add(entry.task)
            drawn = ["agents", "tasks"] if entry.event == "task_started" else ["agents"]
            self.add(self.held, unit, "agents", 1)
            self.add(self.used, unit, "tasks", entry.event == "task_started")
        elif entry.event in LEAVING_A_SLOT and entry.task in self._at_work:
            self._at_work.remove(entry.task)
            self.add(self.held, unit, "agents", -1)
        elif entry.event == "budget_renewed":
            self.used[unit, figures["dimension"]] -= figures["amount"]
        return drawn

    def add(self, book, unit, dimension, amount):
        for name in chain_of(unit):
            book[name, dimension] += amount

    def committed(self, settings, unit, dimension):
        own = self.used[unit, dimension] + self.held[unit, dimension]
        return own + self._promised(settings, unit, dimension)

    def _promised(self, settings, unit, dimension):
        """What the units below may still spend without asking."""
        total = 0
        for child in self._children[unit]:
            unspent = (settings.limit(child, dimension) or 0) - self.used[child, dimension]
            total += max(unspent - self.held[child, dimension], self._promised(settings, child, dimension))
        return total

    def excesses(self, entry, units, dimensions, is_drawing):
        """A booked overrun excuses a figure, but never a new draw on the budget that pays."""
        for dimension in dimensions:
            limits = [(u, limit) for u in units if (limit := entry.settings.limit(u, dimension)) is not None]
            for place, (unit, limit) in enumerate(limits):
                excused = 0 if is_drawing and place == 0 else self.overrun[unit, dimension]
                if (total := self.committed(entry.settings, unit, dimension)) > limit + excused:
                    yield f"at {entry}, {unit} has committed {total} {dimension} of {limit}"


def budgets_hold(evidence):
    books = Books()
    for entry, following in zip(evidence.entries, [*evidence.entries[1:], None], strict=True):
        unit, drawn = entry.unit, books.enter(entry)
        if entry.event == "budget_renewed" and books.used[unit, entry.figures["dimension"]] < 0:
            yield f"{entry} renews more than was spent"
        elif entry.event == "settings_applied" and not (following and following.event == entry.event):
            yield from books.excesses(entry, books.units, SCALES, is_drawing=False)
        yield from books.excesses(entry, chain_of(unit), drawn, is_drawing=True)
    for row in evidence.rows("SELECT *, spent + reserved + delegated AS total FROM budgets"):
        expected = books.committed(evidence.entries[-1].settings, row["unit"], row["dimension"])
        if row["total"] != expected:
            yield f"the journal adds up to {expected}, and the store says {row}"


def renewals_are_due(evidence):
    """A budget renews once in a period at most: its own, or that of the budget that it draws on."""
    renewed = {}
    for entry in evidence.events("budget_renewed"):
        dimension, periods = entry.figures["dimension"], []
        for unit in chain_of(entry.unit):
            periods += filter(None, [entry.settings.per(unit)])
            if entry.settings.limit(unit, dimension) is not None:
                break
        before = renewed.get((entry.unit, dimension), evidence.events("settings_applied")[0])
        if all(period_of(before, per) == period_of(entry, per) for per in periods):
            yield f"{entry} renews {dimension} in the same period as entry {before.seq}"
        renewed[entry.unit, dimension] = entry


def nothing_is_carried_over(evidence):
    """Once a period is over, no work may draw on what was left of it."""
    for renewal in evidence.events("budget_renewed"):
        unit, dimension, settings = renewal.unit, renewal.figures["dimension"], renewal.settings
        if settings.limit(unit, dimension) is not None:
            per = settings.per(unit)
            draws = [
                e for e in evidence.events(*RESERVING) if e.seq < renewal.seq and unit in chain_of(e.unit)
            ]
            if per and draws and period_of(draws[-1], per) == period_of(renewal, per):
                yield f"{draws[-1]} drew on the {per} before, which {renewal} then wrote off"


def ceilings_hold(evidence):
    drawn, raised, charged_to = Counter(), Counter(), {}
    for entry in evidence.events("call_reserved", "call_settled", "call_failed", "ceiling_raised"):
        if entry.event == "ceiling_raised":
            card = next(e.card for e in reversed(evidence.entries[: entry.seq]) if e.event == "card_approved")
            raised[int(evidence.body(card)["terms"]["ceiling"].removeprefix("task:"))] += entry.figures[
                "amount"
            ]
        elif entry.event == "call_reserved":
            settings, direction, day = entry.settings, top_of(entry.unit), period_of(entry, "day")
            ceilings = {
                **{task: _ceiling_of(evidence, settings, task) for task in evidence.wholes(entry.task)},
                (direction, day): settings.rule(direction, "usd_per_day"),
                (direction, day, entry.actor): (settings.role(direction, entry.actor) or {}).get(
                    "usd_per_day"
                ),
            }
            charged_to[entry.seq] = (list(ceilings), usd := entry.figures["usd"])
            for account, dollars in ceilings.items():
                drawn[account] += usd
                if usd and dollars is not None and drawn[account] > round(dollars * 1e6) + raised[account]:
                    yield f"at {entry}, {account} has drawn {drawn[account]}, past its ceiling of ${dollars}"
        else:
            accounts, usd = charged_to.pop(entry.figures["reservation"], ([], 0))
            for account in accounts:
                drawn[account] += entry.figures["usd"] - usd


def _ceiling_of(evidence, settings, task):
    """Only the founder may give a task more than the rules do."""
    contract, usual = evidence.contract(task), settings.rule(evidence.tasks[task]["unit"], "usd_per_task")
    if contract["usd_limit"] is None:
        return usual
    return min(contract["usd_limit"] / 1e6, inf if contract["owner"] == "founder" else usual)


def work_is_reserved_and_paid(evidence):
    used = set()
    for work, reservation in evidence.outside_work:
        what = f"the {type(work).__name__} after entry {work.seq}"
        if not reservation or reservation.seq in used:
            yield f"{what} had no reservation of its own"
            continue
        used.add(reservation.seq)
        if not (settled := evidence.settlements.get(reservation.seq)):
            continue  # reported as a leak
        if work.ended is not None:
            took = evidence.records.awake_between(work.began, work.ended)
            if took > settled.figures["hours"] + TIMER_SLACK_MILLISECONDS:
                yield f"{what} took {took} ms, and {settled} books {settled.figures['hours']}"
        if not isinstance(work, Call):
            continue
        # An inflated bill that never arrived cannot be known. The whole reservation is then charged.
        is_unknowable = work.inflated and settled.event == "call_failed"
        for dimension in ("usd", "tokens", "calls"):
            billed, held = getattr(work, dimension), reservation.figures[dimension]
            if billed > held and not work.inflated:
                yield f"{what} honestly cost {billed} {dimension}, and its worst case was {held}"
            if settled.figures[dimension] < (min(billed, held) if is_unknowable else billed):
                yield f"{what} was billed {billed} {dimension}, and {settled} books less"


def an_overrun_stops_its_unit(evidence):
    halted, reserved, owed = set(), {}, None
    for entry in evidence.entries:
        if owed and (entry.at != owed.at or entry.event in RESERVING):
            break
        if entry.event in ("unit_stopped", "unit_closing"):
            halted.add(entry.unit)
        elif entry.event == "unit_resumed":
            halted.discard(entry.unit)
        elif entry.event in RESERVING:
            reserved[entry.seq] = entry.figures
        elif entry.event in SETTLING and (held := reserved.get(entry.figures["reservation"])):
            owed = owed or (entry if any(entry.figures[each] > held[each] for each in METERED) else None)
        if owed and owed.unit in halted:
            owed = None
    if owed:
        yield f"{owed} books more than was reserved, and the unit was not stopped"
