"""The versions screen: every change to the organisation, with its diff and its figures."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.content import Content

from holdco.cockpit import keys
from holdco.cockpit.browsing.viewer import Viewer
from holdco.cockpit.drawing import BAD, GOOD, MUTED, STRONG, WARNING, Hint, line
from holdco.cockpit.keys import Key
from holdco.cockpit.versions.dialogs import ReasonDialog, RollbackDialog
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.listing import Column, Listing
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Diff, Heading, Paragraph
from holdco.cockpit.wording import moment
from holdco.company.versions import rollbacks
from holdco.refusal import Refusal
from holdco.text import cut_middle
from holdco.views import before_and_after, versions
from holdco.views.before_and_after import Comparison
from holdco.views.versions import Detail, Listed

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

MOST_LISTED, LONGEST_DIFF = 1000, 40_000
WHEN_EMPTY = "No versions yet. Edit a role, a workflow or a rule, and it shows here with its diff."
STYLES = {"passed": GOOD, "fails its cases": BAD, "refused": BAD, "asking": WARNING, "unevaluated": WARNING}
COLUMNS: list[Column[Listed]] = [
    Column("id", lambda each: (each.version.label, STRONG)),
    Column("of", lambda each: each.version.direction, most=14),
    Column("state", lambda each: (each.standing, STYLES.get(each.standing, MUTED))),
    Column("by", lambda each: each.version.author, only_if_wide=True, most=16),
    Column("change", lambda each: each.version.summary),
]
ACTING = (
    Key("r", "Roll the version back, after seeing what that changes", {"r": "roll_back"}),
    Key("t", "Give the reason for the version, or add to it", {"t": "give_reason"}),
)
LOOKING = (
    Key("Enter Tab", "Read the version on the whole screen, and go back", {"enter d z tab": "read"}),
    Key("Esc", "Go back", {"escape": "back"}),
    Key("q V", "Go back to the first screen", {"q V ctrl+c": "dismiss"}),
    keys.OWN_HELP,
)


class VersionsScreen(Viewer):
    HELP = "Every change to roles, workflows and rules, with its diff and the figures before and after."
    BINDINGS: ClassVar = keys.bind_keys((*LOOKING, *ACTING))
    ACTING, LOOKING = ACTING, LOOKING
    CSS_PATH = "screen.tcss"

    def __init__(self, cockpit: "Cockpit") -> None:
        super().__init__(cockpit)
        self._list, self._text = Listing(COLUMNS, lambda _: Content(), "versions"), Document(id="version")
        self._list.border_title = line("Versions")
        self._list.add_class("current")
        self._told_of: int | None = None
        self._compared: tuple[object, Comparison] | None = None

    @property
    def _is_reading(self) -> bool:
        return not self._list.display

    def compose(self) -> ComposeResult:
        yield from (self._list, self._text, self.footer)

    async def read(self) -> None:
        found = await self.reader.read(versions.latest, None, MOST_LISTED)
        self._list.show_all({each.version.id: each for each in found}, WHEN_EMPTY)

    def show_problem(self, sentence: str) -> None:
        self._list.show_problem(sentence)
        self.show_keys([])

    async def action_move(self, lines: int) -> None:
        if self._is_reading:
            await self._text.move(lines)
        else:
            await self._list.move(lines)
            await self.reload(everything=False)

    async def action_page(self, way: int) -> None:
        await self.action_move(
            way * (self._text.size.height - 1 if self._is_reading else self._list.rows_in_view)
        )

    async def action_jump(self, way: int) -> None:
        await (self._text if self._is_reading else self._list).jump(way)
        await self.reload(everything=False)

    async def action_read(self) -> None:
        await self._text.jump(-1)
        self._list.display = self._is_reading or not self._list.selected
        self._text.set_class(self._is_reading, "current")
        self._show_keys()

    async def action_back(self) -> None:
        if self._is_reading:
            await self.action_read()
        else:
            self.dismiss()

    async def action_roll_back(self) -> None:
        if row := self._list.selected:
            try:
                planned = await self.cockpit.consult(rollbacks.plan, row.subject.version.id)
            except Refusal as refusal:
                self.footer.refuse(refusal.sentence)
            else:
                await self.cockpit.push_screen(RollbackDialog(self.cockpit, planned))

    async def action_give_reason(self) -> None:
        if row := self._list.selected:
            await self.cockpit.push_screen(ReasonDialog(self.cockpit, row.subject.version))

    async def follow_selection(self) -> None:
        if row := self._list.selected:
            version = row.subject.version
            try:
                blocks = await self._tell(version.id)
            except Exception as error:
                blocks = [Paragraph(self.explain(error), BAD)]
            self._text.show(blocks, from_top=version.id != self._told_of)
            self._told_of = version.id
            overview = self.cockpit.board.overview
            when = moment(version.created_at, overview.status.timezone if overview else None)
            title = line(f"{version.label} of {version.direction}, {when}")
            if title.markup != self._text.border_title:
                self._text.border_title = title
        self._show_keys()

    async def _tell(self, version_id: int) -> list[Block]:
        read = self.reader.read
        found = await read(versions.detail, version_id)
        basis = (found.version, len(self._list.rows), await read(before_and_after.finished_count))
        if not self._compared or self._compared[0] != basis:
            self._compared = basis, await read(before_and_after.compare, found.version)
        return [*_blocks(found, self._compared[1])]

    def _show_keys(self) -> None:
        row = self._list.selected
        acting: list[Hint] = [("r", "roll back")] * bool(row and row.subject.can_roll_back)
        acting += [("t", "reason"), ("j k", "scroll") if self._is_reading else ("enter", "read")] * bool(row)
        self.footer.show(acting)


def _blocks(found: Detail, compared: Comparison) -> Iterator[Block]:
    yield from (Paragraph(text, label=label, indent=10) for label, text in found.facts)
    yield from (BLANK, Diff(cut_middle(found.diff, LONGEST_DIFF)))
    if len(found.diff) > LONGEST_DIFF:
        yield Paragraph(f"`holdco version show {found.version.label}` prints all of it.", WARNING)
    for group in compared.groups:
        yield from (BLANK, Heading(group.title))
        yield from (Paragraph(f"{old} → {new}", label=name, indent=20) for name, old, new in group.rows)
    yield from [BLANK] * bool(compared.cautions)
    yield from (Paragraph(each, MUTED) for each in compared.cautions)
