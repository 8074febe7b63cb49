"""Memory as the founder sees it: every scope, or those of one unit or role."""

import json

from holdco.company import memory_index
from holdco.company.memory import AMONG, SELECT, Memory, unknown
from holdco.company.memory_index import Scope
from holdco.views.paging import Edge, Key, Order, Window, window
from holdco.views.reading import Reader

# A unit covers its teams and its roles. The holding's is only its own, since everything lies inside it.
_WITHIN = (
    "(?1 IS NULL OR unit = ?1 OR substr(unit, 1, length(?1) + 1) = ?1 || '/') AND (?2 IS NULL OR role = ?2)"
)


async def memories(
    reader: Reader, unit: str | None = None, role: str | None = None, limit: int = -1
) -> list[Memory]:
    """Newest first."""
    rows = await reader.rows(f"{SELECT} WHERE {_WITHIN} ORDER BY id DESC LIMIT ?3", unit, role, limit)
    return [Memory._make(row) for row in rows]


async def memories_around(
    reader: Reader, unit: str | None, role: str | None, around: Key | Edge
) -> Window[Memory]:
    """Newest first."""
    return await window(
        reader, f"{SELECT} WHERE {_WITHIN}", (unit, role), Order(("id",), True), around, Memory._make
    )


async def matching(
    reader: Reader, query: str, unit: str | None = None, role: str | None = None, limit: int = 20
) -> list[Memory]:
    """Best first."""
    scopes = None
    if unit or role:
        rows = await reader.rows(f"SELECT DISTINCT unit, role FROM memories WHERE {_WITHIN}", unit, role)
        scopes = [Scope._make(row) for row in rows]
    hits = [
        [found for (found,) in await reader.rows(memory_index.HITS_QUERY, search)]
        for search in memory_index.searches(scopes, query)
    ]
    order = memory_index.ranked(hits)[:limit]
    found = {row[0]: Memory._make(row) for row in await reader.rows(AMONG, json.dumps(order))}
    return [found[each] for each in order]


async def memory_detail(reader: Reader, memory_id: int) -> Memory:
    if not (rows := await reader.rows(f"{SELECT} WHERE id = ?", memory_id)):
        raise unknown(memory_id)
    return Memory._make(rows[0])
