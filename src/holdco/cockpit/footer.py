"""The last line: the keys that do something now, or for a moment the outcome of the last one."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from textual import events
from textual.content import Content
from textual.timer import Timer

from holdco.cockpit.any_screen import click_key
from holdco.cockpit.drawing import BAD, GOOD, HINT_GAP, Hint, hints, spread
from holdco.cockpit.widgets.canvas import Canvas
from holdco.cockpit.widgets.paragraphs import Paragraph

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

MESSAGE_SECONDS = 4
BACK, MORE, HELP = ("esc", "back"), (":", "more"), ("?", "help")


class Footer(Canvas):
    _keys: Sequence[Hint] = ()
    _always: Sequence[Hint] = ()
    _key_at: Sequence[tuple[range, str]] = ()  # the columns of each hint, and its key
    _message: Paragraph | None = None
    _timer: Timer | None = None

    def show(self, keys: Sequence[Hint], always: Sequence[Hint] = (BACK, HELP)) -> None:
        """The last of `keys` are left out when there is no room. Each is given by its default key."""
        self._keys, self._always = keys, always
        self.redraw()

    def say(self, sentence: str) -> None:
        self._set_message(Paragraph(sentence, label="✓", label_style=GOOD, indent=2))
        self._timer = self.set_timer(MESSAGE_SECONDS, self.hush)

    def refuse(self, sentence: str) -> None:
        """Stays until the next key."""
        self._set_message(Paragraph(sentence, BAD, label="✗", label_style=BAD, indent=2))

    def hush(self) -> None:
        if self._message:
            self._set_message(None)

    def on_click(self, event: events.Click) -> None:
        """The second click of two does nothing, since the first may have changed the hints."""
        if event.chain > 1 or event.button != 1:
            return
        column = event.screen_x - self.content_region.x
        if self._message:
            self.hush()
        elif key := next((key for columns, key in self._key_at if column in columns), None):
            self.app.call_later(click_key, self.app, self.screen, key)

    def draw(self, width: int, height: int) -> list[Content]:
        if self._message:
            return self._message.lines(width)
        keymap = cast("Cockpit", self.app).remapping.of(self.screen)
        keys, always = (
            [(keymap.shown(key), word) for key, word in each] for each in (self._keys, self._always)
        )
        right = hints(always)
        room = width - right.cell_length
        fitting = [each for each in _columns(keys, self._keys, 0) if each[0].stop + len(HINT_GAP) <= room]
        self._key_at = [*fitting, *_columns(always, self._always, room)]
        return [spread(hints(keys[: len(fitting)]), right, width)]

    def _set_message(self, message: Paragraph | None) -> None:
        if self._timer:
            self._timer.stop()
        self._message = message
        self.styles.height = min(4, len(message.lines(max(20, self.size.width)))) if message else 1
        self.redraw()


def _columns(shown: Sequence[Hint], given: Sequence[Hint], start: int) -> Iterator[tuple[range, str]]:
    for hint, (key, _) in zip(shown, given, strict=True):
        end = start + hints([hint]).cell_length
        yield range(start, end), key.partition(" ")[0]
        start = end + len(HINT_GAP)
