"""The gate and the review as cards for the founder, and what approving each portfolio card does."""

from holdco.amounts import Dimension, dollars
from holdco.company import cards, settings
from holdco.company.budgets.ledger import Book
from holdco.company.cards import Body, Card, Kind
from holdco.company.portfolio import (
    evidence,
    founding,
    funding,
    ideas,
    inquiries,
    lives,
    reports,
    thresholds,
    verdicts,
)
from holdco.company.portfolio.lives import Life, LifeStage
from holdco.names import HOLDING, RUNTIME
from holdco.store.transaction import Tx

CLOSES = "Close it for good, and take back what is left."
_STEPS = {"change": "Fix a new experiment", "expand": "Expand it by command"}


def put_to_founder(tx: Tx, life: Life, why: str = "") -> None:
    """Once for each time that it reaches the gate or a review."""
    if (card := cards.latest(tx, life.topic)) and card.state != "withdrawn":
        return
    is_gate = life.stage == LifeStage.GATE
    body = _gate(tx, life, why) if is_gate else _review(tx, life, why)
    title = f"{life.direction} is at the gate" if is_gate else f"Review {life.direction}: {life.why}"
    kind = Kind.GATE if is_gate else Kind.REVIEW
    cards.raise_card(tx, kind, "budget", life.direction, life.topic, title, body, actor=RUNTIME)


def approve(tx: Tx, card: Card) -> None:
    """Every rule is asked again, since the card may have waited for days."""
    terms, direction, note = cards.body_of(tx, card).terms, card.unit, card.note or ""
    reason = note or terms.get("reason", "")
    match card.option or card.kind:
        case "no_grounds":
            verdicts.find_no_grounds(tx, direction, note)
        case "more_data":
            verdicts.find_too_little_data(tx, direction, note, {})
        case "grounds":
            verdicts.find_grounds(tx, direction, note)
        case "continue":
            verdicts.go_on(tx, direction, note)
        case "close" | Kind.CLOSING:
            verdicts.close(tx, direction, reason)
        case Kind.FUNDING if terms["ends"]:
            funding.move(tx, terms["ends"][0], terms["ends"][1], terms["usd"], reason, is_asked=True)
        case Kind.FUNDING if terms["stage"] != lives.get(tx, direction).topic:
            funding.expand(tx, direction, terms["usd"], reason)  # it is no answer to a later review
        case "expand" | Kind.FUNDING:
            verdicts.expand(tx, direction, terms["usd"], reason)
        case _:
            founding.open_as_approved(tx, card)
    if "unapproved" in terms:
        thresholds.acknowledge(tx, card)


def reject_opening(tx: Tx, card: Card) -> None:
    idea = cards.body_of(tx, card).terms["opening"]["idea"]
    ideas.reject(tx, idea, card.note or f"The founder rejected {card.label}.")


def _gate(tx: Tx, life: Life, why: str) -> Body:
    now, direction = settings.current(tx), life.direction
    options = {"grounds": f"Its work begins. Then fix its experiment: `holdco experiment add {direction}`."}
    if life.rounds <= now.holding.portfolio.more_research:
        options["more_data"] = "Research again, within what is left. Your note is the question."
    options["no_grounds"] = CLOSES
    advice = ("Read the findings first", "only you can say what they are worth")
    if missing := inquiries.unreported(tx, direction):
        advice = ("more_data" if "more_data" in options else "no_grounds", f"there is no report on {missing}")
    facts = [
        why,
        life.why and f"It was called early: {life.why}.",
        f"Hypothesis: {now.direction(direction).hypothesis or now.goal(direction)}",
        *map(str, inquiries.findings(tx, direction)),
        reports.gather(tx, life).measured[0],
        "An accepted report is not demand. Only an experiment can show that.",
    ]
    return Body(
        "\n".join(filter(None, facts)),
        f"Are there grounds to test {direction}?",
        "As your option says.",
        f"It stays at the gate until `holdco direction gate {direction}`.",
        options=options,
        needs_option=True,
        terms={"advice": advice},
    )


def _review(tx: Tx, life: Life, why: str) -> Body:
    report, options, usd = reports.latest(tx, life.direction), {"continue": "Go on, with no new money."}, 0
    assert report
    # Not the report's own, since a move of money may have paid its success since.
    decision, _, ground = reports.gather(tx, life).recommendation.partition(": ")
    if (
        (success := evidence.unpaid_success(tx, life.direction))
        and success.reward
        and life.usd_limit is not None
    ):
        holding = Book(tx).account(HOLDING, Dimension.USD)
        usd = success.reward if holding.cap is None else min(success.reward, holding.remaining)
    if usd > 0:
        options["expand"] = f"Add {dollars(usd)} to its budget."
    facts = [
        why,
        *report.measured,
        *report.opinions,
        f"To change it, fix a new experiment: `holdco experiment add {life.direction}`.",
        f"To choose the amount: `holdco direction expand {life.direction} usd=5`." * bool(success),
    ]
    return Body(
        "\n".join(filter(None, facts)),
        f"What becomes of {life.direction}?",
        "As your option says.",
        f"It stays in review until `holdco direction continue {life.direction}`, or another decision.",
        options=options | {"close": CLOSES},
        needs_option=True,
        terms={
            "usd": usd,
            "advice": (_STEPS.get(decision, decision) if decision not in options else decision, ground),
        },
    )
