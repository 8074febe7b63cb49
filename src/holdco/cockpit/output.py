"""A task's runs as they happen: what is stored, then the reply or command still in flight."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.screen import Screen

from holdco.amounts import dollars
from holdco.cockpit import keys
from holdco.cockpit.drawing import ACCENT, BAD, MUTED, STRONG, WARNING, line
from holdco.cockpit.footer import Footer
from holdco.cockpit.messages import message_blocks
from holdco.cockpit.panes.pane import unreadable
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Heading, Paragraph
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.cockpit.wording import TASK_MARKS, progress, standing
from holdco.company.tasks import AT_WORK
from holdco.names import task_label
from holdco.text import one_line
from holdco.views.software import preparing
from holdco.views.tasks import TaskLine, Transcript, task_detail, transcripts

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

MOST_RUNS = 30
STREAM_SECONDS = 0.1


class Output(Scrolling, Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar = [
        *keys.bind_keys(keys.MOVING),
        *keys.bind({"escape q ctrl+c": "dismiss", "z": "toggle_whole", "C": "make_case", "w": "why"}),
    ]

    def __init__(self, cockpit: "Cockpit", task: int) -> None:
        super().__init__()
        self._cockpit = cockpit
        self._task_id = task
        self._task_line: TaskLine | None = None
        self._runs: list[Transcript] = []
        self._stored: list[Block] = []
        self._streaming = ""
        self._is_whole = False
        self._summary, self.footer = Document(id="summary"), Footer()
        self.document = Document(follows=True, id="output")
        self.document.border_title = line(f"Output of {task_label(task)}")

    def compose(self) -> ComposeResult:
        yield from (self._summary, self.document, self.footer)

    async def on_mount(self) -> None:
        await self.reload()
        if self._cockpit.host:
            self.set_interval(STREAM_SECONDS, self._stream)

    async def reload(self) -> None:
        reader = self._cockpit.reader
        try:
            task_line = (await reader.read(task_detail, self._task_id)).line
            doing = (await reader.read(preparing, task_line.task.direction)).get(self._task_id)
            latest = await reader.read(transcripts, self._task_id, 1)
            if latest and self._runs and latest[0].run.id == self._runs[-1].run.id:
                self._runs[-1:] = latest
            else:
                self._runs = await reader.read(transcripts, self._task_id, MOST_RUNS)
        except Exception as error:
            self._summary.show([Paragraph(unreadable(error), BAD)])
            return
        self._task_line, task = task_line, task_line.task
        facts = (progress(task).plain, standing(task_line, doing), task.unit, dollars(task_line.usd_spent))
        title = Paragraph(
            one_line(task.title, max(20, self.app.size.width - 4)), STRONG, *TASK_MARKS[task.state], 2
        )
        self._summary.show([title, Paragraph(" · ".join(filter(None, facts)), MUTED, indent=2)])
        self._lay_out()

    def action_toggle_whole(self) -> None:
        self._is_whole = not self._is_whole
        self._lay_out()

    async def action_make_case(self) -> None:
        from holdco.cockpit.evaluations import forms

        await forms.open_form(self._cockpit, forms.make_case, self._task_id)

    async def action_why(self) -> None:
        await self._cockpit.board.commands.trace(task_label(self._task_id))

    def _stream(self) -> None:
        # Text that has stopped streaming stays until the reload that brings its stored form.
        if self._in_flight() not in ("", self._streaming):
            self._show()

    def _in_flight(self) -> str:
        return self._cockpit.host.live_output(self._task_id) if self._cockpit.host else ""

    def _lay_out(self) -> None:
        self._stored = [Paragraph(f"Only the last {MOST_RUNS} runs are shown.", MUTED)] * (
            len(self._runs) == MOST_RUNS
        )
        for transcript in self._runs:
            run = transcript.run
            step = f" step {run.step}" * bool(run.step) + f", attempt {run.attempt}" * (run.attempt > 1)
            self._stored.append(Heading(f"{run.role} · {run.duty}{step}", f"bold {ACCENT}"))
            for message in transcript.messages:
                self._stored += message_blocks(message, self._is_whole)
            self._stored.append(BLANK)
        whole = ("z", "shorten" if self._is_whole else "in full")
        self.footer.show([("esc", "back"), ("j k", "scroll"), ("G", "follow"), whole, ("w", "why")])
        self._show()

    def _show(self) -> None:
        self._streaming = self._in_flight()
        self.document.show([*self._stored[:-1], *self._present()])

    def _present(self) -> Iterator[Block]:
        if self._streaming:
            yield Paragraph(self._streaming, label="▶", label_style=ACCENT, indent=2)
        elif task_line := self._task_line:
            host, task = self._cockpit.host, task_line.task
            if task.state not in AT_WORK or task_line.waiting_on:
                yield from [BLANK] * bool(self._stored)
                text = task_line.waiting_on or f"{task.label} is {task.state}."
                yield Paragraph(text, WARNING * bool(task_line.waiting_on), *TASK_MARKS[task.state], 2)
            elif host:
                yield Paragraph("At work…", MUTED, "▶", ACCENT, 2)
            else:
                yield Paragraph(
                    "The runtime is not here, so a reply shows once it is whole.", MUTED, "▶", ACCENT, 2
                )
