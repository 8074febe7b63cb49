"""Outside text with a match marked in it, by brackets as well as by colour."""

from dataclasses import dataclass

from textual.content import Content

from holdco.cockpit.cells import drawable
from holdco.cockpit.drawing import FAINT, WARNING, line
from holdco.cockpit.widgets.paragraphs import wrapped


@dataclass(frozen=True, slots=True)
class Marked:
    before: str
    match: str = ""
    after: str = ""

    def lines(self, width: int) -> list[Content]:
        before, match, after = (
            drawable(each).expandtabs(4) for each in (self.before, self.match, self.after)
        )
        marked = Content.styled(f"»{match}«" if match else "", f"bold reverse {WARNING}")
        text = Content.assemble(Content(before), marked, Content(after.rstrip("\n")))
        return [line(("│ ", FAINT), each) for each in wrapped(text, width - 2)]
