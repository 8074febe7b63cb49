"""What the four panes share."""

from holdco.cockpit.drawing import line
from holdco.cockpit.widgets.rows import Rows
from holdco.company.cards import Card
from holdco.company.tasks import Task
from holdco.views.background import BackgroundReader
from holdco.views.journal import Entry
from holdco.views.overview import Overview
from holdco.views.portfolio import Unit

Subject = Unit | Task | Card | Entry


class Pane(Rows[Subject], can_focus=True):
    def __init__(self, number: int, title: str, reader: BackgroundReader) -> None:
        super().__init__()
        self.reader = reader
        self.is_current = False
        self.border_title = line(f"{number} {title}")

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


def unreadable(error: Exception) -> str:
    return f"Cannot read the store: {str(error) or type(error).__name__}. Trying again."


def name_width(overview: Overview, most: int) -> int:
    """Of a column of directions."""
    return min(most, max((line(unit.name).cell_length for unit in overview.directions), default=0))
