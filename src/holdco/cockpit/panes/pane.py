"""What the four panes share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, cast

from rich.cells import cell_len

from holdco.cockpit.drawing import line
from holdco.cockpit.widgets.rows import Row, Rows
from holdco.company.cards import Card
from holdco.company.tasks import Task
from holdco.names import direction_of
from holdco.text import one_line
from holdco.views.background import BackgroundReader
from holdco.views.journal import Entry
from holdco.views.overview import Overview
from holdco.views.portfolio import Unit
from holdco.views.search.query import words_of

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

Subject = Unit | Task | Card | Entry


class Pane(Rows[Subject], can_focus=True):
    TITLE: ClassVar[str]
    COMMANDS: ClassVar[Sequence[str]]  # those that the footer offers while it has the keys
    FILTER_TITLE: ClassVar[str]
    ADVICE: ClassVar[Sequence[str]] = ("Only rows with all of these words, or their beginnings, are shown.",)

    def __init__(self, number: int, reader: BackgroundReader) -> None:
        super().__init__()
        self.reader = reader
        self.is_current = False
        self.scope = ""  # the direction that is selected in the portfolio
        self.filter = ""
        self.earlier_filters: list[str] = []
        self._number = number
        self.show_title()

    @property
    def subject(self) -> Subject | None:
        return self.selected.subject if self.selected else None

    @property
    def fold_hint(self) -> str | None:
        """What Enter would do to the selected row, if it folds at all."""
        return None

    def fold(self, unfold: bool) -> None:
        """Takes effect at the next load."""

    async def load(self, overview: Overview) -> None:
        raise NotImplementedError

    async def narrow(self, typed: str) -> None:
        """Takes effect at the next load."""
        self.filter = typed
        self.earlier_filters = [*dict.fromkeys(filter(None, [*self.earlier_filters, typed]))]

    def show_title(self, *notes: str) -> None:
        typed = f" / {one_line(self.filter, 40)}" if self.filter else ""
        title = line(" · ".join(filter(None, [f"{self._number} {self.TITLE}", self.scope, *notes])), typed)
        if title.markup != self.border_title:
            self.border_title = title

    def is_in_scope(self, unit: str) -> bool:
        return self.scope in ("", direction_of(unit))

    def show_filtered(
        self, rows: Sequence[Row[Subject]], when_empty: str = "", at: int | None = None
    ) -> None:
        if self.filter and rows:
            words = words_of(self.filter)
            rows = [row for row in rows if words and _has_words(row.subject, words)]
            when_empty = (
                "Nothing here has those words. Esc clears the filter, and the palette finds any task."
            )
        self.show(rows, when_empty, at)

    def key(self, default: str) -> str:
        """As it is mapped, for advice."""
        return cast("Cockpit", self.app).remapping.of(self.screen).shown(default)


def _has_words(subject: Subject, words: Sequence[str]) -> bool:
    fields = ("label", "name", "title", "unit", "state", "kind", "stage", "waiting_on")
    own = words_of(" ".join(str(getattr(subject, each, None) or "") for each in fields))
    text = " " + " ".join([*own, *(each.lstrip("0") for each in own if each.isdigit())])
    return all(f" {word}" in text for word in words)


def unreadable(error: Exception) -> str:
    return f"Cannot read the store: {str(error) or type(error).__name__}. Trying again."


def name_width(overview: Overview, most: int) -> int:
    """Of a column of directions."""
    return min(most, max((cell_len(unit.name) for unit in overview.directions), default=0))
