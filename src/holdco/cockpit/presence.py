"""The founder at the keyboard: when they last visited, and how long they spend on each card."""

import asyncio
import sqlite3
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.timer import Timer

from holdco.company import attention
from holdco.company.cards import Card
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.views.cards import CardDetail
from holdco.views.digest import Since, has_news, last_visit

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

LONGEST_GAP_MILLISECONDS = 2 * 60_000  # between keys; in a longer one the founder was not reading
AWAY_MILLISECONDS = 30 * 60_000
SAVE_SECONDS = 2


class Presence:
    def __init__(self, app: "Cockpit") -> None:
        self._app = app
        self._since: Since | None = None  # where the digest begins
        self._visit: Since | None = None  # as last saved
        self._key_at = app.desk.store.clock()
        self._unsaved: Counter[int] = Counter()
        self._saving: Timer | None = None
        self._one_save_at_a_time = asyncio.Lock()
        self._bell_rings: int | None = None

    async def arrive(self) -> None:
        """Before any key is read, so that none meant for the digest can reach the board."""
        with suppress(sqlite3.Error):  # the board shows it
            self._since = self._visit = await self._app.reader.read(last_visit)
            if not self._since:
                self._save_soon()
            elif await self._app.reader.read(has_news, self._since):
                await self.open_digest()
        self.ring_if_due()

    async def open_digest(self) -> None:
        from holdco.cockpit.dialogs.digest import DigestDialog

        await self._app.push_screen(DigestDialog(self._app, self._since))

    def note_key(self) -> None:
        """Call before the key is handled, while the screen is still what the founder was looking at."""
        now = self._app.desk.store.clock()
        gap = now - self._key_at
        if gap > AWAY_MILLISECONDS:
            self._since = self._visit
        card = self._card_in_view()
        if card and gap <= LONGEST_GAP_MILLISECONDS and (spent := min(gap, now - card.created_at)) > 0:
            self._unsaved[card.id] += spent
        self._key_at = now
        self._save_soon()

    def ring_if_due(self) -> None:
        """The runtime decides when, whichever process it is in."""
        if overview := self._app.board.overview:
            before, self._bell_rings = self._bell_rings, overview.status.bell_rings
            if before is not None and self._bell_rings > before:
                self._app.bell()

    async def save(self) -> None:
        async with self._one_save_at_a_time:
            if not self._saving:
                return
            self._saving = None
            times, self._unsaved = self._unsaved, Counter()
            try:
                self._visit = await self._app.at_desk(lambda desk: desk.act(_record, times))
            except Refusal:
                self._unsaved += times  # it goes with the next key

    def _save_soon(self) -> None:
        self._saving = self._saving or self._app.set_timer(SAVE_SECONDS, self._save_aside)

    def _save_aside(self) -> None:
        """A timer's callback runs on the queue of keys, which a busy store must not hold up."""
        self._app.run_worker(self.save)  # type: ignore[arg-type]

    def _card_in_view(self) -> Card | None:
        board = self._app.board
        for screen in self._app.screen_stack:
            if isinstance(detail := getattr(screen, "detail", None), CardDetail):  # a card's dialog
                return detail.card
        subject = board.queue.subject if board.is_active and board.pane is board.queue else None
        return subject if isinstance(subject, Card) else None


def _record(tx: Tx, times: Counter[int]) -> Since:
    attention.add_time(tx, times)
    attention.note_visit(tx)
    return Since(tx.head.seq, tx.now)
