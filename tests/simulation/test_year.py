import pytest

from tests.simulation import trials

EXERCISED = (
    *("openings by the lead", "closings", "gates with grounds", "gates with no grounds", "signals"),
    *("experiments met", "experiments missed", "experiments unmeasured", "expansions", "moves of money"),
    *("refusals to the holding's lead", "opening cards", "gate cards", "review cards", "crashes"),
)


def test_six_weeks_of_a_led_holding_keep_every_promise(tmp_path):
    outcome = trials.run_year(0, 42, 8, tmp_path)
    assert not outcome.breaches, str(outcome)
    assert not [path for path in EXERCISED if not outcome.counts[path]]
    assert outcome.counts["direction-days"] >= 42 * 6


@pytest.mark.parametrize("seed", [9, 19, 32])
def test_a_random_holding_with_a_lead_keeps_every_promise(seed, tmp_path):
    outcome = trials.run_seed(seed, tmp_path)
    assert not outcome.breaches, str(outcome)
    assert outcome.counts["wakes of the holding's lead"]
