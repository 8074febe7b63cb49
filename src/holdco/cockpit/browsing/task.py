"""One task: its contract, its diff, its cost, and each step with its attempts."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.content import Content

from holdco.amounts import dollars
from holdco.cockpit import keys
from holdco.cockpit.browsing import task_keys, task_telling
from holdco.cockpit.browsing.task_keys import TaskKeys
from holdco.cockpit.browsing.task_telling import Phase
from holdco.cockpit.browsing.viewer import Browser
from holdco.cockpit.describe import describe_contract, describe_wait, describe_work, summarise_task
from holdco.cockpit.drawing import BAD, MUTED, STRONG, Part, line, spread
from holdco.cockpit.keys import Key
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Diff, Paragraph
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.cockpit.wording import TASK_MARKS
from holdco.names import task_label
from holdco.refusal import Refusal
from holdco.views.attempts import Commits, Effort, commits_of, diff_between, efforts
from holdco.views.reading import Reader
from holdco.views.software import BranchFacts, Preparing, branch_of, preparing
from holdco.views.tasks import TaskDetail, TaskLine, task_detail

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

CONTRACT, DIFF, COST = "Contract", "Diff", "Cost by step"
LOOKING = (
    Key("Enter", "Open the selected run or part", {"enter": "command('open_selected')"}),
    Key("o", "Watch the task's live output", {"o": "command('watch_task')"}),
)

Topic = str | Phase | Effort | TaskLine


@dataclass(frozen=True, slots=True)
class _Seen:
    detail: TaskDetail
    branch: BranchFacts | None
    doing: Preparing | None
    phases: list[Phase]


async def _everything(reader: Reader, task_id: int) -> _Seen:
    task = (detail := await task_detail(reader, task_id)).line.task
    doing = (await preparing(reader, task.direction)).get(task_id)
    return _Seen(
        detail, await branch_of(reader, task), doing, task_telling.phases(detail, await efforts(reader, task))
    )


class TaskScreen(TaskKeys, Browser):
    HELP = "One task: its contract, its diff, its cost, and each step with its attempts."
    BINDINGS: ClassVar = keys.bind_keys((*task_keys.KEYS, *LOOKING))
    ACTING, LOOKING = task_keys.KEYS, (*LOOKING, *Browser.LOOKING)

    def __init__(self, cockpit: "Cockpit", task: int) -> None:
        self._rows = Rows[Topic]("outline")
        super().__init__(cockpit, self._rows)
        self._task_id = task
        self._seen: _Seen | None = None
        self._diffs: dict[Commits, list[Block]] = {}
        self._rows.border_title = line(task_label(task))

    async def read(self) -> None:
        self._seen = seen = await self.reader.read(_everything, self._task_id)
        self.chosen = seen.detail.line.task
        self.summary.show(summarise_task(seen.detail.line, seen.doing, self.app.size.width))
        self._rows.show([*_outline(seen)])

    async def follow_selection(self) -> None:
        if not (seen := self._seen) or not (row := self._rows.selected):
            return
        task, opens = seen.detail.line.task, "read"
        match topic := row.subject:
            case Phase():
                self.tell(topic.name, task_telling.tell_phase(topic, task))
            case Effort():
                opens = "open run" if topic.run else opens
                changes = [BLANK, *self._diff(topic.commits)] if topic.commits else []
                self.tell(task_telling.name_of(topic), [*task_telling.tell_effort(topic, task), *changes])
            case TaskLine():
                opens = "open part"
                self.tell(topic.task.label, summarise_task(topic, None, 1000))
            case _ if topic == DIFF:
                commits = commits_of(task)
                self.tell(
                    DIFF, self._diff(commits) if commits else [Paragraph(task_telling.no_diff(task), MUTED)]
                )
            case _ if topic == COST:
                self.tell(COST, task_telling.tell_cost(seen.phases, seen.detail))
            case _:
                overview = self.cockpit.board.overview
                zone = overview.status.timezone if overview else None
                self.tell(
                    CONTRACT,
                    [
                        Paragraph(task.title, STRONG),
                        *describe_wait(seen.detail.line),
                        *describe_contract(seen.detail, zone),
                        *describe_work(seen.detail, seen.branch),
                    ],
                )
        self.show_keys([("enter", opens), ("o", "output"), *self.task_hints, ("tab", "scroll")])

    async def open_selected(self) -> None:
        topic = self._rows.selected and self._rows.selected.subject
        if isinstance(topic, Effort) and topic.run:
            from holdco.cockpit.why.run import RunScreen

            await self.cockpit.push_screen(RunScreen(self.cockpit, topic.run))
        elif isinstance(topic, TaskLine):
            await self.cockpit.push_screen(TaskScreen(self.cockpit, topic.task.id))
        else:
            self.action_zoom()

    def _diff(self, commits: Commits) -> list[Block]:
        """Git runs on a thread, and the keys do not wait for it."""
        if commits not in self._diffs:
            self._diffs[commits] = [Paragraph("Reading the changes…", MUTED)]
            self.run_worker(self._fetch(self.require_task().direction, commits))
        return self._diffs[commits]

    async def _fetch(self, direction: str, commits: Commits) -> None:
        try:
            text = await asyncio.to_thread(diff_between, self.cockpit.desk.workspace, direction, commits)
        except Refusal as refusal:
            self._diffs[commits] = [Paragraph(refusal.sentence, BAD)]
        else:
            self._diffs[commits] = [Diff(text)]
        await self.reload(everything=False)


def _outline(seen: _Seen) -> Iterator[Row[Topic]]:
    def row(key: object, topic: Topic, left: Content, right: Part = "") -> Row[Topic]:
        return Row(key, topic, partial(spread, left, right))

    whole = seen.detail.line
    yield from (row(each, each, line(each)) for each in (CONTRACT, DIFF))
    yield row(COST, COST, line(COST), dollars(whole.usd_spent))
    for phase in seen.phases:
        yield row(
            ("phase", phase.stage),
            phase,
            line(phase.mark, " ", (phase.name, STRONG)),
            dollars(phase.usd) * bool(phase.efforts),
        )
        for each in phase.efforts:
            yield row(
                each.key,
                each,
                line("  ", task_telling.headline(each, whole.task)),
                (dollars(each.usd) * bool(each.usd), MUTED),
            )
    for part in seen.detail.parts:
        told = line(TASK_MARKS[part.task.state], " ", (part.task.label, MUTED), " ", part.task.title)
        yield row(part.task.id, part, told, dollars(part.usd_spent))
