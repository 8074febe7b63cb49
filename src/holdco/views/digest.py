"""What has happened since a visit. Its cost depends neither on the journal's length nor on the absence's."""

from dataclasses import dataclass
from typing import NamedTuple

from holdco.company.cards import Card
from holdco.company.tasks import State, Task
from holdco.names import HOLDING
from holdco.views import waiting
from holdco.views.cards import open_cards
from holdco.views.portfolio import Status, status
from holdco.views.reading import Reader
from holdco.views.tasks import TaskLine

MOST_LISTED = 10
_FOUNDERS_TOPICS = "SELECT topic FROM cards WHERE state = 'open' AND place != 'with_lead'"
_SPENT = "'spent:' || name"
_TOTAL = "coalesce((SELECT total FROM running_totals WHERE account = {} {} ORDER BY seq DESC LIMIT 1), 0)"


class Since(NamedTuple):
    seq: int  # the last entry that is left out
    at: int | None  # None for the very beginning


class Happening(NamedTuple):
    at: int
    unit: str
    actor: str
    task: int | None
    card: int | None
    title: str  # of its card, or else of its task
    verdict: str | None  # of its card
    text: str


class Happenings(NamedTuple):
    total: int
    latest: list[Happening]  # newest first


class Halt(NamedTuple):
    unit: str
    state: str
    reason: str


@dataclass(frozen=True, slots=True)
class Digest:
    since: Since
    head_seq: int
    status: Status
    cards: list[Card]
    halts: list[Halt]
    blocked: list[TaskLine]  # by anything but a card of the founder's, which is counted as that
    blocked_count: int
    shipped: Happenings
    by_default: Happenings
    by_lead: Happenings
    autonomous: Happenings
    usd_by_direction: dict[str, int]  # the largest first


async def last_visit(reader: Reader) -> Since | None:
    rows = await reader.rows("SELECT seq, at FROM last_visit")
    return Since._make(rows[0]) if rows else None


async def has_news(reader: Reader, since: Since) -> bool:
    rows = await reader.rows(
        "SELECT 1 FROM running_totals WHERE seq > ?1 AND account IN ("
        " VALUES ('shipped'), ('by_default'), ('by_lead'), ('autonomous'), ('arrived'), ('halted')"
        " UNION ALL SELECT 'spent:' || name FROM units WHERE parent = ?2 OR name = ?2) LIMIT 1",
        *(since.seq, HOLDING),
    )
    return bool(rows)


async def since_moment(reader: Reader, moment: int) -> Since:
    """By bisection, since the journal has no index on time."""
    low, high = 0, await _head_seq(reader)
    while low < high:
        middle = (low + high + 1) // 2
        is_earlier = await reader.rows("SELECT 1 FROM journal WHERE seq = ? AND at < ?", middle, moment)
        low, high = (middle, high) if is_earlier else (low, middle - 1)
    return Since(low, moment)


async def digest(reader: Reader, since: Since | None, limit: int = MOST_LISTED) -> Digest:
    since = since or Since(0, None)
    halts = await reader.rows(
        "SELECT name, state, reason FROM units WHERE state != 'active' AND state IN ('paused', 'stopped')"
    )
    spending = await reader.rows(
        f"SELECT name, {_growth(_SPENT)} AS usd FROM units"
        " WHERE (parent = ?2 OR name = ?2) AND usd > 0 ORDER BY usd DESC, name",
        *(since.seq, HOLDING),
    )
    now = await status(reader)
    ((behind_cards,),) = await reader.rows(
        f"SELECT count(*) FROM tasks WHERE +state = 'blocked' AND wait IN ({_FOUNDERS_TOPICS})"
    )
    return Digest(
        since=since,
        head_seq=await _head_seq(reader),
        status=now,
        cards=await open_cards(reader, limit),
        halts=[*map(Halt._make, halts)],
        blocked=await _stuck(reader, limit),
        blocked_count=now.task_counts[State.BLOCKED] - behind_cards,
        shipped=await _happenings(reader, "shipped", since, limit),
        by_default=await _happenings(reader, "by_default", since, limit),
        by_lead=await _happenings(reader, "by_lead", since, limit),
        autonomous=await _happenings(reader, "autonomous", since, limit),
        usd_by_direction=dict(spending),
    )


async def _stuck(reader: Reader, limit: int) -> list[TaskLine]:
    rows = await reader.rows(
        "SELECT (SELECT spent FROM tallies WHERE account = 'task:' || tasks.id), tasks.* FROM tasks"
        f" WHERE state = 'blocked' AND wait NOT IN ({_FOUNDERS_TOPICS})"
        " ORDER BY direction, priority, rank LIMIT ?",
        limit,
    )
    tasks = [Task._make(row[1:]) for row in rows]
    explained = zip(tasks, await waiting.reasons(reader, tasks), rows, strict=True)
    return [TaskLine(task, reason, row[0] or 0, None) for task, reason, row in explained]


async def _happenings(reader: Reader, account: str, since: Since, limit: int) -> Happenings:
    total = (await reader.rows(f"SELECT {_growth('?2')}", since.seq, account))[0][0]
    rows = await reader.rows(
        "SELECT journal.at, journal.unit, actor, journal.task, card, coalesce(cards.title, tasks.title, '')"
        " || iif(account = 'shipped' AND tasks.finished_at IS NOT journal.at, ' (since reopened)', ''),"
        " cards.state, coalesce(CAST(artifacts.body AS TEXT), '')"
        " FROM running_totals CROSS JOIN journal USING (seq)"
        " LEFT JOIN cards ON cards.id = card LEFT JOIN tasks ON tasks.id = journal.task"
        " LEFT JOIN artifacts ON artifacts.hash = text"
        " AND artifacts.direction = substr(journal.unit, 1, instr(journal.unit || '/', '/') - 1)"
        " WHERE account = ? AND running_totals.seq > ? ORDER BY running_totals.seq DESC LIMIT ?",
        *(account, since.seq, limit),
    )
    return Happenings(total, [*map(Happening._make, rows)])


def _growth(account: str) -> str:
    """Of a running total, since the entry in the first parameter."""
    return f"{_TOTAL.format(account, '')} - {_TOTAL.format(account, 'AND seq <= ?1')}"


async def _head_seq(reader: Reader) -> int:
    return int((await reader.rows("SELECT head_seq FROM holding"))[0][0])
