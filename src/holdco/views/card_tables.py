"""A table of calls as a whole, and as the founder would have it after their corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from holdco.views import card_costs
from holdco.views.advice import Advice, Verdict, first_few
from holdco.views.cards import CardDetail, table_advice


def corrected(row: CardDetail, fields: Mapping[str, object]) -> CardDetail:
    if not fields:
        return row
    arguments, advice = {**row.body.terms["arguments"], **fields}, row.advice
    if advice and advice.cost.field:
        advice = replace(advice, cost=card_costs.of_calls(advice.cost.field, [arguments]))
    return replace(
        row, body=replace(row.body, terms=row.body.terms | {"arguments": arguments}), advice=advice
    )


def advice_on_rejecting(rows: Sequence[CardDetail]) -> Advice | None:
    """Here, to leave out the unsound rows would be to spare them and reject the sound ones."""
    advice = table_advice(rows)
    unsound = [row.card.label for row in rows if row.advice and row.advice.verdict is Verdict.REJECT]
    if not advice or len(unsound) in (0, len(rows)):
        return advice
    return replace(advice, step=f"Reject only {first_few(unsound)}")


def table_summary(rows: Sequence[CardDetail]) -> list[str]:
    """What would take reading every row to find out."""
    marked = sum(bool(row.body.terms.get("concerns")) for row in rows)
    lines = [f"{marked:,} marked ! to look at"] if marked else []
    calls = [row.body.terms["arguments"] for row in rows]
    for name in dict.fromkeys(name for call in calls for name in call):
        values = [call[name] for call in calls if name in call]
        if all(type(value) in (int, float) for value in values):
            numbers = [Decimal(str(value)) for value in values]
            lines.append(f"{name}: {min(numbers):,} to {max(numbers):,}, {sum(numbers):,} in all")
    return lines
