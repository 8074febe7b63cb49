"""What has happened since the last visit."""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit import keys
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import ACCENT, BAD, MUTED, STRONG
from holdco.cockpit.header import attachment
from holdco.cockpit.panes.pane import unreadable
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.paragraphs import Block, Heading, Paragraph
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.views import digest_wording
from holdco.views.digest import Since, digest

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class DigestDialog(Scrolling, Dialog):
    BINDINGS: ClassVar = [*keys.bind_keys(keys.MOVING), *keys.bind({"q enter space": "leave"})]

    def __init__(self, cockpit: "Cockpit", since: Since | None) -> None:
        super().__init__(cockpit, "Digest", [("enter", "to the cockpit"), ("j k", "scroll")])
        self._since = since
        self.document = Passage([Paragraph("Reading…", MUTED)])

    def compose_body(self) -> ComposeResult:
        yield self.document

    def on_mount(self) -> None:
        self.once_painted(self.reload)

    async def read(self) -> None:
        try:
            found = await self.cockpit.reader.read(digest, self._since)
        except Exception as error:
            self.document.show([Paragraph(unreadable(error), BAD)])
            return
        counts, *rest = digest_wording.summary(found)
        blocks: list[Block] = [
            Paragraph(digest_wording.title(found), MUTED),
            Paragraph(counts, STRONG),
            *map(Paragraph, rest),
        ]
        host, overview = self.cockpit.host, self.cockpit.board.overview
        if host and not host.is_hosting and overview and overview.status.runtime_pid:
            blocks.append(Paragraph(attachment(overview.status), ACCENT))  # it hides the header and footer
        for heading, lines in digest_wording.sections(found):
            blocks.append(Heading(heading))
            blocks += [Paragraph(words, "", label, ACCENT, max(7, len(label) + 1)) for label, words in lines]
        self.document.show(blocks)
