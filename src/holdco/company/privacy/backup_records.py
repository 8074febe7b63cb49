"""Where backups have been written, so that a purge can name those that still hold its text."""

import os
from pathlib import Path

from holdco.store.transaction import Tx


def note(tx: Tx, file: Path, seq: int, size_bytes: int) -> None:
    """`seq` is the last journal entry that it holds."""
    tx.run("INSERT OR REPLACE INTO backups VALUES (?, ?, ?)", os.fsencode(file), seq, size_bytes)


def with_purged_text(tx: Tx) -> dict[Path, int]:
    """With their sizes: those made after a reading, and before it was purged."""
    rows = tx.rows(
        "SELECT path, size FROM backups WHERE EXISTS (SELECT 1 FROM accesses"
        " JOIN journal ON journal.task = accesses.task AND +event = 'personal_data_purged'"
        " WHERE accesses.seq <= backups.seq AND backups.seq < journal.seq) ORDER BY path"
    )
    return {Path(os.fsdecode(path)): size for path, size in rows}
