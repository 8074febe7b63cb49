"""Closing a direction or a team for good, after seeing what stops and typing its name."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult

from holdco.amounts import dollars
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import STRONG
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Paragraph
from holdco.cockpit.wording import tally
from holdco.company import halting
from holdco.company.cards import Kind
from holdco.company.tasks import FINISHED
from holdco.names import lineage
from holdco.refusal import Refusal
from holdco.text import counted, one_line
from holdco.views.portfolio import usd_returned_by_closing

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class ClosingDialog(Dialog):
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", unit: str) -> None:
        super().__init__(cockpit, f"Close {unit}", [("enter", "close it"), ("esc", "back")])
        self.add_class("reject")
        self._unit = unit
        self._typed = LineField(f"type {unit} to confirm")
        self._consequences = Passage(self._describe())

    def compose_body(self) -> ComposeResult:
        yield self._consequences
        yield labelled("Its name", self._typed)

    async def reload(self) -> None:
        self._consequences.show(self._describe())

    async def confirm(self) -> str:
        if self._typed.value.strip() != self._unit:
            raise Refusal("not_confirmed", f"Type {self._unit} to close it.")
        await self.cockpit.act(halting.close, self._unit)
        return f"{self._unit} is {self.overview.units[self._unit].state}."

    def _describe(self) -> list[Block]:
        unit = self.overview.units[self._unit]
        unfinished = unit.task_counts.copy()
        for state in FINISHED:
            del unfinished[state]
        counts = ", ".join(text for text, _ in tally(unfinished))
        teams = [name for name in self.overview.units if unit.name in lineage(name)[1:]]
        cards = [
            card.label
            for card in self.overview.cards
            if unit.name in lineage(card.unit) and card.kind != Kind.UNKNOWN_OUTCOME
        ]
        returned = usd_returned_by_closing(unit)
        facts = {
            "Cancels": f"{counted(unfinished.total(), 'task')}: {counts}" if counts else "No task",
            "Withdraws": one_line(", ".join(cards)),
            "Closes": one_line(", ".join(teams)),
            "Returns": "Nothing: it has no dollar limit of its own"
            if returned is None
            else f"Up to {dollars(returned)} to {unit.parent}. A call that is cut is charged in full",
            "Keeps": "Its accepted files, and its journal",
        }
        return [
            Paragraph(f"{one_line(unit.title) or unit.name} stops now, and cannot be reopened.", STRONG),
            BLANK,
            *(Paragraph(text, label=label, indent=11) for label, text in facts.items() if text),
        ]
