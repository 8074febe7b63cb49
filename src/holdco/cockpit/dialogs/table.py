"""Deciding a table of one action's calls: whole, or with rows left out and fields corrected."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit import keys
from holdco.cockpit.calls import Calls, concerns
from holdco.cockpit.describe_card import describe_advice, describe_card, field, heading_of
from holdco.cockpit.dialogs.correction import CorrectionDialog, correctable, describe_corrections
from holdco.cockpit.dialogs.deciding import Deciding
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import BAD, GOOD, MUTED, STRONG, WARNING, fit, line
from holdco.cockpit.widgets.canvas import Canvas
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import Choice, LineField
from holdco.cockpit.widgets.paragraphs import Block
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.text import counted
from holdco.views.card_tables import advice_on_rejecting, table_summary
from holdco.views.cards import CardDetail, card_files, table_advice

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

MARK_COLUMNS = 2


class CallRows(Rows[CardDetail], can_focus=True):
    def summary(self) -> Content:
        place = (f"row {self.place + 1:,} of {len(self.rows):,}", MUTED)
        if self.selected and (text := concerns(self.selected.subject)):
            return line(fit((f"! {text}", WARNING), self.size.width - len(place[0]) - 14), " ", place)
        return line(place)


class ColumnNames(Canvas):
    def __init__(self, calls: Calls) -> None:
        super().__init__()
        self._calls = calls

    def draw(self, width: int, height: int) -> list[Content]:
        return [self._calls.heading(width - 2 - MARK_COLUMNS).pad_left(1 + MARK_COLUMNS)]


class TableDialog(Deciding):
    BINDINGS: ClassVar = [
        *keys.bind_keys(keys.MOVING),
        *keys.bind(
            {"space": "leave_out", "i": "invert", "n": "next_concern", "e": "correct", "o": "open_row"}
        ),
        *keys.bind({"right l": "columns(1)", "left h": "columns(-1)"}),
    ]
    AUTO_FOCUS = "CallRows"

    def __init__(self, cockpit: "Cockpit", detail: CardDetail, approves: bool) -> None:
        super().__init__(cockpit, detail, approves)
        self._preamble, self._names, self._table = Passage(), ColumnNames(self.calls), CallRows()
        self._preamble.show(self._describe())

    def compose_body(self) -> ComposeResult:
        yield self._preamble
        yield self._names
        yield self._table
        yield from self.compose_fields()

    def on_mount(self) -> None:
        self._table.show([Row(row.card.id, row, partial(self._draw_row, row)) for row in self.detail.rows])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if isinstance(self.focused, LineField | Choice):
            return action in ("confirm", "leave", "field")
        return action != "correct" or self._may_correct

    def update_keys(self) -> None:
        on_table = not isinstance(self.focused, LineField | Choice)
        has_concerns = any(map(concerns, self.detail.rows))
        hints = {
            ("enter", f"{self.verb} {len(self.calls.chosen):,}"): True,
            ("← →", "option"): isinstance(self.focused, Choice),
            ("space", "leave out"): on_table,
            ("n", "next !"): on_table and has_concerns,
            ("i", "invert"): on_table and not (has_concerns and self.approves),  # no room beside n and e
            ("o", "open"): on_table,
            ("e", "edit"): on_table and self._may_correct,
            ("tab", ("option" if self._options else "note") if on_table else "next field"): True,
            ("esc", "" if on_table else "back"): True,
        }
        self.show_keys([key for key, applies in hints.items() if applies])

    async def action_move(self, lines: int) -> None:
        await self._table.move(lines)

    async def action_page(self, way: int) -> None:
        await self._table.move(way * max(1, self._table.size.height - 1))

    async def action_jump(self, way: int) -> None:
        await self._table.jump(way)

    async def action_leave_out(self) -> None:
        self.calls.left_out ^= {self._row.card.id}
        self._show_choices()

    def action_invert(self) -> None:
        self.calls.left_out ^= {row.card.id for row in self.detail.rows}
        self._show_choices()

    def action_next_concern(self) -> None:
        rows, after = self.detail.rows, self._table.place + 1
        if row := next(filter(concerns, [*rows[after:], *rows[:after]]), None):
            self._table.select_key(row.card.id)

    def action_columns(self, way: int) -> None:
        self.calls.first_column = max(0, min(self.calls.first_column + way, len(self.calls.names) - 1))
        self._show_choices()

    async def action_correct(self) -> None:
        await self.cockpit.push_screen(CorrectionDialog(self, self._row, self._show_choices))

    async def action_open_row(self) -> None:
        row = self._row
        try:
            files = await self.cockpit.reader.read(card_files, row)
        except Exception as error:
            self.refuse(f"Cannot read its files: {error}.")
            return
        blocks = describe_card(self.as_corrected(row), files, self.overview.status.timezone)
        blocks = [*describe_corrections(self.calls, row), *blocks]
        await self.cockpit.push_screen(RowReader(self.cockpit, f"Row {heading_of(row.card)}", blocks))

    def _fit(self) -> None:
        self.give_rest_to(self._table, len(self.detail.rows) + 1)

    @property
    def _row(self) -> CardDetail:
        return self.detail.rows[self._table.place]

    @property
    def _may_correct(self) -> bool:
        return self.approves and bool(correctable(self._row))

    def _describe(self) -> list[Block]:
        detail, chosen = self.detail, [*map(self.as_corrected, self.calls.chosen)]
        action = detail.body.terms["name"]
        summary = "; ".join(table_summary(chosen))
        effect = detail.body.if_approved if self.approves else detail.body.if_rejected
        cost = f"{counted(len(detail.blocks), 'task')}, with {dollars(detail.usd_spent)} spent"
        question = f"{len(chosen):,} of {len(detail.rows):,} calls of {action}"
        if detail.body.options:
            question += f". {detail.body.question}"
        meanings = [f"{name}: {detail.body.options[name]}" for name in self._options]
        return [
            field(f"What to {'accept' if self.approves else 'reject'}", question, STRONG),
            *describe_advice(table_advice(chosen) if self.approves else advice_on_rejecting(chosen)),
            *([field("What is there", summary)] if summary else []),
            field("For each row", "\n".join(meanings) or effect),
            field("Blocks", f"{cost}. There is no default."),
        ]

    def _draw_row(self, row: CardDetail, width: int) -> Content:
        cells = self.calls.draw(row, width - MARK_COLUMNS)
        if row.card.id in self.calls.left_out:
            return line(("· ", MUTED), (cells.plain, f"strike {MUTED}"))
        return line(("✓ ", GOOD) if self.approves else ("✗ ", BAD), cells)

    def _show_choices(self) -> None:
        self._preamble.show(self._describe())
        self._names.redraw()
        self._table.redraw()
        self.update_keys()
        self.once_painted(self._fit)


class RowReader(Scrolling, Dialog):
    """Enter does nothing here, so that it cannot run on and decide the table."""

    BINDINGS: ClassVar = [*keys.bind_keys(keys.MOVING), *keys.bind({"o q": "leave", "enter": "nothing"})]

    def __init__(self, cockpit: "Cockpit", title: str, blocks: list[Block]) -> None:
        super().__init__(cockpit, title, [("↓ pgdn", "scroll"), ("esc", "back to the table")])
        self.document = Passage(blocks)

    def compose_body(self) -> ComposeResult:
        yield self.document
