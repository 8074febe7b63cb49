"""Numbers as people write them in a column. Nothing is guessed: the column must show how to read each."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from holdco import numerals
from holdco.tools.judging.documents import Failed
from holdco.tools.tables.cells import Cell, Merged, Numeral

GIVE_DECIMAL = ", or give --decimal point or --decimal comma"

CURRENCY_SIGN = r"[$¢-¥\u20a0-\u20c0]"

_CURRENCY = rf"[A-Z]{{0,2}}{CURRENCY_SIGN}|[A-Z]{{3}}"
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<late_sign>-?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?) ?(?P<after>{_CURRENCY}|%|[^\W\d_]+\.?)?"
)
_MULTIPLIER = re.compile(
    r"k|m{1,2}|[mbt][lr]?n|b|[mb]ill?|mi[oa]|m[lr]?d|tsd|tys|ths|thou\w*|tausend|mille|(?:[mb]|tr)ill?[ia][oa]\w+"
    r"|la(?:kh|c)s?|cr(?:ores?)?|к{1,2}|т[ыи]с\w*|млн|млрд|трлн|милли[оа]\w+|[千万萬亿億천만억]\w*"
)
_CENTS = re.compile(r"¢|c|cts?|cents?|p|pence|коп\w*")
_SIGNS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "rub": "₽", "руб": "₽", "р": "₽"}
_NEVER_MULTIPLIES = re.compile(rf"(?!¢)[a-z]*{CURRENCY_SIGN}|%")
_SCIENTIFIC = re.compile(r"[-+]?[0-9]+(?:(?P<mark>[.,])[0-9]+)?[eE][-+]?[0-9]{1,3}")
_VARIANTS = str.maketrans("\u2212\u2013\u2019", "--'") | {
    code + 0xFEE0: code for code in range(33, 127)
}  # full-width


@dataclass(frozen=True)
class Figure:
    cell: Cell
    readings: dict[str, Decimal]  # by decimal mark
    unit: str = ""


def numbers(cells: list[Cell]) -> dict[Cell, Decimal]:
    figures = [_figure(cell) for cell in cells]
    _require_one_unit(figures)
    return settled(figures)


def quantities(series: list[list[Cell]], mark: str | None = None, remedy: str = "") -> dict[Cell, Decimal]:
    """Values that are kept without their unit. Each series has one unit, and all share a decimal mark."""
    figures = []
    for cells in series:
        _require_one_series(own := [_in_full(cell) for cell in cells])
        figures += own
    return settled(figures, mark, remedy)


def measure(cell: Cell, units: tuple[str, ...]) -> Figure:
    """The first of `units` names them."""
    figure = _in_full(cell, units)
    if figure.unit and figure.unit not in units:
        remedy = f"Convert it to {units[0]}" if units else "Write the number alone"
        raise Failed(f"{cell} is not in this column's unit. {remedy}")
    return figure


def count(cell: Cell, units: tuple[str, ...]) -> Figure:
    figure = measure(cell, units)
    whole = {mark: value for mark, value in figure.readings.items() if value >= 0 and value == int(value)}
    return _narrowed(figure, whole, "is not a whole number of 0 or more")


def share(cell: Cell, is_in_percent: bool) -> Figure:
    figure = measure(cell, ("%",))
    whole = 100 if figure.unit or is_in_percent else 1
    shares = {mark: value / whole for mark, value in figure.readings.items() if 0 <= value <= whole}
    return _narrowed(figure, shares, "is not a share. Write it from 0 to 1, or with a percent sign")


def money(cells: list[Cell]) -> list[Figure]:
    figures = [_in_full(cell) for cell in cells]
    if cents := next((each for each in figures if _CENTS.fullmatch(each.unit)), None):
        raise Failed(f"{cents.cell} is in hundredths. Write 0.05 for five of them")
    if percent := next((each for each in figures if each.unit == "%"), None):
        raise Failed(f"{percent.cell} is not an amount of money")
    _require_one_series(figures)
    return figures


def settled(figures: list[Figure], mark: str | None = None, remedy: str = "") -> dict[Cell, Decimal]:
    """By the decimal mark that is given, or else by the one that the other figures show."""
    if mark and (other := next((each for each in figures if mark not in each.readings), None)):
        raise Failed(f"{other.cell} is not a number with the decimal mark {mark!r}")
    marks = {mark} if mark else {one for each in figures if len(each.readings) == 1 for one in each.readings}
    if not marks and any(figure.unit in ("$", "£") for figure in figures):
        marks = {"."}
    return {figure.cell: _value(figure, marks, remedy) for figure in figures}


def _narrowed(figure: Figure, readings: dict[str, Decimal], otherwise: str) -> Figure:
    """A reading that its column rules out says nothing about the decimal mark of other columns."""
    if not readings:
        raise Failed(f"{figure.cell} {otherwise}")
    if len(readings) < len(figure.readings):
        readings = dict.fromkeys(".,", *readings.values())
    return replace(figure, readings=readings)


def _require_one_series(figures: list[Figure]) -> None:
    """A word that only some of them have may multiply, in a language that is not known here."""
    _require_one_unit(figures)
    typed = (each for each in figures if each.unit and not isinstance(each.cell.value, Numeral))
    named, bare = next(typed, None), next((each for each in figures if not each.unit), None)
    if named and bare and not _NEVER_MULTIPLIES.fullmatch(_one_spelling(named.unit.split()[-1])):
        raise Failed(f"{named.cell} has a unit and {bare.cell} has none. Give all the same unit, or none")


def _in_full(cell: Cell, units: tuple[str, ...] = ()) -> Figure:
    figure = _in_powers_of_ten(cell) or _figure(cell)
    if figure.unit not in ("", *units) and _MULTIPLIER.fullmatch(figure.unit.split()[-1]):
        raise Failed(f"{cell} is abbreviated. Write the number in full")
    return figure


def _in_powers_of_ten(cell: Cell) -> Figure | None:
    if isinstance(cell.value, Numeral | Merged | Decimal):
        return None
    if found := _SCIENTIFIC.fullmatch(text := str(cell.value).strip()):
        return Figure(cell, dict.fromkeys(found["mark"] or ".,", Decimal(text.replace(",", "."))))
    return None


def _figure(cell: Cell) -> Figure:
    if isinstance(cell.value, Decimal):
        return Figure(cell, dict.fromkeys(".,", cell.value))
    if isinstance(cell.value, Numeral):
        digits, percent, _ = cell.value.partition("%")
        return Figure(cell, dict.fromkeys(".,", Decimal(digits)), percent or cell.value.unit.casefold())
    if isinstance(cell.value, Merged):  # it could be for each of the rows, or for all of them together
        raise Failed(f"{cell} is merged with the cell above. Give each row a number of its own")
    text = " ".join(cell.value.translate(_VARIANTS).split())
    if text.endswith("-") and text[-2:-1].isdigit():  # as accounting programs export it
        text = f"-{text[:-1]}"
    bracketed = text.startswith("(") and text.endswith(")")
    found = _WRITTEN.fullmatch(text[1:-1].strip() if bracketed else text) if len(text) < 100 else None
    readings = {}
    if found and len(signs := "-" * bracketed + found["sign"] + found["late_sign"]) < 2:
        readings = numerals.readings(found["digits"], numerals.IN_A_TABLE, signs)
    if not (found and readings):
        raise Failed(f"{cell} is not a number. Write one number, such as 1250.50")
    after = (found["after"] or "").casefold().rstrip(".")
    return Figure(cell, readings, f"{(found['before'] or '').casefold()} {after}".strip())


def _require_one_unit(figures: list[Figure]) -> None:
    """A bare number takes the column's unit, unless that unit multiplies: 5k and 300 are not 305k."""
    first = next((figure for figure in figures if figure.unit), None)
    if first is None:
        return
    multiplies = _MULTIPLIER.fullmatch(first.unit.split()[-1])
    for figure in figures:
        if _one_spelling(figure.unit) != _one_spelling(first.unit) and (figure.unit or multiplies):
            raise Failed(f"{first.cell} and {figure.cell} are in different units. Use one throughout")


def _one_spelling(unit: str) -> str:
    return _SIGNS.get(unit) or unit.rstrip("s")


def _value(figure: Figure, marks: set[str], remedy: str) -> Decimal:
    if len(values := set(figure.readings.values())) == 1:
        return values.pop()
    if len(marks) == 1:
        return figure.readings[next(iter(marks))]
    small, large = sorted(values, key=abs)
    raise Failed(f"{figure.cell} is ambiguous. Write {large} or {small}0, whichever is meant{remedy}")
