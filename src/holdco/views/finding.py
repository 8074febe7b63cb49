"""Tasks, cards and roles by id or by words of their title, for the palette."""

import re
from dataclasses import dataclass
from typing import Any

from holdco.company.cards import Card
from holdco.company.tasks import Task
from holdco.names import HOLDING
from holdco.views.reading import Reader

MOST_FOUND = 20  # of each sort
MOST_WORDS, LONGEST_WORD = 8, 60
ID = re.compile(r"([a-z]?)-?([0-9]{1,12})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class FoundRole:
    name: str
    direction: str  # empty for one that all share
    path: str | None


async def tasks_and_cards(reader: Reader, typed: str) -> list[Task | Card]:
    """Those with that id, then those whose title has every word, the newest first."""
    by_id: list[Task | Card] = []
    by_title: list[Task | Card] = []
    condition, patterns = _having(typed.split()[:MOST_WORDS])
    for table, letter, sort in (("cards", "q", Card), ("tasks", "t", Task)):
        if (label := ID.fullmatch(typed.strip())) and label[1].lower() in ("", letter):
            by_id += map(sort._make, await reader.rows(f"SELECT * FROM {table} WHERE id = ?", int(label[2])))
        query = f"SELECT * FROM {table} WHERE {condition} ORDER BY id DESC LIMIT {MOST_FOUND}"
        by_title += map(sort._make, await reader.rows(query, *patterns))
    return [*by_id, *(each for each in by_title if each not in by_id)]


async def roles(reader: Reader) -> list[FoundRole]:
    from holdco.views.organisation import positions

    return [
        FoundRole(each.role.name, "" if each.unit == HOLDING else each.unit, each.role.path)
        for each in await positions(reader, None)
    ]


def _having(words: list[str]) -> tuple[str, list[Any]]:
    """LIKE ignores the case of ASCII only, so other words are spelled out in both cases."""
    conditions, patterns = ["1"], []
    for word in (each[:LONGEST_WORD] for each in words):
        if word.isascii():
            conditions.append(r"title LIKE ? ESCAPE '\'")
            patterns.append("%" + re.sub(r"[%_\\]", r"\\\g<0>", word) + "%")
        else:
            conditions.append("title GLOB ?")
            patterns.append(f"*{''.join(map(_in_any_case, word))}*")
    return " AND ".join(conditions), patterns


def _in_any_case(letter: str) -> str:
    cases = {each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1}
    return f"[{''.join(sorted(cases))}]" if len(cases) > 1 or letter in "*?[" else letter
