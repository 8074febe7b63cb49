"""Finding a phrase in a text, word for word or nearly. `due_date`, `dueDate` and "Due date" are the same."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from holdco.refusal import Refusal

MOST_WORDS = 40
# What it costs to turn the phrase into the text, in tenths of a word.
WHOLE, SLIGHT = 10, 4  # another word, or one more or fewer; another number, sign, ending or spelling
ALLOWED_PER_WORD = 4

_FILLERS = frozenset(("a", "an", "the", "of", "is", "are", "be"))  # they change no requirement
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and ideographs count one by one
_WORD = re.compile(
    r"(?:(?<![\w.-])-)?\d+(?:[.,]\d+)*|[<>!=]=|(?<![-=])[<>]|[%$€£≤≥]"
    rf"|[{_UNSPACED}]|(?:[^\W\d_{_UNSPACED}](?!(?<=[a-z])[A-Z])[\u0300-\u036f]*)*[^\W\d_{_UNSPACED}][\u0300-\u036f]*"
)


class Match(NamedTuple):
    start: int
    end: int
    wording: tuple[str, ...]
    distance: int  # 0 if it is the phrase itself

    @property
    def figures(self) -> list[str]:
        return [word for word in self.wording if word[-1].isdigit()]


class Phrase:
    def __init__(self, typed: str) -> None:
        self.typed = " ".join(typed.split())
        self.words = tuple(_words(typed))
        if not 0 < len(self.words) <= MOST_WORDS:
            raise Refusal("bad_phrase", f"A phrase to follow needs 1 to {MOST_WORDS} telling words.")
        self._allowed = ALLOWED_PER_WORD * len(self.words)
        self._costs: dict[str, tuple[int, ...]] = {}
        self._found: dict[str, Match | None] = {}

    def find(self, text: str) -> Match | None:
        """The first of the closest matches."""
        if text not in self._found:
            words = _words(text)
            self._found[text] = None
            if closest := min(self._candidates(words), default=None):
                distance, last, first = closest
                placed = (each.span() for each in _WORD.finditer(text) if _plain(each[0]) not in _FILLERS)
                found = [*zip(words[-first:last], islice(placed, -first, last), strict=True)]
                self._found[text] = self._trimmed(text, found, distance)
        return self._found[text]

    def _trimmed(self, text: str, found: list[tuple[str, tuple[int, int]]], distance: int) -> Match:
        """An unrelated word at either end belongs to the match only if it is on the same line."""
        related = [span for word, span in found if min(self._costs[word]) < WHOLE]
        start, end = text.rfind("\n", 0, related[0][0]), text.find("\n", related[-1][1])
        kept = [(word, span) for word, span in found if start < span[0] and not 0 <= end < span[1]]
        return Match(kept[0][1][0], kept[-1][1][1], tuple(word for word, _ in kept), distance)

    def _candidates(self, words: list[str]) -> Iterator[tuple[int, int, int]]:
        """Each as its distance, where it ends, and minus where it starts."""
        for word in set(words) - self._costs.keys():
            self._costs[word] = tuple(_cost(own, word) for own in self.words)
        # A number alone is like any other, so it anchors a match only if it is the very same.
        telling = {w for w in set(words) if min(self._costs[w]) < (WHOLE if w[0].isalpha() else SLIGHT)}
        anchors = [place for place, word in enumerate(words) if word in telling]
        size = len(self.words)
        reach, needed = size + self._allowed // WHOLE, (sum(w[0].isalpha() for w in self.words) + 1) // 2
        tried = set()
        for index, place in enumerate(anchors):
            if (nth := index + max(1, needed) - 1) >= len(anchors) or anchors[nth] - place >= reach:
                continue
            start = max(0, place - size + 1)
            if (window := tuple(words[start : place + reach])) in tried:
                continue
            tried.add(window)
            distance, first, last = self._align(window)
            if distance <= self._allowed and telling.intersection(window[first:last]):
                yield distance, start + last, -(start + first)
                if not distance:
                    return

    def _align(self, window: tuple[str, ...]) -> tuple[int, int, int]:
        """Edit distance, where the match may begin and end anywhere. A tie goes to the likest end."""
        size = len(self.words)
        column = [(WHOLE * row, 0) for row in range(size + 1)]
        best = (WHOLE * size, WHOLE, size, 0, 0)
        for end, word in enumerate(window, start=1):
            earlier, column = column, [(0, end)]
            for row, cost in enumerate(self._costs[word]):
                (swapped, a), (added, b), (dropped, c) = earlier[row], earlier[row + 1], column[row]
                column.append(min((swapped + cost, a), (added + WHOLE, b), (dropped + WHOLE, c)))
            distance, start = column[-1]
            best = min(best, (distance, self._costs[word][-1], abs(end - start - size), start, end))
        return best[0], best[3], best[4]


def _words(text: str) -> list[str]:
    return [word for word in map(_plain, _WORD.findall(text)) if word not in _FILLERS]


@lru_cache(maxsize=50_000)
def _plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()


def _cost(own: str, word: str) -> int:
    if own == word:
        return 0
    if own[0].isalpha() and word[0].isalpha():
        is_alike = own[:2] == word[:2] and _is_same_word(own, word)
    else:
        is_alike = not own[0].isalpha() and not word[0].isalpha() and own[-1].isdigit() == word[-1].isdigit()
    return SLIGHT if is_alike else WHOLE


def _is_same_word(one: str, other: str) -> bool:
    """With another ending, or in another spelling if it is long enough to tell."""
    shorter, longer = sorted(map(len, (one, other)))
    if one[: (stem := max(3, shorter - 1, longer - 3))] == other[:stem]:
        return True
    return shorter >= 5 and SequenceMatcher(None, one, other).ratio() >= 0.85
