"""The frame that every dialog shares: Enter confirms, Esc leaves, and a refusal is shown in place."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, Concatenate

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from holdco.cockpit.drawing import BAD, Hint, hints, line
from holdco.cockpit.keyboard import BURST_SECONDS
from holdco.cockpit.keys import bind
from holdco.cockpit.lifetime import Transient
from holdco.cockpit.widgets.document import Passage
from holdco.refusal import Refusal
from holdco.store.database import Arguments, Result
from holdco.store.transaction import Tx
from holdco.text import cut_middle, printable
from holdco.views.overview import Overview

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit
    from holdco.cockpit.dialogs.premises import Premise

FRAME_LINES = 2


class Dialog(ModalScreen[None], Transient, inherit_bindings=False):
    BINDINGS: ClassVar = bind({"escape ctrl+c": "leave", "enter": "confirm"})
    PAUSE_SECONDS = BURST_SECONDS  # before the key that confirms it, if keys were typed ahead

    def __init__(self, cockpit: "Cockpit", title: str, keys: Sequence[Hint]) -> None:
        super().__init__()
        self.cockpit = cockpit
        self.premise: Premise | None = None
        self._is_acting = False
        self._heading = title
        self._objection = Static(id="objection")
        self._keys = Static(self._hints(keys), id="keys")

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

    def on_screen_resume(self) -> None:
        if self.is_active:
            self.cockpit.keyboard.expect_reading()

    async def reload(self) -> None:
        await self.in_turn(self.read)

    async def read(self) -> None:
        """Says so as soon as what it showed has changed."""
        if not self.premise:
            return
        try:
            news = await self.cockpit.consult(self.premise)
        except Refusal as refusal:
            news = refusal.sentence
        if news and not self._is_acting:  # its own deed is no news
            self.refuse(news)

    async def act(
        self,
        rule: Callable[Concatenate[Tx, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run a rule, in one transaction with the check that its premise still holds."""

        def as_shown(tx: Tx) -> Result:
            if self.premise and (news := self.premise(tx)):
                raise Refusal("stale", news)
            return rule(tx, *args, **kwargs)

        self._is_acting = True
        try:
            return await self.cockpit.act(as_shown)
        except Refusal:
            self._is_acting = False
            raise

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
        self.dismiss()

    def refuse(self, sentence: str | None) -> None:
        shown = Content.styled(f"✗ {printable(cut_middle(sentence, 600))}", BAD) if sentence else Content()
        if shown != self._objection.content:
            self._objection.update(shown)
            self._objection.display = bool(sentence)
            self.once_painted(self._fit)

    def show_keys(self, keys: Sequence[Hint]) -> None:
        self._keys.update(self._hints(keys))

    def _hints(self, keys: Sequence[Hint]) -> Content:
        keymap = self.cockpit.remapping.of(self)
        return hints([(keymap.shown(key), meaning) for key, meaning in keys])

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
