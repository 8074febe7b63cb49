"""A month of orders at the default settings, with a scripted model and a founder who agrees at random.

More seeds, with their figures: AUTONOMY_SEEDS=8 pytest -s tests/simulation/test_earned_autonomy.py
AUTONOMY_SEEDS=100:104 runs the seeds 100 to 103.
"""

import os
from random import Random

import pytest

from holdco.company import cards, rulings
from holdco.runtime.desk import Desk
from tests.support.purchasing import Shop

DAYS, TASKS_A_DAY = 30, 15
SEEDS = range(*map(int, os.environ.get("AUTONOMY_SEEDS", "7:8").split(":")))  # 7 has a late demotion


def live_a_month(shop, agreement, seed, once_promoted=None):
    """Returns the kinds of each day's cards. Each row of a table counts, and so does each offer."""
    shop.mandate(rules={"weekly_review": False})  # its pack is not about autonomy, and is one card a week
    founder, days = Random(f"founder {seed}"), []

    def sit_down(tx):
        nonlocal agreement
        kinds = []
        while waiting := cards.all_open(tx):
            card = min(waiting)
            agrees = card.kind == "promotion" or founder.random() < agreement
            (rulings.approve if agrees else rulings.reject)(tx, card.id, together=False)
            kinds.append(card.kind)
            if card.kind == "promotion":
                agreement = once_promoted or agreement
        return kinds

    for _ in range(DAYS):
        shop.order(*[10] * TASKS_A_DAY)
        with Desk(shop.holding.workspace) as desk:
            days.append(desk.act(sit_down))
        shop.pass_days(1)
    shop.work()
    assert shop.holding.states() == ["done"] * DAYS * TASKS_A_DAY
    return days


def per_task(days):
    return sum(map(len, days)) / (len(days) * TASKS_A_DAY)


def offers(days):
    return [number for number, kinds in enumerate(days, start=1) if "promotion" in kinds]


@pytest.mark.parametrize("seed", SEEDS)
def test_at_98_percent_cards_per_accepted_task_fall_by_half(holding, monkeypatch, seed):
    days = live_a_month(Shop(holding, monkeypatch, seed), 0.98, seed)
    first, last = per_task(days[:10]), per_task(days[-10:])
    print(f"seed {seed}: {first:.2f} to {last:.2f}, month {per_task(days):.2f}, offers on {offers(days)}")
    assert last <= first / 2


@pytest.mark.parametrize("seed", SEEDS)
def test_a_role_that_turns_bad_once_promoted_is_demoted_and_gets_no_new_offer(holding, monkeypatch, seed):
    days = live_a_month(Shop(holding, monkeypatch, seed), 0.98, seed, once_promoted=0.7)
    print(f"seed {seed}: offers on {offers(days)}, cards by day {[*map(len, days)]}")
    assert len(offers(days)) == len(holding.events("role_demoted")) == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_at_70_percent_no_promotion_is_offered(holding, monkeypatch, seed):
    days = live_a_month(Shop(holding, monkeypatch, seed), 0.7, seed)
    assert days == [["action"] * TASKS_A_DAY] * DAYS
