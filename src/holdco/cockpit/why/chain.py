"""A chain as an outline that folds, with the whole text of the selected link beneath it."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from holdco.amounts import dollars
from holdco.cockpit import keys
from holdco.cockpit.browsing.viewer import Viewer
from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, STRONG, WARNING, line, spread
from holdco.cockpit.why.asking import Question, phrase_question
from holdco.cockpit.why.handoffs import HandoffsScreen
from holdco.cockpit.why.run import RunScreen
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.paragraphs import Block, Paragraph, Verbatim
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.text import cut_middle, one_line
from holdco.views.why.chains import chain, is_id
from holdco.views.why.landed import LandedFile, find_file, places
from holdco.views.why.links import MARKS, Chain, Kind, Line, Outcome

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

LONGEST_TEXT = 20_000
_STYLES = {Outcome.PASSED: GOOD, Outcome.FAILED: BAD, Outcome.OPEN: WARNING, None: ""}


def subject_question(cockpit: "Cockpit") -> Question:
    async def answered(typed: str) -> Screen[None]:
        subject: str | LandedFile = typed
        if not is_id(typed):
            known = await cockpit.reader.read(places)
            subject = await asyncio.to_thread(find_file, cockpit.desk.workspace, known, typed)
        await cockpit.reader.read(chain, subject)  # an unknown id is refused while it can be corrected
        return ChainScreen(cockpit, subject)

    advice = (
        "A task (T-0001), card (Q-001), decision (D-001), action (A-001) or run (R-0001), "
        "or the path of a file that has landed."
    )
    return Question(cockpit, "Why", "Id or path", advice, answered)


class ChainScreen(Viewer):
    HELP = "The chain from a goal to a result, with the whole text of the selected link."
    CSS_PATH = "screens.tcss"
    BINDINGS: ClassVar = [
        *keys.bind({"enter": "open", "w": "why", "d": "read", "z": "fold_all"}),
        *keys.bind({"l right": "fold(True)", "h left": "fold(False)", "s": "side_by_side", "f": "follow"}),
        *keys.bind({"C": "make_case"}),
    ]

    def __init__(self, cockpit: "Cockpit", subject: str | LandedFile) -> None:
        """A string is an id, such as T-0001."""
        super().__init__(cockpit)
        self._subject = subject
        self._chain: Chain | None = None
        self._unfolded: set[str] = set()
        self._rows, self._detail = Rows[Line](id="chain"), Document(id="link")
        self._rows.border_title = line("Why")

    def compose(self) -> ComposeResult:
        yield from (self._rows, self._detail, self.footer)

    async def follow_selection(self) -> None:
        self._show_selected()

    def show_problem(self, sentence: str) -> None:
        self._rows.show_problem(sentence)
        self.show_keys([])

    async def read(self) -> None:
        found = await self.reader.read(chain, self._subject)
        if self._chain and self._unfolded >= self._chain.keys:
            self._unfolded = found.keys  # what is new is shown too
        is_first, self._chain = self._chain is None, found
        if is_first:
            self._unfolded = found.unfolded_at_first(self.cockpit.size.height * 2 // 3 - 2)
        self._rows.border_title = line(f"Why {found.subject} · {dollars(found.usd)} in all")
        self._lay_out(found.focus if is_first else None)

    async def action_move(self, lines: int) -> None:
        if self._is_reading:
            await self._detail.move(lines)
        else:
            await self._rows.move(lines)
            self._show_selected()

    async def action_page(self, way: int) -> None:
        height = (self._detail if self._is_reading else self._rows).size.height
        await self.action_move(way * max(1, height - 1))

    async def action_jump(self, way: int) -> None:
        await self.action_move(way * 2**31)

    def action_fold(self, unfold: bool) -> None:
        """Folding what has nothing to fold goes to the link above it."""
        if not (row := self._rows.selected):
            return
        depth, link, is_folded = row.subject
        if unfold:
            self._unfolded.add(link.key)
        elif link.links and not is_folded:
            self._unfolded.discard(link.key)
        elif above := [each for each in self._rows.rows[: self._rows.place] if each.subject.depth < depth]:
            self._rows.select_key(above[-1].key)
        self._lay_out()

    def action_fold_all(self) -> None:
        if found := self._chain:
            is_whole = self._unfolded >= found.keys
            self._unfolded = found.unfolded_at_first(0) if is_whole else found.keys
            self._lay_out(found.focus if is_whole else None)

    def action_read(self) -> None:
        self._detail.toggle_class("reading")
        self._rows.display = not self._is_reading
        self._show_selected()

    async def action_back(self) -> None:
        if self._is_reading:
            self.action_read()
        else:
            self.dismiss()

    async def action_open(self) -> None:
        if not (row := self._rows.selected):
            return
        _, link, is_folded = row.subject
        if link.run:
            await self.cockpit.push_screen(RunScreen(self.cockpit, link.run))
        elif link.links:
            self.action_fold(is_folded)
        elif self._other:
            await self.action_why()
        else:
            self.action_read()

    async def action_why(self) -> None:
        cockpit = self.cockpit
        await cockpit.push_screen(
            ChainScreen(cockpit, self._other) if self._other else subject_question(cockpit)
        )

    async def action_side_by_side(self) -> None:
        if self._has_handoffs():
            await self.cockpit.push_screen(await self._handoffs(""))

    async def action_follow(self) -> None:
        if self._has_handoffs():
            await self.cockpit.push_screen(phrase_question(self.cockpit, self._handoffs))

    async def action_make_case(self) -> None:
        from holdco.cockpit.dialogs.form import open_form
        from holdco.cockpit.evaluations import forms

        if self._chain and self._chain.task:
            await open_form(self.cockpit, forms.make_case, self._chain.task)

    @property
    def _is_reading(self) -> bool:
        return self._detail.has_class("reading")

    @property
    def _other(self) -> str | None:
        """The selected link's id, if its chain is not this one."""
        row, found = self._rows.selected, self._chain
        label = row.subject.link.label if row else None
        return label if found and label != found.subject else None

    def _has_handoffs(self) -> bool:
        if self._chain and not self._chain.task:
            self.footer.refuse(f"{self._chain.subject} belongs to no task, so it has no hand-offs.")
        return bool(self._chain and self._chain.task)

    async def _handoffs(self, phrase: str) -> Screen[None]:
        assert self._chain
        assert self._chain.task
        row = self._rows.selected
        return HandoffsScreen(self.cockpit, self._chain.task, phrase, row.subject.link.run if row else None)

    def _lay_out(self, select: str | None = None) -> None:
        lines = self._chain.lines(self._unfolded) if self._chain else []
        self._rows.show([Row(each.link.key, each, partial(_draw, each)) for each in lines])
        if select:
            self._rows.select_key(select)
        self._show_selected()

    def _show_selected(self) -> None:
        if not (row := self._rows.selected):
            return
        _, link, is_folded = row.subject
        title = line(" · ".join(filter(None, (link.kind, link.label, dollars(link.usd) * bool(link.usd)))))
        blocks: list[Block] = [Paragraph(cut_middle(link.text, LONGEST_TEXT), STRONG)]
        blocks += [Verbatim(cut_middle(link.detail, LONGEST_TEXT))] * bool(link.detail)
        self._detail.show(blocks, from_top=not self._is_reading)
        self._detail.border_title = title
        folding = "unfold" if is_folded else "fold"
        opens = "run" if link.run else folding if link.links else "why" if self._other else "read"
        following = [("f", "follow"), ("s", "side by side")] if self._chain and self._chain.task else []
        hints = [("enter", opens), *following, ("l h", "fold"), ("z", "all"), ("w", "why"), ("d", "read")]
        self.footer.show([("j k", "scroll")] if self._is_reading else hints)


def _draw(each: Line, width: int) -> Content:
    depth, link, is_folded = each
    fold = "▸ " if is_folded else "▾ " if link.links else "  "
    left = line(
        ("  " * depth + fold, MUTED),
        (f"{link.kind} ", ACCENT),
        (f"{MARKS[link.outcome]} " if link.outcome else "", _STYLES[link.outcome]),
        (f"{link.label} " if link.label else "", MUTED),
        (one_line(link.text, 400), STRONG if link.kind is Kind.TASK else ""),
    )
    return spread(left, (dollars(link.usd) if link.usd else "", MUTED), width)
