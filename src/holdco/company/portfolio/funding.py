"""Only outside evidence expands a bet, and each success pays for one expansion."""

from holdco.amounts import Dimension, dollars
from holdco.company import cards, units
from holdco.company.budgets import grants
from holdco.company.budgets.ledger import Book
from holdco.company.cards import Body, Kind
from holdco.company.events import Event
from holdco.company.portfolio import evidence, lives, reports, thresholds
from holdco.company.portfolio.evidence import Experiment
from holdco.company.portfolio.lives import Life
from holdco.names import HOLDING
from holdco.refusal import Refusal
from holdco.store.transaction import Tx


def topic(direction: str) -> str:
    return f"funding:{direction}"


def expand(tx: Tx, typed: str, usd: int, reason: str) -> str | None:
    """Returns what a role is told if it has to ask, and else None."""
    life = _funded(tx, typed, usd)
    success = _success_that_pays(tx, life.direction, usd)
    _require_free(tx, HOLDING, usd)
    if thresholds.is_role(tx):
        thresholds.require_not_asked(tx, topic(life.direction))
        if concerns := _concerns(tx, life, usd, usd):
            facts = f"{success.label} is met: {success.result}."
            return _ask(
                tx, f"Expand {life.direction} by {dollars(usd)}?", facts, None, life, usd, reason, concerns
            )
    _pay(tx, life, success, usd, usd)
    return None


def move(
    tx: Tx, typed_source: str, typed_target: str, usd: int, reason: str, is_asked: bool = False
) -> str | None:
    """Either end may be the holding. For a role, lifting a direction above its grant is an expansion.

    `is_asked` means that the founder approves a role's request, which is still held to that rule.
    """
    ends = [units.find_open(tx, each) for each in (typed_source, typed_target)]
    if ends[0] == ends[1]:
        raise Refusal("bad_move", "Money is moved between two different directions.")
    source, target = (None if each == HOLDING else _funded(tx, each, usd) for each in ends)
    _require_free(tx, ends[0], usd)
    excess = max(0, (target.usd_limit or 0) + usd - (target.entitled or 0)) if target else 0
    success = (
        _success_that_pays(tx, ends[1], excess) if excess and (is_asked or thresholds.is_role(tx)) else None
    )
    if thresholds.is_role(tx):
        thresholds.require_not_asked(tx, topic(ends[1] if target else ends[0]))
        fresh = usd - min(usd, source.unapproved if source else 0)  # the rest has been counted already
        concerns = _concerns(tx, target, fresh, excess) if target else []
        concerns += [f"You opened {ends[0]} yourself."] if source and source.is_founders else []
        if concerns:
            question, subject = f"Move {dollars(usd)} from {ends[0]} to {ends[1]}?", target or source
            assert subject
            facts = f"{success.label} is met: {success.result}." if success else ""
            return _ask(tx, question, facts, ends, subject, usd, reason, concerns)
    seq = lives.note(tx, ends[0], Event.MONEY_MOVED, amount=usd, source=ends[0], target=ends[1])
    lives.add_to_timeline(tx, ends[1], seq)
    if source:
        _set_limit(tx, source, -usd)
    if target and success:
        _pay(tx, target, success, usd, excess)
    elif target:
        _set_limit(tx, target, usd)
    return None


def _concerns(tx: Tx, target: Life, fresh: int, expansion: int) -> list[str]:
    concerns = thresholds.on_money(tx, fresh) if fresh else []
    if expansion and (per := tx.value("SELECT per FROM units WHERE name = ?", target.direction)):
        concerns.append(
            f"The budget of {target.direction} renews, so one success would add this every {per}."
        )
    return concerns


def withdraw_requests(tx: Tx, direction: str, why: str) -> None:
    """Those for money out of it, which are on another direction's card."""
    for card in cards.all_open(tx):
        if card.kind == Kind.FUNDING and direction in (cards.body_of(tx, card).terms["ends"] or ()):
            cards.withdraw(tx, card.topic, why)


def _funded(tx: Tx, typed: str, usd: int) -> Life:
    life = lives.get(tx, units.find_direction(tx, typed))
    if usd <= 0:
        raise Refusal("bad_amount", "Name an amount above zero.")
    if life.usd_limit is None:
        raise Refusal(
            "no_budget", f"{life.direction} has no dollar budget of its own: it draws on the holding's."
        )
    return life


def _success_that_pays(tx: Tx, direction: str, usd: int) -> Experiment:
    if success := evidence.unpaid_success(tx, direction):
        if success.reward is not None and usd > success.reward:
            raise Refusal(
                "over_reward", f"{success.label} fixed what its success may add: {dollars(success.reward)}."
            )
        return success
    if not (last := evidence.where(tx, "direction = ? ORDER BY id DESC LIMIT 1", direction)):
        why = "it has had no experiment"
    elif last[0].paid is not None:
        why = f"{last[0].label} has already paid for an expansion, and each success pays for one"
    else:
        why = f"{last[0].label} is {last[0].state}: {last[0].result}"
    way_out = "" if thresholds.is_role(tx) else f" To override that, use `holdco budget set {direction}`."
    raise Refusal("no_evidence", f"Only a met experiment expands {direction}, and {why}.{way_out}")


def _require_free(tx: Tx, unit: str, usd: int) -> None:
    account = Book(tx).account(unit, Dimension.USD)
    if account.cap is not None and usd > account.remaining:
        below = (
            0 if unit == HOLDING else (reports.figures_of(tx, unit).usd_remaining or 0) - account.remaining
        )
        teams = f" Its teams hold {dollars(below)} more." * (below > 0)
        raise Refusal("over_budget", f"Only {dollars(max(0, account.remaining))} is free in {unit}.{teams}")


def _ask(
    tx: Tx,
    question: str,
    facts: str,
    ends: list[str] | None,
    life: Life,
    usd: int,
    reason: str,
    concerns: list[str],
) -> str:
    terms = {"ends": ends, "is_expansion": bool(facts), "stage": life.topic}
    body = Body(facts, question, "Exactly that amount moves.", "No money moves.", terms=terms)
    return thresholds.ask(
        tx, Kind.FUNDING, life.direction, topic(life.direction), body, reason, concerns, usd
    )


def _pay(tx: Tx, life: Life, success: Experiment, usd: int, expansion: int) -> None:
    tx.update("experiments", success.id, {"paid": expansion})
    lives.note(tx, life.direction, Event.DIRECTION_EXPANDED, amount=expansion, experiment=success.label)
    for offering in (topic(life.direction), life.topic):  # a review that goes on gets a new card
        cards.withdraw(tx, offering, f"{life.direction} has been expanded")
    lives.update(tx, life, advice=f"expanded: by {dollars(expansion)}, for {success.label}")
    _set_limit(tx, life._replace(entitled=(life.entitled or 0) + expansion), usd)


def _set_limit(tx: Tx, life: Life, change: int) -> None:
    limit, entitled = (life.usd_limit or 0) + change, life.entitled or 0
    if thresholds.is_role(tx):
        lives.update(
            tx, life, usd_limit=limit, entitled=entitled, unapproved=max(0, life.unapproved + change)
        )
    elif change > 0 and limit <= entitled:  # anything else that the founder moves is their override
        lives.update(tx, life, usd_limit=limit, entitled=entitled)
    grants.set_budgets(tx, {life.direction: {Dimension.USD: limit}})
