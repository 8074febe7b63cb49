"""`@quotes` and `@verbatim`."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from holdco.tools.judging import markdown
from holdco.tools.judging.documents import MOST_LISTED, Document, Failed, listed
from holdco.tools.judging.quotations import Quotation, quotations

_VARIANTS = str.maketrans(
    dict.fromkeys("‘’ʼ′", "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff\u0301", "")
    | {"…": "...", "ё": "е", "Ё": "Е"}
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
)
# Whole words and whole numbers, so that "legal" is not found in "illegal", nor "5" in "2.5".
# Quotation marks and Markdown's emphasis are left out. Chinese and Japanese put no space between words.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_PIECE = re.compile(rf"""{_LETTER}+(?:(?:'|(?<=\d)[.,](?=\d)){_LETTER}+)*|-+|[^\s"'“”„‚«»‹›「」『』＂*_`]""")
_EDGE = ".,;:。 "


class Haystack:
    """Sources, as quotations are looked up in them. The slower form is made only when it is needed."""

    def __init__(self, sources: list[Document]) -> None:
        self._sources = sources
        self._forms = [_as_read, _as_written]
        self._text = ""

    def holds(self, quotation: Quotation) -> bool:
        while not (found := _occurs(words_of(quotation), self._text)) and self._forms:
            form = self._forms.pop()
            self._text += "".join(f" {_pieces(text)} \n" for each in self._sources for text in form(each))
        return found

    def parting(self, quotation: Quotation) -> str:
        pieces = words_of(quotation).split()
        agreeing = bisect_left(
            range(1, len(pieces)), True, key=lambda count: not _occurs(" ".join(pieces[:count]), self._text)
        )
        return f' (it departs from the source at "{" ".join(pieces[agreeing:][:4])}")' if agreeing > 2 else ""


def words_of(quotation: Quotation) -> str:
    """Empty if it has no letter or digit."""
    words = _pieces(quotation.text).strip(_EDGE)
    return words if any(map(str.isalnum, words)) else ""


def occur(subject: Document, sources: list[Document], may_have_none: bool = False) -> None:
    found = list(filter(words_of, quotations(subject)))
    names = ", ".join(source.name for source in sources) or "any source, for there is none"
    if not (found or may_have_none):
        raise Failed(
            f"{subject.name} has no quotation to check. Quote {names} word for word: in double quotation "
            'marks, in a Markdown blockquote or, in JSON, in "quote" fields.'
        )
    haystack = Haystack(sources)
    if missing := [each for each in found if not haystack.holds(each)]:
        lines = [each.described(haystack.parting(each)) for each in missing[:MOST_LISTED]]
        raise Failed(
            f"Of the quotations in {subject.name}, {len(missing)} of {len(found)} are not in {names}. "
            f"Copy each word for word, with nothing left out, and quote nothing else:{listed(lines)}"
        )


def _pieces(text: str) -> str:
    return " ".join(_PIECE.findall(re.sub("--+", "-", text.translate(_VARIANTS))))


def _occurs(words: str, haystack: str) -> bool:
    """A quotation may change the case of its first letter, to fit the sentence around it."""
    return any(f" {first}{words[1:]} " in haystack for first in (words[0], words[0].swapcase()))


def _as_written(source: Document) -> Iterator[str]:
    yield source.text


def _as_read(source: Document) -> Iterator[str]:
    """Without the escapes of JSON, or the links and line prefixes of Markdown."""
    try:
        yield from _strings(source.json())
    except Failed:
        yield " ".join(markdown.shown(token) for token in markdown.blocks(source.text))


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, list | dict):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)
