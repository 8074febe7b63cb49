from holdco.runtime.demo.fast_forward import SkippingClock
from tests.support.runtimes import Calendar


def test_a_skipping_clock_never_goes_back_and_never_passes_the_present(monkeypatch):
    present = Calendar(monkeypatch, "2030-01-02T12:00").now
    clock = SkippingClock(behind_seconds=60)
    assert clock() == present - 60_000
    assert (clock.skip_to(present - 10_000), clock()) == (True, present - 10_000)
    assert (clock.skip_to(present - 30_000), clock()) == (True, present - 10_000)
    assert (clock.skip_to(present + 1), clock()) == (False, present)
