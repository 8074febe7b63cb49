"""Counting what the kept counts do not cover yet."""

import json
import time
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from holdco.company.measures import MARK_QUERY, Batch, Mark
from holdco.company.periods import DAY, day_of
from holdco.names import RUNTIME, card_label, direction_of
from holdco.store.transaction import Row
from holdco.views.metrics.counts import EVALUATION, NO_TASK, Subject, week_of
from holdco.views.metrics.history import READERS, Entry, Escalation, History, Member, role_name
from holdco.views.reading import Reader

BATCH_ENTRIES = 20_000

_EVENTS = ", ".join(f"'{name}'" for name in READERS)
_IDS = "(SELECT value FROM json_each(?1))"
_FAMILIES = f"""
WITH RECURSIVE above (id, parent) AS (
    SELECT id, parent FROM tasks WHERE id IN {_IDS}
    UNION SELECT tasks.id, tasks.parent FROM above JOIN tasks ON tasks.id = above.parent
), family (whole, id) AS (
    SELECT id, id FROM above WHERE parent IS NULL
    UNION ALL SELECT whole, tasks.id FROM family JOIN tasks ON parent = family.id
)
SELECT whole, {", ".join(Member._fields)} FROM family JOIN tasks USING (id) ORDER BY id"""
_ENTRIES = f"""
SELECT journal.task, at, event, actor, cost, duty,
    coalesce(runs.step, json_extract(figures, '$.step')),
    iif(event IN ('task_returned', 'checks_passed'), json_extract(figures, '$.stage'), NULL), card
FROM journal LEFT JOIN runs ON runs.id = run
WHERE journal.task IN {_IDS} AND event IN ({_EVENTS}) ORDER BY seq"""
_ESCALATIONS = f"""
SELECT id, task, unit, created_at, kind, decided_by IS 'founder',
    (SELECT sum(milliseconds) FROM card_times WHERE card = id)
FROM cards WHERE id IN {_IDS} AND (place != 'with_lead' OR decided_by = 'founder')"""
_TOUCHED = f"""
SELECT DISTINCT task, card, iif(task IS NULL AND cost IS NOT NULL, seq, NULL) FROM journal
WHERE seq > ?1 AND seq <= ?2 AND (event IN ({_EVENTS}) OR card IS NOT NULL OR cost IS NOT NULL)
UNION ALL SELECT task, id, NULL FROM cards WHERE id IN (SELECT card FROM card_times WHERE day >= ?3)"""


class Standing(NamedTuple):
    kept: Mark
    head: Mark
    zone: str | None

    @property
    def counted_seq(self) -> int:
        """Weeks that were drawn in another time zone count for nothing."""
        return self.kept.seq if self.kept.zone == self.head.zone else 0


async def standing(reader: Reader) -> Standing:
    ((seq, zone),) = await reader.rows("SELECT head_seq, timezone FROM holding")
    head = Mark(seq, reader.now, zone or f"{time.tzname} {time.timezone}")
    return Standing(Mark._make((await reader.rows(MARK_QUERY))[0]), head, zone)


async def next_batch(reader: Reader) -> Batch | None:
    now = await standing(reader)
    if now.counted_seq >= now.head.seq:
        return None
    after = now.head._replace(seq=min(now.head.seq, now.counted_seq + BATCH_ENTRIES))
    return Batch(now.kept, after, await fresh_rows(reader, now, after.seq))


async def fresh_rows(reader: Reader, now: Standing, last_seq: int) -> list[Row]:
    """Of every subject that the entries up to this one have changed, counted from its beginning."""
    # Time on cards is not journalled, and is dated by the day.
    timed_since = day_of(now.kept.at - DAY, now.zone) if now.counted_seq else ""
    touched = await reader.rows(_TOUCHED, now.counted_seq, last_seq, timed_since)
    tasks, cards, costs = ({each[place] for each in touched} - {None} for place in range(3))
    rows = await task_rows(reader, tasks, now.zone)
    for card, task, unit, at, *facts in await reader.rows(_ESCALATIONS, _listed(cards)):
        if task is None:
            subject = Subject(card_label(card), direction_of(unit), NO_TASK, at, week_of(at, now.zone))
            escalation = Escalation._make(facts)
            rows += subject.rows(RUNTIME, escalation.counts, escalation.cause)
    for seq, unit, at, actor, cost, evaluation in await reader.rows(
        "SELECT seq, unit, at, actor, cost, json_extract(figures, '$.evaluation') FROM journal"
        f" WHERE seq IN {_IDS}",
        _listed(costs),
    ):
        kind = EVALUATION if evaluation else NO_TASK
        subject = Subject(f"#{seq}", direction_of(unit), kind, at, week_of(at, now.zone))
        rows += subject.rows(role_name(actor), {"calls": 1, "coordination": cost})
    return rows


async def task_rows(reader: Reader, tasks: Collection[int], zone: str | None) -> list[Row]:
    return [row for each in await histories(reader, tasks) for row in each.rows(zone)]


async def histories(reader: Reader, tasks: Collection[int]) -> list[History]:
    """One for each whole that these tasks are, or are parts of."""
    members, whole_of = defaultdict(list), {}
    for whole, *member in await reader.rows(_FAMILIES, _listed(tasks)):
        members[whole].append(Member._make(member))
        whole_of[member[0]] = whole
    entries = [*map(Entry._make, await reader.rows(_ENTRIES, _listed(whole_of)))]
    cards = await reader.rows(_ESCALATIONS, _listed({each.card for each in entries if each.card}))
    escalations = {card[0]: Escalation._make(card[4:]) for card in cards}
    found = {whole: History(family, escalations) for whole, family in members.items()}
    for entry in entries:
        found[whole_of[entry.task]].read(entry)
    return [*found.values()]


def _listed(ids: Collection[int]) -> str:
    return json.dumps(sorted(ids))
