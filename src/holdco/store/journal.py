"""The hash chain. Each entry's hash covers its own fields and the hash before it."""

import json
import sqlite3
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from holdco.names import direction_of
from holdco.refusal import Refusal

compact_json = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False).encode

HEAD_QUERY = "SELECT head_seq, head_hash FROM holding"
# The entries whose text a purge of personal data has erased. It can only name earlier ones.
ERASED_QUERY = (
    "SELECT value FROM journal, json_each(iif(json_valid(figures), figures, '{}'), '$.entries')"
    " WHERE event = 'personal_data_purged' AND value < seq"
)


class Head(NamedTuple):
    seq: int
    hash: str

    def __str__(self) -> str:
        return f"{self.seq}:{self.hash}"

    @classmethod
    def parse(cls, text: str) -> "Head":
        seq, _, digest = text.strip().partition(":")
        if not (seq.isascii() and seq.isdigit() and len(digest) == 64):
            raise Refusal(
                "bad_head", f"{text!r} is not a head as `holdco log verify` prints it: NUMBER:HASH."
            )
        return cls(int(seq), digest.lower())


@dataclass(frozen=True)
class Break:
    seq: int
    sentence: str


def link(previous: str, fields: tuple[Any, ...]) -> str:
    return sha256((previous + compact_json(fields)).encode()).hexdigest()


def read_head(connection: sqlite3.Connection) -> Head:
    return Head(*connection.execute(HEAD_QUERY).fetchone())


def verify(connection: sqlite3.Connection, earlier: Head | None = None) -> Head | Break:
    connection.execute("BEGIN")
    connection.text_factory = lambda raw: raw.decode(errors="replace")  # damage need not be valid text
    try:
        return _first_break(connection, earlier) or _damaged_artifact(connection) or read_head(connection)
    finally:
        connection.text_factory = str
        connection.execute("COMMIT")


def _first_break(connection: sqlite3.Connection, earlier: Head | None) -> Break | None:
    reached, purged_at = Head(0, ""), _purges(connection)
    erased = {seq for (seq,) in connection.execute(ERASED_QUERY)}
    for row in connection.execute("SELECT * FROM journal ORDER BY seq"):
        seq, unit, text = reached.seq + 1, row[4], row[-2]
        if row[0] != seq:
            return Break(seq, f"Entry {seq} is missing.")
        reached = Head(seq, link(reached.hash, row[:-1]))
        if reached.hash != row[-1]:
            return Break(seq, f"Entry {seq} has been changed.")
        if earlier and earlier.seq == seq and earlier != reached:
            return Break(
                seq, f"Entry {seq} is not the one that the earlier head names: history was rewritten."
            )
        stored = "SELECT 1 FROM artifacts WHERE hash = ? AND direction = ?"
        is_purged = seq in erased or seq < purged_at.get(direction_of(unit), 0)
        if text and not is_purged and not connection.execute(stored, (text, direction_of(unit))).fetchone():
            return Break(seq, f"The text of entry {seq} is missing.")
    head = read_head(connection)
    if (last := max(head.seq, earlier.seq if earlier else 0)) > reached.seq:
        return Break(reached.seq + 1, f"Entry {reached.seq + 1} is missing: the journal once reached {last}.")
    if head != reached:
        return Break(reached.seq, f"Entry {reached.seq} is not the head that the store recorded.")
    return None


def _purges(connection: sqlite3.Connection) -> dict[str, int]:
    """The chain itself says which text is gone, so nothing else can excuse a missing one."""
    return dict(
        connection.execute("SELECT unit, max(seq) FROM journal WHERE event = 'direction_purged' GROUP BY 1")
    )


def _damaged_artifact(connection: sqlite3.Connection) -> Break | None:
    for digest, body in connection.execute("SELECT hash, body FROM artifacts"):
        if sha256(body).hexdigest() != digest:
            (seq,) = connection.execute(
                "SELECT min(seq) FROM journal WHERE ?1 IN (text, goal, inputs) OR instr(figures, ?1)",
                (digest,),
            ).fetchone()
            whose = f"The text of entry {seq}" if seq else f"Artifact {digest}"
            return Break(seq or 0, f"{whose} has been changed.")
    return None
