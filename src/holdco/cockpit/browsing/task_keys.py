"""What the founder can do to a task, with the same keys in every view of it."""

from typing import TYPE_CHECKING

from holdco.cockpit.dialogs.form import open_form
from holdco.cockpit.drawing import STRONG, Hint
from holdco.cockpit.forms.form import Answers, Field, Form
from holdco.cockpit.keys import Key
from holdco.cockpit.widgets.paragraphs import BLANK, Paragraph
from holdco.company.tasks import AT_WORK, FINISHED, STOPPED, Task
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

KEYS = (
    Key("t", "Send the task a note, which its run reads at its next turn", {"t": "command('note')"}),
    Key("s r", "Stop the task's run; resume it", {"s": "command('stop_run')", "r": "command('resume_run')"}),
    Key("x", "Cancel the task", {"x": "command('cancel')"}),
    Key("w", "Why: the chain behind the task", {"w": "command('why')"}),
    Key("C", "Make a case of the task", {"C": "command('make_case')"}),
)


class TaskKeys:
    cockpit: "Cockpit"
    chosen: Task | None = None

    @property
    def task_hints(self) -> list[Hint]:
        if not (task := self.chosen):
            return []
        applies = {
            ("s", "stop"): task.state in AT_WORK,
            ("r", "resume"): task.wait == STOPPED,
            ("t", "tell"): task.state not in FINISHED,
            ("x", "cancel"): task.state not in FINISHED,
            ("w", "why"): True,
        }
        return [hint for hint, does in applies.items() if does]

    def require_task(self) -> Task:
        if not self.chosen:
            raise Refusal("no_selection", "Select a task first.")
        return self.chosen

    async def open_task(self) -> None:
        await self.cockpit.board.commands.open_task(self.require_task().id)

    async def watch_task(self) -> None:
        await self.cockpit.board.commands.watch(self.require_task().id)

    async def note(self) -> None:
        from holdco.cockpit.dialogs.note import NoteDialog

        await self.cockpit.push_screen(NoteDialog(self.cockpit, self._unfinished().id))

    async def stop_run(self) -> None:
        await open_form(self.cockpit, stop, self.require_task().id)

    async def resume_run(self) -> None:
        await open_form(self.cockpit, resume, self.require_task().id)

    async def cancel(self) -> None:
        from holdco.cockpit.dialogs.confirming import CancelDialog

        await self.cockpit.push_screen(CancelDialog(self.cockpit, self._unfinished()))

    async def why(self) -> None:
        await self.cockpit.board.commands.trace(self.require_task().label)

    async def make_case(self) -> None:
        from holdco.cockpit.evaluations import forms

        await open_form(self.cockpit, forms.make_case, self.require_task().id)

    def _unfinished(self) -> Task:
        if (task := self.require_task()).state in FINISHED:
            raise Refusal("finished", f"{task.label} is already {task.state}.")
        return task


def stop(tx: Tx, task_id: int) -> Form:
    from holdco.company import stopping

    task = stopping.stoppable(tx, task_id)
    outcome = (
        "Its call or command is cut now, and a cut call is charged in full. Its finished steps and its files "
        f"are kept, and it waits until you resume or cancel it. The rest of {task.direction} goes on."
    )
    return Form(
        f"Stop {task.label}",
        "stop it",
        lambda _: [Paragraph(task.title, STRONG), BLANK, Paragraph(outcome)],
        [],
        lambda tx, _: f"{stopping.stop(tx, task.id).label} is stopped.",
    )


def resume(tx: Tx, task_id: int) -> Form:
    from holdco.company import stopping

    def submit(tx: Tx, answers: Answers) -> str:
        return f"{stopping.resume(tx, task_id, answers['Note']).label} goes on at the next free slot."

    task = stopping.stopped(tx, task_id)
    told = [Paragraph(task.title, STRONG), Paragraph("The same run goes on from where it stood.")]
    fields = [Field("Note", "what it should know (optional)")]
    return Form(f"Resume {task.label}", "resume", lambda _: told, fields, submit)
