"""What holdco recommends on a card, or on a table of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from holdco.company.cards import Body, Card
from holdco.views import card_costs
from holdco.views.card_costs import Cost

MOST_NAMED = 3


class Verdict(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    LOOK = "look_first"  # code cannot tell, so it says what would


@dataclass(frozen=True, slots=True)
class Advice:
    verdict: Verdict
    step: str
    ground: str
    cost: Cost  # of approving, whatever the verdict

    @property
    def sentence(self) -> str:
        return f"{self.step}: {self.ground}."


def first_few(labels: Sequence[str]) -> str:
    more = len(labels) - MOST_NAMED
    return ", ".join(labels[:MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def for_table(rows: Sequence[tuple[Card, Body, Advice]]) -> Advice:
    """The most wary advice among the rows leads, and names the rows that it is about."""
    rows = sorted(rows, key=lambda row: not row[1].terms.get("concerns"))
    cost = rows[0][2].cost
    if cost.field:
        cost = card_costs.of_calls(cost.field, (body.terms["arguments"] for _, body, _ in rows))
    order = [Verdict.REJECT, Verdict.LOOK, Verdict.APPROVE]
    wariest = min((advice for _, _, advice in rows), key=lambda advice: order.index(advice.verdict))
    alike = [(card, advice) for card, _, advice in rows if advice.verdict is wariest.verdict]
    named = first_few([card.label for card, _ in alike])
    is_one_ground = len({advice.ground for _, advice in alike}) == 1
    ground = wariest.ground if is_one_ground else f"in {alike[0][0].label}, {wariest.ground}"
    if len(alike) == len(rows):
        return replace(wariest, ground=ground, cost=cost)
    step = f"Leave out {named}" if wariest.verdict is Verdict.REJECT else f"Open {named} first"
    return Advice(Verdict.LOOK, step, ground, cost)
