import asyncio
import os
from unittest import mock

from tests.trials import random_keys


def test_random_input_over_a_live_demo_crashes_nothing_and_decides_no_card_without_its_dialog(tmp_path):
    trial = random_keys.Trial(seed=1)
    with mock.patch.dict(os.environ):
        random_keys.keep_inside(tmp_path, os.environ)
        asyncio.run(trial.press(random_keys.make_demo(tmp_path / "demo", has_history=False), 70))
    assert len(+trial.reached) > 1
