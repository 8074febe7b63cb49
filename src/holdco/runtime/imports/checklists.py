"""Tasks from a Markdown list of things to do."""

import re
from textwrap import dedent

from markdown_it.tree import SyntaxTreeNode as Node

from holdco.runtime.imports.drafts import Draft, item
from holdco.tools.judging import markdown
from holdco.tools.tables.cells import plain

_HEADING = re.compile(r"(?:my )?(?:tasks|task list|to ?do(?:s| list)?|backlog|задачи|список задач)")
_LISTS = ("bullet_list", "ordered_list")


def drafts_in(text: str) -> list[Draft] | None:
    """None if its heading could be one task's title, or it has more than headings and lists."""
    nodes, lines = Node(markdown.blocks(text)).children, text.split("\n")
    entries = [entry for node in nodes if node.type in _LISTS for entry in node.children]
    if not entries or any(node.type not in ("heading", *_LISTS) for node in nodes):
        return None
    if nodes[0].type == "heading" and not _HEADING.fullmatch(plain(nodes[0].children[0].content)):
        return None
    drafts = []
    for start, end in (entry.map or (0, 0) for entry in entries):
        if not re.match(r"\s*\S+\s+\[[xX]\]\s", lines[start]):  # it is done
            drafts.append(draft := Draft(start + 1))
            draft.add("title", f"Line {start + 1}", item(lines[start]))
            draft.add("brief", f"Line {start + 2}", dedent("\n".join(lines[start + 1 : end])).strip())
    return drafts
