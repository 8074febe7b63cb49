"""What a dialog asks with. No cursor blinks, and pasted text arrives whole and printable."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from holdco.cockpit.drawing import ACCENT, MUTED, line, spread
from holdco.cockpit.keys import bind, in_latin
from holdco.cockpit.widgets.canvas import Canvas
from holdco.text import printable


def _in_typing_order(bindings: Sequence[BindingType]) -> list[BindingType]:
    """Otherwise letters that arrive together with a Backspace overtake it."""
    return [replace(binding, priority=True) for binding in Binding.make_bindings(bindings)]


class LineField(Input):
    BINDINGS: ClassVar = _in_typing_order(Input.BINDINGS)

    def __init__(self, placeholder: str = "", id: str | None = None) -> None:
        super().__init__(placeholder=printable(placeholder), id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        event.text = printable(" ".join(event.text.split()))


class LinesField(TextArea):
    BINDINGS: ClassVar = _in_typing_order(TextArea.BINDINGS)

    def __init__(self, placeholder: str, id: str | None = None) -> None:
        super().__init__(placeholder=Content(placeholder), id=id, compact=True, highlight_cursor_line=False)
        self.cursor_blink = False

    @property
    def filled_lines(self) -> list[str]:
        return [each.strip() for each in self.text.splitlines() if each.strip()]

    def on_paste(self, event: events.Paste) -> None:
        event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))


class Choice(Canvas, can_focus=True):
    """One of several, on one line. A letter goes to the next choice that begins with it."""

    BINDINGS: ClassVar = bind({"right space": "turn(1)", "left": "turn(-1)"})

    class Turned(Message):
        pass

    def __init__(self, choices: Sequence[str], place: int = 0) -> None:
        super().__init__()
        self.choices = choices
        self.place = place

    @property
    def value(self) -> str:
        return self.choices[self.place]

    def action_turn(self, way: int) -> None:
        self.place = (self.place + way) % len(self.choices)
        self.redraw()
        self.post_message(self.Turned())

    def offer(self, choices: Sequence[str]) -> None:
        """The choice stays if it is among the new ones."""
        self.choices, self.place = choices, choices.index(self.value) if self.value in choices else 0
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        if event.is_printable and event.character:
            following = [*self.choices[self.place + 1 :], *self.choices[: self.place]]
            for steps, choice in enumerate(following, start=1):
                if choice.casefold().startswith((letter := event.character.casefold(), in_latin(letter))):
                    return self.action_turn(steps)
        return None

    def on_click(self) -> None:
        self.action_turn(1)

    def draw(self, width: int, height: int) -> list[Content]:
        chosen = line((f"● {self.value}", f"bold {ACCENT}"))
        every = Content("  ").join(
            chosen if place == self.place else line((f"○ {choice}", MUTED))
            for place, choice in enumerate(self.choices)
        )
        if every.cell_length <= width:
            return [every]
        return [spread(chosen, (f"‹ {self.place + 1} of {len(self.choices)} ›", MUTED), width)]


def labelled(label: str, field: Widget, columns: int | None = None) -> Horizontal:
    name = Static(line(label), classes="label")
    name.styles.min_width = columns
    return Horizontal(name, field, classes="field")
