"""Finding the quotations in a text or in JSON."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from markdown_it.token import Token

from holdco.tools.judging import markdown
from holdco.tools.judging.documents import Document, Failed

# A straight mark after a digit means inches, and a single curly one inside a word is an apostrophe.
# A mark that elsewhere closes, or points, opens only where it touches a word and follows none.
_OPENING = re.compile(r'(?<![0-9])"|[“«„「『＂]|(?<!\w)‘(?![0-9]{2}s)|(?<![^\s(\[])[»›‹”](?=\w)')
_CLOSING = {
    **{'"': '"', "“": "”", "«": "»", "„": "“”", "「": "」", "『": "』"},
    **{"＂": "＂", "»": "«»", "›": "‹", "‹": "›", "”": "”"},
}
_SINGLE_CLOSINGS = (re.compile(r"(?<!s)’(?!\w)"), re.compile(r"’(?!\w)"))  # after s it may be a plural's
_ATTRIBUTION = re.compile(r'(?:\n|(?<=["”»]) )(?:[—–―]|--?) ?[^\n]{1,80}\Z')
_CALLOUT = re.compile(r"\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)]")  # a box of the author's own words
_MARKUP = re.compile(r"<(script|style|pre|code)\b.*?</\1>|<[^<>]*>", re.DOTALL | re.IGNORECASE)


class Quotation(NamedTuple):
    place: str
    text: str
    source: object = None  # in JSON, the field beside it
    block: int = 0  # in prose, the index of its paragraph's token
    after: str = ""  # what follows it there
    is_block: bool = False

    def described(self, fault: str) -> str:
        return f'{self.place}{fault}: "{self.text.strip()}"'


def quotations(subject: Document) -> list[Quotation]:
    if (data := subject.structure()) is not None:
        return list(_in_json(subject.name, data, "$"))
    tokens = markdown.blocks(subject.text)
    return list(in_prose(tokens, lambda at: _shown(tokens[at])))


def _in_json(name: str, data: Any, path: str) -> Iterator[Quotation]:
    if isinstance(data, dict):
        for key, value in data.items():
            if key != "quote":
                yield from _in_json(name, value, f"{path}.{key}")
            elif isinstance(value, str) and any(map(str.isalnum, value)):
                yield Quotation(f"{path}.quote", value, data.get("source"))
            else:
                raise Failed(f"{path}.quote in {name} must hold words from a source.")
    elif isinstance(data, list):
        quoting = [isinstance(item, dict) and "quote" in item for item in data]
        if any(quoting) and not all(quoting):
            raise Failed(f'{path}[{quoting.index(False)}] in {name} has no "quote", as the other items do.')
        for index, item in enumerate(data):
            yield from _in_json(name, item, f"{path}[{index}]")


def in_prose(tokens: list[Token], text_at: Callable[[int], str]) -> Iterator[Quotation]:
    depth, quoted_before, callout = 0, False, False
    for at, token in enumerate(tokens):
        if token.type.startswith("blockquote_"):
            depth, quoted_before, callout = depth + token.nesting, False, False
        if token.type not in ("inline", "html_block") or not token.content:
            continue
        line = (token.map or [0])[0] + 1
        shown = text_at(at)
        if depth and _CALLOUT.match(shown):
            callout = True
        if depth and not callout:
            # A name after a dash is an attribution only when words come before it.
            body = _ATTRIBUTION.sub("", "\n" * quoted_before + shown)
            shown, quoted_before = shown[max(0, len(body) - quoted_before) :], True
            yield Quotation(f"line {line}", body, block=at, after=shown, is_block=True)
        yield from _marked(shown, line, at)


def _shown(token: Token) -> str:
    return markdown.shown(token) if token.type == "inline" else without_tags(token.content)


def without_tags(block: str) -> str:
    bare = _MARKUP.sub(lambda found: markdown.quotation_mark(found[0]) + "\n" * found[0].count("\n"), block)
    return html.unescape(bare)


def _marked(paragraph: str, line: int, block: int) -> Iterator[Quotation]:
    at = counted_to = 0
    while opening := _OPENING.search(paragraph, at):
        line, counted_to = line + paragraph.count("\n", counted_to, opening.start()), opening.start()
        end = _end(paragraph, opening[0], opening.end())
        place = f"line {line}" + (f", where {opening[0]} is never closed" if end is None else "")
        at = len(paragraph) if end is None else end + 1
        yield Quotation(place, paragraph[opening.end() : end], block=block, after=paragraph[at : at + 500])


def _end(paragraph: str, mark: str, start: int) -> int | None:
    if mark == "‘":
        following = paragraph.find(" ‘", start)
        stop = len(paragraph) if following < 0 else following
        return next(
            (end.start() for form in _SINGLE_CLOSINGS if (end := form.search(paragraph, start, stop))), None
        )
    depth = 1
    for at in range(start, len(paragraph)):
        depth += -1 if paragraph[at] in _CLOSING[mark] else paragraph[at] == mark
        if not depth:
            return at
    return None
