"""What the dialogs that decide share: they act on the id that they showed, and only once it was seen."""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.cockpit.calls import Calls
from holdco.cockpit.describe_card import heading_of
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.premises import cards_stay_open
from holdco.cockpit.keyboard import QUIET_SECONDS
from holdco.cockpit.keys import bind
from holdco.cockpit.widgets.fields import Choice, LineField, labelled
from holdco.company import rulings
from holdco.company.cards import Card, Kind
from holdco.company.founder_queue import Lane
from holdco.views.card_tables import corrected
from holdco.views.cards import CardDetail

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


def _condition_hint(card: Card) -> str | None:
    """None where a condition would seem to limit what the card grants, and nothing would hold it to that."""
    if card.kind == Kind.PROMOTION:
        return "optional: checked on each call, such as total < 500"
    is_fault = card.lane == Lane.URGENT and card.kind != Kind.STUCK
    if is_fault or card.kind in (Kind.AUTHORITY, Kind.OVERDUE, Kind.WEEKLY):
        return None
    return "optional: a criterion of the work that follows"


class Deciding(Dialog):
    BINDINGS: ClassVar = bind({"tab": "field(1)", "shift+tab": "field(-1)"})
    PAUSE_SECONDS = QUIET_SECONDS

    def __init__(self, cockpit: "Cockpit", detail: CardDetail, approves: bool) -> None:
        card = detail.card
        self.verb = "approve" if approves else "reject"
        super().__init__(cockpit, f"{self.verb.capitalize()} {heading_of(card)}", [])
        self.add_class(self.verb)
        self.detail, self.approves = detail, approves
        self.calls = Calls(detail.rows or [detail])
        hint = _condition_hint(card)
        self.takes_condition = approves and hint is not None
        self._note = LineField("your answer" if approves and card.kind == Kind.QUESTION else "optional")
        self._condition = LineField(hint or "", id="condition")
        self._options = list(detail.body.options) if approves else []
        self._choice = Choice(["as suggested" if card.kind == Kind.WEEKLY else "none", *self._options])
        self.premise = cards_stay_open([row.card for row in detail.rows or [detail]])

    @property
    def option(self) -> str | None:
        return self._choice.value if self._choice.place else None

    def as_corrected(self, row: CardDetail) -> CardDetail:
        return corrected(row, self.calls.corrected.get(row.card.id, {}))

    def compose_fields(self) -> ComposeResult:
        if self._options:
            yield labelled("Option", self._choice)
        yield labelled("Note", self._note)
        if self.takes_condition:
            yield labelled("Condition", self._condition)

    def on_mount(self) -> None:
        self.once_painted(self.update_keys)

    def on_descendant_focus(self) -> None:
        self.update_keys()

    def update_keys(self) -> None:
        raise NotImplementedError

    async def confirm(self) -> str:
        await self.cockpit.learn_secrets()
        card, note, rows = self.detail.card, self._note.value, [row.card.id for row in self.calls.chosen]
        if self.approves:
            decided = await self.act(
                rulings.approve,
                card.id,
                note,
                self.option,
                condition=self._condition.value,
                only=rows,
                corrected=self.calls.typed_corrections,
            )
        else:
            decided = await self.act(rulings.reject, card.id, note, only=rows)
        verdict = "Approved" if self.approves else "Rejected"
        if self.detail.rows:
            rest = " Those left out stay in the queue." * bool(self.calls.left_out)
            return f"{verdict} {len(decided):,} of {len(self.detail.rows):,} calls.{rest}"
        return f"{verdict} {card.label}{', on your condition' * bool(self._condition.value.strip())}."
