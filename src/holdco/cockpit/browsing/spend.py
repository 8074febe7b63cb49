"""Spending over time, and how long the money will last, for the holding and each direction."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, ClassVar

from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit import keys
from holdco.cockpit.browsing.viewer import Browser
from holdco.cockpit.describe import fields
from holdco.cockpit.drawing import MUTED, STRONG, WARNING, Part, line, spread
from holdco.cockpit.header import SCRIPTED_IN_SHORT
from holdco.cockpit.holding.columns import LONGEST_RUNWAY_DAYS, runway
from holdco.cockpit.keys import Key
from holdco.cockpit.metrics.charts import NARROWEST_COLUMN, Bars, Columns, Point
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Heading, Paragraph
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.cockpit.wording import moment, round_dollars
from holdco.company.portfolio.figures import RECENT_DAYS
from holdco.names import HOLDING
from holdco.text import counted
from holdco.views.spend import Spender, by_day, spenders

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

AXIS_SLACK = 3  # its rule, and the further decimals of a smaller sum
SPANS = (14, 30, 90)  # days
ACTING = (Key("b", "Change the budget", {"b": "command('budget')"}),)
LOOKING = (
    Key(
        "1 2 3",
        "Show 14, 30 or 90 days",
        {str(number): f"span({days})" for number, days in enumerate(SPANS, 1)},
    ),
    Key("Enter", "Read the days on the whole screen", {"enter": "zoom"}),
)


@dataclass(frozen=True, slots=True)
class Totals:
    """Days are added together until all of them fit."""

    days: tuple[Point, ...]
    height: int

    def lines(self, width: int) -> list[Content]:
        axis = len(dollars(round(sum(each.value or 0 for each in self.days)))) + AXIS_SLACK
        size = ceil(len(self.days) / max(1, (width - axis) // NARROWEST_COLUMN))
        groups = [self.days[max(0, end - size) : end] for end in range(len(self.days), 0, -size)]
        sums = {group[-1].label: round(sum(each.value or 0 for each in group)) for group in reversed(groups)}
        points = tuple(Point(label, usd, dollars(usd), "") for label, usd in sums.items())
        note = Paragraph(f"A column is the {size} days up to its date.", MUTED).lines(width) * (size > 1)
        return [*Columns(points, lambda usd: round_dollars(round(usd)), self.height).lines(width), *note]


class SpendScreen(Browser):
    HELP = "Spending over time, and how long the money will last at this pace."
    BINDINGS: ClassVar = keys.bind_keys((*ACTING, *LOOKING))
    ACTING, LOOKING = ACTING, (*LOOKING, *Browser.LOOKING)

    def __init__(self, cockpit: "Cockpit", direction: str | None = None) -> None:
        self._rows = Rows[Spender]("outline")
        super().__init__(cockpit, self._rows)
        self._wanted, self._days = direction, SPANS[0]
        self._rows.border_title = line(f"Last {RECENT_DAYS} days · left · runway")

    async def read(self) -> None:
        found = await self.reader.read(spenders)
        self._rows.show([Row(each.name, each, partial(_row, each)) for each in found])
        self._rows.select_key(self._wanted)
        self._wanted, whole, overview = None, found[0], self.cockpit.board.overview
        sums = f"{dollars(whole.usd_today)} today · {dollars(whole.usd_recent)} in {RECENT_DAYS} days"
        note = Paragraph(f"Runway is what is left, at the pace of the last {RECENT_DAYS} days", MUTED)
        if overview and overview.status.is_scripted:
            note = Paragraph(SCRIPTED_IN_SHORT, WARNING)
        self.summary.show([Paragraph(f"Spend: {sums} · {dollars(whole.usd_spent)} in all", STRONG), note])

    async def follow_selection(self) -> None:
        if row := self._rows.selected:
            days, overview = (
                await self.reader.read(by_day, row.subject.name, self._days),
                self.cockpit.board.overview,
            )
            height, zone = (
                max(3, min(10, self.app.size.height // 5)),
                overview.status.timezone if overview else None,
            )
            self.tell(f"{row.subject.name} · {self._days} days", _tell(row.subject, days, height, zone))
        self.show_keys(
            [
                *((str(number), f"{days} days") for number, days in enumerate(SPANS, 1)),
                ("b", "budget"),
                ("z", "zoom"),
            ]
        )

    async def action_span(self, days: int) -> None:
        self._days = days
        await self.reload(everything=False)

    async def budget(self) -> None:
        if row := self._rows.selected:
            await self.cockpit.board.commands.budget(row.subject.name)


def _row(each: Spender, width: int) -> Content:
    left = "-" if each.usd_remaining is None or each.is_closed else dollars(each.usd_remaining)
    lasts: Part = (
        ("closed", MUTED) if each.is_closed else "-" if each.runway_days is None else runway(each.runway_days)
    )
    figures = line(
        f"{dollars(each.usd_recent)} {left:>9} ", line(lasts).pad_left(6 - line(lasts).cell_length)
    )
    return spread((each.name, STRONG if each.name == HOLDING else MUTED * each.is_closed), figures, width)


def _tell(spender: Spender, days: Mapping[date, int], height: int, zone: str | None) -> list[Block]:
    limit, left = spender.usd_limit, spender.usd_remaining
    facts = {
        "Left": "no limit of its own"
        if limit is None or left is None
        else f"{dollars(left)} of {dollars(limit)}",
        "Renews": spender.renews_at and moment(spender.renews_at, zone),
        "Runway": _runway(spender, max(days)),
        "Spent": f"{dollars(sum(days.values()))} in these days",
    }
    if not any(days.values()):
        return [
            *fields(facts),
            BLANK,
            Paragraph("Nothing was spent in these days. Calls show here as they are settled.", MUTED),
        ]
    points = tuple(Point(day.isoformat(), usd, dollars(usd), "") for day, usd in days.items())
    newest_first = tuple(each._replace(label=each.label[5:]) for each in reversed(points))
    chart = Totals(points, height)
    return [*fields(facts), BLANK, chart, BLANK, Heading("By day"), Bars(newest_first)]


def _runway(spender: Spender, today: date) -> str:
    if spender.is_closed or spender.usd_limit is None:
        return ""
    if (days := spender.runway_days) is None:
        return f"no pace: nothing spent in {RECENT_DAYS} days"
    if days > LONGEST_RUNWAY_DAYS:
        return f"over {LONGEST_RUNWAY_DAYS} days"
    return (
        f"{counted(int(days), 'day')}, to {today + timedelta(int(days))}" if days >= 1 else "less than a day"
    )
