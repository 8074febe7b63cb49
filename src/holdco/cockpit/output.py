"""A task's runs as they happen: what is stored, then the reply or command still in flight."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit import keys
from holdco.cockpit.browsing import task_keys
from holdco.cockpit.browsing.task_keys import TaskKeys
from holdco.cockpit.browsing.viewer import LEAVING, Viewer
from holdco.cockpit.describe import summarise_task
from holdco.cockpit.drawing import ACCENT, MUTED, WARNING, line
from holdco.cockpit.keys import Key
from holdco.cockpit.messages import message_blocks
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Heading, Paragraph
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.cockpit.wording import TASK_MARKS
from holdco.company.tasks import AT_WORK, FINISHED
from holdco.names import run_label, task_label
from holdco.views.software import preparing
from holdco.views.tasks import TaskLine, Transcript, task_line, transcripts

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

MOST_RUNS = 30
STREAM_SECONDS = 0.1
LOOKING = (
    Key("z", "Show briefs and tool results in full, or shortened", {"z": "toggle_whole"}),
    Key("i", "Open the task: its steps, attempts, diff and cost", {"i": "command('open_task')"}),
)


class Output(TaskKeys, Scrolling, Viewer):
    HELP = "A task's runs as they happen: what is stored, then the reply or command in flight."
    BINDINGS: ClassVar = keys.bind_keys((*task_keys.KEYS, *LOOKING))
    ACTING, LOOKING = task_keys.KEYS, (*LOOKING, *LEAVING)

    def __init__(self, cockpit: "Cockpit", task: int) -> None:
        super().__init__(cockpit)
        self._task_id = task
        self._task_line: TaskLine | None = None
        self._runs: list[Transcript] = []
        self._stored: list[Block] = []
        self._streaming = ""
        self._is_whole = False
        self.document = Document(follows=True, id="output")
        self.document.border_title = line(f"Output of {task_label(task)}")

    def compose(self) -> ComposeResult:
        yield from (self.summary, self.document, self.footer)

    async def on_mount(self) -> None:
        if self.cockpit.host:
            self.set_interval(STREAM_SECONDS, self._stream)

    async def read(self) -> None:
        found = await self.reader.read(task_line, self._task_id)
        doing = (await self.reader.read(preparing, found.task.direction)).get(self._task_id)
        latest = await self.reader.read(transcripts, self._task_id, 1)
        if latest and self._runs and latest[0].run.id == self._runs[-1].run.id:
            self._runs[-1:] = latest
        else:
            self._runs = await self.reader.read(transcripts, self._task_id, MOST_RUNS)
        self._task_line, self.chosen = found, found.task
        self.summary.show(summarise_task(found, doing, self.app.size.width))
        self._lay_out()

    def action_toggle_whole(self) -> None:
        self._is_whole = not self._is_whole
        self._lay_out()

    def _stream(self) -> None:
        # Text that has stopped streaming stays until the reload that brings its stored form.
        if self._in_flight() not in ("", self._streaming):
            self._show()

    def _in_flight(self) -> str:
        is_at_work = self.chosen and self.chosen.state in AT_WORK
        return self.cockpit.host.live_output(self._task_id) if self.cockpit.host and is_at_work else ""

    def _lay_out(self) -> None:
        self._stored = [Paragraph(f"Only the last {MOST_RUNS} runs are shown.", MUTED)] * (
            len(self._runs) == MOST_RUNS
        )
        for transcript in self._runs:
            run = transcript.run
            step = f" step {run.step}" * bool(run.step) + f", attempt {run.attempt}" * (run.attempt > 1)
            self._stored.append(
                Heading(f"{run_label(run.id)} {run.role} · {run.duty}{step}", f"bold {ACCENT}")
            )
            for message in transcript.messages:
                self._stored += message_blocks(message, self._is_whole)
            self._stored.append(BLANK)
        whole = ("z", "shorten" if self._is_whole else "in full")
        self.show_keys([*self.task_hints, ("i", "task"), whole, ("G", "follow")])
        self._show()

    def _show(self) -> None:
        self._streaming = self._in_flight()
        self.document.show([*self._stored[:-1], *self._present(), *self._unheard()])

    def _unheard(self) -> Iterator[Block]:
        run, task = self._runs[-1].run if self._runs else None, self.chosen
        if run and run.unheard_from and task and task.run == run.id and task.state not in FINISHED:
            yield Paragraph("Your note waits for its next turn.", WARNING, "»", WARNING, 2)

    def _present(self) -> Iterator[Block]:
        if self._streaming:
            yield Paragraph(self._streaming, label="▶", label_style=ACCENT, indent=2)
        elif found := self._task_line:
            host, task = self.cockpit.host, found.task
            if task.state not in AT_WORK or found.waiting_on:
                yield from [BLANK] * bool(self._stored)
                text = found.waiting_on or f"{task.label} is {task.state}."
                yield Paragraph(text, WARNING * bool(found.waiting_on), *TASK_MARKS[task.state], 2)
            elif host:
                yield Paragraph("At work…", MUTED, "▶", ACCENT, 2)
            else:
                yield Paragraph(
                    "The runtime is not here, so a reply shows once it is whole.", MUTED, "▶", ACCENT, 2
                )
