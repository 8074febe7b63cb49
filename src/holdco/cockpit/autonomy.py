"""The autonomy screen: what each role may do without the founder, and how often they have agreed with it."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.content import Content

from holdco.cockpit import keys
from holdco.cockpit.browsing.viewer import Viewer
from holdco.cockpit.dialogs.autonomy import RevokeDialog, TermsDialog
from holdco.cockpit.drawing import GOOD, MUTED, STRONG, WARNING, line, spread
from holdco.cockpit.widgets.rows import Row
from holdco.cockpit.widgets.tall_rows import TallRows
from holdco.company.autonomy import autonomy_settings
from holdco.company.autonomy.levels import Level
from holdco.company.autonomy.standings import Standing
from holdco.refusal import Refusal
from holdco.views.autonomy import every_standing

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

WHEN_EMPTY = (
    "No role holds an action, and none has a record yet. Declare an action under [actions] in holding.toml, "
    "and add its name to a direction's capabilities."
)


class AutonomyScreen(Viewer):
    HELP = "What each role may do without you, and how often you have agreed with it."
    BINDINGS: ClassVar = keys.bind({"enter": "set", "r": "revoke"})

    def __init__(self, cockpit: "Cockpit") -> None:
        super().__init__(cockpit)
        self._rows = TallRows[Standing](_particulars, id="standings")
        self._rows.border_title = line("Autonomy")

    def compose(self) -> ComposeResult:
        yield from (self._rows, self.footer)

    async def read(self) -> None:
        found = await self.reader.read(every_standing)
        self._rows.show([Row(each.post, each, partial(_heading, each)) for each in found], WHEN_EMPTY)

    def show_problem(self, sentence: str) -> None:
        self._rows.show_problem(sentence)
        self.show_keys([])

    async def action_move(self, rows: int) -> None:
        await self._rows.move(rows)
        self.footer.hush()
        await self.follow_selection()

    async def action_page(self, way: int) -> None:
        await self.action_move(way * self._rows.rows_in_view)

    async def action_jump(self, way: int) -> None:
        await self.action_move(way * len(self._rows.rows))

    async def action_set(self) -> None:
        await self._open(TermsDialog)

    async def action_revoke(self) -> None:
        await self._open(RevokeDialog)

    async def _open(self, dialog: type[TermsDialog | RevokeDialog]) -> None:
        self.footer.hush()
        if not (row := self._rows.selected):
            return
        try:
            autonomy_settings.require_action(row.subject.post)
        except Refusal as refusal:
            self.footer.refuse(refusal.sentence)
        else:
            await self.cockpit.push_screen(dialog(self.cockpit, row.subject, self._changed))

    async def _changed(self, standing: Standing) -> None:
        await self.reload()
        self.footer.say(" ".join(standing.sentences))

    async def follow_selection(self) -> None:
        row = self._rows.selected
        acting = [("enter", "set"), ("r", "revoke")] if row and not row.subject.post.is_step else []
        self.footer.show([*acting, *[("j k", "move")] * bool(row)])


def _heading(standing: Standing, width: int) -> Content:
    direction, role, action = standing.post
    style = "" if standing.level is Level.ASK_FOUNDER else GOOD
    level = line((standing.level.value, style), (f" {f'({standing.source})':<9}", MUTED))
    return spread(line(direction, (" · ", MUTED), role, (" · ", MUTED), (action, STRONG)), level, width)


def _particulars(standing: Standing) -> Content:
    parts = (
        ("" if standing.is_held else "not among its capabilities", WARNING),
        (standing.limits, ""),
        (f"agreed {standing.agreement}" if standing.track else "keeps no record", MUTED),
        (standing.prospect, MUTED),
    )
    return line((" · ", MUTED)).join(line(part) for part in parts if part[0])
