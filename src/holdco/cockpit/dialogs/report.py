"""What a `holdco` command printed: as text, or as a table whose rows open."""

import shlex
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.cells import cell_len, chop_cells
from textual.app import ComposeResult
from textual.content import Content

from holdco.cockpit import errand_process, keys
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import BAD, MUTED, WARNING, Hint, line
from holdco.cockpit.errand_process import Outcome
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.text import counted, one_line

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

SIDEWAYS_COLUMNS = 24


class Report(Scrolling, Dialog):
    BINDINGS: ClassVar = [*keys.bind_keys(keys.MOVING), *keys.bind({"q enter": "leave"})]
    LEAVING_EARLY = "let it finish unseen"

    def __init__(self, cockpit: "Cockpit", title: str, words: Sequence[str]) -> None:
        super().__init__(cockpit, title, [("esc", self.LEAVING_EARLY)])
        self.outcome: Outcome | None = None
        self._words = words
        self._typed = Paragraph(f"$ holdco {shlex.join(each for each in words if each != '--')}", MUTED)
        self.document = Passage([self._typed, Paragraph("Running…")])

    def compose_body(self) -> ComposeResult:
        yield self.document

    def on_mount(self) -> None:
        self.cockpit.run_worker(self._run())

    def present(self, outcome: Outcome) -> list[Hint]:
        blocks: list[Block] = [self._typed, *map(_indented, outcome.printed.splitlines())]
        if outcome.complaints:
            blocks.append(Paragraph(outcome.complaints, WARNING if outcome.has_succeeded else BAD))
        self.document.show(blocks if len(blocks) > 1 else [*blocks, Paragraph("It printed nothing.")])
        return [("j k", "scroll")]

    def _show(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.show_keys([*self.present(outcome), ("esc", "back")])
        self.once_painted(self._fit)

    async def _run(self) -> None:
        outcome = await errand_process.run(self.cockpit.desk.workspace.root, self._words)
        if not self.is_left:
            self._show(outcome)
        elif not outcome.has_succeeded:
            self.cockpit.footer.refuse(f"{self._heading}: {one_line(outcome.complaints, 300)}")
        else:
            self.cockpit.footer.say(f"{self._heading}: {one_line(outcome.printed, 120)}")


class TableReport(Report):
    BINDINGS: ClassVar = keys.bind({"l right": "sideways(1)", "h left": "sideways(-1)", "enter": "open"})
    OPENS_BY_DOUBLE_CLICK = True

    def __init__(self, cockpit: "Cockpit", title: str, words: Sequence[str], opens: str) -> None:
        super().__init__(cockpit, title, words)
        self._opens = opens
        self._table = PrintedTable()
        self._table.display = False

    def compose_body(self) -> ComposeResult:
        yield from (self.document, self._table)

    def present(self, outcome: Outcome) -> list[Hint]:
        names, *rows = outcome.printed.split("\n")
        if not (outcome.has_succeeded and rows and names.isupper()):
            return super().present(outcome)
        self.document.display, self._table.display = False, True
        self._table.fill(names, rows)
        self.refuse(outcome.complaints)
        return [*[("enter", "open")] * bool(self._opens), ("j k", "move"), ("← →", "sideways")]

    async def action_move(self, lines: int) -> None:
        await (self._table if self._table.display else self.document).move(lines)

    async def action_page(self, way: int) -> None:
        await self.action_move(way * max(1, self.size.height - 8))

    async def action_jump(self, way: int) -> None:
        await (self._table if self._table.display else self.document).jump(way)

    def action_sideways(self, way: int) -> None:
        self._table.shift(way * SIDEWAYS_COLUMNS)

    async def action_open(self) -> None:
        if self._opens and (row := self._table.selected) and (label := row.subject.partition(" ")[0]):
            await self.cockpit.push_screen(Report(self.cockpit, label, [*self._opens.split(), "--", label]))

    def _fit(self) -> None:
        if self._table.display:
            self.give_rest_to(self._table, len(self._table.rows) + 2)
        else:
            super()._fit()


class PrintedTable(Rows[str]):
    """Its column names stay in view, and it scrolls sideways."""

    _names = ""
    _left = _widest = 0

    def fill(self, names: str, rows: Sequence[str]) -> None:
        self._names, self._widest = names, max(map(cell_len, [names, *rows]))
        self.show([Row(place, text, partial(self._in_view, text)) for place, text in enumerate(rows)])

    def shift(self, columns: int) -> None:
        self._left = max(0, min(self._left + columns, self._widest - self.size.width + 2))
        self.redraw()

    def draw(self, width: int, height: int) -> list[Content]:
        return [line(" ", self._in_view(self._names, width).stylize(MUTED)), *super().draw(width, height - 1)]

    def place_at(self, y: int) -> int | None:
        return super().place_at(y - 1)

    def caption(self) -> Content:
        more = " · → more" * (self._left + self.size.width - 2 < self._widest)
        return line((f"{self.place + 1:,} of {counted(len(self.rows), 'row')}{more}", MUTED))

    def _in_view(self, text: str, width: int) -> Content:
        return line(text[len(chop_cells(text, self._left)[0]) :] if self._left > 1 and text else text)


def _indented(text: str) -> Paragraph:
    """What wraps stays under its own first line."""
    return Paragraph(text.lstrip(" "), indent=min(4, len(text) - len(text.lstrip(" "))))
