"""Markdown in a document. Links, entities and HTML stay as they were typed, and nothing can be clicked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

from textual.content import Content, Span

from holdco.cockpit.cells import breaks
from holdco.cockpit.drawing import ACCENT, FAINT, MUTED, STRONG, line
from holdco.cockpit.widgets.grid import Grid
from holdco.cockpit.widgets.paragraphs import Line, Paragraph, Verbatim, cut, made, source_lines, wrapped

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode as Node

# Beyond these, parsing would hold up the keys, and the text is shown as it was typed.
LONGEST_DOCUMENT, LONGEST_PARAGRAPH, MOST_TOKENS = 60_000, 4000, 10_000
NARROWEST = 12

_EMPHASIS = {"strong": STRONG, "em": "italic", "s": "strike"}
# A line that was broken to fit an editor is joined to the next. A short one was meant to end.
_FILLED_LINE = re.compile(r"^(.{60,}[^ \n\\|])\n", re.MULTILINE)
_HEADING = re.compile(r" {0,3}#{1,6} ")
_MARKED = re.compile(
    r"(?P<code>`[^`]+`)|(?P<strong>\*\*[^*]+\*\*)|(?P<link>https?://[^\s)>]+)"
    r"|(?P<item>^ *(?:[-*+>]|\d+[.)]) )"
)
_MARKED_STYLES = {"code": ACCENT, "strong": STRONG, "link": "underline", "item": ACCENT}


@dataclass(frozen=True, slots=True)
class Markdown:
    """For reading. It drops the marks of emphasis, so what a card approves is a `MarkdownSource`."""

    text: str

    def lines(self, width: int) -> list[Content]:
        from markdown_it.tree import SyntaxTreeNode

        source = source_lines(self.text) if len(self.text) <= LONGEST_DOCUMENT else []
        tokens = _parser().parse("\n".join(source))
        if not 0 < len(tokens) <= MOST_TOKENS:
            return Paragraph(self.text).lines(width)
        nodes = SyntaxTreeNode(tokens).children
        starts = [0, *(node.map[0] for node in nodes[1:] if node.map), len(source)]
        lines: list[Content] = []
        for node, start, end in zip(nodes, starts, starts[1:], strict=False):
            typed, drawn = "\n".join(source[start:end]).strip("\n"), _block(node, width)
            # The parser drops what it cannot place, such as a row's extra cell or very deep nesting.
            is_whole = not _letters(typed) - _letters("".join(each.plain for each in drawn))
            lines += [Content(), *(drawn if is_whole else map(made, Verbatim(typed).lines(width)))]
        return lines[1:]


@dataclass(frozen=True, slots=True)
class MarkdownSource:
    """Every character in its place, like `Verbatim`, but coloured."""

    text: str

    def lines(self, width: int) -> list[Line]:
        return [
            partial(_source_line, text, start, end)
            for text in source_lines(self.text)
            for start, end in breaks(text, max(2, width - 2), keeps_spaces=True)
        ]


def _source_line(text: str, start: int, end: int) -> Content:
    piece = cut(_coloured(text), start, end) if len(text) <= LONGEST_PARAGRAPH else Content(text[start:end])
    return line(("┆ " if start else "│ ", FAINT), piece)


def _coloured(text: str) -> Content:
    if _HEADING.match(text):
        return Content.styled(text, f"bold {ACCENT}")
    found = _MARKED.finditer(text)
    return Content(text, [Span(*each.span(), _MARKED_STYLES[each.lastgroup or ""]) for each in found])


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, text))


@cache
def _parser() -> "MarkdownIt":
    """With no rule for links, entities, escapes or HTML, they are text like any other."""
    from markdown_it import MarkdownIt

    blocks = ["table", "code", "fence", "blockquote", "hr", "list", "heading", "lheading"]
    parser = MarkdownIt("zero").enable([*blocks, "newline", "backticks", "emphasis", "strikethrough"])
    return parser.disable("inline")  # `_pieces` parses each paragraph that is short enough


def _block(node: "Node", width: int) -> list[Content]:
    match node.type:
        case "heading":
            style = f"bold {ACCENT}" + " underline" * (node.tag == "h1")
            return wrapped(_inline(node).stylize_before(style), width)
        case "fence" | "code_block":
            language = Paragraph(node.info, MUTED).lines(width) if node.info else []
            return [*language, *map(made, Verbatim(node.content).lines(width))]
        case "blockquote":
            return _hung(line(("▎ ", MUTED)), node, width, repeats=True)
        case "bullet_list" | "ordered_list":
            marks = (
                line((f"{item.info}{item.markup} " if item.info else "• ", ACCENT)) for item in node.children
            )
            return [
                each
                for mark, item in zip(marks, node.children, strict=True)
                for each in _hung(mark, item, width)
            ]
        case "table":
            return _grid(node).lines(width)
        case "hr":
            return [line(("┄" * min(width, 20), FAINT))]
    return wrapped(_inline(node), width)


def _hung(mark: Content, node: "Node", width: int, repeats: bool = False) -> list[Content]:
    room = width - mark.cell_length
    if room < NARROWEST:
        return []  # too deep to show, so it is shown as it was typed
    first, *rest = [each for child in node.children for each in _block(child, room)] or [Content()]
    return [mark + first, *(mark + each if repeats else each.pad_left(mark.cell_length) for each in rest)]


def _grid(table: "Node") -> Grid:
    names, *rows = [row.children for part in table.children for row in part.children]
    to_right = tuple("right" in str(cell.attrs.get("style")) for cell in names)
    return Grid(tuple(map(_inline, names)), tuple(tuple(map(_inline, row)) for row in rows), to_right)


def _inline(node: "Node") -> Content:
    text = node.children[0].content if node.children else ""
    if len(text) > LONGEST_PARAGRAPH:
        return Content(text)
    return Content.assemble(*_pieces(_FILLED_LINE.sub(r"\1 ", text)))


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    tokens: list[Token] = []
    _parser().inline.parse(text, _parser(), {}, tokens)
    open_styles: list[str] = []
    for place, token in enumerate(tokens):
        if token.nesting > 0:
            open_styles.append("" if _is_literal(tokens, place) else _EMPHASIS[token.tag])
        if token.nesting:
            style = open_styles[-1] if token.nesting > 0 else open_styles.pop()
            # Not every terminal strikes text through, and without that it would say the opposite.
            yield token.markup * (not style or token.tag == "s"), ""
        elif token.type == "code_inline":
            yield token.content, " ".join([*filter(None, open_styles), ACCENT])
        else:
            yield "\n" if token.tag == "br" else token.content, " ".join(filter(None, open_styles))


def _is_literal(tokens: Sequence["Token"], opening: int) -> bool:
    """The stars of 2*3*4 and src/*/*.py, and the underscores of __init__, are no emphasis."""
    before = next((each for each in reversed(tokens[:opening]) if each.content or each.tag == "br"), None)
    last = before.content[-1:] if before else ""
    return tokens[opening].markup == "__" or (last.strip() != "" and last not in '(["“‘«—')
