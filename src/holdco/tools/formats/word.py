"""The text of a DOCX in reading order, with its tracked changes accepted."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from holdco.tools.formats.grids import as_markdown

MOST_COLUMNS = 63  # Word's own limit
_VALUE = qn("w:val")
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "blip": "[picture]"}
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
        self._counts: dict[str, Counter[int]] = {}
        self._lists: dict[str, dict[int, Any]] = {}
        if numbering is not None:
            shapes = {each.get(qn("w:abstractNumId")): each for each in _within(numbering, "abstractNum")}
            for each in _within(numbering, "num"):
                levels = _within(shapes.get(_value(each, "abstractNumId"), ()), "lvl")
                self._lists[each.get(qn("w:numId"))] = {int(lvl.get(qn("w:ilvl"))): lvl for lvl in levels}

    def text(self, container: Any, gap: str = "\n\n") -> str:
        readers = {"p": self._paragraph, "tbl": self._table, "footnote": self._note, "endnote": self._note}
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
            elif name not in _UNSEEN and _value(child, "rPr/vanish") in (None, "0", "false", "off"):
                yield from self._pieces(child)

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
        before = self._counts.get(list_id, Counter())
        counts = self._counts[list_id] = Counter({at: count for at, count in before.items() if at <= level})
        counts[level] += 1

        def shown(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            number = int(_value(levels.get(at), "start") or 1) + max(counts[at] - 1, 0)
            return _numeral(number, _value(levels.get(at), "numFmt") or "")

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
