"""Dialogs that only ask whether the founder means it."""

from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.premises import task_stands
from holdco.cockpit.drawing import STRONG
from holdco.cockpit.keys import bind
from holdco.cockpit.launch import FINISH_SECONDS
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.paragraphs import BLANK, Paragraph
from holdco.company import halting
from holdco.company.tasks import Task
from holdco.refusal import Refusal
from holdco.text import counted

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class CancelDialog(Dialog):
    """It takes y and not Enter, which may still be held from the palette."""

    BINDINGS: ClassVar = bind({"y": "confirm", "n": "leave", "enter": "nothing"})

    def __init__(self, cockpit: "Cockpit", task: Task) -> None:
        super().__init__(cockpit, f"Cancel {task.label}", [("y", "cancel the task"), ("esc", "keep it")])
        self.add_class("reject")
        self._doomed = task
        self.premise = task_stands(task)

    def compose_body(self) -> ComposeResult:
        outcome = "Its work stops now, and nothing of it lands. A call in flight is cut and charged in full."
        yield Passage([Paragraph(self._doomed.title, STRONG), BLANK, Paragraph(outcome)])

    async def confirm(self) -> str:
        await self.act(halting.cancel, self._doomed.id)
        return f"Cancelled {self._doomed.label}."


def leave_running(cockpit: "Cockpit") -> None:
    host = cockpit.host
    if host and host.is_hosting:
        if not host.can_stay:
            raise Refusal("cannot_stay", "The demo's runtime ends with its cockpit.")
        host.stay("the founder left it running")
    cockpit.exit()


class QuitDialog(Dialog):
    """It does not take q, which may still be held."""

    BINDINGS: ClassVar = bind({"y": "confirm", "b": "background", "n": "leave"})

    def __init__(self, cockpit: "Cockpit", at_work: int) -> None:
        self._can_stay = bool(cockpit.host and cockpit.host.can_stay)
        staying = [("b", "leave it running")] * self._can_stay
        super().__init__(cockpit, "Quit", [("enter", "quit"), *staying, ("esc", "stay")])
        self._at_work = at_work

    def compose_body(self) -> ComposeResult:
        outcome = (
            f"Calls in flight get up to {FINISH_SECONDS} s to finish. Then the work waits, and goes on from "
            "where it stands at the next start."
        )
        staying = (
            "Or leave it running in the background, within its budgets, even after you log out. "
            "`holdco` attaches to it, and `holdco shutdown` ends it."
        )
        lead = f"The runtime ends with this cockpit, and it has {counted(self._at_work, 'task')} at work."
        offer = [BLANK, Paragraph(staying)] if self._can_stay else []
        yield Passage([Paragraph(lead, STRONG), BLANK, Paragraph(outcome), *offer])

    def action_background(self) -> None:
        with suppress(Refusal):  # then it was not offered
            leave_running(self.cockpit)

    async def confirm(self) -> None:
        self.cockpit.exit()
