"""Formulas that a workbook has saved no value for. They would look empty, and so would a missing total."""

import re
from collections.abc import Callable
from typing import Any
from zipfile import ZipFile

from holdco.tools.tables.cells import Grid, Uncalculated

AsText = Callable[[Any], str]
Read = Callable[[AsText, bool], dict[str, Grid]]  # with formulas in place of their values, or without

_FORMULA = re.compile(
    rb'(t="str"[^<>]{0,99}>\s*)?<(?:\w+:)?f(?=[\s/>])[^<>]*>(?:[^<]*</(?:\w+:)?f>)?\s*(?:<(?:\w+:)?v>([^<]*))?'
)
_CALCULATES_ON_OPENING = re.compile(rb'fullCalcOnLoad="(?:1|true)"')


def with_uncalculated(archive: ZipFile, read: Read, as_text: AsText) -> dict[str, Grid]:
    parts = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
    found = (each for name in parts for each in _FORMULA.findall(archive.read(name)))
    values = {value for gives_text, value in found if value or not gives_text}
    saved: dict[tuple[str, str], str] = {}

    def note(cell: Any) -> str:
        if cell.value is not None or cell.data_type in ("s", "str"):  # a formula may give empty text
            saved[cell.parent.title, cell.coordinate] = as_text(cell)
        return ""

    def show(cell: Any) -> str:
        if cell.data_type != "f":
            return as_text(cell)
        if (value := saved.get((cell.parent.title, cell.coordinate))) is not None:
            return value
        return Uncalculated.of(cell.coordinate, getattr(cell.value, "text", cell.value))

    # A program that writes a workbook often leaves the calculating to whoever opens it, and saves nothing
    # for each formula, or else 0.
    if values - {b""} == {b"0"} and _CALCULATES_ON_OPENING.search(archive.read("xl/workbook.xml")):
        return read(show, True)
    if b"" in values:
        read(note, False)
        return read(show, True)
    return read(as_text, False)
