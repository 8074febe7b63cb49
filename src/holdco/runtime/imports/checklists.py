"""Tasks from a Markdown list of things to do."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from textwrap import dedent

from markdown_it.tree import SyntaxTreeNode as Node

from holdco.runtime.imports.drafts import Draft, unquoted
from holdco.tools.judging import markdown
from holdco.tools.tables.cells import plain, refused

_TO_DO = re.compile(r"(?:my )?(?:tasks|task list|to ?do(?:s| list)?|backlog|задачи|список задач)")
_DONE = re.compile(r"\W*(?:done|completed?|finished|cancell?ed|dropped|archived?|готово|сделано)\W*")
_ITEM = re.compile(r"(?:\[(?P<mark>[ xX-])\](?: |$))?(?P<title>.*)")
_LISTS = ("bullet_list", "ordered_list")


def drafts_in(text: str) -> list[Draft] | None:
    """None if it could be one task's brief."""
    nodes, lines = Node(markdown.blocks(text)).children, text.split("\n")
    if not any(node.type in _LISTS for node in nodes):
        return None
    if nodes[0].type not in _LISTS and not _is_heading(nodes[0], _TO_DO):
        return None
    drafts: list[Draft] = []
    is_done = False
    for node in dropwhile(lambda each: each.type == "paragraph", nodes[nodes[0].type == "heading" :]):
        if node.type == "heading":
            is_done = _is_heading(node, _DONE)
        elif node.type in _LISTS:
            drafts += () if is_done else _open_items(node, lines, needs_box=False)
        elif node.type != "hr" and not is_done:
            raise refused(f"Line {_span(node)[0] + 1} is in no item of the list. Indent it, or take it out.")
    return drafts


def _open_items(listed: Node, lines: list[str], needs_box: bool) -> Iterator[Draft]:
    for entry in (entry for entry in listed.children if entry.children):
        first, start = entry.children[0], _span(entry)[0] + 1
        if first.type != "paragraph":
            raise refused(f"Line {start}: an item of the list begins with its task's title.")
        found = _ITEM.fullmatch(" ".join(first.children[0].content.split()))
        assert found
        if (found["mark"] or "").strip() or re.fullmatch("(~~.*~~)?", found["title"]):
            for inner in (part for part in entry.children if part.type in _LISTS):
                yield from _open_items(inner, lines, needs_box=True)
        elif found["mark"] or not needs_box:
            draft, brief = Draft(start), lines[_span(first)[1] : _span(entry)[1]]
            draft.add("title", f"Line {start}", unquoted(found["title"]))
            draft.add("brief", f"Line {start}, the text below it", dedent("\n".join(brief)).strip())
            yield draft


def _is_heading(node: Node, words: re.Pattern[str]) -> bool:
    return node.type == "heading" and bool(words.fullmatch(plain(node.children[0].content)))


def _span(node: Node) -> tuple[int, int]:
    return node.map or (0, 0)
