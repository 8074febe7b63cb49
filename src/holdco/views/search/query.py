"""The language in which the journal is searched, by `holdco log` and in the cockpit alike."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import filter as matching

from holdco.amounts import Dimension
from holdco.company.events import Event
from holdco.deadlines import read_date, read_past_moment
from holdco.names import card_number, task_number
from holdco.refusal import Refusal, nearest

FIELDS = ("direction", "actor", "event", "task", "card", "run", "model", "since", "until", "cost")
ALIASES = {"role": "actor", "unit": "direction"}
LONGEST_QUERY = 1000
UNBOUNDED = 2**62

# These scripts put no spaces between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_ACCENTS = re.compile("[\u0300-\u0305\u0307-\u036f\u00ad]")  # not the breve: й is a letter of its own
_TERM = re.compile(r'(?=\S)(?:([A-Za-z]+):)?(?:["“«]([^"”»]*)["”»]?|(\S*))')
_COST = re.compile(r"(>=|<=|>|<|=)?(.*)", re.DOTALL)


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]
    is_whole: bool  # otherwise its last word may be the beginning of a longer one


@dataclass(frozen=True)
class Query:
    """An entry must have every phrase, and one of the values of each field that is named."""

    phrases: tuple[Phrase, ...] = ()
    values: tuple[tuple[str, str], ...] = ()  # field, value
    since: int = 0
    until: int = UNBOUNDED  # the first moment that is left out
    cost: tuple[int, int] | None = None  # the least and the most

    def of(self, field: str) -> list[str]:
        return [value for name, value in self.values if name == field]


def words_of(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return _WORD.findall(text.casefold())


def parse(typed: str, now: int, zone: str | None, fields: Iterable[tuple[str, str]] = ()) -> Query:
    """`fields` are further terms, as a command's options give them."""
    if len(typed) > LONGEST_QUERY:
        raise Refusal("bad_query", f"A search takes up to {LONGEST_QUERY:,} characters.")
    phrases, named = [], list(fields)
    for term in _TERM.finditer(typed):
        name, value = (term[1] or "").lower(), term[3] or term[2] or ""
        if name in FIELDS or name in ALIASES:
            named.append((name, value))
        elif value and (close := get_close_matches(name, [*FIELDS, *ALIASES], 1, 0.75)):
            raise Refusal(
                "bad_query",
                f"There is no field {name!r}. Write {close[0]}:, or put the text in double quotes.",
            )
        elif words := words_of(term[0]):
            is_whole = term[2] is not None or len(words[-1]) < 3 or words[-1].isdigit()
            phrases.append(Phrase(tuple(words), is_whole))
    if typed.strip() and not (phrases or named):
        raise Refusal("bad_query", f"{typed.strip()!r} has no letter or digit to search for.")
    query = Query(tuple(phrases))
    for name, value in named:
        query = _narrowed(query, ALIASES.get(name, name), value.strip(), now, zone)
    return query


def _narrowed(query: Query, field: str, value: str, now: int, zone: str | None) -> Query:
    if not value.strip(", "):
        raise Refusal("bad_query", f"The field {field} needs a value, with no space after the colon.")
    if field == "since":
        return replace(query, since=max(query.since, read_past_moment(value, now, zone)))
    if field == "until":
        return replace(query, until=min(query.until, _end(value, now, zone)))
    if field == "cost":
        (least, most), before = _cost_range(value), query.cost or (0, UNBOUNDED)
        return replace(query, cost=(max(least, before[0]), min(most, before[1])))
    values = [each for part in value.split(",") if part.strip() for each in _values(field, part.strip())]
    return replace(query, values=(*query.values, *((field, each) for each in values)))


def _end(typed: str, now: int, zone: str | None) -> int:
    """A date counts to its end."""
    try:
        return read_date(typed, zone)
    except ValueError:
        return read_past_moment(typed, now, zone)


def _cost_range(typed: str) -> tuple[int, int]:
    if ".." in typed:
        least, _, most = typed.partition("..")
        return Dimension.USD.parse(least or "0"), Dimension.USD.parse(most) if most else UNBOUNDED
    [(sign, figure), *_] = _COST.findall(typed)
    amount = Dimension.USD.parse(figure)
    ranges = {">": (amount + 1, UNBOUNDED), "<": (0, amount - 1), "<=": (0, amount), "=": (amount, amount)}
    return ranges.get(sign, (amount, UNBOUNDED))


def _values(field: str, typed: str) -> list[str]:
    match field:
        case "task":
            return [str(task_number(typed))]
        case "card":
            return [str(card_number(typed))]
        case "run":
            if not re.fullmatch(r"[0-9]{1,12}", typed):
                raise Refusal("bad_id", f"{typed!r} is not the number of a run.")
            return [str(int(typed))]
        case "event":
            events = [event.name.lower() for event in Event]
            if found := matching(events, typed.lower().replace("-", "_")):
                return found
            hint = nearest(typed, events) or " A pattern such as card_* or *rejected names several."
            raise Refusal("bad_query", f"There is no event {typed!r}.{hint}")
    return [typed.rstrip("/")]
