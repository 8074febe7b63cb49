"""The artifacts of a chain, two at a time side by side, and a phrase followed through them."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from holdco.cockpit import keys
from holdco.cockpit.browsing.viewer import Viewer
from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, STRONG, WARNING, fit, line
from holdco.cockpit.why.asking import phrase_question
from holdco.cockpit.why.marked import Marked
from holdco.cockpit.why.run import RunScreen
from holdco.cockpit.widgets.document import Document, Passage
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Heading, Paragraph
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.names import task_label
from holdco.text import cut_middle
from holdco.views.why.handoffs import Artifact, Piece, handoffs, inputs
from holdco.views.why.step_files import with_files
from holdco.views.why.trails import Fate, Sighting, Stop, Trail, follow

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

LONGEST_PIECE = 20_000
_STYLES = {
    Fate.APPEARED: ACCENT,
    Fate.KEPT: GOOD,
    Fate.CHANGED: WARNING,
    Fate.VANISHED: BAD,
    Fate.ABSENT: MUTED,
}


class HandoffsScreen(Viewer):
    HELP = "What each step handed on, two at a time. Follow a phrase to see where it changed or was lost."
    CSS_PATH = "screens.tcss"
    BINDINGS: ClassVar = [
        *keys.bind({"enter": "open", "f": "follow", "n": "next_turn"}),
        *keys.bind({"p": "pin", "i": "input", "J": "scroll_sides(1)", "K": "scroll_sides(-1)"}),
    ]

    def __init__(self, cockpit: "Cockpit", task: int, phrase: str = "", run: int | None = None) -> None:
        """Without a phrase, what `run` handed off is selected."""
        super().__init__(cockpit)
        self._task_id, self._phrase, self._first_run = task, phrase, run
        self._stored: list[Artifact] | None = None
        self._artifacts: dict[int, Artifact] = {}
        self._inputs: dict[int, list[Piece]] = {}
        self._trail: Trail | None = None
        self._stops: dict[int, Stop] = {}
        self._pinned: int | None = None
        self._shows_input = False
        self._finding, self._rows = Passage(id="finding"), Rows[Artifact](id="artifacts")
        self._left, self._right = Document(id="earlier"), Document(id="later")
        self._rows.border_title = line(f"Hand-offs of {task_label(task)}")

    def compose(self) -> ComposeResult:
        yield from (self._rows, self._finding, Horizontal(self._left, self._right, id="sides"), self.footer)

    async def on_rows_pointed(self) -> None:
        self._show_sides()

    async def read(self) -> None:
        if (stored := await self.reader.read(handoffs, self._task_id)) == self._stored:
            return
        found = await asyncio.to_thread(with_files, self.cockpit.desk.workspace, stored)
        given = await self.reader.read(inputs, found)
        await self._lay_out(found, given, goes_to_suspect=self._stored is None)
        self._stored = stored

    def show_problem(self, sentence: str) -> None:
        self._stored = None
        self._rows.show_problem(sentence)
        self.show_keys([])

    async def action_move(self, rows: int) -> None:
        await self._rows.move(rows)
        self._show_sides()

    async def action_jump(self, way: int) -> None:
        await self.action_move(way * len(self._rows.rows))

    async def action_page(self, way: int) -> None:
        await self.action_scroll_sides(way * max(1, self._right.size.height - 1))

    async def action_scroll_sides(self, lines: int) -> None:
        await self._left.move(lines)
        await self._right.move(lines)

    def action_pin(self) -> None:
        if row := self._rows.selected:
            self._pinned, self._shows_input = None if self._pinned else row.subject.key, False
            self._show_sides()

    def action_input(self) -> None:
        self._shows_input = not self._shows_input
        self._show_sides()

    def action_next_turn(self) -> None:
        turns = [each.artifact.key for each in self._trail.turns] if self._trail else []
        if turns and (row := self._rows.selected):
            order = [*self._artifacts]
            later = order[order.index(row.subject.key) + 1 :]
            self._rows.select_key(next((key for key in later if key in turns), turns[0]))
            self._show_sides()

    async def action_open(self) -> None:
        if row := self._rows.selected:
            if row.subject.run:
                await self.cockpit.push_screen(RunScreen(self.cockpit, row.subject.run))
            else:
                self.footer.refuse("No run made this, so it has no transcript.")

    async def action_follow(self) -> None:
        await self.cockpit.push_screen(phrase_question(self.cockpit, self._follow))

    async def _follow(self, phrase: str) -> None:
        self._phrase = phrase
        await self.in_turn(lambda: self._lay_out([*self._artifacts.values()], self._inputs, True))

    async def _lay_out(
        self, found: list[Artifact], given: dict[int, list[Piece]], goes_to_suspect: bool
    ) -> None:
        """Keys are taken during the wait, so nothing that they use changes until it is over."""
        trail = await asyncio.to_thread(follow, self._phrase, found, given) if self._phrase else None
        self._artifacts, self._inputs = {each.key: each for each in found}, given
        self._trail, self._stops = trail, {each.artifact.key: each for each in trail.stops} if trail else {}
        self._finding.display = bool(trail)
        self._finding.show([Paragraph(trail.sentence, STRONG)] if trail else [])
        self._rows.styles.height = len(found) + 2
        self._rows.show([Row(each.key, each, partial(self._draw, each)) for each in found])
        if goes_to_suspect and found:
            own = [each for each in found if each.task == self._task_id] or found
            chosen = next((each for each in found if each.run and each.run == self._first_run), own[-1])
            self._rows.select_key((trail.suspect.artifact if trail and trail.suspect else chosen).key)
        self._show_sides(from_top=goes_to_suspect)

    def _draw(self, artifact: Artifact, width: int) -> Content:
        heading = (artifact.heading, MUTED if artifact.is_undone else "")
        if not (stop := self._stops.get(artifact.key)):
            return line(heading, (f"  {', '.join(each.name for each in artifact.pieces)}", MUTED))
        return line(fit((stop.fate, _STYLES[stop.fate]), 9), heading, (f"  {stop.finding}", MUTED))

    def _show_sides(self, from_top: bool = True) -> None:
        if not (row := self._rows.selected):
            return
        selected, stop = row.subject, self._stops.get(row.subject.key)
        self._right.border_title = line(selected.heading)
        self._right.show([*_evidence(stop), *self._blocks(selected)], from_top)
        before = stop.source.artifact.key if stop and stop.source else next(reversed(selected.follows), 0)
        is_new = bool(stop and stop.sightings and not stop.source and not self._pinned)
        if selected.run and self._shows_input != is_new:
            self._left.border_title = line(f"What {selected.author} was given")
            heard = stop.heard if stop else None
            self._left.show([*_pieces(self._inputs.get(selected.key, []), heard or [])], from_top)
        elif earlier := self._artifacts.get(self._pinned or before):
            self._left.border_title = line("Pinned: " * bool(self._pinned), earlier.heading)
            self._left.show([*self._blocks(earlier)], from_top)
        else:
            self._left.border_title = line("Before it")
            self._left.show([Paragraph("It follows no earlier hand-off.", MUTED)])
        hints = [("f", "follow"), *[("n", "next")] * bool(self._trail)]
        hints += [("enter", "run"), ("i", "input")] * bool(selected.run)
        self.footer.show(
            [*hints, ("J K", "scroll"), ("p", "unpin" if self._pinned else "pin"), ("j k", "move")]
        )

    def _blocks(self, artifact: Artifact) -> Iterator[Block]:
        stop = self._stops.get(artifact.key)
        return _pieces(artifact.pieces, stop.sightings if stop else [])


def _evidence(stop: Stop | None) -> Iterator[Block]:
    if stop and stop.fate is not Fate.ABSENT:
        yield Paragraph(f"{stop.fate.capitalize()}: {stop.finding}", f"bold {_STYLES[stop.fate]}")
        yield from map(Paragraph, stop.evidence)


def _pieces(pieces: Sequence[Piece], sightings: Sequence[Sighting]) -> Iterator[Block]:
    """The matches come first, so that they are in view however long the text."""
    for each in sightings:
        before, after = each.context
        yield from (Heading(each.piece.name, MUTED), Marked(before, each.quote, after))
    yield from (BLANK, Paragraph("In full:", MUTED)) if sightings else ()
    for piece in pieces:
        yield from (Heading(piece.name, MUTED), Marked(cut_middle(piece.text, LONGEST_PIECE)))
