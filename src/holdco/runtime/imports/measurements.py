"""Signals from the rows of a table: a value in each row, or a metric in each column."""

import re
from collections import defaultdict
from dataclasses import dataclass
from unicodedata import normalize

from holdco.company.signals.signal_imports import MOST_VALUES, Measurement
from holdco.refusal import Refusal, nearest
from holdco.text import listed
from holdco.tools.judging.documents import Failed
from holdco.tools.tables import grids
from holdco.tools.tables.cells import (
    SPREADSHEET_ERROR,
    TOTAL,
    Cell,
    Grid,
    Hints,
    Merged,
    has_no_value,
    plain,
    refusing,
    text_at,
)
from holdco.tools.tables.days import GIVE_ORDER, days
from holdco.tools.tables.figures import GIVE_DECIMAL, quantities
from holdco.tools.tables.headers import has_digits

_FIELDS = {
    heading: field
    for field, headings in {
        "direction": ["направление"],
        "metric": ["метрика", "показатель"],
        "value": ["значение"],
        "date": ["day", "timestamp", "datetime", "дата", "день"],
    }.items()
    for heading in (field, *headings)
}
_LEAVE_OUT = ". To leave a column out, name the others with --column"
_SUMMARY = re.compile(rf"\W*(?:{TOTAL}|sum|average|mean|среднее)\b")


@dataclass(frozen=True)
class Choices(Hints):
    """What the file itself does not say."""

    direction: str | None = None
    metric: str | None = None
    columns: tuple[str, ...] = ()  # HEADING, or HEADING=METRIC
    date: str | None = None
    date_column: str | None = None


@dataclass(frozen=True)
class _Found:
    row: int
    direction: str
    metric: str
    value: Cell
    date: Cell


def read_one(value: str, day: str | None, choices: Choices) -> tuple[float, str | None]:
    """A value and a date that were typed."""
    number, dates = Cell("The value", value), [] if day is None else [Cell("The date", day)]
    try:
        numbers = quantities([[number]], choices.decimal_mark, GIVE_DECIMAL)
        iso = days(dates, choices.date_order, GIVE_ORDER)
    except Failed as failure:
        raise Refusal("bad_value", f"{failure}.") from None
    return float(numbers[number]), next(iter(iso.values()), None)


def read_file(name: str, raw: bytes, choices: Choices) -> tuple[list[Measurement], int]:
    """Also returns how many cells had no value."""
    chosen = (choices.date_column or "date", *(each.split("=")[0] for each in choices.columns))
    known = {*_FIELDS, *map(plain, chosen)}
    with refusing():
        grid = grids.table(name, raw, lambda heading: plain(heading) in known, MOST_VALUES, choices)
        found, blanks = (layout := _Layout(grid, choices)).find()
        if not found:
            raise Failed(f"{name} has no values.")
        series = defaultdict(list)
        for each in found:
            series[each.direction, each.metric].append(each.value)
        try:
            numbers = quantities(list(series.values()), choices.decimal_mark, GIVE_DECIMAL)
        except Failed as failure:
            raise Failed(f"{failure}{_LEAVE_OUT * layout.has_several_metrics}") from None
        iso = days([each.date for each in found], choices.date_order, GIVE_ORDER)
    return [
        Measurement(each.row, each.direction, each.metric, float(numbers[each.value]), iso[each.date])
        for each in found
    ], blanks


class _Layout:
    def __init__(self, grid: Grid, choices: Choices) -> None:
        (self._top, header), *self._rows = grid
        while self._rows and _is_note(self._rows[-1][1]):
            self._rows.pop()
        self._header, self._choices = [heading.strip() for heading in header], choices
        self._plain = [plain(heading) for heading in self._header]
        self._has = f"Its columns are {listed([each[:40] for each in self._header if each])}."
        self._direction, self._metric = self._field("direction"), self._field("metric")
        self._date = self._named(choices.date_column) if choices.date_column else self._field("date")
        if self._date is None and not choices.date:
            raise Failed(f"There is no column date. Give --date-column, or --date for all rows. {self._has}")
        if self._direction is None and not choices.direction:
            raise Failed(f"There is no column direction. Give --direction. {self._has}")
        self._values = self._value_columns()
        self.has_several_metrics = len(self._values) > 1

    def _field(self, field: str) -> int | None:
        places = [at for at, name in enumerate(self._plain) if name == field]
        return self._only(places or [at for at, name in enumerate(self._plain) if _FIELDS.get(name) == field])

    def _named(self, heading: str) -> int:
        if (at := self._only([at for at, name in enumerate(self._plain) if name == plain(heading)])) is None:
            raise Failed(f"There is no column {heading!r}.{nearest(heading, self._header)} {self._has}")
        return at

    def _only(self, places: list[int]) -> int | None:
        if len(places) > 1:
            raise Failed(f"Row {self._top}: two columns give the {self._header[places[0]]}. Keep one.")
        return next(iter(places), None)

    def _value_columns(self) -> list[tuple[int, str]]:
        """Each with its metric, which is empty where the rows name it."""
        metric, taken = self._choices.metric, (self._direction, self._metric, self._date)
        if self._choices.columns:
            pairs = (each.partition("=") for each in self._choices.columns)
            chosen = [(self._named(heading), name.strip()) for heading, _, name in pairs]
        elif (at := self._field("value")) is not None:
            if self._metric is None and not metric:
                raise Failed(f"There is no column metric. Give --metric. {self._has}")
            chosen = [(at, "")]
        elif metric and plain(metric) in self._plain:
            chosen = [(self._named(metric), "")]
        else:
            chosen = [
                (at, "")
                for at, name in enumerate(self._plain)
                if at not in taken and _metric_of(name) and self._has_figures(at)
            ]
        if metric or self._metric is not None:
            if sum(not name for _, name in chosen) > 1:
                raise Failed(f"Say which column holds the values, with --column. {self._has}")
            return chosen
        named: dict[str, list[int]] = defaultdict(list)
        for at, name in chosen:
            named[name or _metric_of(self._header[at])].append(at)
        return [(self._only(places) or 0, name) for name, places in named.items()]

    def _has_figures(self, at: int) -> bool:
        column = (cells[at] for _, cells in self._rows if at < len(cells))
        return any(re.search(r"\d", cell) or SPREADSHEET_ERROR.fullmatch(cell) for cell in column)

    def find(self) -> tuple[list[_Found], int]:
        found, blanks, choices = [], 0, self._choices
        for row, cells in grids.data_rows(
            self._header, [each for each in self._rows if self._is_data(each[1])]
        ):
            if any(len(cells) <= at for at, _ in self._values):
                raise Failed(
                    f"Row {row} has too few cells: {len(cells)}, and the header has {len(self._header)}."
                )
            date = Cell("--date", choices.date) if choices.date and not text_at(cells, self._date) else None
            date = date or self._cell(row, cells, self._date or 0)
            direction = text_at(cells, self._direction) or choices.direction
            named = _metric_of(text_at(cells, self._metric)) or choices.metric
            for at, own in self._values:
                if has_no_value(text_at(cells, at)):
                    blanks += 1
                elif not (direction and (metric := own or named)):
                    missing = "metric" if direction else "direction"
                    raise Failed(f"Row {row} names no {missing}. Add one, or give --{missing}.")
                else:
                    found.append(_Found(row, direction, metric, self._cell(row, cells, at), date))
            if len(found) > MOST_VALUES:
                raise Failed(
                    f"An import takes up to {MOST_VALUES:,} values. Split the file, or use --column."
                )
        return found, blanks

    def _is_data(self, cells: list[str]) -> bool:
        """Not a comment, a total or an average. A metric may be `Total revenue` or `# of orders`."""
        date, metric = text_at(cells, self._date), text_at(cells, self._metric)
        has_value = metric and has_digits([cell for at, _ in self._values for cell in cells[at : at + 1]])
        is_named = (
            has_value
            and (date or self._choices.date)
            and not _SUMMARY.fullmatch(metric.casefold().rstrip(":"))
        )
        others = [cell for at, cell in enumerate(cells) if not (is_named and at == self._metric)]
        if others and others[0].strip().startswith("# "):
            return False
        if date and not isinstance(date, Merged):
            return not _SUMMARY.match(date.casefold())
        labels = others if self._date is not None else others[:1]
        return not any(_SUMMARY.match(label.casefold()) for label in labels)

    def _cell(self, row: int, cells: list[str], at: int) -> Cell:
        return Cell(f"Row {row}, column {self._header[at]}", text_at(cells, at))


def _is_note(cells: list[str]) -> bool:
    """Words below the table, such as who exported it, or the end of a code fence."""
    return not any(map(str.strip, cells[1:])) and bool(re.match(r"\W*[^\W\d]+:? |```", cells[0]))


def _metric_of(heading: str) -> str:
    return "_".join(re.findall(r"\w+(?:[.-]\w+)*", normalize("NFKC", heading).lower()))
