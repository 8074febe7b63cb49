"""`/`: asks for a pane's filter."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from textual.app import ComposeResult

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import MUTED
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import labelled
from holdco.cockpit.widgets.filter_field import FilterField
from holdco.cockpit.widgets.paragraphs import Paragraph

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class Filtered(Protocol):
    filter: str
    earlier_filters: list[str]

    async def narrow(self, typed: str) -> None:
        """Show only what fits, or everything for "". A refusal leaves the pane as it was."""


class FilterDialog(Dialog):
    AUTO_FOCUS = "FilterField"

    def __init__(self, cockpit: "Cockpit", title: str, pane: Filtered, advice: Sequence[str]) -> None:
        super().__init__(cockpit, title, [("enter", "search"), ("↑ ↓", "earlier searches"), ("esc", "back")])
        self._pane, self._advice = pane, advice
        self._field = FilterField("words to find", pane.earlier_filters, pane.filter)

    def compose_body(self) -> ComposeResult:
        yield Passage([Paragraph(each, MUTED) for each in self._advice])
        yield labelled("Find", self._field)

    async def confirm(self) -> None:
        await self._pane.narrow(self._field.value.strip())
        await self.cockpit.board.reload()
