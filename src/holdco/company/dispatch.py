"""One look at the whole holding: what is due, what must be cut, and what can start. It calls no model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from holdco.company import (
    decisions,
    founder_queue,
    halting,
    lateness,
    lending,
    settings,
    slots,
    tasks,
    troubles,
    working_hours,
)
from holdco.company.autonomy import referrals
from holdco.company.budgets import grants
from holdco.company.contracts import MESSAGE
from holdco.company.leads import temporaries, unanswered, waking
from holdco.company.portfolio import reviews, watch
from holdco.company.settings import Settings
from holdco.company.signals import collecting
from holdco.company.signals.collecting import Errand, Round
from holdco.company.software import shipping_jobs
from holdco.company.software.shipping_jobs import Due, Job
from holdco.company.triggers import arrivals, firings, triggers
from holdco.company.weekly import reviews as weekly_reviews
from holdco.names import RUNTIME, direction_of, lineage
from holdco.store.chores import NEXT_DUE_QUERY, UNWRITTEN_QUERY
from holdco.store.transaction import Tx, marks


@dataclass(frozen=True)
class Orders:
    start: list[int]
    cut: list[int]
    directions: set[str]  # of the tasks that are in hand or are to start
    look_again_at: int | None
    is_idle: bool
    shutdown_asked: bool
    has_unwritten_settings: bool
    cancelled_count: int
    settings: Settings
    collections: Round
    shipping: Due


def dispatch(
    tx: Tx,
    driven: Collection[int],
    may_start: bool,
    has_arrivals: bool = False,
    errands: Collection[Errand] = (),
    resting: Collection[Errand] = (),
    jobs: Collection[Job] = (),
    looked: Collection[Job] | None = None,
) -> Orders:
    """`driven` are the tasks that the runtime has in hand; `has_arrivals`, files that it is taking in."""
    stirred = tx.stirred
    catch_up(tx)
    troubles.wake_probes(tx)
    halting.finish_closing(tx)
    temporaries.retire_due(tx)
    referrals.end_stale(tx)
    unanswered.end_hopeless(tx)
    lending.hand_over(tx, driven)
    shutdown_asked, idle_before = tx.rows("SELECT shutdown_asked, idle_at_seq FROM holding")[0]
    if may_start := may_start and not shutdown_asked:
        firings.fire_due(tx)
    watch.look(tx, may_start)
    waking.wake_leads(tx)
    next_weekly = weekly_reviews.look(tx, may_start)
    tx.stirred = False  # what has changed so far needs no second look; what starting changes does
    start = slots.fill(tx, driven) if may_start else []
    if start or driven:
        weekly_reviews.note_work(tx)
    in_trouble = troubles.every(tx)
    next_firing = triggers.next_due(tx) if may_start else None
    tx.stirred |= next_firing is not None and next_firing <= tx.now
    tx.stirred |= idle_before == arrivals.LOOK_ASKED  # the inboxes may have been swept before the asking
    collections = collecting.look(tx, errands, resting, may_start)
    shipping = shipping_jobs.look(tx, jobs, looked, may_start)
    takes_in = has_arrivals or errands or collections.start or jobs or shipping.start
    is_idle = not (start or driven or tx.stirred or takes_in or any(map(troubles.ends_soon, in_trouble)))
    if (idle_at := tx.head.seq if is_idle else None) != idle_before:
        tx.run("UPDATE holding SET idle_at_seq = ?", idle_at)
    alarms = [
        next_due(tx),
        next_firing,
        next_weekly,
        collections.next_at,
        shipping.next_at,
        watch.next_scouting(tx),
        working_hours.next_opening(tx),
        *(trouble.wake_at for trouble in in_trouble),
    ]
    tx.stirred |= stirred
    return _orders(tx, driven, start, alarms, is_idle, collections, shipping)


def dispatch_messages(tx: Tx, driven: Collection[int], may_start: bool) -> Orders:
    """Only the founder's messages to leads. All other work stays as it is, so the holding is never idle."""
    catch_up(tx)
    troubles.wake_probes(tx)
    temporaries.retire_due(tx)
    unanswered.end_hopeless(tx)
    may_start = may_start and not tx.value("SELECT shutdown_asked FROM holding")
    start = slots.fill(tx, driven, MESSAGE) if may_start else []
    alarms = [trouble.wake_at for trouble in troubles.every(tx)]
    return _orders(tx, driven, start, alarms, not unanswered.messages(tx), Round(), Due())


def _orders(
    tx: Tx,
    driven: Collection[int],
    start: list[int],
    alarms: list[int | None],
    is_idle: bool,
    collections: Round,
    shipping: Due,
) -> Orders:
    ids = [*driven, *start]
    rows = tx.rows(f"SELECT id, unit, state, wait FROM tasks WHERE id IN ({marks(ids)})", *ids) if ids else []
    return Orders(
        start=start,
        cut=_to_cut(tx, rows),
        directions={direction_of(unit) for _, unit, _, _ in rows},
        look_again_at=min((alarm for alarm in alarms if alarm is not None), default=None),
        is_idle=is_idle,
        shutdown_asked=bool(tx.value("SELECT shutdown_asked FROM holding")),
        has_unwritten_settings=bool(tx.value(UNWRITTEN_QUERY)),
        cancelled_count=tx.value("SELECT total(count) FROM task_counts WHERE state = 'cancelled'"),
        settings=settings.current(tx),
        collections=collections,
        shipping=shipping,
    )


def catch_up(tx: Tx) -> None:
    """Do whatever the clock alone has made due."""
    if (due := next_due(tx)) is not None and due <= tx.now:
        grants.renew_due(tx)
        decisions.apply_defaults(tx)
        founder_queue.end_snoozes(tx)
        lateness.escalate_overdue(tx)
        referrals.end_stale(tx)
        temporaries.retire_due(tx)
        reviews.call_due(tx)
        watch.look(tx, may_start=False)
        for task in tasks.where(tx, "wake_at <= ?", tx.now):
            tasks.wake_one(tx, task)


def follow_signals(tx: Tx) -> None:
    with tx.acting_as(RUNTIME):
        reviews.call_due(tx)
        watch.look(tx, may_start=False)


def next_due(tx: Tx) -> int | None:
    due: int | None = tx.value(NEXT_DUE_QUERY)
    return due


def _to_cut(tx: Tx, rows: Sequence[tuple[int, str, str, str | None]]) -> list[int]:
    if not rows:
        return []
    stopped = set(
        tx.column("SELECT name FROM units WHERE state != 'active' AND state IN ('stopped', 'closing')")
    )
    return [
        task
        for task, unit, state, wait in rows
        if state == "cancelled" or wait == tasks.STOPPED or not stopped.isdisjoint(lineage(unit))
    ]
