"""Copying by OSC 52, so that it reaches the clipboard at the founder's end of an SSH connection."""

from typing import TYPE_CHECKING

from textual.widget import Widget

from holdco.cockpit.footer import Footer
from holdco.cockpit.header import Header
from holdco.cockpit.widgets.canvas import Canvas
from holdco.cockpit.widgets.document import Document
from holdco.company.cards import Card
from holdco.company.tasks import Task
from holdco.names import entry_label
from holdco.text import counted, printable
from holdco.views.journal import Entry
from holdco.views.portfolio import Unit

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


def copy(app: "Cockpit") -> None:
    """The id of what is selected in a pane, and anywhere else the text in view."""
    board = app.board
    if app.screen is board and not isinstance(board.current, Document):
        text = what = _id_of(board.subject)
    else:
        text = _in_view(board.current if app.screen is board else app.screen)
        what = counted(text.count("\n") + 1, "line")
    if not text:
        app.footer.refuse("There is nothing to copy here.")
        return
    app.copy_to_clipboard(printable(text))  # it may be pasted into a shell
    app.footer.say(f"Sent {what} to the terminal's clipboard.")


def _id_of(subject: object) -> str:
    if isinstance(subject, Task | Card):
        return subject.label
    if isinstance(subject, Entry):
        return entry_label(subject.seq)
    return subject.name if isinstance(subject, Unit) else ""


def _in_view(holder: Widget) -> str:
    """Without borders, header or footer."""
    shown = (each for each in holder.walk_children(Canvas, with_self=True) if each.is_on_screen)
    texts = (_text_of(each) for each in shown if not isinstance(each, Header | Footer))
    return "\n\n".join(filter(None, texts))


def _text_of(canvas: Canvas) -> str:
    return "\n".join(canvas.render_line(y).text.rstrip() for y in range(canvas.size.height)).strip("\n")
