"""The founder's ways of deciding a card: one by itself, a table's rows together, or a pack's items."""

from collections.abc import Collection, Mapping

from holdco.company import cards, decisions, founder_queue
from holdco.company.actions import action_cards, corrections
from holdco.company.cards import Card, Kind
from holdco.company.founder_queue import Place
from holdco.company.periods import zone_of
from holdco.deadlines import read_deadline
from holdco.names import card_label
from holdco.refusal import Refusal
from holdco.store.transaction import Tx

Corrections = Mapping[int, Mapping[str, str]]  # by row, then by field


def approve(
    tx: Tx,
    card_id: int,
    note: str = "",
    option: str | None = None,
    *,
    condition: str = "",
    together: bool | None = None,
    leave_out: Collection[int] = (),
    only: Collection[int] | None = None,
    corrected: Corrections | None = None,
) -> list[int]:
    """Returns the cards decided. Rows that are left out, or are not among `only`, stay open."""
    chosen = _covered(tx, card_id, together, leave_out, only)
    for row, fields in (corrected or {}).items():
        if not (card := chosen.get(row)) or card.kind != Kind.ACTION:
            raise Refusal("unknown_row", f"{card_label(row)} is not an action that this would approve.")
        call = corrections.correct(tx, cards.body_of(tx, card).terms["action"], fields)
        action_cards.show_correction(tx, card, call)
    for card in chosen.values():
        decisions.approve(tx, card.id, note, option, condition)
    return list(chosen)


def reject(
    tx: Tx,
    card_id: int,
    note: str = "",
    *,
    together: bool | None = None,
    leave_out: Collection[int] = (),
    only: Collection[int] | None = None,
) -> list[int]:
    chosen = _covered(tx, card_id, together, leave_out, only)
    for card in chosen.values():
        if cards.get(tx, card.id).state == "open":  # rejecting one can cancel the task of another
            decisions.reject(tx, card.id, note)
    return list(chosen)


def snooze(tx: Tx, card_id: int, until: str) -> int:
    """A snoozed card frees its place. Its default, if it has one, still applies at its deadline."""
    card = decisions.open_card(tx, card_id)
    if card.place == Place.WITH_LEAD:
        raise Refusal("with_lead", f"{card.label} is with a lead, and not in your queue.")
    moment = read_deadline(until, tx.now, zone_of(tx))
    founder_queue.snooze(tx, card.sheet, moment)
    return moment


def _covered(
    tx: Tx, card_id: int, together: bool | None, leave_out: Collection[int], only: Collection[int] | None
) -> dict[int, Card]:
    """An id covers its sheet up to itself, so a row that arrives after the founder has looked is left out.

    A table is decided together unless they say otherwise, and a pack item by item.
    """
    card = decisions.open_card(tx, card_id)
    together = card.is_row if together is None else together
    rows = (
        tx.rows(cards.SHEET_QUERY, card.sheet, card.id)
        if together and card.place != Place.WITH_LEAD
        else [card]
    )
    covered = {each.id: each for each in map(Card._make, rows)}
    if strangers := [each for each in leave_out if each not in covered]:
        raise Refusal("unknown_row", f"{card_label(strangers[0])} is not one of the rows of {card.label}.")
    wanted = set(covered if only is None else only) - set(leave_out)
    if not (chosen := {number: each for number, each in covered.items() if number in wanted}):
        raise Refusal("unknown_row", "Every row is left out, so there is nothing to decide.")
    return chosen
