"""An assessment in words, for `holdco assess` and the cockpit alike."""

from collections.abc import Sequence
from dataclasses import asdict
from decimal import Decimal

from holdco.company.assessment import Assessment, Payback
from holdco.text import counted

NO_DATA = "no data"
HEADER = ("rank", "job", "check", "unchecked", "payback", "verdict")


def cells(rank: int, assessed: Assessment) -> tuple[str, ...]:
    return (
        *(str(rank), assessed.job.name, f"{float(assessed.job.check_minutes):,g} min"),
        *(f"{assessed.unchecked_success:.2f}", _total(assessed.payback), assessed.verdict.value),
    )


def parts(payback: Payback) -> str:
    manual, *costs = (f"{name.replace('_', ' ')} {_money(cost)}" for name, cost in asdict(payback).items())
    return f"Payback of a run: {manual}, less {', '.join(costs)}."


def assumptions(assessed: Sequence[Assessment]) -> list[str]:
    lines = []
    for name, value in {name: value for each in assessed for name, value in each.assumed.items()}.items():
        count = sum(name in each.assumed for each in assessed)
        lines.append(f"Assumed {name} {float(value):,g} for {counted(count, 'job')} with none given.")
    return lines


def _total(payback: Payback) -> str:
    is_bound = payback.exact is None and payback.at_most is not None
    return "at most " * is_bound + _money(payback.at_most)


def _money(amount: Decimal | None) -> str:
    if amount is None:
        return NO_DATA
    return f"{amount:.4f}" if Decimal("0.0001") <= abs(amount) < Decimal("0.01") else f"{amount:,.2f}"
