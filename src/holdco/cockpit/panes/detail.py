"""The pane that says everything about whatever is selected."""

from collections.abc import Hashable, Sequence

from holdco.cockpit.describe import describe_entry, describe_task, describe_unit
from holdco.cockpit.describe_card import describe_card, heading_of
from holdco.cockpit.drawing import BAD, line
from holdco.cockpit.panes.pane import Subject
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.company.cards import Card
from holdco.company.tasks import Task
from holdco.names import HOLDING
from holdco.views.background import BackgroundReader
from holdco.views.cards import card_files, card_outline
from holdco.views.journal import Entry
from holdco.views.overview import Overview, unit_work
from holdco.views.portfolio import Unit
from holdco.views.software import branch_of, preparing
from holdco.views.tasks import task_detail

PREVIEW_BYTES = 20_000


class Detail(Document, can_focus=True):
    TITLE = "Detail"
    HELP = "All about whatever is selected in the pane that you came from. The keys act on that selection."
    COMMANDS = ("why", "note", "edit", "budget")

    def __init__(self, reader: BackgroundReader) -> None:
        super().__init__()
        self._reader = reader
        self._showing: Hashable = None
        self._card: object = None
        self._card_blocks: list[Block] = []

    async def load(self, subject: Subject, overview: Overview, warnings: Sequence[str]) -> None:
        zone = overview.status.timezone
        match subject:
            case Unit():
                work = await self._reader.read(unit_work, subject.name)
                notices = [Paragraph(each, BAD, "▲", BAD, 2) for each in warnings if subject.name == HOLDING]
                blocks = describe_unit(subject, work, overview)
                self._show(f"{subject.name} · {subject.state}", [*notices, *blocks])
            case Task():
                task = await self._reader.read(task_detail, subject.id)
                branch = await self._reader.read(branch_of, subject)
                doing = (await self._reader.read(preparing, subject.direction)).get(subject.id)
                self._show(f"{subject.label} · {subject.unit}", describe_task(task, zone, branch, doing))
            case Card():
                self._show(heading_of(subject), await self._describe_card(subject, zone))
            case Entry():
                self._show(f"Entry {subject.seq:,}", describe_entry(subject, zone))

    async def _describe_card(self, card: Card, zone: str | None) -> list[Block]:
        """Files are read when the card changes, and whole only while this pane is the one being read."""
        outline, is_whole = await self._reader.read(card_outline, card.id), self.has_class("current")
        if (outline, is_whole, zone) != self._card:
            most = None if is_whole else PREVIEW_BYTES
            files = [] if outline.rows else await self._reader.read(card_files, outline, most)
            self._card, self._card_blocks = (outline, is_whole, zone), describe_card(outline, files, zone)
        return self._card_blocks

    def show_problem(self, sentence: str) -> None:
        self._show("Detail", [Paragraph(sentence, BAD)])

    def _show(self, title: str, blocks: Sequence[Block]) -> None:
        is_another = title != self._showing
        if is_another:
            self._showing, self.border_title = title, line(title)
        self.show(blocks, from_top=is_another)
