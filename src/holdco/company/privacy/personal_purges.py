"""Purging the tasks that have read personal data, and every task that was told of one of them."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from holdco.company import memory, tasks, units
from holdco.company.events import Event
from holdco.company.privacy import erasure
from holdco.company.privacy.erasure import AMONG, ITS_UNITS
from holdco.names import PURGED, TEMPORARY_MARK, direction_of, task_label
from holdco.refusal import Refusal
from holdco.store import journal
from holdco.store.transaction import Tx

# Wherever a run is told what another task said or decided, it is told that id too.
_LABEL = re.compile(rb"([TD])-(\d{3,12})")
_CREATOR = re.compile(rf"{re.escape(TEMPORARY_MARK)}(\d+)")
_ACTIVE_SINCE = "direction = ?1 AND coalesce(finished_at, ?2) >= ?2"


@dataclass(frozen=True)
class Purge:
    direction: str
    readers: list[int]
    told: list[int]  # of a reader, directly or through another of these
    waiting: dict[int, int]  # readers that must wait, each with the task that is still in use


def plan(tx: Tx, typed: str, only: Sequence[int] = ()) -> Purge:
    direction = units.find(tx, typed)
    if "/" in direction:
        raise Refusal("not_a_direction", f"{direction} is a team. Name {direction_of(direction)}.")
    known = set(tx.column("SELECT task FROM accesses WHERE direction = ?", direction))
    for task in set(only) - known:
        raise Refusal("no_access", f"{task_label(task)} has read no personal data in {direction}.")
    first_read: dict[int, int] = dict(
        tx.rows(
            "SELECT accesses.task, min(at) FROM accesses JOIN journal USING (seq)"
            " WHERE direction = ? AND NOT is_purged GROUP BY 1",
            direction,
        )
    )
    wanted = sorted(each for each in first_read if each in only or not only)
    if not wanted:
        return Purge(direction, [], [], {})
    hearers, sources = _who_was_told(tx, direction, min(first_read[each] for each in wanted))
    # A task that is still in use could repeat the text, so whatever it was told of waits for it.
    held = _reached(_in_use(tx, direction), sources)
    ready = _reached([each for each in wanted if each not in held], hearers)
    waiting = {each: held[each] for each in wanted if each in held}
    return Purge(direction, sorted(ready.keys() & first_read), sorted(ready.keys() - first_read), waiting)


def touched(tx: Tx, direction: str) -> set[int]:
    """The tasks that a purge would reach, now or once they have ended."""
    readers = tx.column("SELECT DISTINCT task FROM accesses WHERE direction = ?", direction)
    return set(_reached(readers, _who_was_told(tx, direction, 0)[0])) if readers else set()


def carry_out(tx: Tx, typed: str, only: Sequence[int] = (), with_purposes: bool = False) -> Purge:
    """Paths and purposes are the record of access, so they stay unless `with_purposes`."""
    found = plan(tx, typed, only)
    direction, purged = found.direction, sorted([*found.readers, *found.told])
    tx.run(f"UPDATE accesses SET is_purged = 1 WHERE task IN {AMONG}", json.dumps(purged))
    erased, cards, memories = _entries(tx, direction, purged)
    if with_purposes:
        for seq, task in tx.rows(
            f"UPDATE accesses SET path = '{PURGED}', purpose = '{PURGED}' WHERE direction = ?2 AND is_purged"
            f" AND purpose != '{PURGED}' AND (?1 = '[]' OR task IN {AMONG}) RETURNING seq, task",
            *(json.dumps([*only, *purged] if only else []), direction),
        ):
            erased.setdefault(task, []).append(seq)
    if not erased:
        return found
    memory.forget(tx, memories)
    erasure.erase_cards(tx, direction, cards)
    erasure.erase_tasks(tx, direction, purged)
    for task, entries in sorted(erased.items()):
        tasks.note(tx, tasks.get(tx, task), Event.PERSONAL_DATA_PURGED, figures={"entries": entries})
    erasure.sweep(tx, direction, set(tx.column(journal.ERASED_QUERY)))
    return found


def _entries(tx: Tx, direction: str, purged: list[int]) -> tuple[dict[int, list[int]], list[int], list[int]]:
    """By task, the journal entries that hold its text. Then its cards, and the memories that it wrote."""
    among = json.dumps(purged)
    cards: dict[int, int] = dict(
        tx.rows(
            f"SELECT id, task FROM cards WHERE task IN {AMONG} UNION ALL SELECT card, task FROM versions"
            f" WHERE card IS NOT NULL AND task IN {AMONG}",
            among,
        )
    )
    memories: dict[int, int] = dict(
        tx.rows(
            "SELECT json_extract(figures, '$.memory'), task FROM journal"
            f" WHERE task IN {AMONG} AND event = 'memory_added'",
            among,
        )
    )
    erased: dict[int, list[int]] = {task: [] for task in purged}
    for seq, unit, task, card, remembered, applied in tx.rows(
        "SELECT seq, unit, task, card, json_extract(figures, '$.memory'),"
        f" iif(event = 'settings_applied', inputs, NULL) FROM journal WHERE {ITS_UNITS}"
        " AND event NOT IN ('personal_data_read', 'personal_data_purged')",
        direction,
    ):
        # A lead's words are in the settings of its temporary roles, and in the goal of its temporary teams.
        names = [unit]
        if applied and (data := tx.artifact(direction, applied)):
            names += (
                name for table in ("roles", "teams") for name in (json.loads(data) or {}).get(table, ())
            )
        creators = map(int, _CREATOR.findall(" ".join(names)))
        owners = (task, cards.get(card), memories.get(remembered), *creators)
        if owner := next((each for each in owners if each in erased), None):
            erased[owner].append(seq)
    return erased, [*cards], [*memories]


def _who_was_told(tx: Tx, direction: str, since: int) -> tuple[dict[int, set[int]], dict[int, set[int]]]:
    """For each task, those that were told of it; and the same the other way round."""
    askers: dict[int, int] = dict(
        tx.rows(
            "SELECT decisions.id, task FROM decisions JOIN cards ON cards.id = card WHERE task IS NOT NULL"
        )
    )
    shown = defaultdict[int, list[bytes]](list)  # the card of a repeated call quotes the first one
    for task_id, body in tx.rows(
        "SELECT task, artifacts.body FROM cards JOIN artifacts ON hash = cards.body AND direction = ?"
        " WHERE created_at >= ?",
        *(direction, since),
    ):
        shown[task_id].append(body)
    hearers, sources = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    for task in tasks.where(tx, _ACTIVE_SINCE, direction, since):
        heard = tx.column(
            "SELECT artifacts.body FROM runs JOIN messages ON run = runs.id"
            " JOIN artifacts ON hash = messages.body AND direction = ? WHERE task = ?",
            *(direction, task.id),
        )
        heard += shown.get(task.id, [])
        named = {
            int(number) if letter == b"T" else askers.get(int(number))
            for text in (tx.artifact(direction, task.contract), *heard)
            for letter, number in _LABEL.findall(text)
        }
        earlier = tx.column("SELECT needs FROM dependencies WHERE task = ?", task.id)  # a conversation too
        for source in filter(None, {*named, *earlier, task.parent} - {task.id}):
            hearers[source].add(task.id)
            sources[task.id].add(source)
    return hearers, sources


def _in_use(tx: Tx, direction: str) -> list[int]:
    return tx.column(
        "SELECT id FROM tasks WHERE direction = ? AND (finished_at IS NULL"
        " OR id IN (SELECT task FROM cards WHERE state = 'open')"
        " OR id IN (SELECT task FROM actions WHERE state = 'running')"
        " OR id IN (SELECT task FROM reservations)"
        " OR id IN (SELECT task FROM versions WHERE state IN ('evaluating', 'asking'))"
        " OR id IN (SELECT task FROM branches WHERE to_offer OR look_at IS NOT NULL)"
        " OR id IN (SELECT task FROM causes JOIN journal USING (seq))) ORDER BY id",
        direction,
    )


def _reached(starts: list[int], edges: dict[int, set[int]]) -> dict[int, int]:
    """Each task that the edges lead to, with the start from which they do."""
    found, waiting = {each: each for each in starts}, list(starts)
    for task in waiting:
        for neighbour in sorted(each for each in edges.get(task, ()) if each not in found):
            found[neighbour] = found[task]
            waiting.append(neighbour)
    return found
