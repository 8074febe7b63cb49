"""The mandate's thresholds on what the holding's roles do unasked, and the cards that ask instead."""

from dataclasses import replace
from typing import Any

from holdco.amounts import Dimension, dollars
from holdco.company import cards, settings
from holdco.company.budgets.ledger import Book
from holdco.company.cards import Body, Card, Kind
from holdco.company.portfolio import lives
from holdco.names import FOUNDER, HOLDING
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.text import counted, one_line, quoted

Concerns = list[str]
_RESTARTS = " Approving starts that count again."


def is_role(tx: Tx) -> bool:
    return tx.actor != FOUNDER


def unapproved(tx: Tx) -> dict[str, int]:
    return dict(tx.rows("SELECT direction, unapproved FROM lives WHERE unapproved > 0"))


def room(tx: Tx) -> int | None:
    """What roles may still grant with no card. Their grants add up, so no split gets under it."""
    if (whole := Book(tx).account(HOLDING, Dimension.USD).cap) is None:
        return None
    return round(whole * settings.current(tx).holding.mandate.escalate_above) - sum(unapproved(tx).values())


def on_money(tx: Tx, usd: int) -> Concerns:
    if (left := room(tx)) is None or usd <= left:
        return []
    granted = sum(unapproved(tx).values())
    earlier = f", on top of {dollars(granted)} that roles have granted without you" * bool(granted)
    return [
        f"It commits {dollars(usd)}{earlier}. The mandate's threshold is {dollars(left + granted)} "
        f"(escalate_above).{_RESTARTS * bool(granted)}"
    ]


def live_count(tx: Tx) -> int:
    return len(lives.where(tx, "stage != 'closed'"))


def on_one_more(tx: Tx) -> Concerns:
    live, most = live_count(tx), settings.current(tx).holding.mandate.live_directions
    told = f"The holding has {counted(live, 'live direction')}, and live_directions is {most}."
    return [told] if live >= most else []


def ask(
    tx: Tx, kind: Kind, unit: str, topic: str, body: Body, reason: str, concerns: Concerns, usd: int = 0
) -> str:
    """Returns what the role is told. It goes on meanwhile, so the card holds up nothing else."""
    require_not_asked(tx, topic)
    shown = unapproved(tx) if any(_RESTARTS in each for each in concerns) else {}
    terms: dict[str, Any] = body.terms | {
        "asker": tx.actor,
        "reason": reason,
        "unapproved": shown,
        "usd": usd,
    }
    facts = "\n".join(filter(None, [*concerns, body.facts, reason and f"{tx.actor} says: {quoted(reason)}"]))
    title = one_line(body.question.rstrip("?"), 120)
    card_class = "budget" if usd else "irreversible"
    card = cards.raise_card(
        tx, kind, card_class, unit, topic, title, replace(body, facts=facts, terms=terms), actor=tx.actor
    )
    return (
        f"{' '.join(concerns)} So this is now with the founder, as {card.label}. You will hear their answer."
    )


def require_not_asked(tx: Tx, topic: str) -> None:
    if card := cards.open_on(tx, topic):
        raise Refusal("not_permitted", f"That is with the founder, as {card.label}. Wait for their answer.")


def acknowledge(tx: Tx, card: Card) -> None:
    """Only what the card showed: more may have been granted while it waited."""
    shown = cards.body_of(tx, card).terms["unapproved"]
    tx.run_each("UPDATE lives SET unapproved = max(0, unapproved - ?2) WHERE direction = ?1", shown.items())
