"""Approving or rejecting one card. It shows all of the card, and acts on the id that it showed."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.message import Message

from holdco.cockpit.describe import describe_card
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.keys import bind
from holdco.cockpit.panes.queue import sort_of
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import Choice, LineField, labelled
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.company import decisions
from holdco.company.cards import Kind
from holdco.refusal import Refusal
from holdco.views.cards import CardDetail, card_detail

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

# Longer than the gap between a held key's repeats, and shorter than it takes to read a warning.
QUIET_SECONDS = 0.25


class DecisionDialog(Scrolling, Dialog):
    BINDINGS: ClassVar = bind(
        {
            "down": "move(1)",
            "up": "move(-1)",
            "pagedown": "page(1)",
            "pageup": "page(-1)",
            "tab": "option(1)",
            "shift+tab": "option(-1)",
        }
    )
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", detail: CardDetail, approves: bool) -> None:
        card, verb = detail.card, "approve" if approves else "reject"
        self._options = list(detail.body.options) if approves else []
        keys = [("enter", verb), *[("tab", "option")] * bool(self._options), ("esc", "back")]
        super().__init__(cockpit, f"{verb.capitalize()} {card.label} · {sort_of(card)} · {card.unit}", keys)
        self.add_class(verb)
        self.detail = detail
        self._card, self._approves, self._hints = card, approves, keys
        self.document = Passage(describe_card(detail, self.overview.status.timezone))
        self._choice = Choice(["none", *self._options])
        self._note = LineField("your answer" if approves and card.kind == Kind.QUESTION else "optional")
        self._shown_at = math.inf
        self._was_hasty = False

    def compose_body(self) -> ComposeResult:
        yield self.document
        if self._options:
            self._choice.can_focus = False
            yield labelled("Option", self._choice)
        yield labelled("Note", self._note)

    def on_mount(self) -> None:
        self.call_after_refresh(self._note_shown)

    async def reload(self) -> None:
        if all(card.id != self._card.id for card in self.overview.cards):
            with suppress(Exception):  # the board shows a read error, and the rule has the last word
                state = (await self.cockpit.reader.read(card_detail, self._card.id)).card.state
                if state != "open" and self.is_active:
                    self.refuse(f"{self._card.label} has been {state} since this opened.")

    def action_option(self, way: int) -> None:
        self._choice.action_turn(way)

    async def confirm(self) -> str:
        self._refuse_haste()
        await self.cockpit.learn_secrets()
        if not self._approves:
            await self.cockpit.act(decisions.reject, self._card.id, self._note.value)
            return f"Rejected {self._card.label}."
        option = self._choice.value if self._choice.place else None
        await self.cockpit.act(decisions.approve, self._card.id, self._note.value, option)
        return f"Approved {self._card.label}."

    def _note_shown(self) -> None:
        self._shown_at = Message().time  # the clock that stamps keys
        if self.document.lines_below:
            self.show_keys([*self._hints[:-1], ("↓ ↑ pgdn pgup", "scroll"), self._hints[-1]])

    def _refuse_haste(self) -> None:
        """An Enter that was sent before the card was on screen decides nothing, nor does the run after it."""
        pressed, before = self.cockpit.key_time, self.cockpit.previous_key_time
        if pressed < self._shown_at or (self._was_hasty and pressed - before < QUIET_SECONDS):
            self._was_hasty = True
            raise Refusal("unseen", "That Enter came before you could see this. Read it, then press Enter.")
