"""The text of a DOCX in reading order, with its tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from holdco.tools.formats.grids import as_markdown

MOST_COLUMNS = 63  # Word's own limit
_VALUE = qn("w:val")
_UNREAD = "[an embedded document, not read]"
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": "[symbol]"}
_SIGNS |= {"blip": "[picture]", "imagedata": "[picture]", "chart": "[chart]", "object": _UNREAD}
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr", "rPr", "rt")  # a fallback repeats what stands beside it
_MARGINS = {"header": "Header", "footer": "Footer", "footnotes": "Footnotes", "endnotes": "Endnotes"}


def text_of(raw: bytes) -> str:
    document = docx.Document(io.BytesIO(raw))
    related = [each for each in document.part.rels.values() if not each.is_external]
    parts = [(each.reltype.rpartition("/")[2], each.target_part) for each in related]
    numbering = next((parse_xml(part.blob) for kind, part in parts if kind == "numbering"), None)
    reader = _Reader({style.style_id: style.element for style in document.styles}, numbering)
    body = reader.text(document.element.body)
    margins = [
        (kind, f"[{_MARGINS[kind]}]\n{text}")
        for kind, part in parts
        if kind in _MARGINS and (text := reader.text(parse_xml(part.blob)))
    ]
    above = (text for kind, text in margins if kind == "header")
    below = (text for kind, text in margins if kind != "header")
    return "\n\n".join([*dict.fromkeys(above), body, *dict.fromkeys(below)]).strip()


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: Any, path: str) -> str | None:
    found = None if element is None else element.find("/".join(qn(f"w:{step}") for step in path.split("/")))
    return None if found is None else str(found.get(_VALUE, "on"))


def _is_on(element: Any, path: str) -> bool:
    return _value(element, path) not in (None, "0", "false", "off")


def _as_set(run: Any, text: str) -> str:
    """A struck-out price is not the price, and a raised digit is no part of the number before it."""
    if _value(run, "rPr/vertAlign") == "superscript" and text[:1].isdigit():
        text = f"^{text}"
    is_struck = _is_on(run, "rPr/strike") or _is_on(run, "rPr/dstrike")
    return f"~~{text}~~" if is_struck and text.strip() else text


def _within(element: Any, *names: str) -> Iterator[Any]:
    """The outermost of those, through whatever wraps them, such as a content control."""
    for child in element:
        if _name(child) in names:
            yield child
        elif _name(child) not in _UNSEEN:
            yield from _within(child, *names)


class _Reader:
    def __init__(self, styles: dict[str, Any], numbering: Any) -> None:
        self._styles = styles
        self._numbers: dict[str | None, dict[int, int]] = {}  # lists of one shape count on from each other
        self._shapes: dict[str, str | None] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._lists: dict[str, dict[int, Any]] = {}
        if numbering is not None:
            shapes = {each.get(qn("w:abstractNumId")): each for each in _within(numbering, "abstractNum")}
            for each in _within(numbering, "num"):
                list_id = each.get(qn("w:numId"))
                shape = self._shapes[list_id] = _value(each, "abstractNumId")
                levels = [*_within(shapes.get(shape, ()), "lvl"), *_within(each, "lvl")]
                self._lists[list_id] = {int(lvl.get(qn("w:ilvl"))): lvl for lvl in levels}
                for override in _within(each, "lvlOverride"):
                    if start := _value(override, "startOverride"):
                        self._restarts[list_id, int(override.get(qn("w:ilvl")))] = int(start)

    def text(self, container: Any, gap: str = "\n\n") -> str:
        readers = {"p": self._paragraph, "tbl": self._table, "footnote": self._note, "endnote": self._note}
        readers["altChunk"] = lambda _: _UNREAD
        return gap.join(filter(None, (readers[_name(each)](each) for each in _within(container, *readers))))

    def _note(self, note: Any) -> str:
        return (text := self.text(note, "\n")) and f"[^{note.get(qn('w:id'))}]: {text}"

    def _paragraph(self, paragraph: Any) -> str:
        if not (text := "".join(self._pieces(paragraph)).strip()):
            return ""
        style = self._styles.get(_value(paragraph, "pPr/pStyle") or "")
        heading = re.fullmatch(r"(?i)heading ([1-6])", _value(style, "name") or "")
        return ("#" * int(heading[1]) + " " if heading else "") + self._label(paragraph, style) + text

    def _pieces(self, element: Any) -> Iterator[str]:
        for child in element:
            name = _name(child)
            if name == "t":
                yield child.text or ""
            elif name in _SIGNS:
                yield _SIGNS[name]
            elif name == "txbxContent":
                yield f"\n{self.text(child)}\n"
            elif name in ("footnoteReference", "endnoteReference"):
                yield f"[^{child.get(qn('w:id'))}]"
            elif name == "checkBox":
                state = "default" if _value(child, "checked") is None else "checked"
                yield "☒" if _is_on(child, state) else "☐"
            elif name == "ddList":
                entries = [each.get(_VALUE, "") for each in _within(child, "listEntry")]
                yield from entries[int(_value(child, "result") or _value(child, "default") or 0) :][:1]
            elif name not in _UNSEEN and not _is_on(child, "rPr/vanish"):
                yield _as_set(child, "".join(self._pieces(child)))

    def _label(self, paragraph: Any, style: Any) -> str:
        """Word stores no clause's number: it counts them as it shows them."""
        list_id, depth = (
            _value(paragraph, f"pPr/numPr/{key}") or _value(style, f"pPr/numPr/{key}") or "0"
            for key in ("numId", "ilvl")
        )
        levels, level = self._lists.get(list_id, {}), int(depth)
        if level not in levels:
            return ""
        if _value(levels[level], "numFmt") == "bullet":
            return "  " * level + "- "
        shape = self._shapes[list_id]
        numbers = self._numbers[shape] = {
            at: n for at, n in self._numbers.get(shape, {}).items() if at <= level
        }

        def start(at: int) -> int:
            return int(_value(levels.get(at), "start") or 1)

        numbers[level] = self._restarts.pop((list_id, level), numbers.get(level, start(level) - 1) + 1)

        def shown(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            return _numeral(numbers.get(at, start(at)), _value(levels.get(at), "numFmt") or "")

        return (re.sub(r"%(\d)", shown, _value(levels[level], "lvlText") or "") + " ").lstrip()

    def _table(self, table: Any) -> str:
        rows = []
        for row in (each for each in _within(table, "tr") if not _value(each, "trPr/del")):
            cells = [""] * min(int(_value(row, "trPr/gridBefore") or 0), MOST_COLUMNS)
            for cell in _within(row, "tc"):  # a merged cell's text comes once, so that no sum counts it twice
                span = min(int(_value(cell, "tcPr/gridSpan") or 1), MOST_COLUMNS)
                cells += [self.text(cell, "\n"), *[""] * (span - 1)]
            rows.append(cells)
        return as_markdown(rows)


def _numeral(number: int, form: str) -> str:
    text = str(number)
    if form.endswith("Letter") and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < number < 40:
        text = (
            "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
        )
    return text.upper() if form.startswith("upper") else text
