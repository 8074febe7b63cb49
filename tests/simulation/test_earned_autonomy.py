"""A month of orders at the default settings, with a scripted model and a founder who agrees at random.

More seeds, with their figures: AUTONOMY_SEEDS=8 pytest -s tests/simulation/test_earned_autonomy.py
"""

import os
from random import Random
from statistics import mean

import pytest

from holdco.company import cards, rulings
from holdco.runtime.desk import Desk
from tests.support.holding import Holding
from tests.support.purchasing import Shop

DAYS, TASKS_A_DAY = 30, 15
SEEDS = range(int(os.environ.get("AUTONOMY_SEEDS", "1")))


def live_a_month(shop, agreement, seed):
    """Returns the kinds of each day's cards. Each row of a table counts, and so does each offer."""
    founder, days = Random(f"founder {seed}"), []

    def sit_down(tx):
        kinds = []
        while waiting := cards.all_open(tx):
            card = min(waiting)
            agrees = card.kind == "promotion" or founder.random() < agreement
            (rulings.approve if agrees else rulings.reject)(tx, card.id, together=False)
            kinds.append(card.kind)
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


def test_at_98_percent_cards_per_accepted_task_fall_by_half_on_average(tmp_path, monkeypatch):
    """A single month may not, if a sample brings a demotion late in it."""
    shares = []
    for seed in SEEDS:
        days = live_a_month(Shop(Holding(tmp_path / str(seed)), monkeypatch, seed), 0.98, seed)
        offers = [number for number, kinds in enumerate(days, start=1) if "promotion" in kinds]
        first, last = per_task(days[:10]), per_task(days[-10:])
        print(f"seed {seed}: {first:.2f} to {last:.2f}, month {per_task(days):.2f}, offers on days {offers}")
        shares.append(last / first)
    assert mean(shares) <= 0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_at_70_percent_no_promotion_is_offered(holding, monkeypatch, seed):
    days = live_a_month(Shop(holding, monkeypatch, seed), 0.7, seed)
    assert days == [["action"] * TASKS_A_DAY] * DAYS
