"""One task from a Markdown brief: a heading, `Field: value` lines, text, and sections that are lists."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from markdown_it.tree import SyntaxTreeNode as Node

from holdco.runtime.imports.drafts import HISTORY, LISTS, NAMES, Draft, item, unquoted
from holdco.tools.judging import markdown
from holdco.tools.tables.cells import plain, refused

SECTIONS = {name: field for name, field in NAMES.items() if field not in ("title", "id")} | {"task": "brief"}
_FRONT_MATTER = re.compile(r"\A\s*---\n(.*?\n)---\n", re.DOTALL)
_FIELD = re.compile(r"\s*(?:[-*+] +)?\**(\w[\w -]{0,20})\**:\**\s+(\S.*)")
_LISTS = ("bullet_list", "ordered_list")


def has_sections(text: str) -> bool:
    headings = (node for node in Node(markdown.blocks(text)).children if node.type == "heading")
    return any(SECTIONS.get(plain(_raw(node))) in ("brief", *LISTS) for node in list(headings)[1:])


def draft_of(text: str) -> Draft:
    return _Brief(text).read()


class _Brief:
    def __init__(self, text: str) -> None:
        self._draft = Draft(is_split=True)
        if found := _FRONT_MATTER.match(text):
            for number, line in enumerate(found[1].split("\n"), start=2):
                if line.strip() and not self._take_field(
                    re.sub(r""": *(["'])(.*)\1$""", r": \2", line), number
                ):
                    raise refused(f"Line {number}: {line.strip()[:60]!r} is not a field of a task.")
            text = "\n" * found[0].count("\n") + text[found.end() :]
        self._lines, self._nodes = text.split("\n"), Node(markdown.blocks(text)).children
        self._prose: list[str] = []
        self._section: str | None = None  # None at the top, and under a heading of the writer's own
        self._level = 0

    def read(self) -> Draft:
        for node, following in zip(self._nodes, [*self._nodes[1:], None], strict=True):
            line = self._span(node)[0] + 1
            if node.type == "heading":
                self._take_heading(node, line)
            elif self._section == "brief":
                is_whole = (
                    node.type == "fence"
                    and not self._prose
                    and (not following or following.type == "heading")
                )
                self._prose.append(node.content.removesuffix("\n") if is_whole else self._source(node))
            elif node.type == "paragraph" or (node.type in _LISTS and not self._section):
                self._take_lines(node, line)
            elif self._section:
                self._draft.add(self._section, self._place(line), *self._items(node))
            else:
                self._prose.append(self._source(node))
        if "title" not in self._draft.values:
            raise refused("A brief begins with its title as a heading, such as `# Write the guide`.")
        self._draft.add("brief", "The brief", "\n\n".join(self._prose))
        return self._draft

    def _take_heading(self, node: Node, line: int) -> None:
        name, level = plain(_raw(node)), int(node.tag[1])
        if "title" not in self._draft.values and name not in SECTIONS:
            title = re.sub(r"(?i)^(?:T-\d+|task)\s*:\s*", "", _raw(node))
            self._draft.add("title", f"Line {line}, the title", unquoted(title))
        elif name in SECTIONS:
            self._section, self._level = SECTIONS[name], level
        elif name == "attachments":
            raise refused(f"Line {line}: attachments cannot be imported. Use `holdco task add --attach`.")
        elif self._section not in (None, "brief") and level > self._level and not _near(name):
            return  # it only groups the section's items
        elif close := _near(name):
            raise refused(f"Line {line}: there is no section {_raw(node)!r}. Did you mean {close}?")
        elif level == 1 and self._draft.values["title"] != [unquoted(_raw(node))]:
            raise refused(
                f"Line {line}: a brief holds one task. Use ## for its parts, or a table for several."
            )
        else:
            self._section = None
            self._prose += [self._source(node)] * (level > 1)

    def _take_lines(self, node: Node, first: int) -> None:
        prose = []
        for number, line in enumerate(self._source(node).split("\n"), start=first):
            is_label = line.rstrip().endswith((":", "**")) and SECTIONS.get(plain(line)) in LISTS
            if is_label:  # `Criteria:` on a line of its own
                self._section, self._level = SECTIONS[plain(line)], 6
            elif self._section:
                self._draft.add(self._section, self._place(number), item(line))
            elif not self._take_field(line, number):
                prose.append(line)
        self._prose += filter(None, ["\n".join(prose).strip("\n")])

    def _take_field(self, line: str, number: int) -> bool:
        if not (found := _FIELD.fullmatch(line)):
            return False
        if (name := plain(found[1])) in HISTORY:
            return True
        if name not in NAMES and (close := _near(name)):
            raise refused(f"Line {number}: there is no field {found[1]!r}. Did you mean {close}?")
        if name not in NAMES or NAMES[name] == "brief" or (name == "task" and "title" in self._draft.values):
            return False
        self._draft.add(NAMES[name], f"Line {number}, {found[1]}", unquoted(found[2]))
        return True

    def _items(self, node: Node) -> Iterator[str]:
        if node.type not in _LISTS:
            text = {"fence": node.content, "hr": ""}.get(node.type, self._source(node))
            yield from map(str.strip, text.split("\n"))
            return
        for entry in node.children:
            for part in entry.children:
                if part.type == "fence":
                    yield part.content.removesuffix("\n")
                elif part.type == "paragraph":
                    yield item(" ".join(map(str.strip, _raw(part).split("\n"))))
                elif part.type in _LISTS:
                    yield from self._items(part)
                else:
                    yield item(self._source(part))

    def _place(self, line: int) -> str:
        return f"Line {line}, {self._section}"

    def _source(self, node: Node) -> str:
        return "\n".join(self._lines[slice(*self._span(node))]).rstrip()

    @staticmethod
    def _span(node: Node) -> tuple[int, int]:
        return node.map or (0, 0)


def _raw(node: Node) -> str:
    return node.children[0].content


def _near(name: str) -> str | None:
    """Close enough to be a slip, and not another word."""
    return next(iter(get_close_matches(name, list(SECTIONS), n=1, cutoff=0.87)), None)
