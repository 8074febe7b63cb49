"""The founder joins in the work: revises a finished task, takes its files in hand, or gives them back."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.premises import task_stands
from holdco.cockpit.drawing import MUTED, STRONG
from holdco.cockpit.keys import bind
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Paragraph
from holdco.company import lending, revising
from holdco.company.tasks import State, Task
from holdco.refusal import Refusal
from holdco.runtime.software.by_hand import give_back, lent_folder
from holdco.text import listed

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class ReviseDialog(Dialog):
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit", task: Task) -> None:
        super().__init__(cockpit, f"Revise {task.label}", [("enter", "reopen it"), ("esc", "back")])
        self._subject, self._text = task, LineField("what to change")
        self.premise = task_stands(task)

    def compose_body(self) -> ComposeResult:
        outcome = "It is reopened, and checked and reviewed again. In a repository, it keeps its branch."
        yield Passage([Paragraph(self._subject.title, STRONG), Paragraph(outcome)])
        yield labelled("Change", self._text)

    async def confirm(self) -> str:
        await self.cockpit.learn_secrets()
        await self.act(revising.revise, self._subject.id, self._text.value)
        return f"{self._subject.label} is queued again."


class TakeDialog(Dialog):
    """It takes y and not Enter, which may still be held from the palette. Then it shows the folder."""

    BINDINGS: ClassVar = bind({"y": "confirm", "n": "leave", "c": "copy", "enter": "nothing"})

    def __init__(self, cockpit: "Cockpit", task: Task) -> None:
        super().__init__(cockpit, f"Take {task.label} in hand", [("y", "take it"), ("esc", "back")])
        self._subject, self.premise = task, task_stands(task)
        self._is_taken = task.wait in (lending.LETTING_GO, lending.LENT)
        self._folder: Path | None = None
        first = "It is reopened" if task.state == State.DONE else "Its roles stop at their next call"
        outcome = f"{first}, and its files are yours to change until you give it back."
        self._passage = Passage([Paragraph(task.title, STRONG), BLANK, Paragraph(outcome)])

    def compose_body(self) -> ComposeResult:
        yield self._passage

    async def on_mount(self) -> None:
        await self.reload()

    async def action_confirm(self) -> None:
        if self._is_taken:
            return
        try:
            await self.act(lending.take, self._subject.id)
        except Refusal as refusal:
            self.refuse(refusal.sentence)
            return
        self._is_taken = True
        self.refuse(None)
        await self.reload()

    async def read(self) -> None:
        if not self._is_taken:
            await super().read()
        if not self._is_taken or self._folder:
            return
        try:
            self._folder = await self.cockpit.at_desk(lent_folder, self._subject.id)
        except Refusal as refusal:
            self.refuse(refusal.sentence)
            return
        told: list[Block] = [Paragraph("Waiting for its roles to let go…", MUTED)]
        if self._folder:
            way_back = "Change them from another terminal or your editor. Then press E on the task."
            told = [
                Paragraph("Its files are in"),
                Paragraph(str(self._folder), STRONG),
                BLANK,
                Paragraph(way_back),
            ]
        self._passage.show([Paragraph(self._subject.title, STRONG), BLANK, *told])
        self.show_keys([("c", "copy the path")] * bool(self._folder) + [("esc", "back")])

    def action_copy(self) -> None:
        if self._folder:
            self.cockpit.copy_to_clipboard(str(self._folder))
            self.action_leave()
            self.cockpit.footer.say("The path has been sent to the terminal's clipboard.")


class ReturnDialog(Dialog):
    """It takes Ctrl+S and not Enter, which may still be held from the palette."""

    AUTO_FOCUS = "LineField"
    BINDINGS: ClassVar = bind({"ctrl+s": "confirm", "enter": "nothing"})

    def __init__(self, cockpit: "Cockpit", task: Task) -> None:
        super().__init__(cockpit, f"Give {task.label} back", [("ctrl+s", "give it back"), ("esc", "keep it")])
        self._subject, self._note = task, LineField("optional: for its roles")
        self.premise = task_stands(task)

    def compose_body(self) -> ComposeResult:
        outcome = "What you have saved is committed, and goes on through its checks and its review."
        yield Passage([Paragraph(self._subject.title, STRONG), Paragraph(outcome)])
        yield labelled("Note", self._note)

    async def confirm(self) -> str:
        await self.cockpit.keyboard.require_seen()
        await self.cockpit.learn_secrets()
        returned = await self.cockpit.at_desk(give_back, self._subject.id, self._note.value)
        await self.cockpit.board.reload()
        how = (
            "with your changes" if returned.has_changed else "from where it stood, since you changed nothing"
        )
        lost = f" Not kept, since git ignores them: {listed(returned.ignored)}." if returned.ignored else ""
        return f"{self._subject.label} goes on, {how}.{lost}"
