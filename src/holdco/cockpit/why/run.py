"""One run, whole: its transcript, and the brief, instructions, tools and memories that it was given."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.amounts import dollars
from holdco.cockpit import keys
from holdco.cockpit.browsing.viewer import Viewer
from holdco.cockpit.drawing import MUTED, STRONG, WARNING, line
from holdco.cockpit.messages import message_blocks
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.paragraphs import Block, Heading, Paragraph, Verbatim
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.text import counted
from holdco.views.why.runs import RunRecord, run_record

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

PAGES = ("transcript", "brief", "instructions", "tools", "memories")


class RunScreen(Scrolling, Viewer):
    HELP = "One run: its transcript, and the brief, instructions, tools and memories that it was given."
    CSS_PATH = "screens.tcss"
    BINDINGS: ClassVar = [
        *keys.bind({"tab l right": "turn(1)", "shift+tab h left": "turn(-1)"}),
        *keys.bind({str(place + 1): f"show({place})" for place in range(len(PAGES))}, "Go to that page"),
        *keys.bind({"w": "why", "C": "make_case"}),
    ]

    def __init__(self, cockpit: "Cockpit", run: int) -> None:
        super().__init__(cockpit)
        self.run_id = run
        self._record: RunRecord | None = None
        self._page = 0
        self.document = Document(id="run")

    def compose(self) -> ComposeResult:
        yield from (self.summary, self.document, self.footer)

    async def read(self) -> None:
        self._record = record = await self.reader.read(run_record, self.run_id)
        pages = [(str(number), name) for number, name in enumerate(PAGES, start=1)]
        self.show_keys([("tab", "next"), *pages[1:], ("w", "why"), ("C", "case")])
        commit = record.commit and f"from commit {record.commit:.8}"
        facts = (*record.models, counted(record.calls, "call"), dollars(record.usd), commit)
        self.summary.show(
            [Paragraph(record.title, STRONG), Paragraph(" · ".join(filter(None, facts)), MUTED)]
        )
        self.action_show(self._page)

    def action_turn(self, way: int) -> None:
        self.action_show((self._page + way) % len(PAGES))

    def action_show(self, page: int) -> None:
        is_another, self._page = page != self._page, page
        self.document.border_title = line(f"{page + 1} of {len(PAGES)}: {PAGES[page]}")
        if record := self._record:
            caveat = [Paragraph(record.caveat, WARNING)] if record.caveat else []
            nothing = Paragraph(f"It has no {PAGES[page]}.", MUTED)
            self.document.show([*caveat, *_blocks(record, PAGES[page])] or [nothing], from_top=is_another)

    async def action_make_case(self) -> None:
        from holdco.cockpit.dialogs.form import open_form
        from holdco.cockpit.evaluations import forms

        await open_form(self.cockpit, forms.make_case_of_run, self.run_id)

    async def action_why(self) -> None:
        from holdco.cockpit.why.chain import ChainScreen  # which opens this screen in its turn

        if self._record:
            await self.cockpit.push_screen(ChainScreen(self.cockpit, self._record.label))


def _blocks(record: RunRecord, page: str) -> Iterator[Block]:
    match page:
        case "transcript":
            for place, message in enumerate(record.messages):
                yield from message_blocks(message, is_whole=place > 0)  # the brief has a page of its own
        case "brief" if record.brief:
            yield Verbatim(record.brief)
        case "instructions" if record.instructions:
            yield Verbatim(record.instructions)
        case "tools":
            for tool in record.tools:
                rest = {name: value for name, value in tool.items() if name not in ("name", "description")}
                yield from (Heading(tool["name"]), Paragraph(tool["description"]))
                yield Verbatim(json.dumps(rest, ensure_ascii=False), MUTED)
        case "memories":
            yield from (Paragraph(each.told) for each in record.memories)
