"""Keeping what has been counted of the journal, so that it is counted once. It decides nothing."""

from typing import NamedTuple

from holdco.store.transaction import Row, Tx, marks

MARK_QUERY = "SELECT seq, at, zone FROM measured"


class Mark(NamedTuple):
    seq: int
    at: int
    zone: str


class Batch(NamedTuple):
    before: Mark
    after: Mark
    rows: list[Row]


def keep(tx: Tx, batch: Batch) -> None:
    """A batch that another process has overtaken is dropped, so that old counts never replace new ones."""
    if tx.row(MARK_QUERY) != batch.before:
        return
    if batch.after.zone != batch.before.zone:
        tx.run("DELETE FROM measures")
    if batch.rows:
        tx.run_each(f"INSERT OR REPLACE INTO measures VALUES ({marks(batch.rows[0])})", batch.rows)
    tx.run("UPDATE measured SET seq = ?, at = ?, zone = ?", *batch.after)
