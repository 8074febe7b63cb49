"""Keeping the founder's files and the store in step: applying edits, and writing decisions back."""

import json
from dataclasses import dataclass
from hashlib import sha256

from holdco.company import coherence, organisation, units
from holdco.company.events import Event, record
from holdco.company.settings import schema_of
from holdco.company.versions import skill_edits, versioning
from holdco.company.versions.versions import Origin
from holdco.names import FOUNDER, HOLDING
from holdco.refusal import Refusal
from holdco.store.transaction import Tx
from holdco.workspace.layout import HOLDING_FILE, Workspace, direction_file
from holdco.workspace.revisions import Data, merge
from holdco.workspace.schema import DirectionFile, RoleFile
from holdco.workspace.validation import invalid, parse_settings, read_text, validate
from holdco.workspace.workflow_schema import WorkflowFile
from holdco.workspace.write_back import replace_file, rewritten

LOST_STORE = "this workspace has run before and its store is gone, so earlier spending is not counted"


@dataclass(frozen=True)
class Edit:
    path: str
    text_hash: str
    revision: int  # the one that it is compared with
    said: Data
    merged: Data
    reason: str


def synchronise(tx: Tx, workspace: Workspace) -> None:
    """Apply every valid edit. An invalid file keeps its last good version, and a note of its problem."""
    is_first, since_seq = not tx.value("SELECT 1 FROM units"), tx.head.seq
    # An earlier rule of this group has yet to commit. After a crash, its change would pass for an edit.
    must_wait = tx.has_changed_settings
    tx.stirred |= must_wait
    with tx.acting_as(FOUNDER):
        problems = _apply_edits(tx, workspace, is_first)
        skill_edits.synchronise(tx, workspace, since_seq)
    if is_first and workspace.has_run_marker.exists():
        units.pause(tx, HOLDING, LOST_STORE)
    for path in tx.column("SELECT path FROM settings_files WHERE unwritten AND stamp IS NOT NULL"):
        if path not in problems and not must_wait:
            try:
                _write_back(tx, workspace, path)
            except Refusal as refusal:
                problems[path] = refusal.sentence
            except OSError as error:
                problems[path] = (
                    f"{path}: a change is in force but cannot be written to it: {error.strerror}."
                )
    for path, old in tx.rows("SELECT path, problem FROM settings_files"):
        if (problem := problems.get(path) and tx.clean(problems[path])) != old:
            tx.run("UPDATE settings_files SET problem = ? WHERE path = ?", problem, path)
            if problem:
                record(tx, Event.SETTINGS_REFUSED, HOLDING, text=problem)


def apply_new_files(tx: Tx, draft: Workspace) -> None:
    """Put every settings file of a draft in force, or refuse them all. Moving them keeps their stamps."""
    stamps, since_seq = draft.settings_stamps(), tx.head.seq
    tx.run_each("INSERT INTO settings_files (path, stamp) VALUES (?, ?)", stamps.items())
    _apply(tx, [edit for path in stamps for edit in _read_edit(tx, draft, path)])
    skill_edits.take_in_first(tx, draft, since_seq)


def _apply_edits(tx: Tx, workspace: Workspace, is_first: bool) -> dict[str, str]:
    stamps = workspace.settings_stamps()
    known = {row[0]: row[1:] for row in tx.rows("SELECT path, stamp, problem FROM settings_files")}
    problems: dict[str, str] = {}
    edits: list[Edit] = []
    if HOLDING_FILE not in stamps:
        problems[HOLDING_FILE] = f"{HOLDING_FILE}: is missing."
    to_make = tx.column(
        "SELECT path FROM settings_files WHERE unwritten AND text_hash IS NULL AND in_force IS NOT NULL"
    )
    for path in sorted(known.keys() - stamps.keys() - {*to_make}):
        _note_missing(tx, path, was_there=known[path][0] is not None)
    for path, stamp in stamps.items():
        if known.get(path) == (stamp, None):
            continue
        tx.run(
            "INSERT INTO settings_files (path, stamp) VALUES (?1, ?2)"
            " ON CONFLICT DO UPDATE SET stamp = ?2 WHERE stamp IS NOT ?2",
            *(path, stamp),
        )
        try:
            edits += _read_edit(tx, workspace, path)
        except Refusal as refusal:
            problems[path] = refusal.sentence
    if not (is_first and HOLDING_FILE in problems):
        problems |= _apply_what_fits(tx, edits)
    if is_first and HOLDING_FILE in problems:
        raise Refusal("invalid_settings", "\n".join(problems.values()))
    for path in stamps:
        if schema_of(path) is DirectionFile and known.get(path, (None,))[0] is None:
            for unit in units.subtree(tx, path.split("/")[1]):
                organisation.note_presence(tx, unit, organisation.is_declared(tx, unit))
    return problems


def _note_missing(tx: Tx, path: str, was_there: bool) -> None:
    if schema_of(path) in (RoleFile, WorkflowFile) or not tx.value(
        "SELECT in_force FROM settings_files WHERE path = ?", path
    ):
        if organisation.in_force(tx, path):
            organisation.put_in_force(tx, {path: None}, Origin.EDIT)
        _forget(tx, path)
    elif was_there:
        tx.run("UPDATE settings_files SET stamp = NULL WHERE path = ?", path)
        if path != HOLDING_FILE:
            organisation.note_presence(tx, path.split("/")[1], declared=False)


def _forget(tx: Tx, path: str) -> None:
    tx.run("DELETE FROM settings_files WHERE path = ?", path)
    tx.run("DELETE FROM settings_revisions WHERE path = ?", path)


def _read_edit(tx: Tx, workspace: Workspace, path: str) -> list[Edit]:
    coherence.check_path(path)
    text = read_text(workspace.root / path, path)
    last_read = "SELECT text_hash, revision FROM settings_files WHERE path = ?"
    text_hash, last_revision = tx.rows(last_read, path)[0]
    if _hash(text) == text_hash:
        return []
    if not (said := parse_settings(text, path)) and organisation.in_force(tx, path):
        raise invalid(path, "has no settings, as a save leaves it when half done. Put at least one back.")
    validate(schema_of(path), said, path)
    carried = said.pop("revision", 0)
    bases: dict[int, str] = dict(
        tx.rows(
            "SELECT revision, said FROM settings_revisions WHERE path = ? AND revision IN (?, ?)",
            *(path, carried, last_revision),
        )
    )
    base = json.loads(bases.get(carried) or bases.get(last_revision) or "{}")
    merged = merge(organisation.in_force(tx, path), base, said)
    validate(schema_of(path), merged, path)
    return [Edit(path, _hash(text), int(carried), said, merged, versioning.reason_in(tx, path, text))]


def _apply_what_fits(tx: Tx, edits: list[Edit]) -> dict[str, str]:
    """Together if they can be, since one may need another; else each that can stand alone."""
    if not edits or _try(tx, edits) is None:
        return {}
    while True:
        problems = {edit.path: problem for edit in edits if (problem := _try(tx, [edit]))}
        if len(problems) in (0, len(edits)):
            return problems
        edits = [edit for edit in edits if edit.path in problems]


def _try(tx: Tx, edits: list[Edit]) -> str | None:
    try:
        with tx.savepoint():
            _apply(tx, edits)
    except Refusal as refusal:
        named = refusal.code == "invalid_settings"
        return refusal.sentence if named else f"{edits[0].path}: {refusal.sentence}"
    return None


def _apply(tx: Tx, edits: list[Edit]) -> None:
    for edit in edits:
        _check_owner(tx, edit.path, [each.path for each in edits])
    if changed := {e.path: e.merged for e in edits if _differs(tx, e)}:
        since_seq = tx.head.seq
        organisation.put_in_force(tx, changed, Origin.EDIT)
        versioning.give_reasons(tx, {each.path: each.reason for each in edits}, since_seq)
    for edit in edits:
        _remember(tx, edit.path, edit.text_hash, edit.revision, edit.said, edit.merged != edit.said)


def _differs(tx: Tx, edit: Edit) -> bool:
    stored = tx.value("SELECT in_force FROM settings_files WHERE path = ?", edit.path)
    return stored is None or json.loads(stored) != edit.merged


def _check_owner(tx: Tx, path: str, together: list[str]) -> None:
    parts = path.split("/")
    for owner in (HOLDING_FILE, *([direction_file(parts[1])] if len(parts) == 4 else [])):
        if owner not in together and not tx.value(
            "SELECT in_force FROM settings_files WHERE path = ?", owner
        ):
            raise invalid(path, f"waits for a valid {owner}.")


def _write_back(tx: Tx, workspace: Workspace, path: str) -> None:
    file = workspace.root / path
    text = read_text(file, path) if file.exists() else None
    text_hash, stored = tx.rows("SELECT text_hash, in_force FROM settings_files WHERE path = ?", path)[0]
    if text_hash != (None if text is None else _hash(text)):
        return  # saved again this very moment: that edit is applied first
    if stored is None:
        file.unlink(missing_ok=True)
        _forget(tx, path)
        return
    data = json.loads(stored)
    revision = 1 + (tx.value("SELECT max(revision) FROM settings_revisions WHERE path = ?", path) or 0)
    text = rewritten(text or "", data, revision)
    file.parent.mkdir(exist_ok=True)
    replace_file(file, text)
    _remember(tx, path, _hash(text), revision, data, unwritten=False)
    record(tx, Event.SETTINGS_WRITTEN, HOLDING, text=path, figures={"revision": revision})


def _remember(tx: Tx, path: str, text_hash: str, revision: int, said: Data, unwritten: bool) -> None:
    tx.run("INSERT OR REPLACE INTO settings_revisions VALUES (?, ?, ?)", path, revision, json.dumps(said))
    tx.run(
        "UPDATE settings_files SET text_hash = ?, revision = ?, unwritten = ? WHERE path = ?",
        *(text_hash, revision, unwritten, path),
    )


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()
