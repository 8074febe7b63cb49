"""The metrics: every figure on the left, and the selected one's charts on the right."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from holdco.cockpit import keys
from holdco.cockpit.browsing.viewer import Viewer
from holdco.cockpit.drawing import BAD, MUTED, STRONG, WARNING, line, spread
from holdco.cockpit.header import SCRIPTED_IN_SHORT
from holdco.cockpit.keys import Key
from holdco.cockpit.metrics.telling import Picture, picture, tell_figure, tell_own_metrics
from holdco.cockpit.widgets.canvas import Canvas
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.runtime.upkeep.counting import count_a_batch
from holdco.views.metrics.deriving import standing
from holdco.views.metrics.figures import FIGURES, Figure, Reading, Readings
from holdco.views.metrics.scope import By

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

SIDE_BY_SIDE_COLUMNS, WIDE_COLUMNS = 76, 110
REST_FACTOR = 5  # so that following a busy runtime takes a sixth of the time at most
OWN = "Own metrics"
NOTHING_YET = "No data yet: no task has started. Press Esc, then n to add one."
CHOOSING = (
    Key(
        "1 2 3 4",
        "Compare by direction, role, kind of task, week",
        {str(number): f"by('{by}')" for number, by in enumerate(By, start=1)},
    ),
    Key(
        "l h → ←",
        "Narrow every figure to the next group, the last",
        {"l right": "group(1)", "h left": "group(-1)"},
    ),
)
LOOKING = (
    Key("Tab Enter", "Go between the figures and the charts", {"tab shift+tab enter": "switch"}),
    Key("z", "Zoom the charts", {"z": "zoom"}),
    Key("Esc", "Go back", {"escape": "back"}),
    Key("q m", "Go back to the first screen", {"q m ctrl+c": "dismiss"}),
    keys.OWN_HELP,
)


class Choices(Canvas):
    by, remark = By.DIRECTION, ""

    def draw(self, width: int, height: int) -> list[Content]:
        tabs = [
            (f" {number} {by} ", f"{STRONG} reverse" if by is self.by else MUTED)
            for number, by in enumerate(By, start=1)
        ]
        left = line(("Metrics by ", STRONG), *tabs)
        remark = line((self.remark, WARNING))
        return [spread(left if left.cell_length + remark.cell_length < width else line(*tabs), remark, width)]


class MetricsScreen(Viewer):
    HELP = "Every figure, and the charts and definition of the selected one."
    BINDINGS: ClassVar = keys.bind_keys((*CHOOSING, *LOOKING))
    ACTING, LOOKING = CHOOSING, LOOKING
    CSS_PATH = "screen.tcss"

    def __init__(self, cockpit: "Cockpit") -> None:
        super().__init__(cockpit)
        self._choices = Choices(id="choices")
        self._figures, self._charts = Rows[Figure | None]("figures"), Document(id="charts")
        self._body = Container(self._figures, self._charts, id="metrics")
        self._current: Rows[Figure | None] | Document = self._figures
        self._is_zoomed = False
        self._group: str | None = None
        self._seen: Picture | None = None
        self._has_changed = True
        self._is_due, self._is_asked = asyncio.Event(), asyncio.Event()

    def compose(self) -> ComposeResult:
        yield from (self._choices, self._body, self.footer)

    async def begin(self) -> None:
        hints = [("1-4", "by"), ("h l", "narrow"), ("j k", "move"), ("tab", "charts"), ("z", "zoom")]
        self.footer.show(hints)
        self._list({})
        self._charts.show([Paragraph("Counting…", MUTED)])
        self._arrange()
        self.own(self._follow_store())

    def on_resize(self) -> None:
        self._arrange()
        self._tell()

    async def on_rows_pointed(self) -> None:
        self._tell(from_top=True)

    async def read(self) -> None:
        self._has_changed = True
        self._is_due.set()

    async def action_move(self, lines: int) -> None:
        await self._current.move(lines)
        self._tell(from_top=self._current is self._figures)

    async def action_page(self, way: int) -> None:
        await self._charts.move(way * (self._charts.size.height - 1))

    async def action_jump(self, way: int) -> None:
        await self._current.jump(way)
        self._tell(from_top=self._current is self._figures)

    def action_by(self, by: str) -> None:
        self._choices.by = By(by)
        self._choices.redraw()
        self._ask_for(None)

    def action_group(self, way: int) -> None:
        if self._seen and self._seen.by is self._choices.by:
            groups = [None, *self._seen.groups.groups]
            place = groups.index(self._group) if self._group in groups else 0
            self._ask_for(groups[(place + way) % len(groups)])

    def action_switch(self) -> None:
        self._is_zoomed = False
        self._current = self._charts if self._current is self._figures else self._figures
        self._arrange()

    def action_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        self._current = self._charts if self._is_zoomed else self._figures
        self._arrange()

    async def action_back(self) -> None:
        if self._current is self._charts:
            self.action_switch()
        else:
            self.dismiss()

    def _ask_for(self, group: str | None) -> None:
        self._group = group
        self._is_due.set()
        self._is_asked.set()

    async def _follow_store(self) -> None:
        """Apart from the keys, which never wait for it."""
        while True:
            self._is_due.clear()
            self._is_asked.clear()
            try:
                await self._count()
                began = time.monotonic()
                await self._read()
                rest = (time.monotonic() - began) * REST_FACTOR
            except Exception as error:
                self._seen, self.cockpit.board.has_problem, rest = None, True, 0  # a refused count too
                sentence = self.explain(error)
                self._figures.show_problem(sentence)
                self._charts.show([Paragraph(sentence, BAD)])
            with suppress(TimeoutError):
                async with asyncio.timeout(rest):
                    await self._is_asked.wait()
            await self._is_due.wait()

    async def _count(self) -> None:
        last = (await self.reader.read(standing)).head.seq
        while reached := await self.cockpit.at_desk(count_a_batch, last):
            self._remark(f"counting {reached / last:.0%}")

    async def _read(self) -> None:
        by, seen = self._choices.by, self._seen
        groups = seen.groups if seen and seen.by is by and not self._has_changed else None
        self._has_changed = False
        self._seen = seen = await self.reader.read(picture, by, self._group, groups)
        overview = self.cockpit.board.overview
        self._remark(SCRIPTED_IN_SHORT if overview and overview.status.is_scripted else "")
        self._list(seen.weeks.total, f"{len(seen.more.own_metrics):,}")
        self._figures.border_title = line(f"{seen.by}: {seen.group}" if seen.group else "The whole holding")
        self._tell()

    def _list(self, total: Readings, own_count: str = "") -> None:
        digits = len(f"{max((each.n for each in total.values()), default=0):,}")
        rows: list[Row[Figure | None]] = [
            Row(each.name, each, partial(_figure_line, each, total.get(each.name), digits))
            for each in FIGURES
        ]
        self._figures.show([*rows, Row(OWN, None, partial(spread, OWN, (own_count, MUTED)))])

    def _remark(self, remark: str) -> None:
        self._choices.remark = remark
        self._choices.redraw()

    def _tell(self, from_top: bool = False) -> None:
        if not (seen := self._seen) or not (row := self._figures.selected):
            return
        height = max(3, min(10, self.app.size.height // 6))
        figure = row.subject
        blocks = tell_figure(figure, seen, height) if figure else tell_own_metrics(seen.more, height)
        self._charts.show([Paragraph(NOTHING_YET)] * (not seen.groups.groups) + blocks, from_top)
        self._charts.border_title = line(
            figure.title if figure else OWN, f" · {seen.group}" * bool(seen.group)
        )

    def _arrange(self) -> None:
        self._body.set_class(self.app.size.width < SIDE_BY_SIDE_COLUMNS, "stacked")
        self._body.set_class(self.app.size.width >= WIDE_COLUMNS, "wide")
        self._figures.display = not self._is_zoomed
        for pane in (self._figures, self._charts):
            pane.set_class(pane is self._current, "current")


def _figure_line(figure: Figure, reading: Reading | None, digits: int, width: int) -> Content:
    if not reading:
        return line(figure.title)
    value = (figure.unit.show(reading.value), MUTED if reading.value is None else STRONG)
    return spread(figure.title, line(value, (f" n={reading.n:<{digits},}", MUTED)), width)
