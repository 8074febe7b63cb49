"""What the founder is told while away, and when. Each channel keeps its own place in the journal."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from holdco.company import settings, tasks, working_hours
from holdco.company.events import Event, record
from holdco.company.privacy import perimeter
from holdco.names import BELL, HOLDING, card_label
from holdco.store.transaction import Tx
from holdco.text import counted, one_line
from holdco.workspace.schema import Notify

RETRY_SECONDS = (30, 300, 1800)
MOST_LINES = 10
INTERRUPTED = "The runtime ended while it was being sent, so it may not have arrived. It is not sent again."

_SINCE = "FROM running_totals JOIN journal USING (seq) WHERE account = ?1 AND seq > ?2"
_CARDS = f"""
SELECT max(id), unit, title, kind, count(*) FROM cards WHERE state = 'open' AND place = 'shown'
AND sheet IN (SELECT (SELECT sheet FROM cards WHERE id = card) {_SINCE}) GROUP BY sheet ORDER BY 1"""
_HALTS = f"""
SELECT name, state, reason FROM units WHERE state IN ('paused', 'stopped')
    AND name IN (SELECT unit {_SINCE} AND event != 'unit_ran_out')
UNION SELECT halt.unit, 'out of budget', waiting_on
    FROM (SELECT unit, task {_SINCE} AND event = 'unit_ran_out') AS halt
    JOIN tasks ON id = task WHERE state = 'blocked' AND {tasks.STARVED}"""


@dataclass(frozen=True)
class Notification:
    channel: str
    title: str
    body: str
    after_seq: int = 0  # where its channel goes back to, if it must be sent again


@dataclass(frozen=True)
class Due:
    notifications: list[Notification]
    look_again_at: int | None


def channels_of(notify: Notify) -> list[str]:
    return [*[BELL] * notify.bell, *notify.urls]


def declare(tx: Tx, notify: Notify) -> None:
    wanted, known = set(channels_of(notify)), set(tx.column("SELECT name FROM channels"))
    tx.run_each("DELETE FROM channels WHERE name = ?", zip(known - wanted))
    tx.run_each("INSERT INTO channels (name) VALUES (?)", zip(wanted - known))


def take_due(tx: Tx, in_flight: Collection[str], is_last_chance: bool = False) -> Due:
    """A notification counts as told from here on, so that a crash cannot repeat it."""
    holding, notifications, alarms = settings.current(tx).holding, [], []
    notify = holding.notify
    for channel, told_seq, is_sending, retry_at in tx.rows(
        "SELECT name, told_seq, is_sending, retry_at FROM channels"
    ):
        if channel in in_flight:
            continue
        if is_sending:
            _fail(tx, channel, INTERRUPTED)
        first_at = tx.value(
            "SELECT min(at) FROM running_totals WHERE account IN ('arrived', 'halted') AND seq > ?", told_seq
        )
        if first_at is None:
            continue
        grouped_at = 0 if is_last_chance else first_at + round(notify.group_seconds * 1000)
        due_at = _after_quiet_hours(max(tx.now, grouped_at, retry_at), notify.quiet_hours, holding.timezone)
        if due_at != tx.now:
            alarms.append(due_at)
            continue
        notification = _compose(tx, channel, holding.name, told_seq)
        tx.run(
            "UPDATE channels SET told_seq = ?1, is_sending = ?2, failures = failures * ?2 WHERE name = ?3",
            *(tx.head.seq, bool(notification), channel),
        )
        notifications += [notification] if notification else []
    return Due(notifications, min(filter(None, alarms), default=None))


def conclude(tx: Tx, notification: Notification, problem: str | None) -> None:
    channel = notification.channel
    failures = tx.value("SELECT failures FROM channels WHERE name = ?", channel) or 0
    if not problem:
        tx.run(
            "UPDATE channels SET is_sending = 0, failures = 0, sent_count = sent_count + 1 WHERE name = ?",
            channel,
        )
        note_working(tx, notification)
    elif failures < len(RETRY_SECONDS):
        _fail(tx, channel, f"{problem} It will be tried again.")
        tx.run(
            "UPDATE channels SET told_seq = ?, failures = ?, retry_at = ? WHERE name = ?",
            *(notification.after_seq, failures + 1, tx.now + RETRY_SECONDS[failures] * 1000, channel),
        )
    else:
        _fail(tx, channel, f"{problem} It was given up after {failures + 1} attempts.")


def note_working(tx: Tx, notification: Notification) -> None:
    tx.run("UPDATE channels SET problem = NULL, retry_at = 0 WHERE name = ?", notification.channel)
    record(tx, Event.NOTIFICATION_SENT, HOLDING, text=f"{notification.channel}: {notification.title}")
    tx.stirred = True  # the dispatcher must see the entry to call itself idle again


def abandon(tx: Tx) -> None:
    """The runtime is ending, and does not wait for what is on its way."""
    for channel in tx.column("SELECT name FROM channels WHERE is_sending"):
        _fail(tx, channel, INTERRUPTED)


def _fail(tx: Tx, channel: str, problem: str) -> None:
    problem = tx.clean(problem)
    tx.run("UPDATE channels SET is_sending = 0, failures = 0, problem = ? WHERE name = ?", problem, channel)
    record(tx, Event.NOTIFICATION_FAILED, HOLDING, text=f"{channel}: {problem}")
    tx.stirred = True


def _after_quiet_hours(moment: int, quiet_hours: str | None, zone: str | None) -> int | None:
    if not quiet_hours:
        return moment
    start, end = quiet_hours.split("-")
    waking = working_hours.timetable(" ".join((f"{end}-{start}", *working_hours.DAYS)), zone, moment)
    return moment if waking.is_open else waking.next_opening


def _compose(tx: Tx, channel: str, name: str, after_seq: int) -> Notification | None:
    """Only what still holds: a card that has been decided meanwhile is no news."""
    halts, cards = tx.rows(_HALTS, "halted", after_seq), tx.rows(_CARDS, "arrived", after_seq)
    is_private = partial(perimeter.keeps_words_in, settings.current(tx))
    lines = [
        f"{unit} is {state}{f': {reason}' if reason and not is_private(unit) else ''}"
        for unit, state, reason in halts
    ]
    lines += [
        f"{card_label(card)} {unit}: {kind.replace('_', ' ') if is_private(unit) else title}"
        + f" (and {rows - 1:,} more with it)" * (rows > 1)
        for card, unit, title, kind, rows in cards
    ]
    if not lines:
        return None
    headlines = [f"{unit} is {state}" for unit, state, _ in halts[:2]]
    headlines += [counted(len(cards), "new card")] * bool(cards)
    more = [f"and {len(lines) - MOST_LINES:,} more"] * (len(lines) > MOST_LINES)
    body = "\n".join([*map(one_line, lines[:MOST_LINES]), *more])
    title = one_line(f"{name}: {', '.join(headlines)}")
    return Notification(channel, tx.clean(title), tx.clean(body), after_seq)
