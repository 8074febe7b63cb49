"""The last line: the keys that do something now, or for a moment the outcome of the last one."""

from collections.abc import Sequence

from textual.content import Content
from textual.timer import Timer

from holdco.cockpit.drawing import BAD, GOOD, Hint, hints, spread
from holdco.cockpit.widgets.canvas import Canvas
from holdco.cockpit.widgets.paragraphs import Paragraph

MESSAGE_SECONDS = 4


class Footer(Canvas):
    _keys: Sequence[Hint] = ()
    _always: Sequence[Hint] = ()
    _message: Paragraph | None = None
    _timer: Timer | None = None

    def show(self, keys: Sequence[Hint], always: Sequence[Hint] = ()) -> None:
        """The last of `keys` are left out when there is no room."""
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

    def draw(self, width: int, height: int) -> list[Content]:
        if self._message:
            return self._message.lines(width)
        keys, always = list(self._keys), hints(self._always)
        while keys and hints(keys).cell_length + always.cell_length + 2 > width:
            keys.pop()
        return [spread(hints(keys), always, width)]

    def _set_message(self, message: Paragraph | None) -> None:
        if self._timer:
            self._timer.stop()
        self._message = message
        self.styles.height = min(4, len(message.lines(max(20, self.size.width)))) if message else 1
        self.redraw()
