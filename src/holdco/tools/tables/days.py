"""Dates as people write them in a column. Nothing is guessed: the column must show how to read each."""

import re
from contextlib import suppress
from datetime import date, timedelta

from holdco.tools.judging.documents import Failed
from holdco.tools.tables.cells import Cell

ORDERS = ("dmy", "mdy", "ymd")
GIVE_ORDER = ", or give --date-order"

_ENGLISH = "january february march april may june july august september october november december"
_RUSSIAN = "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"
_RUSSIAN_OF = "января февраля марта апреля мая июня июля августа сентября октября ноября декабря"
_MONTHS = {
    name[:length]: number
    for names in (_ENGLISH, _RUSSIAN, _RUSSIAN_OF)
    for number, name in enumerate(names.split(), start=1)
    for length in (3, 4, None)
}
_TIME = re.compile(
    r"(?:t|,? (?:at )?)[0-9]{1,2}:[0-9]{2}[0-9:.,]* ?(?:[ap]m)? ?[a-z]{0,4} ?(?:[-+][0-9:]+)?$"
)
_NOISE = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=[0-9])(?:st|nd|rd|th)\b|\bof\b|г(?:ода)?\.?$"
)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def days(cells: list[Cell], order: str | None = None, remedy: str = "") -> dict[Cell, str]:
    """Each as an ISO date. A time of day is dropped. `remedy` tells how else to settle an order."""
    first = {str(cell.value): cell for cell in reversed(cells)}
    read = {text: readings(text) for text in first}
    orders = {order} if order else set(ORDERS)
    for cell in cells:
        if not (found := read[str(cell.value)]):
            raise Failed(f"{cell} is not a date. Write the day, month and year, such as 2030-01-31")
        if not (orders := orders & found.keys()):
            other = order or "that of the dates above it"
            raise Failed(f"{cell} has its day and month in another order than {other}")
    settled = {}
    for text, cell in reversed(first.items()):
        # No country writes the month first between dots.
        fitting = {"dmy"} if "dmy" in orders and re.match(r"\d+\. ?\d+\.", text) else orders
        if len(dates := sorted({read[text][each] for each in fitting})) > 1:
            raise Failed(f"{cell} can be read in two ways. Write {' or '.join(dates)}{remedy}")
        settled[text] = dates[0]
    return {cell: settled[str(cell.value)] for cell in cells}


def lacks_year(typed: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,2}[./-][0-9]{1,2}\.?", typed))


def readings(typed: str) -> dict[str, str]:
    """What it means in each order of day, month and year that it can have been written in."""
    text = _NOISE.sub("", _TIME.sub("", " ".join(typed[:100].casefold().split()).lstrip("'")))
    if re.fullmatch(r"[3-6][0-9]{4}(?:[.,][0-9]+)?", text):  # a spreadsheet's cell that has lost its format
        return dict.fromkeys(ORDERS, (_SPREADSHEET_EPOCH + timedelta(int(text[:5]))).isoformat())
    parts = (
        [text[:4], text[4:6], text[6:]] if re.fullmatch("[0-9]{8}", text) else re.findall(r"[^\s.,/-]+", text)
    )
    if len(parts) != 3:
        return {}
    if parts[0] in _MONTHS or parts[1] in _MONTHS or len(parts[0]) == 4:
        only = _date(parts, "mdy" if parts[0] in _MONTHS else "ymd" if len(parts[0]) == 4 else "dmy")
        return dict.fromkeys(ORDERS, only) if only else {}
    possible = ORDERS if "-" in text else ORDERS[:2]
    return {order: day for order in possible if (day := _date(parts, order))}


def _date(parts: list[str], order: str) -> str | None:
    day, month, year = (parts[order.index(letter)] for letter in "dmy")
    if len(year) in (2, 4) and len(day) <= 2:
        with suppress(ValueError, OverflowError):
            return date(
                int(year) + 2000 * (len(year) == 2), _MONTHS.get(month) or int(month), int(day)
            ).isoformat()
    return None
