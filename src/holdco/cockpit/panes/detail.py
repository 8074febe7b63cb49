"""The pane that says everything about whatever is selected."""

from collections.abc import Hashable, Sequence

from holdco.cockpit.describe import describe_card, describe_entry, describe_task, describe_unit
from holdco.cockpit.drawing import BAD, line
from holdco.cockpit.panes.pane import Subject
from holdco.cockpit.panes.queue import sort_of
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.company.cards import Card
from holdco.company.tasks import Task
from holdco.names import HOLDING
from holdco.views.background import BackgroundReader
from holdco.views.cards import card_detail
from holdco.views.journal import Entry
from holdco.views.overview import Overview, unit_work
from holdco.views.portfolio import Unit
from holdco.views.tasks import task_detail

PREVIEW_BYTES = 20_000


class Detail(Document, can_focus=True):
    def __init__(self, reader: BackgroundReader) -> None:
        super().__init__()
        self._reader = reader
        self._showing: Hashable = None

    async def load(self, subject: Subject, overview: Overview, warnings: Sequence[str]) -> None:
        zone = overview.status.timezone
        match subject:
            case Unit():
                work = await self._reader.read(unit_work, subject.name)
                notices = [Paragraph(each, BAD, "▲", BAD, 2) for each in warnings if subject.name == HOLDING]
                blocks = describe_unit(subject, work, overview.now, zone)
                self._show(f"{subject.name} · {subject.state}", [*notices, *blocks])
            case Task():
                task = await self._reader.read(task_detail, subject.id)
                self._show(f"{subject.label} · {subject.unit}", describe_task(task, zone))
            case Card():
                card = await self._reader.read(card_detail, subject.id)
                title = f"{subject.label} · {sort_of(subject)} · {subject.unit}"
                self._show(title, describe_card(card, zone, PREVIEW_BYTES))
            case Entry():
                self._show(f"Entry {subject.seq:,}", describe_entry(subject, zone))

    def show_problem(self, sentence: str) -> None:
        self._show("Detail", [Paragraph(sentence, BAD)])

    def _show(self, title: str, blocks: Sequence[Block]) -> None:
        is_another = title != self._showing
        if is_another:
            self._showing, self.border_title = title, line(title)
        self.show(blocks, from_top=is_another)
