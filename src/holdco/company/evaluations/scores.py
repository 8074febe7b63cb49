"""Pass rates, and how far they can be trusted."""

from math import hypot, sqrt
from typing import NamedTuple

Z = 1.96  # 95%, two-sided
LEAST_TRIALS = 3  # with two a side, equal set-ups can seem to differ one time in eight


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def pass_rate(passed: int, trials: int) -> Estimate | None:
    """With Wilson's score interval."""
    if not trials:
        return None
    middle, spread = passed + Z**2 / 2, Z * sqrt(passed * (trials - passed) / trials + Z**2 / 4)
    low, high = ((middle + way * spread) / (trials + Z**2) for way in (-1, 1))
    return Estimate(passed / trials, low if passed else 0.0, high if passed < trials else 1.0)


def difference(one: Estimate, other: Estimate) -> Estimate:
    """One rate less the other, with Newcombe's interval."""
    gap = one.value - other.value
    below = hypot(one.value - one.low, other.high - other.value)
    above = hypot(one.high - one.value, other.value - other.low)
    return Estimate(gap, gap - below, gap + above)
