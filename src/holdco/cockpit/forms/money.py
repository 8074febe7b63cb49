"""Expanding a direction, and moving money between two."""

from holdco.amounts import Dimension, dollars
from holdco.cockpit.drawing import GOOD, MUTED
from holdco.cockpit.forms.form import Answers, Field, Form, fact, usd_of
from holdco.cockpit.widgets.paragraphs import Block, Paragraph
from holdco.company.budgets.ledger import Book
from holdco.company.portfolio import evidence, funding, lives, verdicts
from holdco.names import HOLDING
from holdco.store.transaction import Tx


def free_in(tx: Tx, unit: str) -> str:
    account = Book(tx).account(unit, Dimension.USD)
    return "no dollar limit" if account.cap is None else f"{dollars(max(0, account.remaining))} free"


def expand(tx: Tx, direction: str) -> Form:
    if not (success := evidence.unpaid_success(tx, direction)):
        funding.expand(tx, direction, 1, "")  # which refuses, and says what is lacking
    assert success
    allows = "Any amount" if success.reward is None else f"Up to {dollars(success.reward)}"
    told = [
        fact("Success", f"{success.label} is met: {success.result}", GOOD),
        fact("Allows", f"{allows}, once: what you leave of it is not kept"),
        fact("Now", f"{direction} has {free_in(tx, direction)}, and the holding {free_in(tx, HOLDING)}"),
    ]

    def submit(tx: Tx, answers: Answers) -> str:
        verdicts.expand(tx, direction, usd := usd_of(answers, "Add"), answers["Reason"])
        return f"Added {dollars(usd)}. {direction} has {free_in(tx, direction)}."

    fields = [
        Field("Add", "dollars, such as 5", is_needed=True),
        Field("Reason", "kept on its timeline (optional)"),
    ]
    return Form(f"Expand {direction}", "expand", lambda _: told, fields, submit)


def move(tx: Tx, direction: str) -> Form:
    others = lives.where(tx, "stage != 'closed' AND usd_limit IS NOT NULL AND direction != ?", direction)
    ends = [direction, *(each.direction for each in others), HOLDING]
    free = {name: free_in(tx, name) for name in ends}

    def tell(answers: Answers) -> list[Block]:
        source, target = answers["From"], answers["To"]
        return [
            Paragraph(f"{source} has {free[source]}, and {target} has {free[target]}."),
            Paragraph("As with setting a budget, you need no met experiment for this.", MUTED),
        ]

    def submit(tx: Tx, answers: Answers) -> str:
        source, target, usd = answers["From"], answers["To"], usd_of(answers, "Amount")
        funding.move(tx, source, target, usd, "")
        return (
            f"Moved {dollars(usd)}. {source} has {free_in(tx, source)}, and {target} {free_in(tx, target)}."
        )

    fields = [
        Field("Amount", "dollars, such as 5", is_needed=True),
        Field("From", choices=ends),
        Field("To", value=ends[1], choices=ends),
    ]
    return Form(f"Move money from or to {direction}", "move", tell, fields, submit)
