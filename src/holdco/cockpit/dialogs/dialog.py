"""The frame that every dialog shares: Enter confirms, Esc leaves, and a refusal is shown in place."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from holdco.cockpit.drawing import BAD, Hint, hints, line
from holdco.cockpit.keys import bind
from holdco.cockpit.widgets.document import Passage
from holdco.refusal import Refusal
from holdco.text import cut_middle, printable
from holdco.views.overview import Overview

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

FRAME_LINES = 2


class Dialog(ModalScreen[None], inherit_bindings=False):
    BINDINGS: ClassVar = bind({"escape ctrl+c": "leave", "enter": "confirm"})

    def __init__(self, cockpit: "Cockpit", title: str, keys: Sequence[Hint]) -> None:
        super().__init__()
        self.cockpit = cockpit
        self._heading = title
        self._objection = Static(id="objection")
        self._keys = Static(hints(keys), id="keys")

    @property
    def overview(self) -> Overview:
        assert self.cockpit.board.overview
        return self.cockpit.board.overview

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title = line(self._heading)
            yield from self.compose_body()
            yield self._objection
            yield self._keys

    def on_resize(self) -> None:
        self._fit()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    async def confirm(self) -> str | None:
        """Do it, and say what was done; or raise a refusal."""
        raise NotImplementedError

    async def action_confirm(self) -> None:
        try:
            outcome = await self.confirm()
        except Refusal as refusal:
            self.refuse(refusal.sentence)
            return
        self.action_leave()
        if outcome:
            self.cockpit.footer.say(outcome)

    def action_field(self, way: int) -> None:
        if way > 0:
            self.focus_next()
        else:
            self.focus_previous()

    def action_leave(self) -> None:
        if self.is_active:
            self.dismiss()

    def refuse(self, sentence: str | None) -> None:
        shown = Content.styled(f"✗ {printable(cut_middle(sentence, 600))}", BAD) if sentence else Content()
        if shown != self._objection.content:
            self._objection.update(shown)
            self._objection.display = bool(sentence)
            self.call_after_refresh(self._fit)

    def show_keys(self, keys: Sequence[Hint]) -> None:
        self._keys.update(hints(keys))

    def _fit(self) -> None:
        """A passage takes what the screen has left, so that the fields and keys are always in view."""
        for passage in self.query(Passage):
            self.give_rest_to(passage)

    def give_rest_to(self, widget: Widget, wanted: int | None = None) -> None:
        others = [each for each in self.query_one("#frame").displayed_children if each is not widget]
        taken = sum(each.outer_size.height + each.styles.margin.height for each in others)
        widget.styles.max_height = max(2, self.size.height - taken - FRAME_LINES)
        if wanted:
            widget.styles.height = wanted
