"""Putting a card aside."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.premises import cards_stay_open
from holdco.cockpit.drawing import STRONG
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.cockpit.wording import moment
from holdco.company import rulings
from holdco.company.cards import Card
from holdco.company.founder_queue import PACK

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class SnoozeDialog(Dialog):
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", card: Card) -> None:
        super().__init__(cockpit, f"Snooze {card.label}", [("enter", "snooze"), ("esc", "back")])
        self._card, self._zone = card, self.overview.status.timezone
        self.premise = cards_stay_open([card])
        self._until = LineField("1d, unless you write 4h, 3d or a date such as 2030-01-31")

    def compose_body(self) -> ComposeResult:
        card = self._card
        outcome = "It gives up its place in the queue, and its work keeps waiting."
        if card.sheet.startswith(PACK):
            outcome += " The rest of its pack goes with it."
        if card.default_at:
            outcome += f" Its default still applies at {moment(card.default_at, self._zone)}."
        yield Passage([Paragraph(card.title, STRONG), Paragraph(outcome)])
        yield labelled("Until", self._until)

    async def confirm(self) -> str:
        until = await self.act(rulings.snooze, self._card.id, self._until.value.strip() or "1d")
        return f"Snoozed {self._card.label} until {moment(until, self._zone)}."
