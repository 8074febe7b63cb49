"""The help and the palette of a screen that has none of its own, and what the mouse does on every screen."""

from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.screen import Screen

from holdco.cockpit import keys
from holdco.cockpit.commands import Command
from holdco.cockpit.widgets.rows import Rows

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


async def show_help(cockpit: "Cockpit") -> None:
    from holdco.cockpit.dialogs.help import Help

    await cockpit.push_screen(Help(cockpit))


async def show_palette(cockpit: "Cockpit") -> None:
    from holdco.cockpit.dialogs.palette import Palette

    screen = cockpit.screen
    moving = {call for key in keys.MOVING for call in key.actions.values()}
    own = [
        Command(each.meaning, keys.written(each.keys[0]), partial(cockpit.run_action, each.call, screen))
        for each in cockpit.remapping.of(screen).actions
        if each.call not in moving and each.name != "palette"
    ]
    await cockpit.push_screen(Palette(cockpit, [*own, *cockpit.board.commands.from_anywhere()]))


async def click_key(cockpit: "Cockpit", screen: Screen[object], key: str) -> None:
    """It runs that screen's action and sends no key, so it cannot reach a dialog that has opened since."""
    if screen is cockpit.screen and (action := cockpit.remapping.of(screen).action_on(key)):
        cockpit.footer.hush()
        await cockpit.run_action(action.call, screen)


async def open_by_double_click(cockpit: "Cockpit", event: events.Click) -> None:
    """Not in a dialog, where Enter confirms, unless all that it does there is to open."""
    rows = event.widget
    if event.chain == 2 and event.button == 1 and isinstance(rows, Rows) and rows.is_attached:
        screen, offset = rows.screen, event.screen_offset - rows.content_region.offset
        may_open = not screen.is_modal or getattr(screen, "OPENS_BY_DOUBLE_CLICK", False)
        if may_open and rows.selected and rows.place_at(offset.y) == rows.place:
            await click_key(cockpit, screen, "enter")
