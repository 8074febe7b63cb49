"""The cards that wait for the founder, oldest first."""

from functools import partial

from textual.content import Content

from holdco.cockpit.drawing import MUTED, WARNING, fit, line, spread
from holdco.cockpit.panes.pane import Pane, name_width
from holdco.cockpit.widgets.rows import Row
from holdco.cockpit.wording import span
from holdco.company.cards import Card, Kind
from holdco.views.background import BackgroundReader
from holdco.views.overview import Overview

WIDE = 56


class FounderQueue(Pane):
    ALWAYS_MARKS_SELECTION = True  # a and r act on it from any pane

    def __init__(self, reader: BackgroundReader) -> None:
        super().__init__(3, "Founder queue", reader)
        self._count = 0

    async def load(self, overview: Overview) -> None:
        self._count = overview.status.open_cards
        names = max(name_width(overview, 12), len("holding"))
        self.show(
            [Row(card.id, card, partial(_draw, card, overview.now, names)) for card in overview.cards],
            "Nothing needs you. Whatever only you may decide will wait here.",
        )

    def summary(self) -> Content:
        return line((f"{self.place + 1} of {self._count:,}" if self.rows else "", MUTED))


def sort_of(card: Card) -> str:
    """For an action, its class says more than its kind."""
    return card.card_class if card.kind == Kind.ACTION else card.kind.replace("_", " ")


def _draw(card: Card, now: int, names: int, width: int) -> Content:
    columns = line(fit(sort_of(card), 12), " ", fit(card.unit, names), " ") if width >= WIDE else line()
    left = line((card.label, f"bold {WARNING}"), " ", columns.stylize(MUTED), card.title)
    if card.default_at:
        return spread(left, (f"{span(card.default_at - now)} left", WARNING), width)
    return spread(left, (span(now - card.created_at), MUTED), width)
