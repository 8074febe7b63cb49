"""The founder's visits and their time on cards. Measurements decide nothing, so they are not journalled."""

from collections.abc import Mapping, Sequence

from holdco.company.periods import day_of, zone_of
from holdco.store.transaction import Tx, marks

LONGEST_READING_MILLISECONDS = 5 * 60_000


def note_visit(tx: Tx, seen_seq: int | None = None) -> None:
    """The next digest begins after this entry; by default, after the last."""
    tx.run(
        "INSERT INTO last_visit VALUES (1, ?, ?)"
        " ON CONFLICT DO UPDATE SET seq = max(seq, excluded.seq), at = excluded.at",
        *(tx.head.seq if seen_seq is None else seen_seq, tx.now),
    )


def add_time(tx: Tx, milliseconds_by_card: Mapping[int, int]) -> None:
    day = day_of(tx.now, zone_of(tx))
    tx.run_each(
        "INSERT INTO card_times VALUES (?, ?, ?)"
        " ON CONFLICT DO UPDATE SET milliseconds = milliseconds + excluded.milliseconds",
        [(day, *each) for each in milliseconds_by_card.items()],
    )


def begin_reading(tx: Tx, card: int) -> None:
    """A command has shown it. A second look soon after belongs to the same reading."""
    tx.run("DELETE FROM card_readings WHERE (SELECT state FROM cards WHERE id = card) != 'open'")
    tx.run(
        "INSERT INTO card_readings SELECT id, ?2 FROM cards WHERE id = ?1 AND state = 'open'"
        " ON CONFLICT DO UPDATE SET since = ?2 WHERE since < ?2 - ?3",
        *(card, tx.now, LONGEST_READING_MILLISECONDS),
    )


def end_reading(tx: Tx, decided: Sequence[int]) -> None:
    """A command has decided these together. If none was shown first, they stay unmeasured."""
    ended = tx.rows(
        f"DELETE FROM card_readings WHERE card IN ({marks(decided)}) RETURNING since, card", *decided
    )
    if ended:
        since, card = min(ended)
        add_time(tx, {card: max(0, min(tx.now - since, LONGEST_READING_MILLISECONDS))})
        tx.run("UPDATE card_readings SET since = ?", tx.now)  # so that no minute counts for two cards
