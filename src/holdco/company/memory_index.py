"""The full-text index of memory: its terms, the searches that a query becomes, and their ranking.

A term is a stem joined to its scope, so a search never walks through another scope's entries.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

MOST_WORDS = 64
MOST_HITS = 500  # of one search. With MOST_WORDS, it bounds the cost of a query in a store of any size

HITS_QUERY = (
    f"SELECT rowid FROM memory_index WHERE memory_index MATCH ? ORDER BY rowid DESC LIMIT {MOST_HITS}"
)

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese are indexed by the character
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]{{1,60}}")
_QUERY_CHARACTERS = 20_000


class Scope(NamedTuple):
    unit: str
    role: str = ""  # set for a role's own memory, whose unit is then a direction

    @property
    def key(self) -> str:
        return sha256(f"{self.unit}\0{self.role}".encode(errors="replace")).hexdigest()[:12]

    def __str__(self) -> str:
        return f"{self.role} in {self.unit}" if self.role else self.unit


def terms(scope: Scope, text: str) -> str:
    key = scope.key
    return " ".join(f"{stem}_{key}" for stem in stems(text))


def searches(scopes: Sequence[Scope] | None, query: str) -> list[str]:
    """One for each word, and one for all of them together. With no scopes, they cover every scope."""
    endings = ['"*'] if scopes is None else [f'{scope.key}"' for scope in scopes]
    wanted = stems(query[:_QUERY_CHARACTERS])[:MOST_WORDS] if endings else []
    each = ["(" + " OR ".join(f'"{stem}_{ending}' for ending in endings) + ")" for stem in wanted]
    return [*each, " AND ".join(each)] if len(each) > 1 else each


def ranked(hits: Sequence[Sequence[int]]) -> list[int]:
    """Ids, best first. A search counts for more the fewer entries it finds, and the newer wins a tie."""
    population = len({found for each in hits for found in each})
    scores: dict[int, float] = defaultdict(float)
    for each in filter(None, hits):
        count = population if len(each) == MOST_HITS else len(each)
        weight = math.log((population + 1) / (count + 0.5))  # BM25's inverse document frequency
        for found in each:
            scores[found] += weight
    return sorted(scores, key=lambda found: (-scores[found], -found))


def stems(text: str) -> list[str]:
    from Stemmer import Stemmer

    english, russian = Stemmer("english"), Stemmer("russian")  # threads must not share one
    folded = unicodedata.normalize("NFKC", text).casefold().replace("ё", "е").replace("\u0301", "")
    words = dict.fromkeys(_WORD.findall(folded))
    return list(dict.fromkeys((english if word.isascii() else russian).stemWord(word) for word in words))
