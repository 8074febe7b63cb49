"""A clock that skips the waiting, so that the demo's story can be played in seconds."""

from holdco.company.dispatch import next_due
from holdco.company.portfolio import evidence
from holdco.company.signals import collecting
from holdco.store.database import wall_clock
from holdco.store.transaction import Tx


class SkippingClock:
    """It starts in the past and never passes the present, so nothing is dated in the future."""

    def __init__(self, behind_seconds: int, least_seconds: int = 0) -> None:
        """It stays at least `least_seconds` behind."""
        self._behind, self._least = behind_seconds * 1000, least_seconds * 1000

    def __call__(self) -> int:
        return wall_clock() - self._behind

    def skip_to(self, moment: int) -> bool:
        """False if that moment has yet to come, and it has stopped at the present."""
        wanted = wall_clock() - moment
        self._behind = max(self._least, min(self._behind, wanted))
        return wanted >= self._least


def next_for_experiments(tx: Tx) -> int | None:
    """The next reading or deadline, for as long as an experiment is running."""
    if not evidence.where(tx, "state = 'running'"):
        return None
    readings = collecting.look(tx, (), (), may_start=True)
    return tx.now if readings.start else min(filter(None, [next_due(tx), readings.next_at]), default=None)
