"""Preparing a weekly review, on a Monday or when the founder asks, and raising its pack once it is marked."""

import json
from collections import Counter
from typing import NamedTuple

from holdco.company import cards, settings, units
from holdco.company.events import Event, record
from holdco.company.periods import DAY, next_period
from holdco.company.weekly import findings, grouping, groups, items, marking
from holdco.company.weekly.findings import Finding
from holdco.company.weekly.groups import WEEK_QUERY, Week
from holdco.names import HOLDING, RUNTIME, review_label
from holdco.store.transaction import Tx
from holdco.text import counted

MOST_ITEMS = 7
MOST_FINDINGS = 2000
SHORTEST_WEEK_MILLISECONDS = 3 * DAY


class Prepared(NamedTuple):
    review: int | None  # None after a quiet week
    is_marked: bool

    @property
    def sentence(self) -> str:
        if not self.review:
            return "Nothing has been rejected or escalated since the last weekly review."
        label = review_label(self.review)
        if self.is_marked:
            return f"The weekly review {label} is in your queue."
        return f"The weekly review {label} comes to your queue once {marking.ROLE} has marked it."


def look(tx: Tx, may_start: bool) -> int | None:
    """Returns when to look again. However long nobody has looked, one review covers all of that time."""
    week = _week(tx)
    if week.marking and not _raise_if_marked(tx, week.marking):
        return week.since_at + marking.PATIENCE_MILLISECONDS
    holding = settings.current(tx).holding
    if not (may_start and holding.rules.weekly_review and week.worked_at):
        return None
    earliest = max(week.since_at + SHORTEST_WEEK_MILLISECONDS, week.worked_at)
    if (due := next_period("week", earliest, holding.timezone)) > tx.now:
        return due
    if units.halts(tx, HOLDING):
        return None
    if not prepare(tx).review:
        _begin_week(tx, None)
    return look(tx, may_start)


def note_work(tx: Tx) -> None:
    if not (week := _week(tx)).worked_at:
        tx.run("UPDATE week SET worked_at = ?, since_at = ?", tx.now, week.since_at or tx.now)


def prepare(tx: Tx, by_code: bool = False) -> Prepared:
    """A review that still waits for its marks is returned, and `by_code` ends that wait."""
    week = _week(tx)
    with tx.acting_as(RUNTIME):
        if not (review := week.marking or _gather(tx, week, by_code)):
            return Prepared(None, False)
        return Prepared(review, _raise_if_marked(tx, review, "you asked for that" if by_code else None))


def _week(tx: Tx) -> Week:
    return Week._make(tx.steady(WEEK_QUERY)[0])


def _gather(tx: Tx, week: Week, by_code: bool) -> int | None:
    undecided = groups.where(tx, "card IN (SELECT id FROM cards WHERE state = 'open')")
    seqs = sorted({*findings.since(tx, week.since_seq), *(seq for each in undecided for seq in each.entries)})
    closed = units.all_closed(tx)
    found = [each for each in findings.read(tx, seqs[-MOST_FINDINGS:]) if each.direction not in closed]
    if not found or found[-1].seq <= week.since_seq:
        return None
    unread = max(0, len(seqs) - MOST_FINDINGS)
    review = tx.insert(
        "weekly_reviews", {"since_at": week.since_at or tx.now, "prepared_at": tx.now, "unread": unread}
    )
    grouped = grouping.group(found)
    for place, members in enumerate(grouped):
        _keep(tx, review, members, is_item=place < MOST_ITEMS)
    said = f"{counted(len(grouped), 'group')}, from {len(found):,} rejections and escalations"
    record(tx, Event.WEEKLY_PREPARED, HOLDING, text=said, figures={"review": review})
    for each in undecided:
        cards.withdraw(tx, items.topic(each), f"{review_label(review)} takes it up")
    _begin_week(tx, review)
    packed = [] if by_code else groups.where(tx, "review = ? AND is_item", review)
    for direction in dict.fromkeys(each.direction for each in packed):
        marking.ask(tx, direction, [each for each in packed if each.direction == direction])
    return review


def _keep(tx: Tx, review: int, members: list[Finding], is_item: bool) -> None:
    first = members[0]
    row = {
        "review": review,
        "direction": first.direction,
        "role": first.role,
        "stage": first.stage,
        "stored_entries": json.dumps([each.seq for each in members]),
        "stored_tasks": json.dumps(sorted({each.task for each in members if each.task})),
        "escalations": sum(each.is_escalation for each in members),
        "is_item": is_item,
        "mark": Counter(each.hint.value for each in members).most_common(1)[0][0],
        "marked_by": RUNTIME,
    }
    tx.insert("weekly_groups", row)


def _begin_week(tx: Tx, review: int | None) -> None:
    tx.run(
        "UPDATE week SET since_seq = ?, since_at = ?, marking = ?, worked_at = NULL",
        tx.head.seq,
        tx.now,
        review,
    )


def _raise_if_marked(tx: Tx, review: int, why_now: str | None = None) -> bool:
    if is_marked := marking.end_hopeless(tx, review, why_now):
        tx.run("UPDATE week SET marking = NULL")
        still_open = "direction NOT IN (SELECT name FROM units WHERE state IN ('closing', 'closed'))"
        for group in groups.where(tx, f"review = ? AND is_item AND {still_open}", review):
            items.raise_item(tx, group)
    return is_marked
