"""One figure in full: its charts, what lies behind it, and its definition."""

from dataclasses import dataclass

from holdco.amounts import dollars
from holdco.cockpit.drawing import MUTED
from holdco.cockpit.metrics.charts import Bars, Columns, Point
from holdco.cockpit.widgets.paragraphs import Block, Heading, Paragraph
from holdco.names import task_label
from holdco.views.metrics.figures import BY_NAME, NO_DATA, OWN_METRICS, Figure, Readings, Unit, show_signal
from holdco.views.metrics.report import Particulars, Report, particulars, report
from holdco.views.metrics.scope import EVERYTHING, By
from holdco.views.reading import Reader

MOST_LISTED = 50
FEW_GROUPS = 16  # more would bury the definition
NO_OWN_METRICS = 'No role has any. Give one `metrics = ["weekly_readers"]`, and record that as a signal.'


@dataclass(frozen=True)
class Picture:
    by: By
    group: str | None  # that the weeks and the particulars are narrowed to
    groups: Report
    weeks: Report
    more: Particulars


async def picture(reader: Reader, by: By, group: str | None, groups: Report | None) -> Picture:
    """`groups` spares reading those again."""
    groups = groups or await report(reader, by)
    group = group if group in groups.groups else None
    scope = EVERYTHING.within(by, group) if group else EVERYTHING
    weeks = groups if by is By.WEEK and not group else await report(reader, By.WEEK, scope)
    return Picture(by, group, groups, weeks, await particulars(reader, scope))


def tell_figure(figure: Figure, seen: Picture, chart_height: int) -> list[Block]:
    reading = seen.weeks.total[figure.name]
    blocks: list[Block] = []
    if reading.value and reading.parts:
        parts = [
            Point(name, value, figure.unit.show(value), Unit.SHARE.show(value / reading.value))
            for name, value in reading.parts.items()
        ]
        blocks += [Heading("By cause" if figure.unit is Unit.COUNT else "By purpose"), Bars(tuple(parts))]
    charted = BY_NAME["steps_rejected"] if figure.unit is Unit.TREND else figure
    weeks = _points(charted, (seen.groups if seen.by is By.WEEK else seen.weeks).groups)
    blocks.append(Heading("By week" if charted is figure else f"{charted.title}, by week"))
    has_data = any(each.value is not None for each in weeks)
    blocks.append(Columns(weeks, charted.unit.show, chart_height) if has_data else Paragraph(NO_DATA, MUTED))
    compared: list[Block] = []
    if seen.by is By.WEEK:
        compared += [Heading("Week of"), Bars(weeks[::-1], seen.group)] * has_data
    elif groups := _points(figure, seen.groups.groups):
        in_order = sorted(groups, key=lambda each: (each.value is None, -(each.value or 0)))
        compared += [Heading(f"By {seen.by}"), Bars(tuple(in_order), seen.group)]
    defined: list[Block] = [
        Heading("Definition"),
        Paragraph(f"{figure.definition} n counts {figure.sample}.", MUTED),
    ]
    blocks += compared + defined if len(seen.groups.groups) <= FEW_GROUPS else defined + compared
    return blocks + _behind(figure, seen.more)


def tell_own_metrics(more: Particulars, chart_height: int) -> list[Block]:
    blocks: list[Block] = [Paragraph(OWN_METRICS, MUTED)]
    for each in more.own_metrics[:MOST_LISTED]:
        blocks.append(Heading(" · ".join(filter(None, (each.role, each.direction, each.metric)))))
        change = "" if each.change is None else f" ({show_signal(each.change, '+')})"
        blocks.append(Paragraph(f"{show_signal(each.latest)}{change}  n={len(each.days):,}"))
        if len(each.days) > 1:
            days = tuple(Point(day, value, show_signal(value), "") for day, value in each.days)
            blocks.append(Columns(days, show_signal, chart_height))
    blocks += _left_out(len(more.own_metrics))
    return blocks if more.own_metrics else [*blocks, Paragraph(NO_OWN_METRICS)]


def _points(figure: Figure, groups: dict[str, Readings]) -> tuple[Point, ...]:
    readings = ((name, each[figure.name]) for name, each in groups.items())
    return tuple(
        Point(name, one.value, figure.unit.show(one.value), f"n={one.n:,}") for name, one in readings
    )


def _behind(figure: Figure, more: Particulars) -> list[Block]:
    heading, told = "", []
    if figure.name == "dear_checks":
        heading = "The dearest checks"
        told = [
            f"{task_label(each.task)} step {each.step}, {each.role}: "
            f"work {dollars(each.work)}, check {dollars(each.check or 0)}"
            for each in more.dear_steps
        ]
    elif figure.name == "forecasts_true":
        heading = "Forecasts"
        told = [
            f"{each.label} {each.role}, {each.direction}: {each.claim(more.zone)}: {each.outcome(more.now)}"
            + f", at {show_signal(each.best)}" * (each.best is not None)
            for each in more.forecasts
        ]
    listed = [Paragraph(each, label="·", indent=2) for each in told[:MOST_LISTED]]
    return [Heading(heading), *listed, *_left_out(len(told))] if told else []


def _left_out(count: int) -> list[Block]:
    told = f"And {count - MOST_LISTED:,} more. h and l narrow this to one group."
    return [Paragraph(told, MUTED)] if count > MOST_LISTED else []
