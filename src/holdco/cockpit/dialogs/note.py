"""A note to a task, or to a unit, where it stands as a decision."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.premises import addressee_stays
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.company import follow_ups
from holdco.names import task_label

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class NoteDialog(Dialog):
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", to: int | str) -> None:
        """`to` is a task's number or a unit's name."""
        self._to, self._addressee = to, task_label(to) if isinstance(to, int) else to
        super().__init__(cockpit, f"Note to {self._addressee}", [("enter", "send"), ("esc", "back")])
        self.premise = addressee_stays(to)
        self._text = LineField("what the roles should know")

    def compose_body(self) -> ComposeResult:
        if isinstance(self._to, int):
            outcome = "Its run reads it at its next turn. So do later runs, and those of its parts."
        else:
            outcome = f"It is kept as a decision, and reaches later runs in {self._to} until you revoke it."
        yield Passage([Paragraph(outcome)])
        yield labelled("Note", self._text)

    async def confirm(self) -> str:
        await self.cockpit.learn_secrets()
        if isinstance(self._to, int):
            await self.act(follow_ups.send_note, self._to, self._text.value)
            return f"Sent to {self._addressee}."
        decision = await self.act(follow_ups.decide, self._to, self._text.value, "A note from the founder")
        return f"Sent to {self._addressee}, and kept as {decision.label}."
