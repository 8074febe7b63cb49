"""The tasks that a lead has proposed, one at a time and in full."""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit import keys
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import MUTED, STRONG
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.paragraphs import Paragraph, Verbatim
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.company.leads import conversations
from holdco.names import task_label
from holdco.views.conversations import Exchange, terms

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class ProposalDialog(Scrolling, Dialog):
    """It takes y and not Enter, which sends a message in the dialog behind it."""

    BINDINGS: ClassVar = [
        *keys.bind_keys(keys.MOVING),
        *keys.bind(
            {"y": "confirm", "n": "leave", "enter": "nothing", "l right": "turn(1)", "h left": "turn(-1)"}
        ),
    ]

    def __init__(self, cockpit: "Cockpit", exchange: Exchange) -> None:
        assert exchange.answer
        self._message = exchange.task.id
        self._open = [each for each in exchange.answer.proposals if not each.accepted_as]
        others = [("← →", "the others")] * (len(self._open) > 1)
        super().__init__(
            cockpit, f"Proposed by {exchange.answer.lead}", [("y", "add it"), *others, ("esc", "back")]
        )
        self.add_class("approve")
        self._count, self._place = len(exchange.answer.proposals), 0
        self.document = Passage()
        self._show()

    def compose_body(self) -> ComposeResult:
        yield self.document

    def action_turn(self, way: int) -> None:
        self._place = (self._place + way) % len(self._open)
        self._show()
        self.cockpit.keyboard.expect_reading()

    def _show(self) -> None:
        shown = self._open[self._place]
        self.document.show(
            [
                Paragraph(f"Proposal {shown.number} of {self._count}", MUTED),
                Paragraph(shown.order.title, STRONG),
                Verbatim(shown.order.brief),
                *(Paragraph(value, label=name, indent=15) for name, value in terms(shown)),
            ],
            from_top=True,
        )

    async def confirm(self) -> str:
        (added,) = await self.cockpit.act(
            conversations.accept, self._message, [self._open[self._place].number]
        )
        return f"Added {task_label(added)}."
