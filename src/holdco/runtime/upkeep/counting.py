"""Bringing the metrics' kept counts up to date, a batch at a time, so that no write waits long."""

from holdco.company import measures
from holdco.runtime.desk import Desk
from holdco.views.metrics.deriving import next_batch


def count_a_batch(desk: Desk, last_seq: int) -> int | None:
    """Returns how far it has got, while that is short of this entry. The figures are right either way."""
    if not (batch := desk.read(next_batch)):
        return None
    desk.keep(measures.keep, batch)
    return batch.after.seq if batch.after.seq < last_seq else None
