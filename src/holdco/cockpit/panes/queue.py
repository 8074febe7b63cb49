"""The cards that wait for the founder, oldest first, and under them those that are held back."""

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import groupby

from textual.content import Content

from holdco.cockpit.describe_card import sort_of
from holdco.cockpit.drawing import MUTED, STRONG, WARNING, fit, line, spread
from holdco.cockpit.panes.pane import Pane, Subject, name_width
from holdco.cockpit.widgets.rows import Row
from holdco.cockpit.wording import span
from holdco.company.cards import Card
from holdco.company.founder_queue import PACK, Lane, Place
from holdco.names import HOLDING, direction_of
from holdco.text import counted
from holdco.views.background import BackgroundReader
from holdco.views.cards import held_back
from holdco.views.overview import MOST_CARDS, Overview

WIDE = 56
ROWS_WHEN_SHORT = 3
HELD_BACK = "held back"
PLACES: dict[str, str] = {Place.WAITING: "waiting", Place.SNOOZED: "snoozed", Place.WITH_LEAD: "with lead"}


class FounderQueue(Pane):
    ALWAYS_MARKS_SELECTION = True  # a and r act on it from any pane
    TITLE, FILTER_TITLE = "Founder queue", "Filter the founder queue"
    HELP = (
        "The cards that only you may decide, oldest first. The last row lists those that wait for room, "
        "are snoozed or are with a lead. The selected card can be decided from any pane."
    )
    COMMANDS = ("approve", "reject", "snooze", "why", "note", "converse", "filter", "new_task", "portfolio")

    def __init__(self, reader: BackgroundReader) -> None:
        super().__init__(3, reader)
        self._is_unfolded = False
        self._held_back = ""
        self._hidden = 0  # cards of other directions

    @property
    def card(self) -> Card | None:
        return self.subject if isinstance(self.subject, Card) else None

    @property
    def lack_of_card(self) -> str:
        if not self.rows and (self._hidden or self.filter):
            return "No card is in view. Esc shows them all."
        return "Select a card in pane 3 first." if self.rows else "No card waits for you."

    def select_card(self, card: Card) -> bool:
        """False if it is not listed."""
        self.select_key(_key(card))
        return bool(self.selected and self.selected.key == _key(card))

    @property
    def fold_hint(self) -> str | None:
        if self.selected and self.selected.key == HELD_BACK:
            return "fold" if self._is_unfolded else "list"
        return None

    def fold(self, unfold: bool) -> None:
        if self._is_unfolded and not unfold:
            self.select_key(HELD_BACK)
        self._is_unfolded = unfold

    async def load(self, overview: Overview) -> None:
        counts = overview.status.card_places
        self._held_back = ", ".join(
            f"{counts[each]:,} {word}" for each, word in PLACES.items() if counts[each]
        )
        cards = [each for each in overview.cards if self.is_in_scope(each.unit)]
        rows, self._hidden = list(_rows(cards, overview)), len(overview.cards) - len(cards)
        if self._held_back:
            text = (f"{'▾' if self._is_unfolded else '▸'} {self._held_back}", MUTED)
            rows.append(Row(HELD_BACK, overview.units[HOLDING], partial(fit, text)))
            if self._is_unfolded:
                held = [each for each in await self.reader.read(held_back) if self.is_in_scope(each.unit)]
                rows += _rows(held[:MOST_CARDS], overview)
        self.show_title("" if self.scope else _fullness(overview, self.app.size.width >= 2 * WIDE + 20))
        if not self.scope:  # or the portfolio would change its height as its selection moves
            self.set_class(len(rows) > ROWS_WHEN_SHORT, "long")
        # A card that arrives in a queue which had only the count should be the one that a and r act on.
        had_only_the_count = self.fold_hint == "list" and self.place == 0
        advice = "Nothing needs you. Whatever only you may decide will wait here."
        if self._hidden:
            advice = "Nothing of this direction needs you. Esc shows the cards of the others."
        self.show_filtered(rows, advice, at=0 if had_only_the_count else None)

    def summary(self) -> Content:
        elsewhere = f"{counted(self._hidden, 'card')} elsewhere" if self._hidden else ""
        return line((" · ".join(filter(None, [elsewhere, self._held_back])), WARNING))


def _fullness(overview: Overview, is_wide: bool) -> str:
    shown, caps = overview.shown_by_lane, overview.card_caps
    decisions = f"{shown[Lane.DECISION]} of {caps[Lane.DECISION]}"
    if not is_wide:
        others = shown.total() - shown[Lane.DECISION]
        return decisions + f", +{others}" * bool(others)
    lanes = {
        Lane.MANUAL: f"manual {shown[Lane.MANUAL]} of {caps[Lane.MANUAL]}",
        Lane.PACK: f"pack {shown[Lane.PACK]} of {caps[Lane.PACK]}",
        Lane.URGENT: f"{shown[Lane.URGENT]} urgent",
        Lane.WEEKLY: "weekly review",
    }
    return ", ".join([decisions, *(text for lane, text in lanes.items() if shown[lane])])


def _rows(cards: list[Card], overview: Overview) -> Iterator[Row[Subject]]:
    names = max(name_width(overview, 12), len(HOLDING))
    for (sheet, place), group in groupby(cards, lambda card: (card.sheet, card.place)):
        items = list(group)
        is_pack = sheet.startswith(PACK) and len(items) > 1
        if is_pack:
            about = "weekly review" if items[0].lane == Lane.WEEKLY else direction_of(items[0].unit)
            title = line((f"Pack of {len(items):,}", STRONG), (f" · {about}", MUTED))
            yield Row((sheet, place), items[0], partial(fit, title))
        for card in items:
            branch = ("└ " if card is items[-1] else "├ ") * is_pack
            yield Row(_key(card), card, partial(_draw, card, branch, overview.now, names))


def _key(card: Card) -> Hashable:
    """A table's id changes with each row that joins it."""
    return card.sheet if card.is_row and card.place != Place.WITH_LEAD else card.id


def _draw(card: Card, branch: str, now: int, names: int, width: int) -> Content:
    kind = fit(sort_of(card), 12 - len(branch))
    columns = line(kind, " ", fit(card.unit, names), " ") if width >= WIDE else line()
    label = (card.label, f"bold {WARNING}" if card.place == Place.SHOWN else MUTED)
    left = line((branch, MUTED), label, " ", columns.stylize(MUTED), card.title)
    if card.default_at:
        return spread(left, (f"{span(card.default_at - now)} left", WARNING), width)
    return spread(left, (PLACES.get(card.place) or span(now - card.created_at), MUTED), width)
