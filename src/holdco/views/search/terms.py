"""The terms under which an entry is indexed, and the FTS5 expression that a query becomes.

No word has an underscore, so the terms of fields, which begin with one, never pass for words.
"""

from functools import lru_cache
from math import log2

from holdco.names import HOLDING, lineage
from holdco.views.journal import ROUTINE_NAMES, Entry
from holdco.views.search.query import Query, words_of

TABLE = "fts5(terms, content = '', columnsize = 0, tokenize = \"ascii tokenchars '_'\")"

_DEAREST = 10**10  # micro-dollars; all that cost more share one band


def terms_of(entry: Entry, title: str | None) -> str:
    """A lone underscore stands between the parts, so that no phrase runs from one into the next."""
    sentence = entry.sentence
    terms = [*words_of(sentence), "_"]
    if entry.text and entry.text not in sentence:
        terms += [*words_of(entry.text), "_"]
    if title and title != entry.text:
        terms += [_title_terms(title), "_"]
    terms.append(_recurring_terms(entry.event, entry.actor, entry.unit, entry.model))
    for field, number in (("task", entry.task), ("card", entry.card), ("run", entry.run)):
        if number is not None:
            terms.append(_term(field, str(number)))
    if entry.cost is not None:
        terms.append(f"_cost{_band(entry.cost)}")
    return " ".join(terms)


def expression(query: Query, with_routine: bool) -> str:
    """It leaves times, and the exact bounds of a cost, to be checked against the journal."""
    parts = [f'"{" ".join(each.words)}"{"" if each.is_whole else "*"}' for each in query.phrases]
    choices = [[_term(field, value) for value in query.of(field)] for field in dict(query.values)]
    if query.cost:
        first, last = map(_band, query.cost)
        choices.append([f"_cost{band}" for band in range(first, max(first, last) + 1)])
    parts += [f"({' OR '.join(terms)})" for terms in choices]
    wanted = " AND ".join(parts) or "_entry"
    return wanted if with_routine or query.of("event") else f"({wanted}) NOT _routine"


@lru_cache(maxsize=1024)
def _title_terms(title: str) -> str:
    return " ".join(words_of(title))


@lru_cache(maxsize=8192)
def _recurring_terms(event: str, actor: str, unit: str, model: str | None) -> str:
    units = [each for each in lineage(unit) if each != HOLDING] or [HOLDING]
    terms = [*words_of(unit), "_", *words_of(actor), "_entry", _term("event", event), _term("actor", actor)]
    terms += [_term("direction", each) for each in units]
    terms += [_term("model", model)] if model else []
    return " ".join([*terms, "_routine"] if event in ROUTINE_NAMES else terms)


def _term(field: str, value: str) -> str:
    return f"_{field}_{value.casefold().encode(errors='replace').hex()}"


def _band(cost: int) -> int:
    """Four to each doubling."""
    return int(4 * log2(min(max(cost, 0), _DEAREST) + 1))
