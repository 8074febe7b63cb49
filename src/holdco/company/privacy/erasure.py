"""Erasing the text of finished tasks. Ids, amounts and hashes stay, so the chain and the budgets hold."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from holdco.company.cards import Body
from holdco.company.contracts import Contract
from holdco.names import PURGED, TEMPORARY_MARK
from holdco.store.transaction import Tx

AMONG = "(SELECT value FROM json_each(?1))"
ITS_UNITS = "(unit = ?1 OR unit GLOB ?1 || '/*')"
# Everything that holds a task's text, or names an artifact that does. A new such column is added here.
_OF_TASKS = (
    f"DELETE FROM steps WHERE task IN {AMONG}",
    f"DELETE FROM notes WHERE task IN {AMONG}",
    f"DELETE FROM messages WHERE run IN (SELECT id FROM runs WHERE task IN {AMONG})",
    "UPDATE runs SET setup = NULL, handoff_note = NULL, length = 0,"
    f" versions = json_replace(versions, '$.contract', NULL) WHERE task IN {AMONG}",
    f"UPDATE tasks SET title = '{PURGED}', milestone = NULL, step = 0, step_count = 0 WHERE id IN {AMONG}",
    f"DELETE FROM sources WHERE task IN {AMONG}",
    f"DELETE FROM outputs WHERE task IN {AMONG}",
    f"DELETE FROM inquiries WHERE task IN {AMONG}",
    "DELETE FROM version_files WHERE version IN"
    f" (SELECT id FROM versions WHERE state != 'applied' AND task IN {AMONG})",
    f"UPDATE versions SET reason = '{PURGED}', remarks = '', evidence = '' WHERE task IN {AMONG}",
    f"DELETE FROM memory_proposals WHERE task IN {AMONG}",
)
_HASH = re.compile(rb"[0-9a-f]{64}")


def erase_tasks(tx: Tx, direction: str, task_ids: Sequence[int]) -> None:
    among = json.dumps(task_ids)
    for erasure in _OF_TASKS:
        tx.run(erasure, among)
    contract = tx.put_json(direction, asdict(Contract(PURGED)))
    tx.run(f"UPDATE tasks SET contract = ?2 WHERE id IN {AMONG}", among, contract)
    tx.run(
        f"UPDATE units SET goal = ?2 WHERE name GLOB '*{TEMPORARY_MARK}*' AND EXISTS"
        f" (SELECT 1 FROM json_each(?1) WHERE instr(name || '/', '{TEMPORARY_MARK}' || value || '/'))",
        *(among, tx.put_text(direction, PURGED)),
    )
    intent = tx.put_json(direction, {"name": PURGED, "arguments": {}, "files": {}})
    tx.run(
        f"UPDATE actions SET intent = ?2, proposed = ?2, outcome = iif(outcome IS NULL, NULL, ?3)"
        f" WHERE task IN {AMONG}",
        *(among, intent, tx.put_text(direction, PURGED)),
    )


def erase_cards(tx: Tx, direction: str, card_ids: Sequence[int]) -> None:
    """What they decided is revoked too, since no run can be told of it any more."""
    among, body = json.dumps(card_ids), tx.put_json(direction, asdict(Body("", PURGED, "", "")))
    tx.run(
        f"UPDATE cards SET title = '{PURGED}', body = ?2, option = NULL, note = NULL, condition = NULL"
        f" WHERE id IN {AMONG}",
        *(among, body),
    )
    tx.run(
        f"UPDATE decisions SET statement = '{PURGED}', grounds = '', stored_documents = '[]',"
        f" revoked_at = coalesce(revoked_at, ?2) WHERE card IN {AMONG}",
        *(among, tx.now),
    )


def sweep(tx: Tx, direction: str, erased_entries: set[int]) -> None:
    """Delete the direction's artifacts that nothing names any more, even by way of another artifact.

    Equal texts are stored once, so one that a task shares with a task that is kept has to stay.
    """
    unnamed = {
        each.encode() for each in tx.column("SELECT hash FROM artifacts WHERE direction = ?", direction)
    }
    naming = list(_names(tx, direction, erased_entries))
    while naming:
        for digest in unnamed.intersection(_HASH.findall(naming.pop())):
            unnamed.remove(digest)
            naming.append(tx.artifact(direction, digest.decode()))
    tx.run_each(
        "DELETE FROM artifacts WHERE hash = ? AND direction = ?",
        ((digest.decode(), direction) for digest in unnamed),
    )


def _names(tx: Tx, direction: str, erased_entries: set[int]) -> Iterator[bytes]:
    """Every value that may name an artifact. It goes by the schema itself, so no new table is missed."""
    for seq, *values in tx.rows(
        f"SELECT seq, goal, inputs, figures, text FROM journal WHERE {ITS_UNITS}", direction
    ):
        if seq not in erased_entries:
            yield " ".join(filter(None, values)).encode()
    for table, column in tx.rows(
        "SELECT tables.name, columns.name FROM sqlite_schema AS tables,"
        " pragma_table_info(tables.name) AS columns WHERE tables.type = 'table' AND columns.type = 'TEXT'"
        " AND tables.name NOT IN ('journal', 'artifacts')"
    ):
        yield from tx.column(f'SELECT CAST("{column}" AS BLOB) FROM {table} WHERE length("{column}") >= 64')
