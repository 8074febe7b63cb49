"""The evaluations screen: the latest ones, and beneath them the one that is selected."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit import keys
from holdco.cockpit.browsing.viewer import Viewer
from holdco.cockpit.cells import GAP
from holdco.cockpit.drawing import BAD, GOOD, MUTED, STRONG, WARNING, line, spread
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Heading, Paragraph
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.cockpit.widgets.table import in_columns
from holdco.views import evaluation_wording as wording
from holdco.views.evaluations import Report, latest

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

WHEN_EMPTY = (
    "No evaluations yet. Press C on a task to make a case of it, or write one in "
    "directions/NAME/cases/. Then press n here."
)
STYLES = {"passed": GOOD, "failed": BAD, "inconclusive": WARNING, "halted": WARNING}


class EvaluationsScreen(Viewer):
    HELP = "The latest evaluations and comparisons, and the report of the selected one."
    DEFAULT_CSS = """
    #evaluations { height: 30%; max-height: 12; }
    #report { height: 1fr; padding: 0 1; border: round $border-blurred; border-title-color: $foreground; }
    """
    BINDINGS: ClassVar = keys.bind({"n": "form('evaluate')", "c": "form('compare')", "x": "cancel"})

    def __init__(self, cockpit: "Cockpit") -> None:
        super().__init__(cockpit)
        self._rows, self._report = Rows[Report]("evaluations"), Document(id="report")
        self._rows.border_title = line("Evaluations")
        self._rows.add_class("current")
        self._reports: list[Report] = []

    def compose(self) -> ComposeResult:
        yield from (self._rows, self._report, self.footer)

    async def on_rows_pointed(self) -> None:
        self._show_selected(from_top=True)

    async def read(self) -> None:
        found = await self.reader.read(latest, 50, self._reports)
        is_new = bool(found) and found[0].evaluation.id not in {each.evaluation.id for each in self._reports}
        is_own = is_new and not found[0].evaluation.version and not self.is_active  # under its form
        self._reports = found
        rows = [Row(each.evaluation.id, each, partial(_heading, each)) for each in found]
        self._rows.show(rows, WHEN_EMPTY, at=0 if is_own else None)
        self._show_selected()

    def show_problem(self, sentence: str) -> None:
        self._rows.show_problem(sentence)
        self._show_selected()

    async def action_move(self, rows: int) -> None:
        await self._rows.move(rows)
        self._show_selected(from_top=True)

    async def action_page(self, way: int) -> None:
        await self._report.move(way * max(1, self._report.size.height - 1))

    async def action_jump(self, way: int) -> None:
        await self.action_move(way * len(self._rows.rows))

    async def action_form(self, name: str, *subject: int) -> None:
        from holdco.cockpit.dialogs.form import open_form
        from holdco.cockpit.evaluations import forms

        await open_form(self.cockpit, getattr(forms, name), *subject)

    async def action_cancel(self) -> None:
        if (row := self._rows.selected) and not row.subject.is_over:
            await self.action_form("cancel", row.subject.evaluation.id)

    def _show_selected(self, from_top: bool = False) -> None:
        report = self._rows.selected.subject if self._rows.selected else None
        self._report.border_title = line(wording.title(report) if report else "")
        self._report.show(_blocks(report) if report else [], from_top)
        acting = [
            ("n", "evaluate"),
            ("c", "compare"),
            *[("x", "cancel")] * bool(report and not report.is_over),
        ]
        self.footer.show([*acting, *[("j k", "move"), ("pgdn", "read on")] * bool(report)])


@dataclass(frozen=True)
class _Figures:
    """Where the names do not fit beside the figures, each takes a line of its own."""

    rows: Sequence[tuple[str, Sequence[str]]]

    def lines(self, width: int) -> list[Content]:
        header = [line((name, MUTED)) for name in wording.COLUMNS]
        cells = [[line(cell) for cell in figures] for _, figures in self.rows]
        widths = [max(cell.cell_length for cell in column) for column in zip(header, *cells, strict=True)]
        names, right = [line((name, STRONG)) for name, _ in self.rows], [True] * len(widths)
        longest = max((name.cell_length for name in names), default=0)
        if longest + sum(widths) + GAP * len(widths) <= width:
            rows = zip([Content(), *names], [header, *cells], strict=True)
            return [in_columns([name, *own], [longest, *widths], [False, *right]) for name, own in rows]
        figures = [in_columns(own, widths, right) for own in (header, *cells)]
        return [figures[0], *(each for pair in zip(names, figures[1:], strict=True) for each in pair)]


def _blocks(report: Report) -> list[Block]:
    verdict, *remarks = wording.conclusion(report)
    figures = _Figures(tuple((name, wording.cells(score)) for name, score in wording.rows(report)))
    blocks: list[Block] = [Paragraph(verdict, STRONG), Paragraph(" ".join(remarks), MUTED), BLANK, figures]
    if failures := wording.failures(report):
        blocks += [Heading("Not passed"), *map(Paragraph, failures)]
    return blocks


def _heading(report: Report, width: int) -> Content:
    state = wording.state(report)
    facts = line((state, STYLES.get(state, "")), (f" {dollars(report.whole.usd):>7}", MUTED))
    return spread(line(wording.title(report)), facts, width)
