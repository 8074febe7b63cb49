"""A question with one line for an answer: an id or a path, or a phrase to follow."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.screen import Screen

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.refusal import Refusal
from holdco.views.why.phrases import Phrase

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

Answered = Callable[[str], Awaitable[Screen[None] | None]]


class Question(Dialog):
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", title: str, label: str, advice: str, answered: Answered) -> None:
        """`answered` may refuse, or give the screen that is to open."""
        super().__init__(cockpit, title, [("enter", "show"), ("esc", "back")])
        self._label, self._advice, self._answered = label, advice, answered
        self._field = LineField()

    def compose_body(self) -> ComposeResult:
        yield Passage([Paragraph(self._advice)])
        yield labelled(self._label, self._field)

    async def action_confirm(self) -> None:
        try:
            screen = await self._answered(self._field.value.strip())
        except Refusal as refusal:
            self.refuse(refusal.sentence)
            return
        self.action_leave()
        if screen:
            await self.cockpit.push_screen(screen)


def phrase_question(cockpit: "Cockpit", answered: Answered) -> Question:
    async def checked(typed: str) -> Screen[None] | None:
        return await answered(typed and Phrase(typed).typed)

    advice = "A requirement, a figure or a field, in a few words. Near matches are found too."
    return Question(cockpit, "Follow a phrase", "Phrase", advice, checked)
