"""The limits and deadlines of a file's tasks, respelled as the rules read them.

They are read together, since one cell can show the decimal mark or the order of day and month for another.
"""

import re

from holdco.runtime.imports.drafts import Draft
from holdco.tools.judging.documents import Failed
from holdco.tools.tables import days, figures
from holdco.tools.tables.cells import Cell, Hints

_DOLLARS = ("dollars", "$", "us$", "usd", "$ usd", "dollar")
_TIME_OF_DAY = re.compile(r"(?i)(?<![-+:\d])(\d{1,2})((?::\d\d){1,2})\s?([ap]m)?$")


def respell(drafts: list[Draft], hints: Hints) -> None:
    limits, amounts = _cells(drafts, "usd"), []
    for cell, draft in limits.items():
        try:
            amounts.append(figures.measure(cell, _DOLLARS))
        except Failed as failure:
            draft.mistake = f"{failure}."
    for cell, amount in figures.settled(amounts, hints.decimal_mark, figures.GIVE_DECIMAL).items():
        limits[cell].values["usd"][0] = f"{amount:f}"
    # A duration, or a time with a zone, is left for the rule to read.
    deadlines = {
        cell: draft for cell, draft in _cells(drafts, "deadline").items() if _is_date(str(cell.value))
    }
    for cell, day in days.days(list(deadlines), hints.date_order, days.GIVE_ORDER).items():
        deadlines[cell].values["deadline"][0] = day + _time_of_day(cell)


def _cells(drafts: list[Draft], name: str) -> dict[Cell, Draft]:
    given = (draft for draft in drafts if name in draft.values)
    return {Cell(draft.places[name], draft.values[name][0]): draft for draft in given}


def _is_date(typed: str) -> bool:
    if days.lacks_year(typed):
        return True  # so that it is refused as a date
    return bool(days.readings(typed) and (":" not in typed or _TIME_OF_DAY.search(typed)))


def _time_of_day(cell: Cell) -> str:
    if not (found := _TIME_OF_DAY.search(str(cell.value))):
        return ""
    hour = int(found[1])
    if half := found[3]:
        if hour > 12:
            raise Failed(f"{cell} has an hour above 12 before {half}")
        hour = hour % 12 + 12 * (half.lower() == "pm")
    return f"T{hour:02}{found[2]}"
