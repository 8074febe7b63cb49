"""Decisions last. Each has an id and grounds, and reaches the later runs that it concerns."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from holdco.company.cards import DEFAULT
from holdco.company.events import Event, record
from holdco.names import decision_label, lineage
from holdco.refusal import Refusal
from holdco.store.transaction import Tx, marks

CONSIDERED = 200
DECISION_CHARACTERS = 4000  # for one run
LONGEST_STATEMENT = 20_000

SELECT = "SELECT * FROM decisions"


class Decision(NamedTuple):
    id: int
    unit: str  # it affects this unit and those below it
    statement: str
    grounds: str
    decided_by: str
    card: int | None
    stored_documents: str
    decided_at: int
    revoked_at: int | None

    @property
    def label(self) -> str:
        return decision_label(self.id)

    @property
    def documents(self) -> list[str]:
        """Those that it has made out of date."""
        paths: list[str] = json.loads(self.stored_documents)
        return paths


def keep(
    tx: Tx,
    unit: str,
    statement: str,
    grounds: str,
    decided_by: str,
    card: int | None = None,
    documents: Sequence[str] = (),
) -> Decision:
    if not (statement := tx.clean(statement).strip()) or (not card and len(statement) > LONGEST_STATEMENT):
        raise Refusal("bad_decision", f"Say what is decided, in up to {LONGEST_STATEMENT:,} characters.")
    fields = (unit, statement, tx.clean(grounds), decided_by, card, tx.clean_json(list(documents)), tx.now)
    decision = Decision(
        tx.run("INSERT INTO decisions VALUES (NULL,?,?,?,?,?,?,?,NULL)", *fields), *fields, None
    )
    record(
        tx,
        Event.DECISION_KEPT,
        unit,
        card=card,
        checker=decided_by,
        text=statement,
        figures={"decision": decision.id},
    )
    tx.stirred = True
    return decision


def revoke(tx: Tx, decision_id: int) -> None:
    """It reaches no later run, and its question may be asked again."""
    if not (row := tx.row(f"{SELECT} WHERE id = ?", decision_id)):
        raise Refusal("unknown_decision", f"There is no decision {decision_label(decision_id)}.")
    if (decision := Decision._make(row)).revoked_at is not None:
        raise Refusal("revoked", f"{decision.label} has already been revoked.")
    tx.update("decisions", decision.id, {"revoked_at": tx.now})
    record(tx, Event.DECISION_REVOKED, decision.unit, figures={"decision": decision.id})


def supersede(tx: Tx, topic: str, card: int) -> None:
    """This card settles its topic anew, so what earlier ones decided is revoked."""
    for earlier in tx.column(
        "SELECT decisions.id FROM cards JOIN decisions ON card = cards.id"
        " WHERE topic = ? AND card != ? AND revoked_at IS NULL",
        *(topic, card),
    ):
        revoke(tx, earlier)


def stands(tx: Tx, card: int) -> bool:
    return bool(tx.value("SELECT 1 FROM decisions WHERE card = ? AND revoked_at IS NULL", card))


def concerning(tx: Tx, unit: str, work: str, room: int) -> list[Decision]:
    """The newest of what the founder said unasked has room of its own, so that a note is never crowded out.

    Of the rest, as many as fit: defaults last, and else by the words shared with the work, then the newest.
    """
    units = lineage(unit)
    standing = f"{SELECT} WHERE unit IN ({marks(units)}) AND revoked_at IS NULL"
    if not (rows := tx.steady(f"{standing} ORDER BY id DESC LIMIT ?", *units, CONSIDERED)):
        return []
    unasked = tx.steady(f"{standing} AND +card IS NULL ORDER BY id DESC LIMIT ?", *units, CONSIDERED)
    wanted = _stems(work)
    newest = _fitting([*map(Decision._make, unasked)], room)
    others = [each for each in map(Decision._make, rows) if each not in newest]
    others.sort(key=lambda each: (each.decided_by == DEFAULT, -len(wanted & _stems(each.statement))))
    return sorted([*newest, *_fitting(others, room)])


def _fitting(decisions: list[Decision], room: int) -> list[Decision]:
    chosen = []
    for decision in decisions:
        if room > 0:
            chosen.append(decision)
            room -= len(decision.statement)
    return chosen


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}", text[:2000].casefold())}
