"""Tasks from the rows of a table."""

import re

from holdco.refusal import nearest
from holdco.runtime.imports.drafts import LISTS, NAMES, Draft, item, unquoted
from holdco.tools.tables.cells import SPREADSHEET_ERROR, Grid, Merged, has_no_value, plain, refused, text_at
from holdco.tools.tables.grids import data_rows, without_totals


def drafts_in(grid: Grid, is_markdown: bool) -> list[Draft]:
    (top, header), *rows = grid
    names = [_field(top, heading) for heading in header]
    if twice := [name for name in names if name and name not in LISTS and names.count(name) > 1]:
        raise refused(f"Row {top}: two columns give the {twice[0]}. Keep one.")
    if "title" not in names:
        raise refused(f"Row {top}: there is no column title.")
    drafts = []
    for row, cells in data_rows(header, without_totals(rows)):
        drafts.append(draft := Draft(row))
        for at, cell in enumerate(cells):
            if at < len(names) and (name := names[at]):
                text = re.sub(r"(?i)<br ?/?>", "\n", cell) if is_markdown else cell
                whole = unquoted(text) if is_markdown else text_at(cells, at)
                if SPREADSHEET_ERROR.fullmatch(whole):
                    draft.mistake = f"Row {row}, column {header[at].strip()} has the error {whole}. Mend it."
                if name == "title" and isinstance(cell, Merged):
                    raise refused(f"Row {row}: its title is merged with the row above. Give a task one row.")
                if name in ("usd", "deadline") and has_no_value(whole):
                    continue
                values = map(item, text.split("\n")) if name in LISTS else [whole]
                draft.add(name, f"Row {row}, column {header[at].strip()}", *values)
            elif cell.strip():
                raise refused(
                    f"Row {row}, column {at + 1}: {cell.strip()[:60]!r} is under no heading. Name the column."
                )
    return drafts


def _field(row: int, heading: str) -> str | None:
    name = plain(heading)
    if NAMES.get(unnumbered := name.rstrip("0123456789 ")) in LISTS:  # Criterion 1, Criterion 2
        name = unnumbered
    if name and name not in NAMES:
        hint = f"{nearest(name, list(NAMES))} Rename the column, or delete it."
        raise refused(f"Row {row}: there is no column {heading.strip()[:60]!r}.{hint}")
    return NAMES.get(name)
