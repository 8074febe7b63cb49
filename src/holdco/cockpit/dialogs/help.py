"""What a screen or a pane shows, its keys as they are mapped, and what the marks mean."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit import keys
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.drawing import ACCENT, MUTED
from holdco.cockpit.widgets.document import Passage
from holdco.cockpit.widgets.paragraphs import Block, Heading, Paragraph
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.cockpit.wording import TASK_MARKS

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit
    from holdco.cockpit.board import Board

KEY_COLUMNS = 11
MOST_KEYS = 4  # of one action


class Help(Scrolling, Dialog):
    BINDINGS: ClassVar = [*keys.bind_keys(keys.MOVING), *keys.bind({"q ? enter": "leave"})]

    def __init__(
        self,
        cockpit: "Cockpit",
        acting: Sequence[keys.Key] = (),
        looking: Sequence[keys.Key] = (),
        opening: Sequence[Block] = (),
        first: Sequence[keys.Key] = (),
    ) -> None:
        """Of the screen in view. Whatever else it binds is listed too."""
        super().__init__(cockpit, "Help", [("j k", "scroll"), ("esc", "back")])
        screen = cockpit.screen
        keymap = cockpit.remapping.of(screen)
        moving = [
            key for key in keys.MOVING if any(each.call in key.actions.values() for each in keymap.actions)
        ]
        told = {call for key in (*acting, *looking, *moving) for call in key.actions.values()}
        others = [
            keys.Key(" ".join(map(keys.written, each.keys)), each.meaning, {})
            for each in keymap.actions
            if each.call not in told
        ]
        blocks = [*opening] or [Paragraph(screen.HELP or "")]
        groups = (
            {"Act": acting, "Look": [*looking, *others, *moving]}
            if acting
            else {"Keys": [*looking, *others, *moving]}
        )
        shown = {key.shown: keymap.shown(key.shown, MOST_KEYS) for group in groups.values() for key in group}
        columns = max(KEY_COLUMNS, *(len(each) + 1 for each in shown.values()))

        def explained(group: Iterable[keys.Key]) -> list[Block]:
            return [Paragraph(key.meaning, "", shown[key.shown], f"bold {ACCENT}", columns) for key in group]

        blocks += explained({key.shown: key for key in first}.values())
        for heading, group in groups.items():
            blocks += [Heading(heading), *explained(key for key in group if key not in first)]
        marks = "  ".join(f"{mark} {state}" for state, (mark, _) in TASK_MARKS.items())
        blocks += [
            Heading("Marks"),
            Paragraph(marks, label="Tasks", indent=columns),
            Paragraph("● done  ◐ in hand  ○ to come", label="Steps", indent=columns),
            Heading("Your own keys"),
            Paragraph(f"`Edit your own settings`, in the palette. This screen is `{keymap.screen}`.", MUTED),
        ]
        self.document = Passage(blocks)

    def compose_body(self) -> ComposeResult:
        yield self.document


def board_help(board: "Board") -> Help:
    """The focused pane and its keys come first."""
    pane, calls = board.current, [f"command('{name}')" for name in board.current.COMMANDS]
    own = [key for call in calls for key in (*keys.ACTING, *keys.LOOKING) if call in key.actions.values()]
    opening: list[Block] = [Heading(pane.TITLE), Paragraph(pane.HELP or "")]
    return Help(board.cockpit, keys.ACTING, keys.LOOKING, opening, own)
