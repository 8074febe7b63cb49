"""`@cited`: each quotation occurs in the fetched page that it cites."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from markdown_it.token import Token

from holdco.checks import SOURCE_ID, CitedPage
from holdco.tools.judging import markdown
from holdco.tools.judging.documents import MOST_LISTED, Document, Failed, listed
from holdco.tools.judging.quotations import Quotation, in_prose, quotations, without_tags
from holdco.tools.judging.quotes import Haystack, words_of

FEWEST_WORDS = 3
MOST_CITATIONS = 500
HOW = 'Put the citation right after the quotation: "its exact words" [S-0001](https://example.com/page)'

# While a text is read, each citation is one private-use character, so that it keeps its place.
_FIRST_MARK = 0xF0000
_MARK = "[\U000f0000-\U000ffffd]"
_LINK = "\U00100000"  # on both sides of a link's text
_CITATION = re.compile(
    rf"(?<![\w/-])(?P<id>{SOURCE_ID})\b|\[\^(?P<note>[^\]\s]+)](?!:)"
    r'|(?P<url>https?://(?:[^\s<>()\[\]"“”«»|]|\([^\s()]*\))+(?<![.,;:!?\'’]))'
)
_FOOTNOTE = re.compile(r"^\[\^([^\]\s]+)]:(.*)$", re.MULTILINE)
_RIGHT_AFTER = re.compile(rf"[\s.,;:!?—–\-\[(]*({_MARK}(?:[\s,;\[\]()]*{_MARK})*)")
# A citation that ends a blockquote: in brackets, bare, or a link after the closing mark.
_ENDING = re.compile(
    rf'(?:[\[(]{_MARK}[^()]*[\])]|\[?{_MARK}|(?<=["”»] ){_MARK}{_LINK}[^{_LINK}]*{_LINK})\W*\Z'
)
_ATTRIBUTES = re.compile(rf"[—–―]|\W*(?:\w+:\W*)?{_MARK}\W*\Z")  # a line such as `Source: [S-0001]`
_LINK_TEXT = re.compile(f"{_LINK}[^{_LINK}]*{_LINK}")
_SHOWN_CITATION = re.compile(rf"(?<!\S)({_MARK})(?:{_MARK}{_LINK}{_LINK})?(?!{_MARK}*{_LINK})")
_SINGLE_MARKS = re.compile(r"(?<![\w'])'(?=\w)(?![0-9]{2}s)(.{1,2000}?)'(?!\w)", re.DOTALL)


class Claim(NamedTuple):
    quotation: Quotation
    citations: tuple[str, ...]
    is_direct: bool = True  # or else they are all that its paragraph cites


def citations(subject: Document) -> list[str]:
    claims, named = _read(subject)
    found = list(dict.fromkeys((*named, *(each for claim in claims for each in claim.citations))))
    if len(found) > MOST_CITATIONS:
        raise Failed(
            f"{subject.name} cites {len(found):,} sources, and @cited reads at most {MOST_CITATIONS}."
        )
    return found


def hold(subject: Document, pages: Mapping[str, Sequence[CitedPage]]) -> None:
    claims, named = _read(subject)

    @cache
    def haystack(page: CitedPage) -> Haystack:
        return Haystack([Document.of(page.label, page.content.replace(b"\0", b" "))])

    def fault(claim: Claim) -> str | None:
        quotation, cited, is_direct = claim
        if unknown := [each for each in cited if not pages.get(each)]:
            return quotation.described(f" cites {unknown[0]}, which has not been fetched")
        if not cited:
            return quotation.described(" has no citation")
        if not is_direct and len({pages[each][0].url for each in cited}) > 1:
            return quotation.described(" could be from any of the sources near it")
        for versions in (pages[each] for each in cited):
            if not any(haystack(page).holds(quotation) for page in versions):
                parting = haystack(versions[0]).parting(quotation)
                return quotation.described(f" is not in {versions[0].label}{parting}")
        return None

    if faults := list(filter(None, map(fault, claims))):
        raise Failed(
            f"Of the quotations in {subject.name}, {len(faults)} of {len(claims)} do not hold. Copy each "
            f"word for word from a fetched page, and quote nothing else. {HOW}{listed(faults[:MOST_LISTED])}"
        )
    if unknown := [each for each in named if not pages.get(each)]:
        raise Failed(f"{subject.name} cites sources that this direction has not fetched:{listed(unknown)}")
    words = (sum(piece[0].isalnum() for piece in words_of(claim.quotation).split()) for claim in claims)
    if max(words, default=0) < FEWEST_WORDS:
        raise Failed(f"{subject.name} has no quotation of {FEWEST_WORDS} words or more to check. {HOW}")


def _read(subject: Document) -> tuple[list[Claim], list[str]]:
    """Its quotations, and every source id that it gives."""
    if subject.structure() is not None:
        return [Claim(each, _in_field(each.source)) for each in quotations(subject)], []
    report = _Report(subject.text)
    claims = [claim for claim in report.claims() if words_of(claim.quotation)]
    return claims, [each for each in report.known if re.fullmatch(SOURCE_ID, each)]


def _in_field(value: object) -> tuple[str, ...]:
    found = _CITATION.finditer(value if isinstance(value, str) else "")
    return tuple(each[0] for each in found if not each["note"])


class _Report:
    def __init__(self, text: str) -> None:
        self.known: dict[str, str] = {}  # the mark of each citation
        self._citations: list[str] = []
        self._notes = {name: _in_field(note) for name, note in _FOOTNOTE.findall(text)}
        self._tokens = markdown.blocks(_FOOTNOTE.sub(lambda note: f"- {note[2]}", text))
        self._texts = {at: self._shown(token) for at, token in enumerate(self._tokens) if token.content}
        self._scopes = dict(self._rows_and_blockquotes())

    def claims(self) -> Iterator[Claim]:
        for quotation in in_prose(self._tokens, self._texts.__getitem__):
            text, after = quotation.text, quotation.after
            if quotation.is_block and (ending := _ENDING.search(text, max(0, len(text) - 300))):
                text, after = text[: ending.start()], ending[0] + after
            text = _SHOWN_CITATION.sub(self._address, text)
            bare = quotation._replace(text=re.sub(f"{_MARK}|{_LINK}", "", text))
            direct = _RIGHT_AFTER.match(_LINK_TEXT.sub("", after))
            if cited := self._cited(after if quotation.is_block else direct[1] if direct else ""):
                yield Claim(bare, cited)
            else:
                yield Claim(bare, self._near(quotation.block), is_direct=False)

    def _address(self, shown: re.Match[str]) -> str:
        """One that stands among the quoted words is one of them."""
        (citation,) = self._cited(shown[1])
        return citation if citation.startswith("http") else ""

    def _near(self, block: int) -> tuple[str, ...]:
        """Those of its paragraph, then of its table row or blockquote, then of the lines around that."""
        for group in ([block], *self._scopes.get(block, ())):
            if cited := self._cited("".join(self._texts.get(at, "") for at in group)):
                return cited
        return ()

    def _rows_and_blockquotes(self) -> Iterator[tuple[int, list[Sequence[int]]]]:
        opened: list[int] = []
        for at, token in enumerate(self._tokens):
            if token.type in ("tr_open", "blockquote_open"):
                opened.append(at)
            elif token.type in ("tr_close", "blockquote_close"):
                inside = range(opened.pop(), at)
                groups: list[Sequence[int]] = [inside]
                if token.type == "blockquote_close":
                    before, following = inside.start - 2, at + 2
                    introduces = self._texts.get(before, "").rstrip().endswith(":")
                    attributes = _ATTRIBUTES.match(_LINK_TEXT.sub("", self._texts.get(following, ""))[:300])
                    groups += [[following] if attributes else [], [before] if introduces else []]
                yield from ((each, groups) for each in inside)

    def _shown(self, token: Token) -> str:
        if token.type == "html_block":
            return self._marked(without_tags(token.content))
        parts, is_link = [], False
        for child in token.children or []:
            if child.type == "link_open" and re.match("https?://", target := str(child.attrs["href"])):
                parts.append(self._mark(target) + _LINK)
                is_link = True
            elif child.type == "link_close" and is_link:
                parts.append(_LINK)
                is_link = False
            elif is_link and _CITATION.fullmatch(child.content):  # what is shown must hold too
                parts.insert(-1, "".join(map(self._mark, _in_field(child.content))))
            else:
                parts.append(self._marked(markdown.piece(child)))
        return _SINGLE_MARKS.sub(r"‘\1’", "".join(parts))

    def _marked(self, text: str) -> str:
        text = re.sub(f"{_MARK}|{_LINK}", "", text)  # the report cannot bring marks of its own

        def replaced(found: re.Match[str]) -> str:
            if found["note"]:
                return "".join(map(self._mark, self._notes.get(found["note"], ())))
            # A bare S-400 may be the name of a thing.
            before = text[max(0, found.start() - 1) : found.start()]
            is_citation = found["url"] or before == "[" or len(found[0]) >= len("S-0001")
            return self._mark(found[0]) if is_citation else found[0]

        return _CITATION.sub(replaced, text)

    def _mark(self, citation: str) -> str:
        if citation not in self.known:
            if len(self.known) > 60_000:
                raise Failed("It has more links than @cited can read.")
            self.known[citation] = chr(_FIRST_MARK + len(self._citations))
            self._citations.append(citation)
        return self.known[citation]

    def _cited(self, text: str) -> tuple[str, ...]:
        marks = dict.fromkeys(re.findall(_MARK, text))
        return tuple(self._citations[ord(mark) - _FIRST_MARK] for mark in marks)
