"""The keys, and what the marks mean."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit import keys
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import ACCENT
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.paragraphs import Block, Heading, Paragraph
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.cockpit.wording import TASK_MARKS

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


class Help(Scrolling, Dialog):
    BINDINGS: ClassVar = [*keys.bind_keys(keys.MOVING), *keys.bind({"q ? enter": "leave"})]

    def __init__(self, cockpit: "Cockpit", acting: Sequence[keys.Key], looking: Sequence[keys.Key]) -> None:
        super().__init__(cockpit, "Help", [("j k", "scroll"), ("esc", "back")])
        blocks: list[Block] = []
        for heading, group in (("Act", acting), ("Look", (*looking, *keys.MOVING))):
            blocks.append(Heading(heading))
            blocks += [Paragraph(key.meaning, "", key.shown, f"bold {ACCENT}", 11) for key in group]
        marks = "  ".join(f"{mark} {state}" for state, (mark, _) in TASK_MARKS.items())
        blocks += [
            Heading("Marks"),
            Paragraph(marks, label="Tasks", indent=11),
            Paragraph("● done  ◐ in hand  ○ to come", label="Steps", indent=11),
        ]
        self.document = Passage(blocks)

    def compose_body(self) -> ComposeResult:
        yield self.document
