"""Finding a file's table, as rows of text, in CSV, TSV, Markdown, XLSX or a JSON list of objects."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from holdco.decoding import LARGEST_TABLE_BYTES
from holdco.text import listed
from holdco.tools.judging.documents import Document, Failed
from holdco.tools.tables import delimited, headers, workbooks
from holdco.tools.tables.cells import TOTAL, Grid, Hints, Merged, Numeral, plain
from holdco.tools.tables.limits import (
    MOST_CELLS,
    MOST_MARKDOWN_CHARACTERS,
    MOST_MARKDOWN_MARKS,
    require_at_most,
)

_FENCED = re.compile(r"```\w*(\n.*\n)```", re.DOTALL)
_HEADINGS = re.compile(r'[^\n\t,;|"]+')
_EXPORTED = re.compile(
    r"(?:exported|generated|printed|downloaded|(?:last )?updated|выгружен|сформирован|обновлен)о?"
    r"(?: on| at| by| from| \d)"
)
_RULE_UNDER_HEADER = re.compile(r"(?m)^(?=[^\n-]*+-)(?=[^\n|]*+\|)[-:|> \t]++$")


def table(name: str, raw: bytes, is_heading: Callable[[str], bool], most_rows: int, hints: Hints) -> Grid:
    """A file's one table, in whichever format, from its header on."""
    if workbooks.is_workbook(raw):
        _require_size(name, raw)
        grid = _one_of(name, workbooks.sheets(name, raw, only=hints.sheet), is_heading)
    elif found := _json_grid(file := _unwrapped(document(name, raw, hints.encoding), is_heading)):
        grid = found
    elif may_hold_markdown_table(file) and (grids := markdown_grids(small_markdown(file))):
        numbered = {str(at): grid for at, grid in enumerate(grids, start=1)}
        chosen = workbooks.chosen(name, list(numbered), hints.sheet)
        grid = _one_of(name, {title: numbered[title] for title in chosen}, is_heading)
    else:
        grid = delimited.grid_of(file, is_heading, most_rows)
    require_at_most(name, len(grid) - 1, most_rows, "rows")
    return grid


def document(name: str, raw: bytes, encoding: str | None) -> Document:
    _require_size(name, raw)
    try:
        file = Document.of(name, raw.decode(encoding).encode() if encoding else raw)
    except (LookupError, ValueError) as error:
        raise Failed(f"{name} cannot be read as {encoding}: {error}.") from None
    if file.text.count("```") == 2 and (fenced := _FENCED.fullmatch(file.text.rstrip())):
        return Document(name, fenced[1])  # copied from a chat; its lines keep their numbers
    return file


def data_rows(header: list[str], rows: Grid) -> Iterator[tuple[int, list[str]]]:
    """Without empty rows, and the header where an export repeats it."""
    first = plain(header[0])
    for number, cells in rows:
        if surplus := next((at for at in range(len(header), len(cells)) if cells[at].strip()), None):
            raise Failed(
                f"Row {number}, column {surplus + 1}: {cells[surplus].strip()[:60]!r} is under no heading. "
                "Put double quotes around a cell with a separator (in Markdown, write \\|), "
                "or name the column."
            )
        if not any(map(str.strip, cells)):
            continue
        if plain(cells[0]) == first:
            if _words(cells) == _words(header):
                continue
            if first and not headers.has_digits(cells):
                raise headers.another(number)
        yield number, cells


def without_totals(rows: Grid) -> Grid:
    """Nor with a last line, set apart, that dates the export."""
    if len(rows) > 1 and rows[-1][0] > rows[-2][0] + 1:
        note, *beside = _words(rows[-1][1]) or [""]
        rows = rows[:-1] if _EXPORTED.match(note) and re.search(r"\d{4}", note) and not beside else rows
    return [(number, cells) for number, cells in rows if not _is_total(cells)]


def _is_total(cells: list[str]) -> bool:
    own = [cell for cell in cells if cell.strip() and not isinstance(cell, Merged)]
    return bool(own and re.fullmatch(TOTAL, plain(own[0]))) and headers.has_digits(own)


def may_hold_markdown_table(file: Document) -> bool:
    return not file.name.lower().endswith((".csv", ".tsv")) and bool(_RULE_UNDER_HEADER.search(file.text))


def small_markdown(file: Document) -> str:
    require_at_most(file.name, len(file.text), MOST_MARKDOWN_CHARACTERS, "characters of Markdown")
    marks = sum(map(file.text.count, "\n|*`[>"))
    require_at_most(file.name, marks, MOST_MARKDOWN_MARKS, "lines, cells and marks of Markdown")
    return file.text


def markdown_grids(text: str, as_typed: bool = False) -> list[Grid]:
    """`as_typed` keeps what rendering would drop from the rows: stars, backticks and surplus cells."""
    from markdown_it.rules_block.table import escapedSplit

    from holdco.tools.judging import markdown

    grids: list[Grid] = []
    in_row, lines = False, text.split("\n")
    for token in markdown.blocks(text) if "|" in text else []:
        if token.type == "table_open":
            grids.append([])
        elif token.type in ("tr_open", "tr_close"):
            if in_row := token.type == "tr_open":
                grids[-1].append(((token.map or [0])[0] + 1, []))
        elif in_row and token.type == "inline":
            grids[-1][-1][1].append(markdown.shown(token))
    for grid in grids if as_typed else []:
        grid[1:] = [(at, escapedSplit(lines[at - 1].lstrip("> \t").removeprefix("|"))) for at, _ in grid[1:]]
    return grids


def _unwrapped(file: Document, is_heading: Callable[[str], bool]) -> Document:
    """The one fenced block among a chat's sentences, if the table's header is in it and not above it."""
    if file.text.count("```") != 2 or not (fenced := _FENCED.search(file.text)):
        return file
    above = file.text[: fenced.start()]
    is_above, is_inside = (
        any(map(is_heading, _HEADINGS.findall(each[:2000]))) for each in (above, fenced[1])
    )
    return Document(file.name, "\n" * above.count("\n") + fenced[1]) if is_inside and not is_above else file


def _words(cells: list[str]) -> list[str]:
    return [plain(cell) for cell in cells if cell.strip()]


def _require_size(name: str, raw: bytes) -> None:
    if len(raw) > LARGEST_TABLE_BYTES:
        raise Failed(f"{name} is larger than the limit of {LARGEST_TABLE_BYTES:,} bytes.")


def _one_of(name: str, sheets: dict[str, Grid], is_heading: Callable[[str], bool]) -> Grid:
    found = {title: headers.likeliest(name, grid, is_heading) for title, grid in sheets.items() if grid}
    if not found:
        raise Failed(f"{name} is empty.")
    fitting = [title for title, ((known, _), _) in found.items() if known] or list(found)
    if len(fitting) > 1:
        raise Failed(f"{name} has several tables. Choose one with --sheet: {listed(fitting)}.")
    grid = sheets[fitting[0]]
    return grid[headers.place_of(name, grid, is_heading) :]


def _json_grid(file: Document) -> Grid | None:
    """Its items are numbered from 1."""
    if file.text.lstrip().startswith(("[", "{")):
        require_at_most(file.name, sum(map(file.text.count, ",[{")), MOST_CELLS, "cells")
    if file.name.lower().endswith(".json") and file.text.lstrip().startswith(("//", "/*")):
        raise Failed(f"{file.name} begins with a comment, which JSON does not allow. Take it out.")
    if (data := file.structure()) is None:
        return None
    if not (isinstance(data, list) and all(isinstance(item, dict) for item in data) and any(data)):
        raise Failed(f"{file.name} must be a JSON list of objects.")
    header = list(dict.fromkeys(key for item in data for key in item))
    require_at_most(file.name, len(header) * len(data), MOST_CELLS, "cells")
    try:
        return list(enumerate([header, *([_json_text(item.get(key)) for key in header] for item in data)]))
    except RecursionError:
        raise Failed(f"{file.name} is nested too deeply.") from None


def _json_text(value: Any) -> str:
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return Numeral(value)
    if isinstance(value, list):  # as a cell holds a list
        return "\n".join(map(_json_text, value))
    return "" if value is None else str(value)
