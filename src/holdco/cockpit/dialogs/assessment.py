"""Candidate jobs from a table, ranked by the cost of checking them."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit import keys
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import ACCENT, GOOD, MUTED, STRONG, WARNING
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.fields import labelled
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.cockpit.widgets.path_field import PathField
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.company.assessment import Assessment, Defaults, Verdict, assess
from holdco.decoding import LARGEST_TABLE_BYTES
from holdco.refusal import Refusal
from holdco.runtime.imports.jobs import read_jobs
from holdco.text import one_line
from holdco.views import assessment_wording as wording

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

MOST_SHOWN = 200
_STYLES = {Verdict.AGENT: GOOD, Verdict.ASSISTANT: ACCENT, Verdict.PEOPLE: WARNING}
_WHAT_TO_GIVE = (
    "Name a table of jobs (CSV, XLSX or Markdown) with the columns name, steps, check_minutes and "
    "reversible. For the payback, add manual_minutes, hourly_rate, inference_cost, upkeep_cost and "
    "error_cost."
)


class AssessmentDialog(Scrolling, Dialog):
    BINDINGS: ClassVar = keys.bind(keys.SCROLLING_WHILE_TYPING)
    AUTO_FOCUS = "LineField"

    def __init__(self, cockpit: "Cockpit") -> None:
        super().__init__(cockpit, "Assess jobs", [("enter", "assess"), ("↓ ↑", "scroll"), ("esc", "back")])
        self._file = PathField("a path, from the workspace folder")
        self.document = Passage([Paragraph(_WHAT_TO_GIVE)])

    def compose_body(self) -> ComposeResult:
        yield self.document
        yield labelled("File", self._file)

    async def action_confirm(self) -> None:
        """It stays open, so that the file can be edited and assessed again."""
        try:
            file = self._file.path_from(self.cockpit.desk.workspace.root)
            blocks, problem = _described(await asyncio.to_thread(_assess_file, file)), None
        except Refusal as refusal:
            blocks, problem = [Paragraph(_WHAT_TO_GIVE)], refusal.sentence
        self.document.show(blocks, from_top=True)
        self.refuse(problem)


def _assess_file(file: Path) -> list[Assessment]:
    try:
        if not file.is_file():
            raise Refusal("no_file", f"There is no file {file}.")
        with file.open("rb") as table:
            raw = table.read(LARGEST_TABLE_BYTES + 1)
    except OSError as error:
        raise Refusal("unreadable", f"{file}: {error.strerror}.") from None
    return assess(read_jobs(file.name, raw), Defaults())


def _described(assessed: list[Assessment]) -> list[Block]:
    blocks: list[Block] = [Paragraph(each, WARNING) for each in wording.assumptions(assessed)]
    for rank, each in enumerate(assessed[:MOST_SHOWN], start=1):
        _, name, check, success, payback, verdict = wording.cells(rank, each)
        figures = f"{verdict} · check {check} · unchecked {success} · payback {payback}"
        blocks += [
            Paragraph(one_line(name), STRONG, f"{rank}.", indent=4),
            Paragraph(figures, _STYLES[each.verdict], indent=4),
            Paragraph(each.reason, indent=4),
            Paragraph(wording.parts(each.payback), MUTED, indent=4),
        ]
    if (more := len(assessed) - MOST_SHOWN) > 0:
        blocks.append(Paragraph(f"And {more:,} more, which `holdco assess` lists.", MUTED))
    return blocks
