"""Numbers as people write them in a column. Nothing is guessed: the column must show how to read each."""

import re
from dataclasses import dataclass
from decimal import Decimal

from holdco.tools.judging.documents import Failed
from holdco.tools.judging.tables import Cell

_CURRENCY = r"[A-Z]{0,2}[$¢-¥\u20a0-\u20c0]|[A-Z]{3}"
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<late_sign>-?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?) ?(?P<after>{_CURRENCY}|%|[^\W\d_]+\.?)?"
)
_BY_DECIMAL_MARK = {
    mark: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{gaps}])(?:[0-9]{{3}}(?P=gap))*[0-9]{{3}}{lakhs})"
        rf"(?:[{mark}](?P<fraction>[0-9]+))?"
    )
    for mark, gaps, lakhs in ((".", ",' ", "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"), (",", ".' ", ""))
}
_MULTIPLIER = re.compile(r"k|m{1,2}|mn|bn?|к|тыс\w*|млн|млрд|thousands?|[mb]illions?")
_SCIENTIFIC = re.compile(r"[-+]?[0-9]+(?:(?P<mark>[.,])[0-9]+)?[eE][-+]?[0-9]{1,3}")
_VARIANTS = str.maketrans("\u2212\u2013\u2019", "--'")


@dataclass(frozen=True)
class _Figure:
    cell: Cell
    readings: dict[str, Decimal]  # by decimal mark
    unit: str = ""


def numbers(cells: list[Cell]) -> dict[Cell, Decimal]:
    figures = [_figure(cell) for cell in cells]
    _require_one_unit(figures)
    return _settled(figures)


def quantities(series: list[list[Cell]], mark: str | None = None, remedy: str = "") -> dict[Cell, Decimal]:
    """Values that are kept without their unit. Each series has one unit, and all share a decimal mark."""
    figures = []
    for cells in series:
        _require_one_unit(own := [_in_powers_of_ten(cell) or _figure(cell) for cell in cells])
        figures += own
    for figure in figures:
        if figure.unit and _MULTIPLIER.fullmatch(figure.unit.split()[-1]):
            raise Failed(f"{figure.cell} is abbreviated. Write the number in full")
        if mark and mark not in figure.readings:
            raise Failed(f"{figure.cell} is not a number with the decimal mark {mark!r}")
    return {each.cell: each.readings[mark] for each in figures} if mark else _settled(figures, remedy)


def _settled(figures: list[_Figure], remedy: str = "") -> dict[Cell, Decimal]:
    marks = {mark for figure in figures if len(figure.readings) == 1 for mark in figure.readings}
    if not marks and any(figure.unit in ("$", "£") for figure in figures):
        marks = {"."}
    return {figure.cell: _value(figure, marks, remedy) for figure in figures}


def _in_powers_of_ten(cell: Cell) -> _Figure | None:
    if found := _SCIENTIFIC.fullmatch(text := str(cell.value).strip()):
        return _Figure(cell, dict.fromkeys(found["mark"] or ".,", Decimal(text.replace(",", "."))))
    return None


def _figure(cell: Cell) -> _Figure:
    if isinstance(cell.value, Decimal):
        return _Figure(cell, dict.fromkeys(".,", cell.value))
    text = " ".join(cell.value.translate(_VARIANTS).split())
    bracketed = text.startswith("(") and text.endswith(")")
    found = _WRITTEN.fullmatch(text[1:-1].strip() if bracketed else text) if len(text) < 100 else None
    readings = {}
    if found and len(signs := "-" * bracketed + found["sign"] + found["late_sign"]) < 2:
        for mark, form in _BY_DECIMAL_MARK.items():
            if parts := form.fullmatch(found["digits"]):
                whole = re.sub(r"\D", "", parts["whole"]) or "0"
                readings[mark] = Decimal(f"{signs}{whole}.{parts['fraction'] or ''}")
    if not (found and readings):
        raise Failed(f"{cell} is not a number. Write one number, such as 1250.50")
    after = (found["after"] or "").casefold().rstrip(".")
    return _Figure(cell, readings, f"{(found['before'] or '').casefold()} {after}".strip())


def _require_one_unit(figures: list[_Figure]) -> None:
    """A bare number takes the column's unit, unless that unit multiplies: 5k and 300 are not 305k."""
    first = next((figure for figure in figures if figure.unit), None)
    if first is None:
        return
    multiplies = _MULTIPLIER.fullmatch(first.unit.split()[-1])
    for figure in figures:
        if figure.unit.rstrip("s") != first.unit.rstrip("s") and (figure.unit or multiplies):
            raise Failed(f"{first.cell} and {figure.cell} are in different units. Use one throughout")


def _value(figure: _Figure, marks: set[str], remedy: str) -> Decimal:
    if len(values := set(figure.readings.values())) == 1:
        return values.pop()
    if len(marks) == 1:
        return figure.readings[next(iter(marks))]
    small, large = sorted(values, key=abs)
    raise Failed(f"{figure.cell} is ambiguous. Write {large} or {small}0, whichever is meant{remedy}")
