"""What roles remember between tasks. Only accepted work and the founder write to it."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from holdco.company import memory_index, units
from holdco.company.events import Event, record
from holdco.company.memory_index import Scope
from holdco.company.tasks import Task
from holdco.names import HOLDING, direction_of, lineage, task_label
from holdco.refusal import Refusal, mistake, nearest
from holdco.store.transaction import Tx, marks
from holdco.text import cut_middle

LONGEST_MEMORY = 2000
_SHORTEST_ENTRY = 30  # with its provenance

SELECT = (
    "SELECT id, version, CAST(body AS TEXT), unit, role, author, task, checker, created_at, corrected_at"
    " FROM memories CROSS JOIN artifacts"
    " ON hash = text AND direction = substr(unit, 1, instr(unit || '/', '/') - 1)"
)
AMONG = f"{SELECT} WHERE id IN (SELECT value FROM json_each(?))"


class Memory(NamedTuple):
    id: int
    version: int
    text: str
    unit: str
    role: str
    author: str
    task: int | None
    checker: str | None
    created_at: int
    corrected_at: int | None

    @property
    def label(self) -> str:
        return memory_label(self.id)

    @property
    def scope(self) -> Scope:
        return Scope(self.unit, self.role)

    @property
    def provenance(self) -> str:
        source = f" in {task_label(self.task)}, accepted by {self.checker}" if self.task else ""
        corrected = f"; corrected by the founder on {_day(self.corrected_at)}" if self.corrected_at else ""
        return f"written by {self.author}{source} on {_day(self.created_at)}{corrected}"


def memory_label(memory_id: int) -> str:
    return f"M-{memory_id:03}"


def unknown(memory_id: int) -> Refusal:
    return Refusal("unknown_memory", f"There is no memory {memory_label(memory_id)}.")


def propose(tx: Tx, task: Task, role: str, step: int, lessons: Sequence[tuple[str, str]]) -> None:
    """Hold a step's lessons, in place of its earlier ones, until the task is accepted."""
    direction = direction_of(task.unit)
    scopes = {"role": Scope(direction, role), "team": Scope(task.unit), "direction": Scope(direction)}
    if direction == HOLDING:  # whatever else it remembered would reach every direction
        scopes = dict.fromkeys(scopes, scopes["role"])
    for name, _ in lessons:
        if name not in scopes:
            raise mistake(f"{name!r} is not a scope of memory.{nearest(name, [*scopes])}")
    tx.run("DELETE FROM memory_proposals WHERE task = ? AND step = ?", task.id, step)
    for name, text in lessons:
        if text := tx.clean(text).strip():
            stored = tx.put_text(task.unit, cut_middle(text, LONGEST_MEMORY))
            tx.run(
                "INSERT OR IGNORE INTO memory_proposals VALUES (?, ?, ?, ?, ?, ?)",
                *(task.id, step, *scopes[name], stored, role),
            )


def drop(tx: Tx, task_id: int, from_step: int = 0) -> None:
    tx.run("DELETE FROM memory_proposals WHERE task = ? AND step >= ?", task_id, from_step)


def proposed(tx: Tx, task_id: int) -> list[str]:
    return list(dict.fromkeys(text for *_, text in _proposals(tx, [task_id])))


def accept(tx: Tx, task_ids: Sequence[int], checker: str) -> None:
    if proposals := _proposals(tx, task_ids):
        for task, unit, role, author, text in proposals:
            _remember(tx, Scope(unit, role), text, author, task, checker)
        tx.run(f"DELETE FROM memory_proposals WHERE task IN ({marks(task_ids)})", *task_ids)


def recall(tx: Tx, unit: str, role: str, query: str, limit_characters: int) -> list[Memory]:
    """The best matches, then the newest. Their texts and provenances together fit the limit."""
    return _read(tx, unit, role, query, limit_characters, with_newest=True)


def search(tx: Tx, unit: str, role: str, query: str, limit_characters: int) -> list[Memory]:
    return _read(tx, unit, role, query, limit_characters, with_newest=False)


def get(tx: Tx, memory_id: int) -> Memory:
    if row := tx.row(f"{SELECT} WHERE id = ?", memory_id):
        return Memory._make(row)
    raise unknown(memory_id)


def add(tx: Tx, typed_unit: str, role: str | None, text: str) -> Memory:
    """The founder's, or a direction's starting memory. If the scope holds that text, that entry."""
    from holdco.company import settings

    unit = units.find_open(tx, typed_unit)
    if role and unit != direction_of(unit):
        raise Refusal("bad_memory", f"A role's memory belongs to a direction. Name {direction_of(unit)}.")
    if role and role not in (known := settings.current(tx).roles(unit)):
        raise Refusal("unknown_role", f"{unit} has no role {role!r}.{nearest(role, sorted(known))}")
    return get(tx, _remember(tx, Scope(unit, role or ""), _founders_text(tx, text), tx.actor, None, None))


def correct(tx: Tx, memory_id: int, text: str) -> Memory:
    memory, text = get(tx, memory_id), _founders_text(tx, text)
    if text == memory.text:
        return memory
    stored = tx.put_text(memory.unit, text)
    if twin := _holder(tx, memory.scope, stored):
        raise Refusal("bad_memory", f"{memory_label(twin)} already says that. Delete {memory.label} instead.")
    tx.update("memories", memory.id, {"text": stored, "version": memory.version + 1, "corrected_at": tx.now})
    _unindex(tx, memory.id)
    _index(tx, memory.id, memory.scope, text)
    figures = {"memory": memory.id, "version": memory.version + 1}
    record(tx, Event.MEMORY_CORRECTED, memory.unit, text=text, figures=figures)
    return get(tx, memory.id)


def delete(tx: Tx, memory_id: int) -> None:
    memory = get(tx, memory_id)
    tx.run("DELETE FROM memories WHERE id = ?", memory.id)
    _unindex(tx, memory.id)
    record(tx, Event.MEMORY_DELETED, memory.unit, figures={"memory": memory.id})


def forget(tx: Tx, memory_ids: Sequence[int]) -> None:
    tx.run_each("DELETE FROM memories WHERE id = ?", zip(memory_ids))
    _unindex(tx, *memory_ids)


def forget_direction(tx: Tx, direction: str) -> None:
    inside = "substr(unit, 1, instr(unit || '/', '/') - 1) = ?"
    tx.run(f"DELETE FROM memory_proposals WHERE {inside}", direction)
    _unindex(tx, *tx.column(f"DELETE FROM memories WHERE {inside} RETURNING id", direction))


def _read(tx: Tx, unit: str, role: str, query: str, room: int, *, with_newest: bool) -> list[Memory]:
    if not tx.steady("SELECT 1 FROM memories LIMIT 1"):
        return []
    scopes = [Scope(direction_of(unit), role), *map(Scope, lineage(unit))]
    most = max(room, LONGEST_MEMORY) // _SHORTEST_ENTRY
    latest = "SELECT id FROM memories WHERE unit = ? AND role = ? ORDER BY id DESC LIMIT ?"
    newest = {scope: ids for scope in scopes if (ids := tx.column(latest, *scope, most))}
    if not newest:
        return []
    hits = [tx.column(memory_index.HITS_QUERY, each) for each in memory_index.searches([*newest], query)]
    order = memory_index.ranked(hits)[:most]
    if with_newest:
        order += sorted((each for ids in newest.values() for each in ids), reverse=True)[:most]
    found = {row[0]: Memory._make(row) for row in tx.rows(AMONG, json.dumps(order))}
    chosen: dict[str, Memory] = {}
    for memory in (found[each] for each in order):
        # The seal rests on the row's own scope, and not on the index.
        if memory.scope in newest and memory.text not in chosen and len(memory.text) < room:
            size = len(memory.text) + len(memory.provenance)
            if size <= room:
                chosen[memory.text], room = memory, room - size
    return list(chosen.values())


def _proposals(tx: Tx, task_ids: Sequence[int]) -> list[tuple[int, str, str, str, str]]:
    return tx.rows(
        "SELECT task, unit, role, author, CAST(body AS TEXT) FROM memory_proposals CROSS JOIN artifacts"
        " ON hash = text AND direction = substr(unit, 1, instr(unit || '/', '/') - 1)"
        f" WHERE task IN ({marks(task_ids)}) ORDER BY task, step, memory_proposals.rowid",
        *task_ids,
    )


def _remember(tx: Tx, scope: Scope, text: str, author: str, task: int | None, checker: str | None) -> int:
    stored = tx.put_text(scope.unit, text)
    if twin := _holder(tx, scope, stored):
        return twin
    memory_id = tx.run(
        "INSERT INTO memories (unit, role, text, author, task, checker, created_at) VALUES (?,?,?,?,?,?,?)",
        *(*scope, stored, author, task, checker, tx.now),
    )
    _index(tx, memory_id, scope, tx.clean(text))
    figures = {"memory": memory_id}
    record(
        tx,
        Event.MEMORY_ADDED,
        scope.unit,
        actor=author,
        task=task,
        checker=checker,
        text=text,
        figures=figures,
    )
    return memory_id


def _holder(tx: Tx, scope: Scope, stored: str) -> int | None:
    found: int | None = tx.value(
        "SELECT id FROM memories WHERE text = ? AND unit = ? AND role = ?", stored, *scope
    )
    return found


def _index(tx: Tx, memory_id: int, scope: Scope, text: str) -> None:
    tx.run(
        "INSERT INTO memory_index (rowid, terms) VALUES (?, ?)", memory_id, memory_index.terms(scope, text)
    )


def _unindex(tx: Tx, *memory_ids: int) -> None:
    tx.run_each("DELETE FROM memory_index WHERE rowid = ?", zip(memory_ids))
    tx.run("INSERT INTO memory_index (memory_index) VALUES ('optimize')")  # FTS5 only marks it until then


def _founders_text(tx: Tx, text: str) -> str:
    if not (text := tx.clean(text).strip()):
        raise Refusal("bad_memory", "A memory cannot be empty.")
    if len(text) > LONGEST_MEMORY:
        raise Refusal(
            "bad_memory",
            f"A memory has at most {LONGEST_MEMORY:,} characters, and this has {len(text):,}. "
            "Split it, or make it a skill.",
        )
    return text


def _day(moment: int) -> str:
    return datetime.fromtimestamp(moment / 1000, UTC).date().isoformat()
