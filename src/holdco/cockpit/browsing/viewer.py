"""What the views share: two lines of summary, a footer, help, and reading the store again when it changes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Container

from holdco.cockpit import keys
from holdco.cockpit.drawing import BAD, Hint, line
from holdco.cockpit.footer import Footer
from holdco.cockpit.keys import Key
from holdco.cockpit.lifetime import Transient
from holdco.cockpit.panes.pane import unreadable
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.cockpit.widgets.rows import Rows
from holdco.refusal import Refusal

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

SIDE_BY_SIDE_COLUMNS = 76

LEAVING = (
    Key("Esc", "Go back", {"escape": "back"}),
    Key("q", "Leave this view", {"q ctrl+c": "dismiss"}),
    keys.OWN_HELP,
)
READING = (
    Key("Tab", "Go between the list and its detail", {"tab shift+tab": "switch"}),
    Key("z", "Read the detail on the whole screen", {"z d": "zoom"}),
)


class Viewer(Transient, inherit_bindings=False):
    CSS_PATH: ClassVar[Path | str] = Path(__file__).with_name("screens.tcss")
    AUTO_FOCUS = ""
    BINDINGS: ClassVar = keys.bind_keys((*keys.MOVING, *LEAVING))
    ACTING: ClassVar[Sequence[Key]] = ()
    LOOKING: ClassVar[Sequence[Key]] = LEAVING

    def __init__(self, cockpit: "Cockpit") -> None:
        super().__init__()
        self.cockpit, self.reader = cockpit, cockpit.reader
        self.summary, self.footer = Document(id="summary"), Footer()

    async def read(self) -> None:
        raise NotImplementedError

    async def follow_selection(self) -> None:
        """Show what goes with the selection, and the keys that apply to it."""

    async def begin(self) -> None:
        """Unlike `on_mount`, a subclass's takes the place of this one."""
        self.show_keys([])
        await self.reload()

    async def on_mount(self) -> None:
        await self.begin()

    async def on_rows_pointed(self) -> None:
        await self.reload(everything=False)

    async def reload(self, everything: bool = True) -> None:
        await self.in_turn(partial(self._read_and_follow, everything))

    async def _read_and_follow(self, everything: bool) -> None:
        try:
            if everything:
                await self.read()
            await self.follow_selection()
        except Exception as error:
            self.show_problem(self.explain(error))

    def explain(self, error: Exception) -> str:
        """A read that failed is tried again, unless it was refused."""
        if isinstance(error, Refusal):
            return error.sentence
        self.cockpit.board.has_problem = True
        return unreadable(error)

    def show_problem(self, sentence: str) -> None:
        self.summary.show([Paragraph(sentence, BAD)])

    def show_keys(self, hints: Sequence[Hint]) -> None:
        self.footer.show(hints)

    async def action_command(self, name: str) -> None:
        await self.cockpit.board.commands.attempt(getattr(self, name))

    async def action_back(self) -> None:
        self.dismiss()

    async def action_help(self) -> None:
        from holdco.cockpit.dialogs.help import Help

        await self.cockpit.push_screen(Help(self.cockpit, self.ACTING, self.LOOKING))


class Browser(Viewer, inherit_bindings=False):
    """A list, with the detail of its selection beside it."""

    BINDINGS: ClassVar = keys.bind_keys((*keys.MOVING, *READING, *LEAVING))
    LOOKING: ClassVar[Sequence[Key]] = (*READING, *LEAVING)

    def __init__(self, cockpit: "Cockpit", rows: Rows[Any]) -> None:
        super().__init__(cockpit)
        self._list, self.detail = rows, Document(id="particulars")
        self._body = Container(rows, self.detail, id="browser")
        self._is_reading = self._is_zoomed = False
        self._detail_of: object = None

    def compose(self) -> ComposeResult:
        yield from (self.summary, self._body, self.footer)

    def on_resize(self) -> None:
        self._arrange()

    def on_click(self, event: events.Click) -> None:
        if event.widget is (self._list if self._is_reading else self.detail):
            self.action_switch()

    def tell(self, title: str, blocks: Sequence[Block]) -> None:
        """The detail keeps its place for as long as the selection is the same."""
        key = self._list.selected and self._list.selected.key
        self.detail.border_title = line(title)
        self.detail.show(blocks, from_top=key != self._detail_of)
        self._detail_of = key

    async def action_move(self, lines: int) -> None:
        await (self.detail if self._is_reading else self._list).move(lines)
        await self.reload(everything=False)

    async def action_page(self, way: int) -> None:
        current = self.detail if self._is_reading else self._list
        await self.action_move(way * max(1, current.size.height - 1))

    async def action_jump(self, way: int) -> None:
        await (self.detail if self._is_reading else self._list).jump(way)
        await self.reload(everything=False)

    def action_switch(self) -> None:
        self._is_reading, self._is_zoomed = not self._is_reading, False
        self._arrange()

    def action_zoom(self) -> None:
        self._is_reading = self._is_zoomed = not self._is_zoomed
        self._arrange()

    async def action_back(self) -> None:
        if self._is_reading:
            self.action_switch()
        else:
            self.dismiss()

    def _arrange(self) -> None:
        self._body.set_class(self.app.size.width < SIDE_BY_SIDE_COLUMNS, "stacked")
        self._list.display = not self._is_zoomed
        self._list.set_class(not self._is_reading, "current")
        self.detail.set_class(self._is_reading, "current")
