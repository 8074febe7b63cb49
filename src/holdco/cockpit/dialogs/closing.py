"""Closing a direction or a team for good, after seeing what stops and typing its name."""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.amounts import dollars
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.premises import addressee_stays
from holdco.cockpit.drawing import STRONG
from holdco.cockpit.keys import SCROLLING_WHILE_TYPING, bind
from holdco.cockpit.panes.pane import unreadable
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Paragraph
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.cockpit.wording import tally
from holdco.company import halting, settings
from holdco.company.cards import Kind
from holdco.company.portfolio import closings, retention
from holdco.company.tasks import FINISHED
from holdco.names import direction_of, lineage
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import counted, one_line
from holdco.views.closing import Underway, underway
from holdco.views.portfolio import usd_returned_by_closing

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


KEEPS = {
    "keep": "Its accepted files, and its journal",
    "archive": "Its journal. Its files are archived",
    "purge": "Its figures and its closing report. Its files and text are erased after {days}",
}


class ClosingDialog(Scrolling, Dialog):
    BINDINGS: ClassVar = bind({"tab": "field(1)", "shift+tab": "field(-1)"} | SCROLLING_WHILE_TYPING)
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", unit: str) -> None:
        keys = [("enter", "close it"), *[("tab", "reason")] * (unit == direction_of(unit))]
        super().__init__(cockpit, f"Close {unit}", [*keys, ("↓ ↑", "scroll"), ("esc", "back")])
        self.add_class("reject")
        self._unit, self.premise = unit, addressee_stays(unit)
        self._is_direction = unit == direction_of(unit)
        self._typed = LineField(f"type {unit} to confirm")
        self._reason = LineField("remembered with its idea, and in its last report")
        self.document = Passage()

    def compose_body(self) -> ComposeResult:
        yield self.document
        yield labelled("Its name", self._typed)
        if self._is_direction:
            yield labelled("Reason", self._reason)

    async def describe(self) -> None:
        try:
            stopping = await self.cockpit.reader.read(underway, self._unit)
        except Exception as error:
            raise Refusal("unreadable", unreadable(error)) from error
        left = await self.cockpit.consult(_what_is_left, self._unit) if self._is_direction else {}
        self.document.show(self._describe(stopping, left))

    async def read(self) -> None:
        try:
            await self.describe()
        except Refusal as refusal:
            self.refuse(refusal.sentence)
        await super().read()

    async def confirm(self) -> str:
        if self._typed.value.strip() != self._unit:
            raise Refusal("not_confirmed", f"Type {self._unit} to close it.")
        await self.cockpit.learn_secrets()
        await self.act(halting.close, self._unit, self._reason.value)
        return f"{self._unit} is {self.overview.units[self._unit].state}."

    def _describe(self, stopping: Underway, left: dict[str, str]) -> list[Block]:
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
        in_flight = (
            f"{counted(stopping.calls, 'call')} in flight, with {dollars(stopping.usd_reserved)} reserved"
        )
        if experiment := stopping.experiment:
            cards.append(f"{experiment.label} ({experiment.criterion(self.overview.status.timezone)})")
        facts = {
            "Cancels": f"{counted(unfinished.total(), 'task')}: {counts}" if counts else "No task",
            "Cuts": in_flight if stopping.calls else "No call is in flight",
            "Ends": stopping.triggers
            and f"{counted(len(stopping.triggers), 'trigger')}: {', '.join(stopping.triggers)}",
            "Withdraws": ", ".join(cards),
            "Closes": one_line(", ".join(teams)),
            "Returns": "Nothing: it has no dollar limit of its own"
            if returned is None
            else f"Up to {dollars(returned)} to {unit.parent}. A cut call is charged in full",
            "Keeps": KEEPS["keep"],
        } | left
        return [
            Paragraph(f"{one_line(unit.title) or unit.name} stops now, and cannot be reopened.", STRONG),
            BLANK,
            *(Paragraph(str(text), label=label, indent=11) for label, text in facts.items() if text),
        ]


def _what_is_left(tx: Tx, direction: str) -> dict[str, str]:
    now, standing = settings.current(tx), closings.standing_actions(tx, direction)
    policy = retention.policy_of(now, direction)
    kept = KEEPS[policy].format(days=counted(now.holding.portfolio.purge_after_days, "day"))
    undone = "\n".join(["What it has done outside still stands:", *standing])
    return {"Keeps": f"{kept} (retention: {policy})", "Leaves": undone if standing else "No outside action"}
