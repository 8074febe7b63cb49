"""Markdown as a reader sees it. Plain text passes through unharmed."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token


def blocks(text: str) -> list[Token]:
    # Indented lines are prose more often than code, and what counts as code goes unchecked.
    parser = MarkdownIt("commonmark", {"maxNesting": 200}).enable("table").disable("code")
    return parser.parse(text)


def shown(inline: Token) -> str:
    return "".join(map(piece, inline.children or []))


def quotation_mark(tag: str) -> str:
    """What a reader takes an HTML tag for, if it quotes."""
    found = re.match(r"<(/?)(?:q|blockquote)[\s>]", tag, re.IGNORECASE)
    return "" if not found else "”" if found[1] else "“"


def piece(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    if token.type == "html_inline":
        return " " if token.content.lower().startswith("<br") else quotation_mark(token.content)
    return token.content.replace('"', "") if token.type == "code_inline" else token.content
