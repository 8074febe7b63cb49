"""The line in which a pane's filter is typed. What the words mean is the pane's affair."""

from collections.abc import Sequence
from typing import ClassVar

from holdco.cockpit.keys import bind
from holdco.cockpit.widgets.fields import LineField


class FilterField(LineField):
    BINDINGS: ClassVar = bind({"up": "recall(-1)", "down": "recall(1)"})

    def __init__(self, placeholder: str, earlier: Sequence[str], in_force: str = "") -> None:
        """`earlier` are the filters used before, oldest first."""
        super().__init__(placeholder)
        self._filters = [*(each for each in earlier if each != in_force), in_force]
        self._place = len(self._filters) - 1

    def on_mount(self) -> None:
        self.action_recall(0)

    def action_recall(self, way: int) -> None:
        self._place = max(0, min(self._place + way, len(self._filters) - 1))
        self.value = self._filters[self._place]
        self.cursor_position = len(self.value)
