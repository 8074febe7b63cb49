"""Approving or rejecting one card, with all of it on show."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit.describe_card import describe_card
from holdco.cockpit.dialogs.correction import CorrectionDialog, correctable, describe_corrections
from holdco.cockpit.dialogs.deciding import Deciding
from holdco.cockpit.keys import SCROLLING_WHILE_TYPING, bind
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import LineField
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.company.cards import Kind
from holdco.views.cards import CardDetail, ShownFile

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class DecisionDialog(Scrolling, Deciding):
    BINDINGS: ClassVar = bind(
        {
            **SCROLLING_WHILE_TYPING,
            "right": "option(1)",
            "left": "option(-1)",
            "ctrl+e": "correct",
        }
    )
    AUTO_FOCUS = "LineField"

    def __init__(
        self, cockpit: "Cockpit", detail: CardDetail, files: Sequence[ShownFile], approves: bool
    ) -> None:
        super().__init__(cockpit, detail, approves)
        self._files = files
        self._may_correct = approves and bool(correctable(detail))
        self.document = Passage(describe_card(detail, files, self.overview.status.timezone))

    def compose_body(self) -> ComposeResult:
        yield self.document
        yield from self.compose_fields()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "option":  # in text that has been typed, the arrows move the cursor
            return bool(self._options) and not (isinstance(self.focused, LineField) and self.focused.value)
        return action != "correct" or self._may_correct

    def update_keys(self) -> None:
        is_done = self.approves and self.detail.card.kind == Kind.MANUAL
        keys = {
            ("enter", "it is done" if is_done else self.verb): True,
            ("← →", "option"): self._options,
            ("tab", "next field"): self._options or self.takes_condition,
            ("ctrl+e", "correct"): self._may_correct,
            ("↓ pgdn", "scroll"): self.document.size.height and self.document.lines_below,
            ("esc", "back"): True,
        }
        self.show_keys([key for key, applies in keys.items() if applies])

    def action_option(self, way: int) -> None:
        self._choice.action_turn(way)
        self.refuse(None)

    async def action_correct(self) -> None:
        await self.cockpit.push_screen(CorrectionDialog(self, self.detail, self._show_corrections))

    def _show_corrections(self) -> None:
        blocks = describe_card(self.as_corrected(self.detail), self._files, self.overview.status.timezone)
        self.document.show([*describe_corrections(self.calls, self.detail), *blocks], from_top=True)
