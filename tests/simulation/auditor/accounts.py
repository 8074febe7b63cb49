"""Everything is accounted for: the chain is whole, and the journal tells the story that the tables end."""

import json
from hashlib import sha256

ENDS_IN = {
    "tasks": {
        **dict.fromkeys(("task_added", "task_woken", "task_yielded"), "queued"),
        **dict.fromkeys(("task_started", "task_resumed"), "active"),
        **{f"task_{state}": state for state in ("blocked", "cancelled", "done")},
    },
    "units": {
        **dict.fromkeys(("unit_opened", "unit_resumed"), "active"),
        **{f"unit_{state}": state for state in ("paused", "stopped", "closing", "closed")},
    },
    "cards": {
        "card_raised": "open",
        "card_defaulted": "approved",
        **{f"card_{state}": state for state in ("approved", "rejected", "withdrawn")},
    },
}
FINAL = ("done", "cancelled", "closed", "approved", "rejected", "withdrawn")


def chain_is_whole(evidence):
    head = (0, "")
    for row in evidence.rows("SELECT * FROM journal ORDER BY seq"):
        *fields, stored = row.values()
        linked = head[1] + json.dumps(fields, separators=(",", ":"), ensure_ascii=False)
        if (head := (head[0] + 1, sha256(linked.encode()).hexdigest())) != (row["seq"], stored):
            yield f"the chain breaks at entry {head[0]}"
            return
    if head != tuple(evidence.rows("SELECT head_seq, head_hash FROM holding")[0].values()):
        yield f"the journal ends at {head}, which is not the recorded head"
    for digest, body in evidence.artifacts.items():
        if sha256(body).hexdigest() != digest:
            yield f"artifact {digest} has changed"


def tables_match_the_journal(evidence):
    for table, states in ENDS_IN.items():
        told, subject = {}, table.removesuffix("s")
        for entry in evidence.events(*states):
            if (state := told.get(getattr(entry, subject))) in FINAL:
                yield f"{entry} changes a {subject} that was {state}"
            told[getattr(entry, subject)] = states[entry.event]
        key = "name" if table == "units" else "id"
        stored = {row[key]: row["state"] for row in evidence.rows(f"SELECT * FROM {table}")}
        if differences := told.items() ^ stored.items():
            yield f"the journal and the {table} differ: {sorted(differences)}"


def orders_are_recorded(evidence):
    for order in evidence.records.orders:
        left = evidence.entries[order.before : order.after]
        if order.entry and order.entry not in [(e.event, e.task or e.unit) for e in left]:
            yield f"{order} left no entry"


def holdco_met_no_fault_of_its_own(evidence):
    for card in evidence.cards.values():
        facts = evidence.json(card["body"])["facts"]
        if "a fault in holdco itself" in facts or card["title"].endswith("met a fault"):
            yield f"card {card['id']} says: {facts}"
